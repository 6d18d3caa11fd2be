//! Ties a given task to its plan. The agent gets a yes only for a run that the gate has let start.

use crate::authority::approvals::ApprovalState;
use crate::features::a2a::runs::{latest_run, start_if_due, wind_up};
use crate::features::a2a::task::{Event, Task};
use crate::features::a2a::{Ask, Prompt, Reply, Speaker, TaskState, Turn};
use crate::features::agents::{AgentDesk, PlanStatus, Verdict};
use crate::home::Home;
use crate::plans::PlanHistory;
use crate::runs::{ApprovalView, RunView, Runs};
use crate::{Code, Result};
use countersign_model::id::RunId;
use countersign_model::run::{RunStatus, WaitReason};
use countersign_model::words::excerpt;
use std::{thread, time::Duration};

/// Acts on what people have decided about the task's plan, and on the steps that the agent has reported.
pub(super) fn follow(home: &Home, task: &mut Task) -> Result<()> {
    let Some((plan, version)) = task.plan.clone() else { return Ok(()) };
    let agent = AgentDesk::new(home, &task.opening.peer);
    if let Some(run) = task.run.as_ref().map(|run| Runs::of(home).get(run)).transpose()? {
        let is_unsent = task.pending.is_some_and(|at| task.turns[at].reply == Some(Reply::Yes));
        match objection(&run, is_unsent, home.now()) {
            Some(why) if task.state != TaskState::Cancelling => home.store.write(|tx| {
                task.refresh(tx)?;
                super::cancel(tx, task, why)
            })?,
            _ => tick_off(home, &agent, task, run)?,
        }
    } else if matches!(task.asked(), Some(Ask::Preview { .. }))
        && let Some((reply, run)) = decision(home, &agent, task, agent.verdict(&plan)?, version)?
    {
        home.store.write(|tx| {
            task.refresh(tx)?;
            if task.asked().is_none() {
                return Ok(());
            }
            super::send(tx, task, reply)?;
            task.append(tx, Event::Ran { run })
        })?;
    }
    if task.state.has_ended() { wind_up(home, task, &agent.name) } else { Ok(()) }
}

/// The reply that people's decision amounts to, and the run that stands behind a yes.
fn decision(
    home: &Home,
    agent: &AgentDesk,
    task: &Task,
    verdict: Verdict,
    previewed: u32,
) -> Result<Option<(Reply, Option<RunId>)>> {
    let Verdict { plan, decision, mut feedback, edited_plan, approved_steps, .. } = verdict;
    let is_edited = home.store.read(|conn| PlanHistory::load(conn, &plan))?.replaced_by(previewed).is_some();
    match decision {
        PlanStatus::Pending | PlanStatus::Lapsed => return Ok(None),
        PlanStatus::Rejected => return Ok(Some((Reply::No { reason: feedback }, None))),
        PlanStatus::Approved if !is_edited && approved_steps.is_none() => {
            let since = task.last_asked().map_or(home.now(), |(turn, _)| turn.at);
            let is_for_this = |run: &RunView| run.started_at >= since && !run.approvals.is_empty();
            return Ok(match latest_run(home, &plan)?.filter(is_for_this) {
                Some(run) if run.status == RunStatus::Cancelled => {
                    Some((Reply::No { reason: String::new() }, None))
                }
                Some(run) => Some((Reply::Yes, Some(run.run))),
                None => {
                    start_if_due(agent, &plan)?.map(|run| run.drive(|_| {})).transpose()?;
                    None
                }
            });
        }
        // What was signed is not what the agent would do, so it has to propose that first.
        PlanStatus::Approved | PlanStatus::ChangesRequested => {}
    }
    if let Some(steps) = approved_steps {
        feedback = format!("Do only these steps: {}.\n\n{feedback}", steps.join(", "));
    } else if feedback.trim().is_empty() {
        feedback = "Propose the plan as it was edited.".into();
    }
    Ok(Some((
        Reply::Changes { feedback: feedback.trim().into(), plan: edited_plan.filter(|_| is_edited) },
        None,
    )))
}

/// Why the agent must stop, if it must.
fn objection(run: &RunView, is_unsent: bool, now: jiff::Timestamp) -> Option<&'static str> {
    let all = |is: &dyn Fn(&ApprovalView) -> bool| run.approvals.iter().all(is);
    if run.status == RunStatus::Cancelled {
        Some("The plan's run was cancelled, so the task is too.")
    } else if run.status.has_ended() {
        None
    } else if all(&|it| matches!(it.state, ApprovalState::Withdrawn | ApprovalState::Voided)) {
        Some("The approval no longer counts, so the task was cancelled.")
    } else {
        (is_unsent && all(&|it| it.expires_at <= now))
            .then_some("The approval ran out before the agent could be told, so the task was cancelled.")
    }
}

/// Ticks off, as reported and not observed, the steps that the agent says it has done.
fn tick_off(home: &Home, agent: &AgentDesk, task: &Task, mut run: RunView) -> Result<()> {
    let since_yes = || task.turns.iter().rev().take_while(|turn| !is_preview(turn.prompt.as_ref()));
    loop {
        let evidence = |step: &String| {
            let is_finished = |turn: &&Turn| turn.by == Speaker::Agent && turn.state == TaskState::Completed;
            let turn =
                since_yes().find(|turn| turn.steps_done.contains(step)).or(since_yes().find(is_finished))?;
            Some(excerpt(&format!("The agent reports this as done. {}", turn.text), 2_000))
        };
        let mut manual = run.waiting.iter().filter(|wait| wait.reason == WaitReason::ManualStep);
        let taken = match manual.find_map(|wait| Some((&wait.step, evidence(&wait.step)?))) {
            Some((step, evidence)) => Runs::of(home).report_step(&agent.name, &run.run, step, &evidence),
            // The process that ticked off the last step died before the run reached the next.
            None if run.status == RunStatus::Interrupted => Runs::of(home).resume(&run.run),
            None => return Ok(()),
        };
        match taken {
            // Whoever has the run is about to put it down.
            Err(error) if error.is(Code::RunOwned) => thread::sleep(Duration::from_millis(50)),
            reported => drop(reported?.drive(|_| {})?),
        }
        run = Runs::of(home).get(&run.run)?;
    }
}

fn is_preview(prompt: Option<&Prompt>) -> bool {
    prompt.is_some_and(|prompt| matches!(prompt.ask, Ask::Preview { .. }))
}
