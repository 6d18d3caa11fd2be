//! A person's step reaches its owner at another computer, and their signed answer comes back.
//!
//! The record holds only that a step travelled. Its rows and answers stay in files that are deleted once it is over, so
//! the run is the one place that erasing has to reach.

mod received;
mod replies;
mod rounds;
mod sent;

pub use received::{OwnStep, ReceivedStep};
pub use replies::Replied;
pub(crate) use rounds::Rounds;
pub(crate) use sent::Errand;

use crate::home::handle;

handle! {
    /// Steps that travel between computers.
    Errands
}
