//! Carrying one round through its approval and its run, whoever starts that.

use super::drive::Turn;
use super::log::{Event, Round};
use super::next::{LOOK_EVERY, nothing_safe};
use super::{Checkpoint, GoalStop, OwnedGoal, State, StopReason};
use crate::authority::approvals::ApprovalState;
use crate::features::library::{Library, PlanView};
use crate::features::planner::Plannings;
use crate::plans::requests::{self, RequestState};
use crate::record::{run_rows, streams};
use crate::runs::failed::{self, Left};
use crate::runs::{Approvals, OwnedRun, PREFIX, RunView, Runs, StartOptions, StepStatus};
use crate::{Code, Error, ErrorKind, Result};
use countersign_model::assess::StepAssessment;
use countersign_model::goal::Milestone;
use countersign_model::run::{RunStatus, WaitReason};
use serde_json::{Value, json};
use std::thread;

const WHO: &str = "A goal";

impl OwnedGoal {
    pub(super) fn carry(&self, state: &State, round: &Round) -> Turn {
        let plan = Library::of(&self.home).get(&round.plan, None)?;
        let run = self.home.store.read(|conn| run_rows::of_plan(conn, &round.plan))?.pop();
        let run = run.map(|run| Runs::of(&self.home).get(&run)).transpose()?;
        let stop = match &run {
            Some(run) => self.follow_run(state, round, &plan, run)?,
            None => self.start(state, round, &plan)?,
        };
        Ok(stop.map(|stop| GoalStop {
            run: run.filter(|_| stop.plan.is_none()).map(|run| run.run),
            plan: Some(plan.plan),
            replans: stop.replans && round.ready.is_none(),
            ..stop
        }))
    }

    /// A stop that names the plan is about the plan, and not about its last run.
    fn start(&self, state: &State, round: &Round, plan: &PlanView) -> Turn {
        if round.ready.is_none() && self.repeats(state, plan)? {
            let planning = state.plannings.last().map(|id| Plannings::of(&self.home).get(id)).transpose()?;
            return self.commit(state, |state, tx| {
                requests::close(tx, &plan.plan, RequestState::Replaced, WHO, "")?;
                state.append(tx, Event::RoundDropped)?;
                planning
                    .iter()
                    .try_for_each(|it| state.append(tx, Event::Stopped { stop: nothing_safe(it), seen: 0 }))
            });
        }
        let approvals = Approvals::of(&self.home).of_plan(&plan.plan)?;
        let lacks_signatures = approvals.iter().any(|it| it.state == ApprovalState::Incomplete);
        let approval =
            approvals.into_iter().find(|it| it.state == ApprovalState::Live && it.standing.is_none());
        let stop = match self.hindrance(state, round, plan, approval.is_some())? {
            Some(stop) => stop,
            None => {
                let approval = approval.map(|it| it.approval);
                let options = StartOptions { approval, by: Some(WHO.into()), ..StartOptions::default() };
                match Runs::of(&self.home).start(&plan.plan, &options) {
                    Ok(run) => return self.drive_run(state, run),
                    Err(error) if error.is(Code::RunOwned) => return Ok(None),
                    Err(error) => refused(error, &plan.version.title, lacks_signatures)?,
                }
            }
        };
        Ok(Some(GoalStop { plan: Some(plan.plan.clone()), ..stop }))
    }

