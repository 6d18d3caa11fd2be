//! Decides what a run does next. Deciding has no effect.

use super::guarded::Offer;
use super::program::EDIT_THE_STEP;
use super::{Session, Spot};
use crate::Result;
use crate::gate::{Need, Proposal, Remedy};
use crate::runs::values;
use crate::{store, tools};
use countersign_model::plan::{CheckKind, Then};
use countersign_model::run::{
    AfterFailure, Attempt, Earlier, Failure, Progress, RunEvent, RunStatus, Stop, Target, WaitReason,
};
use countersign_model::template::References;
use jiff::Timestamp;
use serde_json::Value;
use std::cell::RefCell;

pub(crate) enum Next {
    Record(RunEvent),
    Call(Spot, Proposal),
    Sleep(Timestamp),
    Wait(Vec<Need>),
}

pub(super) fn end(status: RunStatus, failure: Option<Failure>) -> Next {
    Next::Record(RunEvent::RunEnded { status, failure })
}

pub(crate) fn cancelled(by: &str) -> RunEvent {
    let failure = Failure::new(
        format!("{by} cancelled the run."),
        "What was done stays done, unless you roll it back.",
    );
    RunEvent::RunEnded { status: RunStatus::Cancelled, failure: Some(failure) }
}

pub(super) fn give_up(target: Target, failure: Failure) -> Next {
    Next::Record(RunEvent::StepFailed {
        attempt: Attempt::bare(target),
        failure,
        next: AfterFailure::GiveUp,
        in_doubt: false,
    })
}

