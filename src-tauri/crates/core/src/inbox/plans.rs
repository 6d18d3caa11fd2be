//! The requests for approval, and the runs that go no further by themselves.

use super::Inbox;
use crate::authority::approvals::{ApprovalState, signatures};
use crate::authority::people::Roster;
use crate::features::contract::{About, InboxItem, OfPlan};
use crate::features::installation::Installation;
use crate::features::{a2a, goals, intake};
use crate::plans::requests::{self, OpenRequest};
use crate::plans::{self, PlanSummary};
use crate::record::{Db, ownership, run_rows};
use crate::runs::failed::{self, Left};
use crate::runs::owners::due_time;
use crate::runs::{RunSummary, RunView, Runs, WaitView, outcome};
use crate::{Error, Result};
use countersign_model::id::{PlanId, RunId};
use countersign_model::risk::Risk;
use countersign_model::run::{RunStatus, WaitReason};
use countersign_model::words;
use jiff::Timestamp;

/// Each has to be read in full at every look, and an old data folder can hold thousands.
const MOST_FAILURES: usize = 20;

impl Inbox {
    /// Soonest deadline first.
    pub(super) fn requests_and_runs(&self) -> Result<Vec<InboxItem>> {
        let (mut items, open_runs, failed) = self.store.read(|conn| {
            let items = requests::all_open(conn)?.into_iter().map(|it| request_item(conn, it));
            let (mut open, elsewhere) = (run_rows::open_ids(conn)?, a2a::runs_done_elsewhere(conn)?);
            let failed = failed::latest(conn, MOST_FAILURES)?;
            open.extend(failed.runs.iter().chain(&failed.paying).cloned());
            open.retain(|run| !elsewhere.contains(run));
            Ok((items.collect::<Result<Vec<_>>>()?, open, failed))
        })?;
        for run in
            open_runs.iter().filter(|run| !ownership::is_owned(&self.data_folder, run) || self.is_idle(run))
        {
            match Runs::of(self).get_in_brief(run).and_then(|view| self.run_item(view)) {
                Ok(item) => items.extend(item),
                Err(error) => items.push(self.damaged(run, error.message)?),
            }
        }
        let me = Installation::of(self).setup()?.person.map(|person| person.name);
        for item in &mut items {
            item.notice = self.notice(item, me.as_deref())?;
        }
        items.sort_by_key(|item| (item.deadline.unwrap_or(Timestamp::MAX), item.since));
        items.extend(failed.has_more.then(|| earlier_failures(&items, &failed.runs)));
        Ok(items)
    }

