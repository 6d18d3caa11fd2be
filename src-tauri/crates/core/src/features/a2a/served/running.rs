//! A filed plan: waiting for its approver, running it, and handing over what it made.

use super::OwnedServedTask;
use super::flow::{Move, Stage};
use crate::features::a2a::runs::{latest_run, start_if_due};
use crate::features::a2a::task::Event;
use crate::features::a2a::{Ask, Product, ProductPart, Speaker, TaskState, Turn};
use crate::features::agents::PlanStatus;
use crate::features::library::Library;
use crate::plans::PlanHistory;
use crate::runs::failed::{self, Left};
use crate::runs::{RunView, Runs, StepStatus, StepView};
use crate::{Code, Result};
use countersign_model::assess::StepKind;
use countersign_model::id::PlanId;
use countersign_model::risk::Risk;
use countersign_model::run::RunStatus;
use jiff::Timestamp;
use serde_json::{Value, json};
use std::{collections::HashSet, thread};

const LARGEST_OUTPUT: u64 = 1_000_000;
const MOST_OUTPUTS: usize = 200;
const WAITS_FOR_APPROVER: &str = "The plan waits for an approver in Countersign. No message can approve it.";

impl OwnedServedTask {
    pub(super) fn follow_run(&mut self, since: Timestamp) -> Result<()> {
        let Some((plan, _)) = self.task.plan.clone() else { return Ok(()) };
        let history = self.agent.home.store.read(|conn| PlanHistory::load(conn, &plan))?;
        let run = latest_run(&self.agent.home, &plan)?
            .filter(|run| run.started_at >= since || !run.status.has_ended());
        if let Some(run) = run.as_ref().filter(|run| self.task.run.as_ref() != Some(&run.run)) {
            self.change(|tx, task| task.append(tx, Event::Ran { run: Some(run.run.clone()) }))?;
        }
        let run = run.filter(|run| run.status.has_ended() || history.replaced_by(run.version).is_none());
        match run {
            Some(run) if run.status.has_ended() => return self.finish(&run),
            Some(run) if run.status == RunStatus::Running => return self.report(TaskState::Working, &run),
            _ => {}
        }
        let verdict = self.agent.verdict(&plan)?;
        let said = |what: &str| {
            format!("{} {what}\n\n{}", verdict.by.as_deref().unwrap_or("A person"), verdict.feedback)
        };
        let is_free = history.latest().risk == Risk::Low && verdict.decision == PlanStatus::Lapsed;
        match (verdict.decision, run) {
            (PlanStatus::Rejected, _) => self.end(TaskState::Rejected, said("rejected the plan.").trim()),
            (PlanStatus::ChangesRequested, _) => {
                let lead = format!("{}\n\nSend the changed plan.", said("asks for changes.").trim());
                self.make(Move::asking(Stage::Previewing, &lead, Ask::Words)?)
            }
            (_, Some(run)) if self.needs_person(&run)? => self.report(TaskState::Held, &run),
            (decision, run) if decision == PlanStatus::Approved || is_free || run.is_some() => {
                self.set_going(&plan)
            }
            _ => self.tell(TaskState::Held, WAITS_FOR_APPROVER.into(), Vec::new()),
        }
    }

    fn needs_person(&self, run: &RunView) -> Result<bool> {
        let left = || self.agent.home.store.read(|conn| failed::how_left(conn, &run.run));
        Ok(run.status != RunStatus::Interrupted || left()? == Left::BreakingOff)
    }

    /// The run gets a thread of its own, and is then watched like one that a person started.
    fn set_going(&mut self, plan: &PlanId) -> Result<()> {
        match start_if_due(&self.agent, plan) {
            Ok(Some(run)) => drop(thread::spawn(|| run.drive(|_| {}))),
            // The gate has recorded its refusal and asked for approval again, or someone else has the run.
            Err(error)
                if error.is(Code::RunOwned) || self.agent.verdict(plan)?.decision == PlanStatus::Pending => {}
            other => drop(other?),
        }
        Ok(())
    }

