//! Who may approve what: the team's rules, and whether a set of signatures satisfies them.

mod roster;
mod rule;
mod sentence;
mod stakes;
#[cfg(test)]
mod tests;
mod threshold;
mod verdict;

pub use roster::{Deputy, Identity, OwnChange, Role, TeamChange};
pub use rule::{Matter, Rule, Signers};
pub use stakes::{Payments, Stakes, amount_of};
pub use threshold::Threshold;
pub use verdict::{Policy, PolicyVerdict, RuleOutcome, RuleState, Voter};
