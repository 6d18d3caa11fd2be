//! Working through an approved plan: its to-do list, its run, and the steps that the agent does itself.

use super::AgentDesk;
use super::verdict::live_approval;
use crate::features::schedules;
use crate::plans::PlanHistory;
use crate::runs::{
    OpenOutcome, OutcomeWork, OwnedRun, RunFilter, RunSummary, Runs, Spend, StartOptions, StepStatus,
};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::outcome::view::{NewRun, OutcomeOf};
use countersign_model::plan::{Money, Node, Outline};
use countersign_model::run::{Failure, RunStatus, WaitReason};
use countersign_model::schedule::Timing;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

const LONGEST_EVIDENCE: usize = 20_000;

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Todo {
    pub plan: PlanId,
    pub version: u32,
    /// The last run of this version, if it has had one.
    pub run: Option<RunId>,
    pub status: Option<RunStatus>,
    /// A step that the run waits for the agent to do and report.
    pub next: Option<TodoStep>,
    /// What else the run waits for.
    pub waiting: Vec<String>,
    pub failure: Option<Failure>,
    pub steps: Vec<TodoStep>,
}

#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TodoStep {
    pub id: String,
    pub number: String,
    pub title: String,
    pub description: String,
    pub expect: Option<String>,
    pub done_by: Doer,
    pub status: StepStatus,
    /// Null before the step is done, and when it is large.
    pub output: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doer {
    /// It has no tool and no owner.
    Agent,
    /// It has an owner, or asks for values.
    Person,
    /// It has a tool, or only holds other steps.
    Countersign,
}

impl AgentDesk {
    pub fn todo(&self, plan: &PlanId) -> Result<Todo> {
        let run = self.current_run(plan)?.map(|it| Runs::of(&self.home).get(&it.run)).transpose()?;
        let (version, content) = self.home.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let version = history.version(run.as_ref().map(|run| run.version))?.number;
            Ok((version, history.content(conn, version)?))
        })?;
        let mut steps: Vec<TodoStep> = Outline::new(&content).nodes.iter().map(unstarted).collect();
        for (step, seen) in steps.iter_mut().zip(run.iter().flat_map(|run| &run.steps)) {
            (step.status, step.output) = (seen.status, seen.output.clone());
        }
        let (own, others): (Vec<_>, Vec<_>) = (run.iter().flat_map(|run| &run.waiting))
            .partition(|wait| wait.reason == WaitReason::ManualStep && wait.owner.is_none());
        Ok(Todo {
            plan: plan.into(),
            version,
            next: own.first().and_then(|wait| steps.iter().find(|step| step.id == wait.step)).cloned(),
            waiting: others.iter().map(|wait| wait.message.clone()).collect(),
            status: run.as_ref().map(|run| run.status),
            failure: run.as_ref().and_then(|run| run.failure.clone()),
            run: run.map(|run| run.run),
            steps,
        })
    }

    /// What the plan's latest version would do now. No model that costs money is asked.
    pub fn outcome(
        &self,
        plan: &PlanId,
        inputs: BTreeMap<String, String>,
        work: &OutcomeWork,
    ) -> Result<OpenOutcome> {
        let of = OutcomeOf::Plan(NewRun { plan: plan.clone(), inputs, ..NewRun::default() });
        Ok(Runs::of(&self.home).work_out(&of, Spend::UpTo(Money::default()), work)?.0)
    }

    /// Takes up the plan's unfinished run, or starts one under its approval. Drive the result to go on.
    ///
    /// It is `None` when there is nothing to take up: the run is under way, or is over and the approval is used.
    /// Without `inputs`, those that were signed are used.
    pub fn start(&self, plan: &PlanId, inputs: &BTreeMap<String, String>) -> Result<Option<OwnedRun>> {
        let last = self.current_run(plan)?;
        if let Some(run) = last.as_ref().filter(|run| !run.status.has_ended()) {
            require_unpaused(run)?;
            return (run.status != RunStatus::Running)
                .then(|| Runs::of(&self.home).resume(&run.run))
                .transpose();
        }
        let live = self.home.store.read(|conn| live_approval(conn, &PlanHistory::load(conn, plan)?))?;
        if live.is_none() && inputs.is_empty() && last.is_some() {
            return Ok(None);
        }
        let options = StartOptions {
            approval: live.filter(|_| inputs.is_empty()).map(|held| held.approval.id),
            inputs: inputs.clone(),
            by: Some(self.name.clone()),
            ..StartOptions::default()
        };
        Runs::of(&self.home).start(plan, &options).map(Some)
    }

    /// Ticks off a step that has no tool and no owner. The run shows it as reported, and not observed.
    pub fn report(&self, plan: &PlanId, step: &str, evidence: &str) -> Result<OwnedRun> {
        if !(1..=LONGEST_EVIDENCE).contains(&evidence.trim().chars().count()) {
            let hint = "Say what you did and how a person can check it.";
            return Err(Error::bad_input(Code::Evidence, "Evidence has 1 to 20,000 characters.", hint));
        }
        let run = self.current_run(plan)?.ok_or_else(|| {
            Error::refused(
                Code::NoRun,
                "The plan's latest version has no run.",
                "Start one once it is approved.",
            )
        })?;
        require_unpaused(&run)?;
        Runs::of(&self.home).report_step(&self.name, &run.run, step, evidence.trim())
    }

    /// Suggests running a plan at these times, and gives the schedule's id. A person accepts, edits or declines it.
    pub fn propose_schedule(&self, plan: &PlanId, timing: Timing) -> Result<ScheduleId> {
        self.home.store.write(|tx| schedules::propose(tx, plan, &self.name, timing))
    }

    pub fn schedule_outcome(&self, schedule: &ScheduleId) -> Result<schedules::Outcome> {
        self.home.store.read(|conn| schedules::outcome(conn, schedule))
    }

    /// The plan's last run, unless a material version has come since.
    fn current_run(&self, plan: &PlanId) -> Result<Option<RunSummary>> {
        let last = Runs::of(&self.home).list(&RunFilter { plan: Some(plan.into()), limit: Some(1) })?.pop();
        let history = self.home.store.read(|conn| PlanHistory::load(conn, plan))?;
        Ok(last.filter(|run| history.replaced_by(run.version).is_none()))
    }
}

fn require_unpaused(run: &RunSummary) -> Result<()> {
    match run.status {
        RunStatus::Paused => {
            Err(Error::refused(Code::RunPaused, "The run is paused.", "Wait until a person resumes it."))
        }
        _ => Ok(()),
    }
}

fn unstarted(Node { step, number, .. }: &Node) -> TodoStep {
    TodoStep {
        id: step.id.clone(),
        number: number.clone(),
        title: step.title.clone(),
        description: step.description.clone(),
        expect: step.expect.clone(),
        done_by: match (step.is_manual(), &step.owner) {
            (true, None) if !step.asks() => Doer::Agent,
            (true, _) => Doer::Person,
            (false, _) => Doer::Countersign,
        },
        status: StepStatus::Pending,
        output: Value::Null,
    }
}
