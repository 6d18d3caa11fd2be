//! Goals: check, plan the next piece, get approval, run, validate, record, and again until it must stop.
//!
//! A goal approves nothing. Its plans pass the gate like any other, and under its own rules as well.

mod bounds;
mod checkpoints;
mod checks;
mod drive;
mod manage;
mod next;
mod piece;
mod record;
mod stop;
mod view;

pub(crate) use bounds::Bounds;
pub use checkpoints::Checkpoint;
pub use checks::{Finding, Findings, Holds};
pub use drive::OwnedGoal;
pub(crate) use record::{PREFIX, State, adopt, of_plan, planning_began, verify};
pub use stop::{GoalStop, StopReason};
pub use view::{GoalEntry, GoalPiece, GoalSummary, GoalView, Stage};
