//! Why a goal stopped, and what would let it go on.

use countersign_model::goal::GoalStatus;
use countersign_model::id::{PlanId, RunId};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct GoalStop {
    pub reason: StopReason,
    pub why: String,
    /// Empty once the goal has ended.
    pub to_go_on: String,
    /// Who has the matter in their inbox, as a request, a question or a waiting run.
    pub waits_for: Option<String>,
    pub plan: Option<PlanId>,
    pub run: Option<RunId>,
    /// It looks again by itself when its plan, its run or a setting changes.
    pub watches: bool,
    /// Going on gives up the present round, and asks the planner for another.
    pub replans: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    Done,
    BudgetReached,
    ValidationFailed,
    ApprovalMissing,
    ToolUnavailable,
    ObjectiveChanged,
    PolicyBlocks,
    /// It cannot learn more without a risky action.
    RiskyAction,
    /// A person has to answer a question, do a step, or repair a draft.
    AnswerMissing,
    /// Only a person can say whether it is done.
    FinalReview,
    Paused,
    Cancelled,
}

impl GoalStop {
    pub(super) fn new(reason: StopReason, why: impl Into<String>, to_go_on: impl Into<String>) -> Self {
        let (why, to_go_on) = (why.into(), to_go_on.into());
        Self { reason, why, to_go_on, waits_for: None, plan: None, run: None, watches: false, replans: false }
    }

    pub(super) fn budget(why: impl Into<String>) -> Self {
        Self::new(StopReason::BudgetReached, why, "Raise the goal's budget.")
    }

    pub(super) fn paused(why: impl Into<String>) -> Self {
        Self::new(StopReason::Paused, why, "Let it go on when you are ready.")
    }

    pub(super) fn watching(self) -> Self {
        Self { watches: true, ..self }
    }

    pub(super) fn waiting_for(self, whom: &str) -> Self {
        Self { waits_for: Some(whom.into()), ..self.watching() }
    }

    pub(super) fn status(&self) -> GoalStatus {
        match self.reason {
            StopReason::Done => GoalStatus::Completed,
            StopReason::Cancelled => GoalStatus::Cancelled,
            StopReason::Paused | StopReason::ObjectiveChanged => GoalStatus::Paused,
            _ => GoalStatus::Blocked,
        }
    }
}
