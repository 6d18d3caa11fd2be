//! What the planning tools do.

use super::{Call, Offer, catalog};
use crate::wait;
use countersign_core::api::AgentDesk;
use countersign_core::features::agents::{PlanStatus, Todo};
use countersign_core::features::schedules::{Outcome, bad_timing, local_zone};
use countersign_core::questions::{FormState, Question};
use countersign_core::runs::{OutcomeWork, OwnedRun};
use countersign_core::{Code, Error, Result};
use countersign_model::id::{FormId, PlanId, ScheduleId};
use countersign_model::plan::Args;
use countersign_model::run::RunStatus;
use countersign_model::schedule::Timing;
use rmcp::model::{CallToolResult, Tool};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The least patient clients give up after about a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(40);

#[derive(Default)]
pub(super) struct Planning {
    drivers: Mutex<Vec<JoinHandle<()>>>,
}

impl Offer for Planning {
    fn instructions(&self) -> String {
        catalog::INSTRUCTIONS.into()
    }

    fn tools(&self, _: &AgentDesk) -> Result<Vec<Tool>> {
        Ok(catalog::tools())
    }

    fn call(&self, call: Call) -> Option<CallToolResult> {
        let tool = catalog::tools().into_iter().find(|tool| tool.name == call.tool)?;
        let answer = refuse_unknown(&call.arguments, &tool).and_then(|()| match call.tool {
            catalog::SUBMIT_PLAN => submit_plan(&call),
            "wait_for_decision" => wait_for_decision(&call),
            "ask_questions" => ask_questions(&call),
            "wait_for_answers" => wait_for_answers(&call),
            "propose_schedule" => propose_schedule(&call),
            "wait_for_schedule" => wait_for_schedule(&call),
            "list_tools" => list_tools(&call),
            "get_outcome" => get_outcome(&call),
            "read_data" => read_data(&call),
            "propose_goal" => propose_goal(&call),
            "get_goal" => get_goal(&call),
            "start_run" => self.start_run(&call),
            "report_progress" => self.report_progress(&call),
            _ => get_todo(&call),
        });
        Some(answer.map_or_else(|error| refusal(&error), CallToolResult::structured))
    }
}

pub(super) fn refusal(Error { code, message, hint, problems, .. }: &Error) -> CallToolResult {
    let error = json!({"code": code, "message": message, "hint": hint, "problems": problems});
    CallToolResult::structured_error(json!({ "error": error }))
}

/// A misspelled `plan` would otherwise turn a revision into a new plan.
fn refuse_unknown(arguments: &Args, tool: &Tool) -> Result<()> {
    let known = tool.input_schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    let Some(name) = arguments.keys().find(|name| !known.contains_key(*name)) else { return Ok(()) };
    let hint = format!("It takes: {}.", known.keys().cloned().collect::<Vec<_>>().join(", "));
    Err(Error::bad_input(Code::Arguments, format!("{} has no argument “{name}”.", tool.name), hint))
}

impl Call<'_> {
    /// An argument that is left out reads as null.
    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let given = self.arguments.get(name).unwrap_or(&Value::Null);
        T::deserialize(given).map_err(|cause| {
            let what = if given.is_null() { "is missing".into() } else { format!("does not fit: {cause}") };
            Error::bad_input(Code::Arguments, format!("The argument “{name}” {what}."), "Correct the call.")
        })
    }

    fn or_default<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        Ok(self.get::<Option<T>>(name)?.unwrap_or_default())
    }

    /// Models often send an empty text for what they mean to leave out.
    fn text_if_any(&self, name: &str) -> Result<Option<String>> {
        Ok(self.get::<Option<String>>(name)?.filter(|text| !text.is_empty()))
    }

    fn typed_inputs(&self) -> Result<BTreeMap<String, String>> {
        let typed =
            |(name, value): (String, Value)| (name, value.as_str().map_or(value.to_string(), String::from));
        Ok(self.or_default::<Args>("inputs")?.into_iter().map(typed).collect())
    }

    fn patience(&self) -> Result<Duration> {
        Ok(self
            .get::<Option<u64>>("wait_seconds")?
            .map_or(LONGEST_WAIT, Duration::from_secs)
            .min(LONGEST_WAIT))
    }

    fn wait<T>(&self, limit: Duration, look: impl Fn() -> Result<T>, is_final: fn(&T) -> bool) -> Result<T> {
        wait::until(limit, look, |seen| is_final(seen) || (self.is_cancelled)())
    }

    fn settled_todo(&self, plan: &PlanId, limit: Duration) -> Result<Todo> {
        self.wait(limit, || self.desk.todo(plan), |todo| todo.status != Some(RunStatus::Running))
    }
}

