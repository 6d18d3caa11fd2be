//! A run is a list of events. Its state is what they add up to.

mod earlier;
mod erased;
mod event;
mod fan;
mod state;

pub use earlier::{Earlier, EarlierWork};
pub use erased::ERASED;
pub use event::{
    AfterFailure, Attempt, CallRecord, Failure, LimitUse, RunEvent, RunStart, Stop, Stored, Target, Wait,
    WaitReason,
};
pub use fan::{Fan, FanOut, PacketCounts, PacketEnd};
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
    Failed,
    RolledBack,
    Cancelled,
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::RolledBack | Self::Cancelled)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Paused => "paused",
            Self::Interrupted => "interrupted",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::RolledBack => "rolled back",
            Self::Cancelled => "cancelled",
        }
    }
}
