//! Goals: check, plan the next round, get approval, run, validate, record, and again until it must stop.
//!
//! A goal approves nothing. Its plans pass the gate like any other, and under its own rules as well.

mod attention;
mod checkpoints;
mod checks;
mod drive;
mod log;
mod manage;
mod next;
mod round;
mod stop;
mod view;

use crate::home::handle;
pub use checkpoints::Checkpoint;
pub use checks::{Finding, Findings, Holds};
pub use drive::OwnedGoal;
pub(crate) use log::{
    PREFIX, State, adopt, bounds, every_id, of_plan, planning_began, plans_of, title, verify,
};
pub use stop::{GoalStop, StopReason};
pub use view::{GoalEntry, GoalRound, GoalSummary, GoalView, Stage};

handle! {
    /// Lasting goals.
    Goals
}
