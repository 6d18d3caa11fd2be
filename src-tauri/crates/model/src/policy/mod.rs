//! Who may approve what: the team's rules, and whether a set of signatures satisfies them.

mod roster;
mod rule;
mod sentence;
mod stakes;
#[cfg(test)]
mod tests;
mod verdict;

pub use roster::{Identity, Role, TeamChange};
pub use rule::{Matter, Rule};
pub use stakes::{Stakes, amount_of};
pub use verdict::{Policy, PolicyVerdict, RuleOutcome, RuleState, Voter};