fn with_advice(answer: impl serde::Serialize, advice: &str) -> Value {
    let mut answer = json!(answer);
    answer["advice"] = advice.into();
    answer
}

fn propose_goal(call: &Call) -> Result<Value> {
    let goal = call.desk.propose_goal(&call.get::<String>("yaml")?)?;
    Ok(with_advice(goal, "Tell the user that the goal waits in their Countersign inbox to be started."))
}

fn get_goal(call: &Call) -> Result<Value> {
    match call.or_default::<String>("goal")?.as_str() {
        "" => Ok(json!({ "goals": call.desk.goals()? })),
        goal => Ok(json!(call.desk.goal(&goal.into())?)),
    }
}

fn submit_plan(call: &Call) -> Result<Value> {
    let (markdown, note): (String, String) = (call.get("markdown")?, call.or_default("note")?);
    let forms: Vec<FormId> = call.or_default("forms")?;
    forms.iter().try_for_each(|form| call.desk.form(form).map(drop))?;
    let saved = match call.text_if_any("plan")? {
        Some(plan) => call.desk.revise(&plan.into(), call.get("based_on")?, &markdown, &note)?,
        None => call.desk.submit(&markdown, &note)?,
    };
    forms.iter().try_for_each(|form| call.desk.keep_form(form, &saved.plan))?;
    let advice = match saved.added {
        true => "Call wait_for_decision. Change nothing until the plan is approved.",
        false => "This text was submitted before, so no version was added. Call wait_for_decision.",
    };
    Ok(with_advice(saved, advice))
}

fn wait_for_decision(call: &Call) -> Result<Value> {
    let plan: PlanId = call.get("plan")?;
    let verdict =
        call.wait(call.patience()?, || call.desk.verdict(&plan), |it| it.decision != PlanStatus::Pending)?;
    let advice = match (verdict.decision, verdict.edited_plan.is_some()) {
        (PlanStatus::Pending, _) => {
            "Nobody has decided yet. Call wait_for_decision again, and change nothing."
        }
        (PlanStatus::Approved, false) => "Call start_run.",
        (PlanStatus::Approved, true) => {
            "What was approved is edited_plan, and not your text. Call start_run."
        }
        (PlanStatus::ChangesRequested, false) => {
            "Deal with the feedback, and call submit_plan with this plan's id."
        }
        (PlanStatus::ChangesRequested, true) => {
            "Revise edited_plan to deal with the feedback. Call submit_plan with this plan's id, and its version \
             as based_on."
        }
        (PlanStatus::Rejected, _) => "Do not carry out this plan. Tell the user.",
        _ => "No approval counts now. To ask for one, call submit_plan with this plan's id.",
    };
    Ok(with_advice(verdict, advice))
}

fn ask_questions(call: &Call) -> Result<Value> {
    let (title, questions): (String, Vec<Question>) = (call.get("title")?, call.get("questions")?);
    let form = call.desk.ask(&title, questions, call.text_if_any("plan")?.map(PlanId::from).as_ref())?;
    Ok(with_advice(json!({ "form": form }), "Call wait_for_answers."))
}

fn wait_for_answers(call: &Call) -> Result<Value> {
    let id: FormId = call.get("form")?;
    let form = call.wait(call.patience()?, || call.desk.form(&id), |form| form.state != FormState::Open)?;
    let advice = match form.state {
        FormState::Open => "Nobody has answered yet. Call wait_for_answers again.",
        FormState::Answered => "Give this form's id in `forms` when you call submit_plan.",
        _ => "There will be no answer. Say in the plan what you assume.",
    };
    Ok(with_advice(
        json!({"form": id, "state": form.state, "answers": form.answers, "by": form.closed_by}),
        advice,
    ))
}

fn propose_schedule(call: &Call) -> Result<Value> {
    let (plan, when): (PlanId, String) = (call.get("plan")?, call.get("when")?);
    let zone = call.text_if_any("zone")?.unwrap_or_else(local_zone);
    let schedule = call.desk.propose_schedule(&plan, Timing::read(&when, &zone).map_err(bad_timing)?)?;
    Ok(with_advice(json!({ "schedule": schedule }), "Call wait_for_schedule."))
}

fn wait_for_schedule(call: &Call) -> Result<Value> {
    let id: ScheduleId = call.get("schedule")?;
    let outcome =
        call.wait(call.patience()?, || call.desk.schedule_outcome(&id), |it| *it != Outcome::Pending)?;
    Ok(json!(outcome))
}

