//! Drives a run for a Rust program, which hears of each step as it ends.

use super::{OwnedRun, RunView, Runs};
use crate::Result;
use crate::record::values;
use countersign_model::id::RunId;
use countersign_model::run::{Attempt, Failure, RunEvent};
use serde_json::Value;

/// One try at a step, after it was recorded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StepReport {
    pub run: RunId,
    /// The step's id.
    pub step: String,
    /// Null if it gave none.
    pub output: Value,
    pub failure: Option<Failure>,
}

impl OwnedRun {
    /// Like [`OwnedRun::drive`], but it reports only steps that finished or failed, and gives the whole run.
    pub fn finish(self, mut on_step: impl FnMut(StepReport)) -> Result<RunView> {
        let (home, id) = (self.home.clone(), self.id().to_owned());
        let mut unread = Ok(());
        self.drive(|report| {
            let (Attempt { target, output, .. }, failure) = match report.event {
                RunEvent::StepFinished(attempt) => (attempt, None),
                RunEvent::StepFailed { attempt, failure, .. } => (attempt, Some(failure)),
                _ => return,
            };
            match output.map_or(Ok(Value::Null), |stored| values::get(&home.store, &stored)) {
                Ok(_) if target.undo => {}
                Ok(output) => on_step(StepReport { run: report.run, step: target.step, output, failure }),
                Err(error) => unread = Err(error),
            }
        })?;
        unread.and_then(|()| Runs::of(&home).get(&id))
    }
}
