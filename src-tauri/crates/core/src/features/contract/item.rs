//! One thing that waits for a person.

use crate::Error;
use countersign_model::id::{
    ErrandId, FormId, GoalId, PlanId, PlanningId, RequestId, RunId, ScheduleId, TaskId,
};
use countersign_model::risk::Risk;
use countersign_model::run::WaitReason;
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct InboxItem {
    #[serde(flatten)]
    pub about: About,
    /// What commands call the thing. No two items of a kind share it.
    pub id: String,
    pub title: String,
    pub message: String,
    /// What a request would do, in one sentence.
    pub headline: Option<String>,
    pub risk: Option<Risk>,
    pub asked_by: Option<String>,
    #[specta(type = Option<String>)]
    pub since: Option<Timestamp>,
    /// When the request lapses, the step is due, or the run's approval expires. It may have passed.
    #[specta(type = Option<String>)]
    pub deadline: Option<Timestamp>,
    /// Whether badges count it.
    pub counts: bool,
    /// The line under its title in a notification, if it is news. Desktops read markup there, so it is fixed.
    #[serde(skip)]
    pub notice: Option<&'static str>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename = "InboxKind", tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum About {
    /// A plan waits for approval.
    Request(OfPlan),
    /// A run waits for an answer or a signature.
    Waiting(OfPlan),
    /// A run waits only for people at other computers.
    WithOthers(OfPlan),
    Paused(OfPlan),
    Interrupted(OfPlan),
    /// A run ended with failed items or steps, or with a rollback that left something.
    Failures(OfPlan),
    /// More runs ended so than are listed. None of the others is later than `since`.
    EarlierFailures,
    /// A run's record cannot be read.
    Damaged(OfPlan),
    Questions {
        form: FormId,
    },
    /// A request from another computer.
    Received {
        request: RequestId,
    },
    /// A step of a run at another computer.
    Step {
        errand: ErrandId,
    },
    /// Files in the shared folder that only this person's passphrase opens.
    Locked,
    /// A card or an invitation in the shared folder.
    Joining {
        file: String,
    },
    /// A request is about to lapse.
    Reminder,
    Task {
        task: TaskId,
        /// It cannot go on, and asks nothing.
        is_stuck: bool,
    },
    Goal {
        goal: GoalId,
    },
    Schedule {
        schedule: ScheduleId,
        /// "Every weekday at 09:00", unless the message names a time.
        times: Option<String>,
    },
    /// A planning has failed, or was interrupted.
    Planning {
        planning: PlanningId,
    },
    /// A watched file was saved while its plan had a live approval.
    File {
        plan: PlanId,
    },
    /// Backing up, erasing or telemetry has failed.
    Maintenance,
    /// Other work that nobody watches has failed.
    Problem,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct OfPlan {
    pub plan: PlanId,
    pub version: u32,
    pub run: Option<RunId>,
    /// The first thing that the run waits for.
    pub reason: Option<WaitReason>,
}

impl InboxItem {
    pub(crate) fn new(about: About, id: &str, title: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            about,
            id: id.into(),
            title: title.into(),
            message: message.into(),
            headline: None,
            risk: None,
            asked_by: None,
            since: None,
            deadline: None,
            counts: true,
            notice: None,
        }
    }
}

/// An error as an item's message.
pub(crate) fn in_words(error: &Error) -> String {
    format!("{} {}", error.message, error.hint)
}
