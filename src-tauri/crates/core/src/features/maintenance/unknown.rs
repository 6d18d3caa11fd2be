//! Ends a run that a backup holds unfinished. It may have gone on afterwards, and the record cannot say.

use crate::Result;
use crate::authority::gate::Proposal;
use crate::record::{Tx, values};
use crate::runs::executor::{Session, recovery};
use countersign_model::assess::StepAssessment;
use countersign_model::run::{
    AfterFailure, Attempt, CallRecord, Failure, Progress, RunEvent, RunStatus, Target,
};

const MAYBE: &str = "A backup was restored, and this may have happened after it was made.";

impl Session<'_> {
    /// Every effect that was still to come gets an unknown outcome, which a later run will not repeat unasked.
    pub(super) fn end_as_unknown(&mut self, tx: &Tx) -> Result<()> {
        self.refresh(tx)?;
        let mut events = recovery(&self.log);
        for step in self.program.assessment.steps.iter().filter(|it| self.authority.is_in_scope(&it.id)) {
            events.extend(self.unknown_work(tx, step)?);
        }
        if self.log.state.rolling_back {
            for spot in self.left_to_undo() {
                events.push(unknown(Attempt::bare(self.program.target(spot)), ""));
            }
        }
        let failure = Failure::new(
            "The run was unfinished when the restored backup was made, so what it did afterwards is unknown.",
            "Find out which of its steps happened, and settle each.",
        );
        events.push(RunEvent::RunEnded { status: RunStatus::Failed, failure: Some(failure) });
        events.into_iter().try_for_each(|event| self.append(tx, event))
    }

    fn unknown_work(&self, tx: &Tx, step: &StepAssessment) -> Result<Option<RunEvent>> {
        let track = self.log.state.work(&step.id);
        let is_to_come =
            matches!(track.progress, Progress::Pending | Progress::Running | Progress::Retrying(_));
        let effect = step.call.as_ref().filter(|call| !call.action.is_read());
        let Some(planned) = effect.filter(|_| is_to_come && !self.log.state.rolling_back) else {
            return Ok(None);
        };
        // Where values were left to run time the digest fits no call, and a later run asks before it does the step.
        let (tool, with) = (&planned.tool, || planned.with.clone());
        let Proposal { tool, with, action, digest, .. } =
            (self.program.fit(tool, with(), &self.authority.tools))
                .unwrap_or_else(|_| Proposal::new(tool, with(), planned.action.clone()));
        let call = CallRecord {
            tool,
            input: values::put(tx, &with.into())?,
            digest,
            item: None,
            row: None,
            sentence: action.sentence,
            effect: action.effect,
            repeatable: false,
            how_to_check: action.how_to_check.clone(),
            undo_note: None,
            within_limits: None,
        };
        let call = track.call.is_none().then_some(call);
        Ok(Some(unknown(Attempt { call, ..Attempt::bare(Target::work(&step.id)) }, &action.how_to_check)))
    }
}

fn unknown(attempt: Attempt, how_to_check: &str) -> RunEvent {
    let failure = Failure::new(MAYBE, how_to_check);
    RunEvent::StepFailed { attempt, failure, next: AfterFailure::Unknown, in_doubt: true }
}