    /// What the person has just asked for themselves is no news. What a goal waits for always is.
    fn notice(&self, item: &InboxItem, me: Option<&str>) -> Result<Option<&'static str>> {
        let is_goals = |plan: &PlanId| self.store.read(|conn| Ok(goals::of_plan(conn, plan)?.is_some()));
        // Watched folders announce their own plans.
        let is_others = ![me, Some(intake::AUTHOR)].contains(&item.asked_by.as_deref());
        Ok(match &item.about {
            // Whoever started a long run has looked away by now.
            About::WithOthers(_) if item.counts => Some("One of its steps is late."),
            About::Failures(_) => Some("Its run ended with failures."),
            About::Request(it) if is_others || is_goals(&it.plan)? => {
                Some("This plan waits for your approval.")
            }
            About::Waiting(it)
                if is_others && it.reason != Some(WaitReason::ManualStep)
                    || it.reason == Some(WaitReason::SignIn)
                    || is_goals(&it.plan)? =>
            {
                Some("Its run needs you to go on.")
            }
            About::Interrupted(_) if item.message == BREAKING_OFF => Some("Its run needs you to go on."),
            _ => None,
        })
    }

    /// An owner holds its lock for a moment after it has recorded that it waits.
    fn is_idle(&self, run: &RunId) -> bool {
        let running = self.store.read(|conn| run_rows::with_status(conn, RunStatus::Running));
        !running.is_ok_and(|running| running.iter().any(|it| it == run))
    }

    fn damaged(&self, run: &RunId, message: String) -> Result<InboxItem> {
        let found = self.store.read(|conn| run_rows::find(conn, run))?;
        let RunSummary { plan, version, title, started_at, .. } =
            found.ok_or_else(|| Error::altered(format!("The run {run}")))?;
        let about = About::Damaged(OfPlan { plan, version, run: Some(run.clone()), reason: None });
        Ok(InboxItem {
            risk: Some(Risk::NotAssessed),
            asked_by: Some("Countersign".into()),
            since: Some(started_at),
            ..InboxItem::new(about, run, title, message)
        })
    }

    fn run_item(&self, mut view: RunView) -> Result<Option<InboxItem>> {
        view.waiting.retain(|wait| wait.reason != WaitReason::AgentCall);
        let (lack, is_waiting) = (self.lack_after_own_signature(&view)?, !view.waiting.is_empty());
        let is_others = |wait: &WaitView| wait.is_elsewhere || (!wait.by_settling && lack.is_some());
        let others: Vec<WaitView> = view.waiting.extract_if(.., |wait| is_others(wait)).collect();
        let is_with_others = is_waiting && view.waiting.is_empty();
        let reason = view.waiting.first().map(|wait| wait.reason);
        let of =
            OfPlan { plan: view.plan.clone(), version: view.version, run: Some(view.run.clone()), reason };
        let (about, message) = match (view.waiting.as_slice(), view.status) {
            _ if is_with_others => (About::WithOthers(of), lack.unwrap_or_else(|| who_holds(&view, &others))),
            ([only], _) => (About::Waiting(of), only.message.clone()),
            ([first, more @ ..], _) => {
                (About::Waiting(of), format!("{} (and {} more)", first.message, more.len()))
            }
            ([], RunStatus::Interrupted) => {
                match self.store.read(|conn| failed::how_left(conn, &view.run))? {
                    Left::BreakingOff => (About::Interrupted(of), BREAKING_OFF.into()),
                    _ => (About::Interrupted(of), "The run was interrupted, and can go on.".into()),
                }
            }
            ([], RunStatus::Paused) => (About::Paused(of), "The run is paused, and can go on.".into()),
            ([], status) if view.needs_attention => {
                let cause = view.failure.as_ref().map_or("", |failure| &failure.message);
                let lead = if status.is_rolled_back() { "The run was only partly rolled back. " } else { "" };
                (About::Failures(of), format!("{lead}{cause}"))
            }
            ([], _) => return Ok(None),
        };
        let dues = if is_with_others { &others } else { &view.waiting }
            .iter()
            .filter_map(|wait| due_time(wait.due.as_deref()?));
        let expiry = view
            .approvals
            .iter()
            .rev()
            .find(|it| it.state != ApprovalState::Voided && !view.status.has_ended());
        Ok(Some(InboxItem {
            deadline: dues.min().or(expiry.map(|approval| approval.expires_at)),
            since: view.steps.iter().filter_map(|step| step.ended_at).max().or(Some(view.started_at)),
            risk: Some(view.risk),
            asked_by: Some(view.started_by),
            counts: !is_with_others || others.iter().any(|wait| wait.is_late),
            ..InboxItem::new(about, &view.run, view.title, message)
        }))
    }

    /// Who has yet to sign, if this person has signed all that they can of what the run waits for.
    fn lack_after_own_signature(&self, view: &RunView) -> Result<Option<String>> {
        if view.waiting.iter().all(|wait| wait.by_settling || wait.lacks_own_signature) {
            return Ok(None);
        }
        self.store.read(|conn| {
            let Some(me) = Roster::find(conn)?.and_then(|it| it.me().map(|me| me.id.clone())) else {
                return Ok(None);
            };
            let mut partly = signatures::partly_signed(conn, &view.plan, Some(&view.run))?;
            if view.waiting.iter().all(|wait| wait.by_settling || wait.reason == WaitReason::LargePayment) {
                let of_plan = signatures::partly_signed(conn, &view.plan, None)?;
                partly.extend(of_plan.into_iter().filter(|it| it.runs.contains(&view.run)));
            }
            Ok(partly.iter().filter(|it| it.is_signed_by(&me)).find_map(|it| it.verdict.lack()))
        })
    }
}

fn earlier_failures(listed: &[InboxItem], latest: &[RunId]) -> InboxItem {
    let failures = listed.iter().filter(|item| latest.iter().any(|run| **run == *item.id));
    let message = "Only the latest are listed here. The others follow as you deal with those.";
    InboxItem {
        since: failures.filter_map(|item| item.since).min(),
        counts: false,
        ..InboxItem::new(About::EarlierFailures, "failures", "More runs ended with failures", message)
    }
}

/// The late ones first.
fn who_holds(view: &RunView, waits: &[WaitView]) -> String {
    let sentence = |wait: &WaitView| {
        let number = view.steps.iter().find(|it| it.id == wait.step).map_or("", |it| &it.number);
        let late = if wait.is_late { ", and is late" } else { "" };
        format!("Step {number} is with {}{late}.", words::list(&wait.holders))
    };
    let (late, others): (Vec<_>, Vec<_>) = waits.iter().partition(|wait| wait.is_late);
    late.into_iter().chain(others).map(sentence).collect::<Vec<_>>().join(" ")
}

const BREAKING_OFF: &str =
    "The run keeps breaking off at the same place, so it goes on only if you resume it.";

fn request_item(conn: &Db, request: OpenRequest) -> Result<InboxItem> {
    let OpenRequest { plan, version, asked_by, asked_at, expires_at, .. } = request;
    let PlanSummary { title, risk, .. } =
        plans::rows::find(conn, &plan)?.ok_or_else(|| Error::altered("A request"))?;
    let about = About::Request(OfPlan { plan: plan.clone(), version, run: None, reason: None });
    Ok(InboxItem {
        headline: outcome::headline(conn, &plan, version, None)?,
        risk: Some(risk),
        asked_by: Some(asked_by),
        since: Some(asked_at),
        deadline: Some(expires_at),
        ..InboxItem::new(about, &plan, title, format!("Version {version} waits for approval."))
    })
}
