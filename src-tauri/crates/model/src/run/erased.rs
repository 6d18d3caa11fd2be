//! What is left of a run's events once their contents are erased.

use super::{Attempt, CallRecord, Failure, RunEvent, Stored};
use crate::risk::Effect;
use serde_json::Value;

/// What stands in for an erased text.
pub const ERASED: &str = "[erased]";

impl RunEvent {
    /// Takes out every value and every text that could quote one. What happened, when, at what cost and on
    /// whose word stays, and so does all that a signature covers.
    ///
    /// With `may_go_on`, an effect keeps its digest, by which a later run knows not to repeat it.
    pub fn erase_contents(&mut self, may_go_on: bool) {
        match self {
            Self::RunStarted(start) if start.approval.is_none() => {
                start.inputs.values_mut().for_each(|value| *value = ERASED.into());
            }
            Self::WorkCarried(work) => {
                work.call.iter_mut().for_each(|call| call.erase(may_go_on));
                (work.sentence, work.output, work.about) = (ERASED.into(), None, None);
                work.files.clear();
            }
            Self::StepStarted { call, .. } => call.erase(may_go_on),
            Self::StepFinished(attempt) => attempt.erase(may_go_on),
            Self::StepFailed { attempt, failure, .. } => {
                attempt.erase(may_go_on);
                failure.erase();
            }
            Self::FannedOut(fan) => fan.items = Stored::Value(Value::Null),
            Self::StepAnswered(answered) => answered.erase(),
            Self::ResultSupplied { result, .. } => *result = Stored::Value(Value::Null),
            Self::OutcomeChecked(check) => {
                check.outcome = None;
                check.misfit.iter_mut().for_each(|why| *why = ERASED.into());
            }
            Self::StepSkipped { reason, .. } => *reason = ERASED.into(),
            Self::StepSettled { note, signed: None, .. } if !note.is_empty() => *note = ERASED.into(),
            Self::RunWaiting { waits } => waits.iter_mut().for_each(|wait| wait.message = ERASED.into()),
            Self::StepKept { failure, .. }
            | Self::RollbackStarted { cause: failure, .. }
            | Self::RunEnded { failure, .. } => failure.iter_mut().for_each(Failure::erase),
            // Each is named, so that a new kind of event cannot be forgotten here.
            Self::RunStarted(_)
            | Self::StepSettled { .. }
            | Self::StepHandedOver(_)
            | Self::PacketEnded { .. }
            | Self::PlanChecked { .. }
            | Self::RunApproved { .. }
            | Self::StopRequested { .. }
            | Self::RunPaused
            | Self::RunResumed
            | Self::FailuresDismissed { .. }
            | Self::RunContinued { .. } => {}
        }
    }
}

impl Stored {
    /// Whether this input or list was erased. A real one is never null.
    pub fn is_erased(&self) -> bool {
        *self == Self::Value(Value::Null)
    }
}

impl CallRecord {
    fn erase(&mut self, may_go_on: bool) {
        (self.input, self.undo_note) = (Stored::Value(Value::Null), None);
        (self.sentence, self.how_to_check) = (ERASED.into(), String::new());
        if !may_go_on || self.effect == Effect::Read {
            (self.digest, self.item, self.row) = Default::default();
        }
    }
}

impl Attempt {
    fn erase(&mut self, may_go_on: bool) {
        self.call.iter_mut().for_each(|call| call.erase(may_go_on));
        self.output = None;
        self.files.clear();
    }
}

impl Failure {
    fn erase(&mut self) {
        *self = Self::new(ERASED, "");
    }
}
