//! The next round: a ready-made plan, or else a planner's.

use super::drive::Turn;
use super::log::Event;
use super::{Finding, Findings, GoalStop, OwnedGoal, State, StopReason};
use crate::features::planner::{NoteKind, PlanRequest, Planning, PlanningState, Plannings, Strategy};
use crate::plans::{self, NewVersion};
use crate::runs::Runs;
use crate::{Code, Error, ErrorKind, Result};
use countersign_model::format::{ImportOptions, import};
use countersign_model::id::PlanningId;
use countersign_model::plan::Budget;
use countersign_model::words::shortened;
use std::thread;
use std::time::Duration;

pub(super) const LOOK_EVERY: Duration = Duration::from_millis(250);
const LONGEST_RESULT: usize = 2_000;
const LONGEST_CONSTRAINTS: usize = 10_000;

impl OwnedGoal {
    pub(super) fn begin_round(&self, state: &State, findings: &Findings, left: Budget) -> Turn {
        if let Some(text) = state.plans_left().next() {
            return self.begin_ready(state, text).or_else(unavailable);
        }
        let usual = Plannings::of(&self.home).choices()?.usual;
        // A recipe would only be the last round again.
        if usual == Strategy::Recipes && state.finished().next().is_some() {
            let to_go_on = "Add a plan to the goal, or set up a model and let it go on.";
            return Ok(Some(match findings.failing() {
                Some(failing) => GoalStop::new(StopReason::ValidationFailed, failing.in_words(), to_go_on),
                None => {
                    let why = "Its plans have run and it is not done. There is no model to plan more.";
                    GoalStop::new(StopReason::ToolUnavailable, why, to_go_on)
                }
            }));
        }
        let mut request = PlanRequest::new(&state.goal.objective, constraints(state));
        (request.serves, request.background) = (Some(state.id.clone()), self.background(state, findings)?);
        let options = &mut request.options;
        options.max_steps = options.max_steps.min(left.max_steps.unwrap_or(u32::MAX));
        options.max_cost = left.max_cost.unwrap_or(options.max_cost);
        match Plannings::of(&self.home).start(&request) {
            Ok(planning) => planning.drive(|_| {}).map(|_| None),
            Err(error) => unavailable(error),
        }
    }

    fn begin_ready(&self, state: &State, text: &str) -> Turn {
        self.commit(state, |state, tx| {
            let tools = self.home.toolbox(tx)?;
            let content = import(text.as_bytes(), ImportOptions::default(), &tools)?.plan;
            let (author, note) = ("A goal", format!("For the goal “{}”", state.goal.title()));
            let new =
                NewVersion { plan: None, content: &content, base: None, author, note: &note, source: None };
            let plan = plans::save(tx, &tools, new)?.plan;
            state.append(tx, Event::RoundBegan { plan, ready: Some(text.into()) })
        })
    }

    /// How things stand, for the planner.
    fn background(&self, state: &State, findings: &Findings) -> Result<String> {
        let mut lines =
            vec!["Plan only the next round of this goal. Repeat nothing that is done.".to_owned()];
        for (run, failure) in state.finished().filter_map(|round| round.end.as_ref()) {
            let run = Runs::of(&self.home).get(run)?;
            let result = match run.steps.iter().rfind(|step| step.ended_at.is_some()) {
                Some(step) if step.output_artifact.is_none() => step.output.to_string(),
                Some(step) => format!("a large result of “{}”", step.sentence),
                None => "nothing".into(),
            };
            let result = shortened(failure.as_ref().unwrap_or(&result), LONGEST_RESULT);
            lines.push(format!("“{}” has run ({}), and gave: {result}", run.title, run.status.label()));
        }
        lines.extend(findings.all().map(Finding::in_words));
        lines.extend(state.notes.iter().map(|note| format!("The person says: {note}")));
        Ok(lines.join("\n"))
    }

    /// A planning that gives a plan makes it the goal's round by itself.
    pub(super) fn follow_planning(&self, state: &State, id: &PlanningId) -> Turn {
        let planning = Plannings::of(&self.home).get(id)?;
        let stop = match planning.state {
            PlanningState::Working => {
                thread::sleep(LOOK_EVERY);
                return Ok(None);
            }
            PlanningState::Answered | PlanningState::Interrupted => {
                return match Plannings::of(&self.home).resume(id) {
                    Ok(planning) => planning.drive(|_| {}).map(|_| None),
                    Err(error) if error.is(Code::PlanningOwned) => Ok(None),
                    Err(error) => unavailable(error),
                };
            }
            PlanningState::Asking => {
                let stop = GoalStop::new(
                    StopReason::AnswerMissing,
                    "The planner has questions.",
                    "Answer them in the inbox.",
                );
                return Ok(Some(stop.waiting_for("you")));
            }
            _ => after_failure(&planning),
        };
        self.commit(state, |state, tx| {
            state.append(tx, Event::PlanningEnded)?;
            state.append(tx, Event::Stopped { stop, seen: 0 })
        })
    }
}

fn constraints(State { goal, .. }: &State) -> String {
    let parts = [
        ("Scope", goal.scope.clone()),
        ("Work from", goal.source_materials.join("; ")),
        ("Never", goal.forbidden_actions.join("; ")),
    ];
    let lines = parts
        .iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(name, text)| format!("{name}: {text}"));
    shortened(&lines.collect::<Vec<_>>().join("\n"), LONGEST_CONSTRAINTS)
}

/// A fault of the store is passed on. Any other is the goal's reason to stop.
fn unavailable(error: Error) -> Turn {
    match error.kind {
        ErrorKind::BadInput | ErrorKind::Refused => {
            Ok(Some(GoalStop::new(StopReason::ToolUnavailable, error.message, error.hint)))
        }
        _ => Err(error),
    }
}

fn after_failure(planning: &Planning) -> GoalStop {
    let Some(failure) = &planning.failure else { return GoalStop::paused("Its planning was cancelled.") };
    if Code::CostLimit.is_named(&failure.code) {
        return GoalStop::budget(&failure.message);
    }
    if planning.notes.iter().any(|note| note.kind == NoteKind::Refused) {
        return nothing_safe(planning);
    }
    let to_go_on = format!("{} Or add a plan to the goal.", failure.hint);
    GoalStop::new(StopReason::ToolUnavailable, format!("It has no plan. {}", failure.message), to_go_on)
}

/// The planner has nothing new that reading allows.
pub(super) fn nothing_safe(planning: &Planning) -> GoalStop {
    let wanted =
        planning.notes.iter().filter(|note| note.kind == NoteKind::Refused).map(|note| note.text.as_str());
    let why = match wanted.collect::<Vec<_>>().join("; ").as_str() {
        "" => "The planner only repeats a round that has run, so it has nothing safe left to try.".into(),
        wanted => {
            format!("It cannot learn more by reading. The planner wanted this, and was refused: {wanted}.")
        }
    };
    let to_go_on = "Tell it what it needs to know, or add a plan with the action for someone to approve.";
    GoalStop::new(StopReason::RiskyAction, why, to_go_on)
}
