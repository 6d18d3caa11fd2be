//! All that waits for a person.

mod reminders;

pub use reminders::Reminder;

use crate::authority::approvals::ApprovalState;
use crate::features::a2a;
use crate::home::handle;
use crate::plans::{self, PlanSummary, requests};
use crate::record::{ownership, run_rows};
use crate::runs::{self, RunSummary, RunView, Runs};
use crate::{Error, Result};
use countersign_model::id::{PlanId, RunId};
use countersign_model::risk::Risk;
use countersign_model::run::{RunStatus, WaitReason};
use jiff::{Timestamp, civil, tz::TimeZone};
use serde::Serialize;
use specta::Type;

handle! {
    /// What waits for a person.
    Inbox
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct InboxItem {
    pub kind: InboxKind,
    pub plan: PlanId,
    pub version: u32,
    pub title: String,
    pub run: Option<RunId>,
    /// The first thing that the run waits for.
    pub reason: Option<WaitReason>,
    pub message: String,
    pub risk: Risk,
    pub asked_by: String,
    #[specta(type = String)]
    pub since: Timestamp,
    /// When the request lapses, the step is due, or the run's approval expires. It may have passed.
    #[specta(type = Option<String>)]
    pub deadline: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InboxKind {
    /// A plan waits for approval.
    Request,
    /// A run waits for an answer or a signature.
    Waiting,
    Paused,
    Interrupted,
    /// A run ended with failed items or steps, or with a rollback that left something.
    Failures,
    /// A run's record cannot be read.
    Damaged,
}

impl Inbox {
    /// Soonest deadline first.
    pub fn list(&self) -> Result<Vec<InboxItem>> {
        let (mut items, open_runs) = self.store.read(|conn| {
            let items = requests::all_open(conn)?.into_iter().map(|request| {
                let PlanSummary { title, risk, .. } =
                    plans::rows::find(conn, &request.plan)?.ok_or_else(|| Error::altered("A request"))?;
                Ok(InboxItem {
                    kind: InboxKind::Request,
                    message: format!("Version {} waits for approval.", request.version),
                    plan: request.plan,
                    version: request.version,
                    title,
                    run: None,
                    reason: None,
                    risk,
                    asked_by: request.asked_by,
                    since: request.asked_at,
                    deadline: Some(request.expires_at),
                })
            });
            let (mut open, elsewhere) = (run_rows::open_ids(conn)?, a2a::runs_done_elsewhere(conn)?);
            open.extend(runs::failed::ids(conn)?);
            open.retain(|run| !elsewhere.contains(run));
            Ok((items.collect::<Result<Vec<_>>>()?, open))
        })?;
        for run in open_runs
            .into_iter()
            .filter(|run| !ownership::is_owned(&self.data_folder, run) || self.is_idle(run))
        {
            match Runs::of(self).get_in_brief(&run) {
                Ok(view) => items.extend(item_for(view)),
                Err(error) => items.push(self.damaged(run, error.message)?),
            }
        }
        items.sort_by_key(|item| (item.deadline.unwrap_or(Timestamp::MAX), item.since));
        Ok(items)
    }

    /// An owner holds its lock for a moment after it has recorded that it waits.
    fn is_idle(&self, run: &RunId) -> bool {
        let running = self.store.read(|conn| run_rows::with_status(conn, RunStatus::Running));
        !running.is_ok_and(|running| running.iter().any(|it| it == run))
    }

    fn damaged(&self, run: RunId, message: String) -> Result<InboxItem> {
        let RunSummary { plan, version, title, started_at, .. } = self
            .store
            .read(|conn| run_rows::find(conn, &run))?
            .ok_or_else(|| Error::altered(format!("The run {run}")))?;
        Ok(InboxItem {
            kind: InboxKind::Damaged,
            plan,
            version,
            title,
            run: Some(run),
            reason: None,
            message,
            risk: Risk::NotAssessed,
            asked_by: "Countersign".into(),
            since: started_at,
            deadline: None,
        })
    }
}

fn item_for(mut view: RunView) -> Option<InboxItem> {
    view.waiting.retain(|wait| wait.reason != WaitReason::AgentCall);
    let (kind, message) = match (view.waiting.as_slice(), view.status) {
        ([only], _) => (InboxKind::Waiting, only.message.clone()),
        ([first, more @ ..], _) => {
            (InboxKind::Waiting, format!("{} (and {} more)", first.message, more.len()))
        }
        ([], RunStatus::Interrupted) => {
            (InboxKind::Interrupted, "The run was interrupted, and can go on.".into())
        }
        ([], RunStatus::Paused) => (InboxKind::Paused, "The run is paused, and can go on.".into()),
        ([], status) if view.needs_attention => {
            let cause = view.failure.as_ref().map_or("", |failure| &failure.message);
            let lead = if status.is_rolled_back() { "The run was only partly rolled back. " } else { "" };
            (InboxKind::Failures, format!("{lead}{cause}"))
        }
        ([], _) => return None,
    };
    let dues = view.waiting.iter().filter_map(|wait| due_time(wait.due.as_deref()?));
    let expiry =
        view.approvals.iter().rev().find(|it| it.state != ApprovalState::Voided && !view.status.has_ended());
    Some(InboxItem {
        kind,
        reason: view.waiting.first().map(|wait| wait.reason),
        message,
        deadline: dues.min().or(expiry.map(|approval| approval.expires_at)),
        since: view.steps.iter().filter_map(|step| step.ended_at).max().unwrap_or(view.started_at),
        plan: view.plan,
        version: view.version,
        title: view.title,
        run: Some(view.run),
        risk: view.risk,
        asked_by: view.started_by,
    })
}

/// A `due` that is a time or a date. A date lasts until its end.
fn due_time(due: &str) -> Option<Timestamp> {
    let local = match due.contains(':') {
        true => due.parse::<civil::DateTime>().ok(),
        false => due.parse::<civil::Date>().ok().map(|date| date.at(23, 59, 59, 0)),
    };
    due.parse().ok().or_else(|| Some(local?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp()))
}
