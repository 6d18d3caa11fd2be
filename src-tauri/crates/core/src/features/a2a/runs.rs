//! The run of a task's plan, in either direction.

use super::{Task, TaskState};
use crate::Result;
use crate::features::agents::AgentDesk;
use crate::features::contract::is_signers_turn;
use crate::home::Home;
use crate::runs::{Approvals, OwnedRun, RunFilter, RunView, Runs};
use countersign_model::id::PlanId;
use countersign_model::run::Stop;

pub(super) fn latest_run(home: &Home, plan: &PlanId) -> Result<Option<RunView>> {
    let last = Runs::of(home).list(&RunFilter { plan: Some(plan.into()), limit: Some(1) })?.pop();
    last.map(|run| Runs::of(home).get(&run.run)).transpose()
}

/// Starts the approved plan, unless the approver may be about to.
pub(super) fn start_if_due(agent: &AgentDesk, plan: &PlanId) -> Result<Option<OwnedRun>> {
    let signed_at = Approvals::of(&agent.home).of_plan(plan)?.first().map(|approval| approval.signed_at);
    match signed_at.is_some_and(|at| is_signers_turn(at, agent.home.now())) {
        true => Ok(None),
        false => agent.start(plan, &Default::default()),
    }
}

/// Leaves no run behind for a task that is over. One that was completed keeps its run.
pub(super) fn wind_up(home: &Home, task: &Task, by: &str) -> Result<()> {
    let Some((plan, _)) = &task.plan else { return Ok(()) };
    let is_done = task.state == TaskState::Completed && task.run.is_some();
    match latest_run(home, plan)?.filter(|run| !is_done && !run.status.has_ended()) {
        Some(run) => Runs::of(home).stop_as(by, &run.run, Stop::Cancel),
        None => Ok(()),
    }
}
