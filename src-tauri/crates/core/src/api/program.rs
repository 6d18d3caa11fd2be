//! The short way for a Rust program: plan, execute, resume.

use super::{Desk, OwnedRun, RunView, StartOptions};
use crate::planner::{PlanRequest, Planning, PlanningState};
use crate::runs::values;
use crate::{Error, Result};
use countersign_model::run::{Attempt, Failure, RunEvent};
use serde_json::Value;

/// One try at a step, after it was recorded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StepReport {
    pub run: String,
    /// The step's id.
    pub step: String,
    /// Null if it gave none.
    pub output: Value,
    pub failure: Option<Failure>,
}

impl Desk {
    /// Plans the goal with the usual planner, asks no questions, and gives the new plan's id.
    ///
    /// For questions, options, progress and cancelling, see [`Desk::start_planning`].
    pub fn create_plan(&self, goal: &str, constraints: &str) -> Result<String> {
        let mut request = PlanRequest::new(goal, constraints);
        request.options.may_ask = false;
        match self.start_planning(&request)?.drive(|_| {})? {
            Planning { state: PlanningState::Planned, plan: Some(plan), .. } => Ok(plan),
            Planning { state: PlanningState::NeedsRepair, problems, .. } => {
                Err(Error::invalid_plan(problems))
            }
            Planning { failure: Some(it), .. } => Err(Error::failed(&it.code, it.message, it.hint)),
            _ => Err(Error::refused("cancelled", "The planning was cancelled.", "Start it again.")),
        }
    }

    /// Runs the plan's latest version until it ends or needs a person. Without a valid approval it is refused.
    ///
    /// To go on with a run: `desk.resume(run)?.finish(on_step)`.
    pub fn execute(&self, plan: &str, on_step: impl FnMut(StepReport)) -> Result<RunView> {
        self.start(plan, &StartOptions::default())?.finish(on_step)
    }
}

impl OwnedRun {
    /// Like [`OwnedRun::drive`], but it reports only steps that finished or failed, and gives the whole run.
    pub fn finish(self, mut on_step: impl FnMut(StepReport)) -> Result<RunView> {
        let (desk, id) = (self.desk.clone(), self.id().to_owned());
        let mut unread = Ok(());
        self.drive(|report| {
            let (Attempt { target, output, .. }, failure) = match report.event {
                RunEvent::StepFinished(attempt) => (attempt, None),
                RunEvent::StepFailed { attempt, failure, .. } => (attempt, Some(failure)),
                _ => return,
            };
            match output.map_or(Ok(Value::Null), |stored| values::get(&desk.store, &stored)) {
                Ok(_) if target.undo => {}
                Ok(output) => on_step(StepReport { run: report.run, step: target.step, output, failure }),
                Err(error) => unread = Err(error),
            }
        })?;
        unread.and_then(|()| desk.run(&id))
    }
}
