//! What an agent did with its own tools once its plan was approved. They are kept by plan, since an agent that is
//! held by hooks may begin before it starts a run, or never start one.

use super::RunView;
use crate::Result;
use crate::record::{Db, Tx, events, run_rows};
use crate::tools::connections::secrets;
use crate::tools::hiding::without;
use countersign_model::id::{ApprovalId, PlanId};
use countersign_model::{credentials, words};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) const PREFIX: &str = "calls:";
/// Of a longer command, the start and the end are kept.
const LONGEST_DETAIL: usize = 20_000;

/// A call that a hook let through. The hook comes before the call, so it does not see how that ended.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct AgentCall {
    #[specta(type = String)]
    pub at: Timestamp,
    pub by: String,
    /// The agent's own name for it.
    pub tool: String,
    /// The command, the file or the address.
    pub detail: String,
    pub approval: ApprovalId,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename = "agent_called")]
struct Called {
    by: String,
    tool: String,
    detail: String,
    approval: ApprovalId,
}

pub(crate) fn record(
    tx: &Tx,
    plan: &PlanId,
    approval: ApprovalId,
    by: &str,
    tool: &str,
    detail: &str,
) -> Result<()> {
    let mut detail = without(detail, credentials::in_command(detail));
    secrets::scrub(&mut detail);
    if detail.len() > LONGEST_DETAIL {
        let middle = detail.floor_char_boundary(LONGEST_DETAIL / 2)
            ..detail.floor_char_boundary(detail.len() - LONGEST_DETAIL / 2);
        let left_out = words::count(detail[middle.clone()].chars().count(), "character");
        detail.replace_range(middle, &format!(" [{left_out} left out] "));
    }
    let (by, tool) = (by.into(), words::excerpt(tool, 100));
    events::append(tx, &format!("{PREFIX}{plan}"), &Called { by, tool, detail, approval }).map(drop)
}

/// Oldest first.
pub(crate) fn of_plan(conn: &Db, plan: &PlanId) -> Result<Vec<AgentCall>> {
    let call = |events::Recorded { at, event: Called { by, tool, detail, approval }, .. }| AgentCall {
        at,
        by,
        tool,
        detail,
        approval,
    };
    Ok(events::read(conn, &format!("{PREFIX}{plan}"), 0)?.into_iter().map(call).collect())
}

/// Puts each of the run's calls beside the step that the agent reported next. The rest are the run's own.
pub(super) fn place(conn: &Db, view: &mut RunView) -> Result<()> {
    let mut calls = of_plan(conn, &view.plan)?;
    if calls.is_empty() {
        return Ok(());
    }
    let ends = run_rows::list(conn, Some(&view.plan), None)?.into_iter().filter(|it| it.run != view.run);
    let after = ends.filter_map(|it| it.ended_at).filter(|end| *end <= view.started_at).max();
    calls.retain(|call| {
        view.approvals.iter().any(|it| it.approval == call.approval)
            && after.is_none_or(|after| call.at > after)
            && view.ended_at.is_none_or(|end| call.at <= end)
    });
    for call in calls {
        let reported =
            view.steps.iter_mut().filter(|step| step.settled.as_ref().is_some_and(|it| it.reported));
        let next = reported.filter(|step| step.ended_at >= Some(call.at)).min_by_key(|step| step.ended_at);
        next.map_or(&mut view.agent_calls, |step| &mut step.agent_calls).push(call);
    }
    if !view.agent_calls.is_empty() {
        let calls = words::count(view.agent_calls.len(), "call");
        view.audit
            .differed
            .push(format!("The agent made {calls} with its own tools, and reported no step for that."));
    }
    Ok(())
}
