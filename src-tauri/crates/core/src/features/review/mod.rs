//! Reviewing a plan: comparing its versions, commenting, and giving feedback. Nothing here approves.

mod comments;
mod feedback;
mod threads;
mod versions;

use crate::home::handle;
pub use comments::CommentTarget;
pub(crate) use comments::add_comment;
pub use threads::{Comment, CommentSubject, Discussion, Thread, Unsent};
pub use versions::Baseline;

handle! {
    /// Comparing versions, and commenting on them.
    Reviews
}