    fn repeats(&self, state: &State, plan: &PlanView) -> Result<bool> {
        let work = |plan: &PlanView| -> Value {
            let call = |step: &StepAssessment| {
                step.call.as_ref().map_or(json!(step.title), |it| json!([it.tool, it.with]))
            };
            plan.assessment.steps.iter().map(call).collect()
        };
        for earlier in state.finished() {
            if work(&Library::of(&self.home).get(&earlier.plan, None)?) == work(plan) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What is wrong with the plan, found before anybody is asked to run it. The gate does not rely on this.
    fn hindrance(&self, state: &State, round: &Round, plan: &PlanView, is_approved: bool) -> Turn {
        use StopReason::*;
        let (bounds, used) = self.home.store.read(|conn| {
            Ok((super::bounds(conn, &state.id, None, &self.home.toolbox(conn)?)?, state.used(conn, None)?))
        })?;
        let title = &plan.version.title;
        let or_replan =
            if round.ready.is_none() { " Or let the goal go on, and it plans again." } else { "" };
        let about_plan = |reason, why: String, to_go_on: &str| {
            let stop = GoalStop::new(reason, why, format!("{to_go_on}{or_replan}"));
            Ok(Some(GoalStop { replans: true, ..stop.watching() }))
        };
        if plan.archived {
            return about_plan(AnswerMissing, format!("The plan “{title}” is archived."), "Restore it.");
        }
        if plan.content.steps.is_empty() {
            return about_plan(
                AnswerMissing,
                format!("The draft of “{title}” has problems."),
                "Repair it in the editor.",
            );
        }
        for call in plan.assessment.steps.iter().flat_map(StepAssessment::calls) {
            if let Some(why) = &call.obstacle {
                let why = format!("“{title}” cannot run. {why}");
                return Ok(Some(
                    GoalStop::new(ToolUnavailable, why, "Set it up in Settings, or edit the plan.")
                        .watching(),
                ));
            }
            if let Some(why) = bounds.forbids(&call.tool, &call.action) {
                let why = format!("{why} “{title}” would do this: {}.", call.action.sentence);
                return about_plan(PolicyBlocks, why, "Take that out of the plan, or change the goal.");
            }
        }
        let objection =
            plan.decisions.last().filter(|it| it.version == plan.version.number && it.state.is_objection());
        if let Some(decision) = objection.filter(|_| !is_approved) {
            let why = format!("{} did not approve “{title}”. {}", decision.by, decision.note);
            return about_plan(
                ApprovalMissing,
                why.trim_end().into(),
                "Revise the plan, and have it approved.",
            );
        }
        Ok(state.goal.used_up(used).map(GoalStop::budget))
    }

    fn drive_run(&self, state: &State, run: OwnedRun) -> Turn {
        self.note_approval(state, &Runs::of(&self.home).get(run.id())?)?;
        run.drive(|_| {}).map(|_| None)
    }

    fn note_approval(&self, state: &State, run: &RunView) -> Turn {
        let signed = run.approvals.iter().map(|it| format!("{} signed version {}.", it.by, it.version));
        let done = match run.approvals.is_empty() {
            true => format!("“{}” only reads, so it needs no approval.", run.title),
            false => format!("“{}” was approved.", run.title),
        };
        let report = Checkpoint { run: Some(run.run.clone()), ..Checkpoint::new(done, signed) };
        self.commit(state, |state, tx| state.reach(&self.home, tx, Milestone::PlanApproved, report))
    }

    fn follow_run(&self, state: &State, round: &Round, plan: &PlanView, run: &RunView) -> Turn {
        if state.open_milestone(Milestone::PlanApproved).is_some() {
            return self.note_approval(state, run);
        }
        let (last, event) =
            self.home.store.read(|conn| streams::last(conn, &format!("{PREFIX}{}", run.run)))?;
        let is_urged = state.urged > last;
        let is_replaced =
            plan.versions.iter().any(|version| version.number > run.version && version.material);
        let end = |failure| self.record(state, Event::RoundEnded { run: run.run.clone(), failure });
        let left = || self.home.store.read(|conn| failed::how_left(conn, &run.run));
        match run.status {
            RunStatus::Running => {
                thread::sleep(LOOK_EVERY);
                Ok(None)
            }
            RunStatus::Completed => end(None),
            _ if is_replaced => self.start(state, round, plan),
            RunStatus::Paused
                if event.as_deref() == Some("run_paused") && !is_urged && left()? != Left::PutDown =>
            {
                Ok(Some(GoalStop::paused(format!("The run of “{}” was paused.", run.title))))
            }
            RunStatus::Interrupted if !is_urged && left()? == Left::BreakingOff => {
                let why = format!("The run of “{}” keeps breaking off at the same place.", run.title);
                let to_go_on = "Resume or cancel it on the run's page.";
                Ok(Some(GoalStop::new(StopReason::AnswerMissing, why, to_go_on).waiting_for("you")))
            }
            RunStatus::Waiting if !is_urged => self.waiting(state, run),
            RunStatus::Waiting | RunStatus::Paused | RunStatus::Interrupted => {
                match Runs::of(&self.home).resume(&run.run) {
                    Err(error) if error.is(Code::RunOwned) => Ok(None),
                    owned => owned?.drive(|_| {}).map(|_| None),
                }
            }
            _ if is_urged => self.start(state, round, plan),
            RunStatus::Cancelled => {
                Ok(Some(GoalStop::paused(format!("The run of “{}” was cancelled.", run.title))))
            }
            _ => {
                let why =
                    format!("“{}” failed. {}", run.title, run.failure.as_ref().map_or("", |it| &it.message));
                let reason = match lacks_a_tool(plan, run) {
                    true => StopReason::ToolUnavailable,
                    // The plans after a ready-made one count on it.
                    false if round.ready.is_some() => StopReason::ValidationFailed,
                    false => return end(Some(why)),
                };
                let to_go_on = "Put that right, then let the goal go on. Finished steps are not repeated.";
                Ok(Some(GoalStop::new(reason, why, to_go_on).watching()))
            }
        }
    }

    fn waiting(&self, state: &State, run: &RunView) -> Turn {
        use StopReason::*;
        let Some(wait) = run.waiting.first() else {
            return Runs::of(&self.home).resume(&run.run)?.drive(|_| {}).map(|_| None);
        };
        let used_up = state.goal.used_up(self.home.store.read(|conn| state.used(conn, None))?);
        let stop = |reason, to_go_on| GoalStop::new(reason, &wait.message, to_go_on);
        Ok(Some(match (wait.reason, used_up) {
            (WaitReason::GoalRule, Some(why)) => GoalStop::budget(why),
            (WaitReason::GoalRule, None) => stop(PolicyBlocks, "Change the plan, or the goal.").watching(),
            (WaitReason::BudgetReached, _) => {
                stop(BudgetReached, "Sign a larger budget for the run.").waiting_for("an approver")
            }
            _ if wait.by_settling => stop(AnswerMissing, "Answer it on the run's page.")
                .waiting_for(wait.owner.as_deref().unwrap_or("you")),
            _ => stop(ApprovalMissing, "Sign it on the run's page.").waiting_for("an approver"),
        }))
    }
}

/// Whether a step failed because its service or program gave no answer, or turned the caller away.
fn lacks_a_tool(plan: &PlanView, run: &RunView) -> bool {
    let mut unanswered = run.steps.iter().filter(|step| {
        let is_silent = step.output.is_null() && step.output_artifact.is_none();
        let is_turned_away = matches!(step.output["status"].as_u64(), Some(401 | 403 | 429 | 500..));
        step.status == StepStatus::Failed && step.attempts > 0 && (is_silent || is_turned_away)
    });
    unanswered.any(|step| {
        let call = plan.assessment.steps.iter().find(|it| it.id == step.id).and_then(|it| it.call.as_ref());
        call.is_some_and(|call| {
            !["file.", "table.", "data."].iter().any(|local| call.tool.starts_with(local))
        })
    })
}

fn refused(error: Error, title: &str, lacks_signatures: bool) -> Result<GoalStop> {
    match error.kind {
        _ if error.is(Code::Policy) && !lacks_signatures => {
            Ok(GoalStop::new(StopReason::PolicyBlocks, error.message, error.hint).watching())
        }
        ErrorKind::Refused | ErrorKind::BadInput => {
            let cause = if error.is(Code::ApprovalMissing) { "" } else { &error.message };
            let why = format!("“{title}” needs an approval. {cause}");
            let stop = GoalStop::new(
                StopReason::ApprovalMissing,
                why.trim_end(),
                "Review the plan, and approve it.",
            );
            Ok(stop.waiting_for("an approver"))
        }
        _ => Err(error),
    }
}