    fn report(&mut self, state: TaskState, run: &RunView) -> Result<()> {
        let steps = || run.steps.iter().filter(|step| step.kind != StepKind::Phase);
        let done = steps().filter(|step| step.status == StepStatus::Completed).count();
        let text = match (state, run.waiting.first()) {
            (TaskState::Working, _) => format!("Running: {done} of {} steps done.", steps().count()),
            (_, Some(_)) if self.withheld(run)?.is_some() => {
                "The run waits for a person in Countersign.".into()
            }
            (_, Some(wait)) => format!("The run waits for a person in Countersign. {}", wait.message),
            (_, None) if run.status == RunStatus::Interrupted => {
                "The run waits for a person in Countersign.".into()
            }
            (_, None) => "A person has paused the run.".into(),
        };
        self.tell(state, text, self.newly_done(run))
    }

    /// Why the client gets none of the run's values, which sentences and failures hold too.
    fn withheld(&self, run: &RunView) -> Result<Option<String>> {
        self.beyond_grant(
            &Library::of(&self.agent.home).get(&run.plan, Some(run.version))?.content,
            &run.inputs,
        )
    }

    fn newly_done(&self, run: &RunView) -> Vec<String> {
        let told: HashSet<&String> = self.task.turns.iter().flat_map(|turn| &turn.steps_done).collect();
        let done =
            run.steps.iter().filter(|step| step.status == StepStatus::Completed && !told.contains(&step.id));
        done.map(|step| step.id.clone()).collect()
    }

    /// Says it, unless it is the last thing that was said.
    fn tell(&mut self, state: TaskState, text: String, steps_done: Vec<String>) -> Result<()> {
        if self
            .task
            .turns
            .iter()
            .rfind(|turn| turn.by == Speaker::Agent)
            .is_some_and(|last| last.text == text)
        {
            return Ok(());
        }
        self.change(|tx, task| task.say(tx, Turn { steps_done, ..Turn::new(Speaker::Agent, state, text)? }))
    }

    fn finish(&mut self, run: &RunView) -> Result<()> {
        let withheld = self.withheld(run)?;
        let (state, mut text) = match (run.status, &run.failure) {
            (RunStatus::Completed, _) => (TaskState::Completed, "The run is complete.".into()),
            (RunStatus::Cancelled, _) => (TaskState::Cancelled, "The run was cancelled.".into()),
            (status, failure) => {
                let why =
                    failure.as_ref().filter(|_| withheld.is_none()).map_or("", |failure| &failure.message);
                (TaskState::Failed, format!("The run ended: {}. {why}", status.label()))
            }
        };
        let finished = run.steps.iter().filter(|it| {
            matches!(it.status, StepStatus::Completed | StepStatus::FinishedWithFailures)
                && it.kind != StepKind::Phase
        });
        if let Some(why) = &withheld {
            text = format!("{} Its results stay in Countersign. {why}", text.trim_end());
        }
        let outputs =
            finished.take(if withheld.is_some() { 0 } else { MOST_OUTPUTS }).map(|step| self.output_of(step));
        let products = [Ok(summary(run))].into_iter().chain(outputs).collect::<Result<Vec<_>>>()?;
        let steps_done = self.newly_done(run);
        self.change(|tx, task| {
            for product in products {
                task.append(tx, Event::Produced { product, continues: false })?;
            }
            task.say(tx, Turn { steps_done, ..Turn::new(Speaker::Agent, state, text)? })
        })
    }

    fn output_of(&self, step: &StepView) -> Result<Product> {
        let output = match &step.output_artifact {
            None => ProductPart::Data { value: step.output.clone() },
            Some(large) if large.bytes <= LARGEST_OUTPUT => ProductPart::Data {
                value: serde_json::from_slice(&Runs::of(&self.agent.home).artifact(&large.name)?)?,
            },
            Some(_) => {
                ProductPart::Text { text: "Its output is larger than 1 MB, and stays in Countersign.".into() }
            }
        };
        let mut parts = vec![ProductPart::Text { text: step.sentence.clone() }, output];
        parts.retain(|part| *part != ProductPart::Data { value: Value::Null });
        Ok(Product { id: format!("step-{}", step.id), name: step.title.clone(), parts })
    }
}

fn summary(run: &RunView) -> Product {
    let approvers: Vec<&str> = run.approvals.iter().map(|approval| &*approval.by).collect();
    let steps =
        run.steps.iter().map(|step| json!({"id": step.id, "title": step.title, "status": step.status}));
    let value = json!({
        "run": run.run,
        "plan": run.plan,
        "version": run.version,
        "status": run.status,
        "approvedBy": approvers,
        "steps": steps.collect::<Vec<_>>(),
    });
    Product { id: "run".into(), name: "The run".into(), parts: vec![ProductPart::Data { value }] }
}