fn list_tools(call: &Call) -> Result<Value> {
    let (names, tools): (Vec<String>, _) = (call.or_default("names")?, call.desk.tools()?);
    let in_full = |name: &String| {
        let tool = tools.iter().find(|tool| tool.name == *name).ok_or_else(|| {
            Error::bad_input(
                Code::UnknownTool,
                format!("There is no tool “{name}”."),
                "Leave out `names` to see all.",
            )
        })?;
        Ok(
            json!({"name": name, "description": tool.description, "arguments": tool.arguments, "output": tool.output}),
        )
    };
    let in_brief = tools.iter().map(|tool| {
        let arguments: Vec<_> =
            tool.arguments["properties"].as_object().into_iter().flat_map(Args::keys).collect();
        json!({"name": tool.name, "description": tool.description, "arguments": arguments})
    });
    let tools: Vec<Value> = if names.is_empty() {
        in_brief.collect()
    } else {
        names.iter().map(in_full).collect::<Result<_>>()?
    };
    let connections =
        call.desk.connections()?.into_iter().map(|(name, kind)| json!({"name": name, "kind": kind}));
    Ok(json!({"tools": tools, "connections": connections.collect::<Vec<_>>()}))
}

fn read_data(call: &Call) -> Result<Value> {
    let (tool, started): (String, _) = (call.get("tool")?, Instant::now());
    let gives_up = || (call.is_cancelled)() || started.elapsed() > LONGEST_WAIT;
    Ok(json!({"output": call.desk.read(&tool, call.or_default("with")?, &gives_up)?}))
}

fn get_outcome(call: &Call) -> Result<Value> {
    const MOST_LISTED: usize = 50;
    let (desk, plan, inputs) = (call.desk, call.get("plan")?, call.typed_inputs()?);
    let work = OutcomeWork::default();
    let outcome = thread::scope(|scope| {
        let worker = scope.spawn(|| desk.outcome(&plan, inputs, &work));
        let waited = call.wait(LONGEST_WAIT, || Ok(worker.is_finished()), |is_finished| *is_finished);
        work.cancel();
        waited.and(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Ok(json!(outcome?.report(MOST_LISTED)))
}

fn get_todo(call: &Call) -> Result<Value> {
    Ok(describe(call.settled_todo(&call.get("plan")?, call.patience()?)?))
}

fn describe(todo: Todo) -> Value {
    let advice = match (todo.status, &todo.next) {
        (None, _) => "No run has started. Once the plan is approved, call start_run.",
        (Some(RunStatus::Waiting), Some(_)) => "Do the step in `next`, then call report_progress.",
        (Some(RunStatus::Running), _) => "Countersign is working on it. Call get_todo.",
        (Some(RunStatus::Waiting | RunStatus::Paused), _) => {
            "See `waiting`. If the run waits for a person, tell the user."
        }
        (Some(RunStatus::Interrupted), _) => "The run was interrupted. Call start_run to go on.",
        (Some(RunStatus::Completed), _) => "The run is complete. Another needs another approval.",
        (Some(RunStatus::FinishedWithFailures), _) => {
            "Some of the run's work failed: see `failure`, and tell the user. A person can retry what failed."
        }
        _ => "The run ended without completing. Tell the user. Another needs another approval.",
    };
    with_advice(todo, advice)
}

impl Planning {
    fn start_run(&self, call: &Call) -> Result<Value> {
        let (plan, patience): (PlanId, _) = (call.get("plan")?, call.patience()?);
        let inputs = call.typed_inputs()?;
        Ok(describe(self.drive(call, &plan, call.desk.start(&plan, &inputs)?, patience)?))
    }

    fn report_progress(&self, call: &Call) -> Result<Value> {
        let (plan, evidence): (PlanId, String) = (call.get("plan")?, call.get("evidence")?);
        let step = call.get::<u32>("step").map(|number| number.to_string()).or_else(|_| call.get("step"))?;
        let patience = call.patience()?;
        Ok(describe(self.drive(call, &plan, Some(call.desk.report(&plan, &step, &evidence)?), patience)?))
    }

    /// The run has a thread of its own, so that it goes on after the call has returned.
    fn drive(&self, call: &Call, plan: &PlanId, run: Option<OwnedRun>, patience: Duration) -> Result<Todo> {
        let Some(run) = run else { return call.settled_todo(plan, patience) };
        // An error is logged, and leaves the run interrupted, which the to-do list then says.
        let driver = thread::spawn(move || drop(run.drive(drop)));
        let waited = call.wait(patience, || Ok(driver.is_finished()), |is_finished| *is_finished);
        let mut drivers = self.drivers.lock().unwrap_or_else(PoisonError::into_inner);
        drivers.retain(|driver| !driver.is_finished());
        drivers.push(driver);
        drop(drivers);
        waited.and_then(|_| call.desk.todo(plan))
    }

    pub(super) fn finish_runs(&self) {
        for driver in self.drivers.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            if driver.join().is_err() {
                tracing::error!("a run's thread stopped");
            }
        }
    }
}
