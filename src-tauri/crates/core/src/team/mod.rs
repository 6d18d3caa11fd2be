//! The team: who is in it, with which keys and roles, and under which rules.

mod changes;
mod in_force;
mod joining;
pub(crate) mod keys;
#[cfg(test)]
mod property;
pub(crate) mod state;
mod view;

pub use changes::NewKey;
pub use in_force::{InForce, Reminder, Signing};
pub(crate) use joining::TeamLog;
pub use joining::{Admission, Card, Invitation};
pub use view::{KeyState, KeyView, MemberView, RuleView, TeamLogLine, TeamView};
