//! A run is a list of events. Its state is what they add up to.

mod answers;
mod earlier;
mod ending;
mod erased;
mod event;
mod fan;
mod files;
pub mod form;
mod sources;
mod state;

pub use answers::{Answered, AnsweredItem};
pub use earlier::{Earlier, EarlierWork};
pub use erased::ERASED;
pub use event::{
    AfterFailure, Attempt, CallRecord, Failure, HandOver, LimitUse, OutcomeCheck, RunEvent, RunStart, Stop,
    Stored, StoredTables, Target, Wait, WaitReason,
};
pub use fan::{Fan, FanOut, PacketCounts, PacketEnd};
pub use files::{FileUse, Handling, KnownFile, KnownFiles};
pub use state::{Progress, RunState, Settled, Track, Usage};

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Waiting,
    Paused,
    /// The record says that it is running, and no process owns it.
    Interrupted,
    Completed,
    /// It came to its end, past items or steps that failed.
    FinishedWithFailures,
    Failed,
    RolledBack,
    /// Its rollback came to its end, and some of what it did still stands.
    PartlyRolledBack,
    Cancelled,
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting | Self::Paused | Self::Interrupted)
    }

    /// Whether it went through all its steps, with or without failures.
    pub fn reached_the_end(self) -> bool {
        matches!(self, Self::Completed | Self::FinishedWithFailures)
    }

    /// Wholly or in part.
    pub fn is_rolled_back(self) -> bool {
        matches!(self, Self::RolledBack | Self::PartlyRolledBack)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Paused => "paused",
            Self::Interrupted => "interrupted",
            Self::Completed => "completed",
            Self::FinishedWithFailures => "finished with failures",
            Self::Failed => "failed",
            Self::RolledBack => "rolled back",
            Self::PartlyRolledBack => "partly rolled back",
            Self::Cancelled => "cancelled",
        }
    }
}
