//! The team: who is in it, with which keys and roles, and under which rules.

mod changes;
mod in_force;
mod joining;
mod own;
mod view;

use crate::home::handle;
pub use changes::NewKey;
pub use in_force::{InForce, Signing};
pub use joining::{Admission, Card, Invitation};
pub use own::Deputizing;
pub use view::{DeputyView, KeyState, KeyView, MemberView, RuleView, TeamLogLine, TeamView};

handle! {
    /// The team, its rules, and what it has signed.
    People
}