impl Session<'_> {
    pub(crate) fn next(&mut self) -> Result<Next> {
        self.next_for(None)
    }

    pub(super) fn next_for(&mut self, offer: Option<&RefCell<Offer>>) -> Result<Next> {
        self.authority.compare_sources(&self.desk.store, &self.log.state)?;
        let stop = self.log.state.stop.as_ref();
        if let Some((Stop::Cancel, by)) = stop {
            return Ok(Next::Record(cancelled(by)));
        }
        let is_pausing = stop.is_some();
        let next = if self.log.state.rolling_back { self.next_undo()? } else { self.next_step(offer)? };
        Ok(match next {
            Next::Call(..) | Next::Sleep(_) if is_pausing => Next::Record(RunEvent::RunPaused),
            next => next,
        })
    }

    pub(super) fn is_behind_us(&self, index: usize) -> bool {
        matches!(
            self.log.state.work(&self.program.step(index).id).progress,
            Progress::Done | Progress::Skipped
        )
    }

    fn next_step(&mut self, offer: Option<&RefCell<Offer>>) -> Result<Next> {
        let order = &self.program.order;
        while order.get(self.passed).is_some_and(|index| self.is_behind_us(*index)) {
            self.passed += 1;
        }
        if let Some(checked) = self.due_check(CheckKind::Assumption)? {
            return Ok(checked);
        }
        let mut for_people = Vec::new();
        for &index in &order[self.passed..] {
            let is_ready = || self.program.outline.nodes[index].after.iter().all(|it| self.is_behind_us(*it));
            if self.is_behind_us(index) || !is_ready() {
                continue;
            }
            match self.consider(index)? {
                // Other branches go on while a person does this step. Any other wait stops them all.
                Next::Wait(needs) if needs.iter().all(|it| it.wait.reason == WaitReason::ManualStep) => {
                    for_people.extend(needs);
                }
                Next::Wait(needs) => return Ok(Next::Wait([for_people, needs].concat())),
                Next::Call(spot, call) => match self.left_to_agent(spot, &call, offer) {
                    Some(need) => for_people.push(need),
                    None => return Ok(Next::Call(spot, call)),
                },
                next => return Ok(next),
            }
        }
        if for_people.is_empty() { self.finish() } else { Ok(Next::Wait(for_people)) }
    }

    /// What becomes of work or an undo that has been tried. `None` means that it is to be tried now.
    pub(crate) fn after_attempt(&self, spot: Spot) -> Option<Next> {
        let (place, track) = (self.place(spot), self.track(spot));
        let sentence = track.call.as_ref().map_or("", |call| &call.sentence);
        let cause = track.failure.as_ref().map_or("An earlier run tried it.", |failure| &failure.message);
        let settle =
            |reason, message: String| Next::Wait(vec![place.need(reason, Remedy::Settlement, message)]);
        match track.progress {
            Progress::Retrying(at) if at > store::now() => Some(Next::Sleep(at)),
            Progress::Unknown | Progress::Running => Some(settle(
                WaitReason::OutcomeUnknown,
                format!("Nobody knows whether “{sentence}” happened. {cause}"),
            )),
            Progress::Conflict => Some(settle(WaitReason::UndoConflict, cause.into())),
            _ => None,
        }
    }

    fn consider(&self, index: usize) -> Result<Next> {
        let spot = Spot::work(index);
        let (step, place) = (self.program.step(index), self.place(spot));
        let track = self.log.state.work(&step.id);
        if let (Progress::Failed, Some(failure)) = (track.progress, &track.failure) {
            return Ok(self.after_failure(index, failure));
        }
        if let Some(next) = self.after_attempt(spot) {
            return Ok(next);
        }
        if !self.authority.is_in_scope(&step.id) {
            return Ok(self.pass_over(index, skipped(&step.id, "The approver left it out.".into())));
        }
        let outputs = match self.outputs(&References::in_step(step).steps)? {
            Ok(outputs) => outputs,
            Err(missing) => return Ok(self.without_output(index, &missing)),
        };
        if let Some(tool) = &step.tool {
            let scope = self.program.scope(&outputs, None);
            let proposal = match self.program.propose(tool, &step.with, &scope, &self.authority.tools) {
                Ok(proposal) => proposal,
                Err(failure) => return Ok(self.pass_over(index, give_up(place.target(), failure))),
            };
            let Some((work, earlier)) = self.done_before(spot, &proposal) else {
                let is_by_model = tool == tools::BY_MODEL;
                return if is_by_model {
                    self.by_model(index, proposal, outputs)
                } else {
                    Ok(Next::Call(spot, proposal))
                };
            };
            // The check may be what was edited, so it is tested again, on the old result.
            let output = earlier.output.as_ref().filter(|_| !earlier.unknown && step.check.is_some());
            let output = output.map(|output| values::get(&self.desk.store, output)).transpose()?;
            let failure = output.and_then(|output| self.program.check(index, outputs, &output).err());
            let kept = RunEvent::StepKept { target: place.target(), work, failure };
            return Ok(self.pass_over(index, Next::Record(kept)));
        }
        if !step.is_manual() {
            return Ok(match self.program.check(index, outputs, &Value::Null) {
                Ok(()) => Next::Record(RunEvent::StepFinished(Attempt::bare(place.target()))),
                Err(failure) => give_up(place.target(), failure),
            });
        }
        if let Some((work, _)) = self.log.state.earlier.same(&step.id, &Earlier::definition_of(step)) {
            let kept = RunEvent::StepKept { target: place.target(), work, failure: None };
            return Ok(self.pass_over(index, Next::Record(kept)));
        }
        // Nobody is told to do a step that is not approved.
        let mut needs = self.authority.checkpoints(&place);
        needs.extend(self.authority.standing(&place));
        if needs.is_empty() {
            let message = format!(
                "{} waits for {}.",
                self.program.name(&step.id),
                step.owner.as_deref().unwrap_or("a person")
            );
            needs.push(place.need(WaitReason::ManualStep, Remedy::Settlement, message));
        }
        Ok(Next::Wait(needs))
    }

    /// The very same call among the work of an earlier run, unless this run has tried it by now.
    pub(super) fn done_before(&self, spot: Spot, proposal: &Proposal) -> Option<(u32, &Earlier)> {
        let same = self.log.state.earlier.same(&self.program.step(spot.index).id, &proposal.digest);
        same.filter(|_| self.track(spot).call.is_none())
    }

    /// An approval point also guards what follows it, so it holds even where its own step is not run.
    fn pass_over(&self, index: usize, next: Next) -> Next {
        let needs = self.authority.approval_points(&self.place(Spot::work(index)));
        if needs.is_empty() {
            return next;
        }
        let later =
            self.program.order.iter().skip_while(|it| **it != index).skip(1).map(|it| self.program.step(*it));
        let mut work = later.filter(|step| step.tool.is_some() || step.is_manual());
        if work.any(|step| self.authority.is_in_scope(&step.id)) { Next::Wait(needs) } else { next }
    }

    fn without_output(&self, index: usize, missing: &str) -> Next {
        let (id, name) = (&self.program.step(index).id, self.program.name(missing));
        let next = if self.log.state.work(missing).progress == Progress::Skipped {
            skipped(id, format!("{name} was skipped, and this step needs its result."))
        } else {
            let message = format!("{name} left no result, and this step needs it.");
            give_up(Target::work(id), Failure::new(message, EDIT_THE_STEP))
        };
        self.pass_over(index, next)
    }

    fn after_failure(&self, index: usize, failure: &Failure) -> Next {
        let id = &self.program.step(index).id;
        let cause = Some(Failure::new(
            format!("{} failed. {}", self.program.name(id), failure.message),
            &failure.hint,
        ));
        match self.program.policy(index).then {
            Then::Stop => end(RunStatus::Failed, cause),
            Then::Skip => skipped(id, "It failed, and the plan says to go on without it.".into()),
            Then::Rollback => Next::Record(RunEvent::RollbackStarted { by: None, cause }),
        }
    }

    /// Tests the first check of this kind whose steps are behind us. One that cannot be worked out does not hold.
    fn due_check(&self, kind: CheckKind) -> Result<Option<Next>> {
        for (position, check) in (0..).zip(&self.program.plan.checks) {
            if check.kind != kind || self.log.state.checks.contains_key(&position) {
                continue;
            }
            let steps = References::in_check(&check.check).steps;
            let is_decided =
                |id: &String| self.program.outline.index(id).is_none_or(|it| self.is_behind_us(it));
            if steps.iter().all(is_decided) && steps.iter().all(|id| self.authority.is_in_scope(id)) {
                let scope = self.outputs(&steps)?.map(|outputs| self.program.scope(&outputs, None));
                let holds = scope.is_ok_and(|scope| scope.holds(&check.check) == Ok(true));
                return Ok(Some(Next::Record(RunEvent::PlanChecked { check: position, holds })));
            }
        }
        Ok(None)
    }

    fn finish(&self) -> Result<Next> {
        if let Some(&last) = self.program.order.last() {
            let needs = self.authority.failed_assumptions(&self.place(Spot::work(last)));
            if !needs.is_empty() {
                return Ok(Next::Wait(needs));
            }
        }
        if let Some(checked) = self.due_check(CheckKind::Validation)? {
            return Ok(checked);
        }
        let has_failed = |position: &u32| self.log.state.checks.get(position) == Some(&false);
        let mut checks = (0..).zip(&self.program.plan.checks);
        let Some((_, failed)) =
            checks.find(|(at, check)| check.kind == CheckKind::Validation && has_failed(at))
        else {
            return Ok(end(RunStatus::Completed, None));
        };
        let message = format!("The steps were done, but a validation does not hold: {}", failed.text);
        let cause =
            Some(Failure::new(message, "Look at the steps' results, and roll the run back if need be."));
        Ok(match self.program.plan.on_failure.map(|policy| policy.then) {
            Some(Then::Rollback) => Next::Record(RunEvent::RollbackStarted { by: None, cause }),
            _ => end(RunStatus::Failed, cause),
        })
    }
}

fn skipped(step: &str, reason: String) -> Next {
    Next::Record(RunEvent::StepSkipped { step: step.into(), reason })
}
