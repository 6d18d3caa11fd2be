//! Decides what a run does next. Deciding has no effect.

use super::Session;
use super::guarded::Offer;
use crate::Result;
use crate::authority::gate::{Need, Proposal, Spot};
use crate::record::values;
use countersign_model::digest::sha256;
use countersign_model::plan::{CheckKind, Then};
use countersign_model::run::{AfterFailure, Attempt, Failure, RunEvent, RunStatus, Stop, Stored, Target};
use countersign_model::template::References;

use jiff::Timestamp;

use std::cell::RefCell;

/// How far down the plan the run looks for another read to start while some are under way.
const LOOK_AHEAD: usize = 256;

#[expect(clippy::large_enum_variant, reason = "it is never stored, and a box would cost every step")]
pub(crate) enum Next {
    Record(RunEvent),
    /// An event, and the artifact that it names.
    RecordWith(RunEvent, String),
    /// Nothing, until a call that is under way comes back.
    AwaitCalls,
    Call(Spot, Proposal),
    Sleep(Timestamp),
    Wait(Vec<Need>),
}

impl Next {
    /// Records an event that holds this JSON.
    pub(super) fn storing(json: String, event: impl FnOnce(Stored) -> RunEvent) -> Self {
        let inline = (json.len() <= values::INLINE_BYTES).then(|| serde_json::from_str(&json).ok()).flatten();
        match inline.filter(values::is_storable) {
            Some(value) => Self::Record(event(Stored::Value(value))),
            None => {
                let stored = Stored::Artifact { name: sha256(&[json.as_bytes()]), bytes: json.len() as u64 };
                Self::RecordWith(event(stored), json)
            }
        }
    }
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
        self.authority.compare_sources(&self.home.store, &self.log.state)?;
        self.recall_for_rollback()?;
        let stop = self.log.state.stop.as_ref();
        if stop.is_some() && !self.under_way.is_empty() {
            return Ok(Next::AwaitCalls);
        }
        if let Some((Stop::Cancel, by)) = stop {
            return Ok(Next::Record(cancelled(by)));
        }
        let is_pausing = stop.is_some();
        if let Some(need) = self.signed_out.clone().filter(|_| !is_pausing) {
            return Ok(Next::Wait(vec![need]));
        }
        let next = if self.log.state.rolling_back { self.next_undo()? } else { self.next_step(offer)? };
        Ok(match next {
            Next::Call(..) | Next::Sleep(_) if is_pausing => Next::Record(RunEvent::RunPaused),
            Next::Record(RunEvent::RunEnded { status, failure }) => match self.log.state.ending(status) {
                status @ RunStatus::FinishedWithFailures => end(status, self.log.state.failures_passed()),
                status => end(status, failure),
            },
            next => next,
        })
    }

    /// A repeated step is behind us when its whole fan-out is.
    pub(crate) fn is_behind_us(&self, index: usize) -> bool {
        self.is_finished(Spot::work(self.program.fan_of(index).unwrap_or(index)))
    }

    fn is_ready(&self, index: usize) -> bool {
        let fan = self.program.fan_of(index);
        let mut before = self.program.outline.nodes[index].after.iter().copied();
        fan.is_none_or(|fan| fan == index)
            && !self.is_behind_us(index)
            && !self.under_way.has(Spot::work(index))
            && before.all(|it| self.is_behind_us(it) || (fan.is_some() && self.program.fan_of(it) == fan))
    }

    /// Beside reads that are under way only further reads start, so all else keeps the plan's order.
    fn next_beside_reads(&self) -> Result<Next> {
        let mut ahead = self.program.order[self.passed..].iter().copied().take(LOOK_AHEAD);
        let spot = ahead.find(|index| self.is_ready(*index)).map(Spot::work).filter(|spot| {
            self.program.fan_of(spot.index).is_none()
                && self.under_way.len() < self.program.workers(spot.index)
                && self.failure_at(*spot).is_none()
        });
        Ok(match spot.map(|spot| self.consider(spot)).transpose()? {
            Some(Next::Call(spot, call)) if self.may_overlap(spot, &call) => Next::Call(spot, call),
            _ => Next::AwaitCalls,
        })
    }

    fn next_of(&mut self, index: usize) -> Result<Next> {
        let spot = Spot::work(index);
        match self.failure_at(spot) {
            Some((_, failure)) => Ok(self.after_failure(index, failure)),
            None if self.program.step(index).for_each.is_some() => self.next_in_fan(index),
            None => self.consider(spot),
        }
    }

    fn next_step(&mut self, offer: Option<&RefCell<Offer>>) -> Result<Next> {
        let order = &self.program.order;
        while order.get(self.passed).is_some_and(|index| self.is_behind_us(*index)) {
            self.passed += 1;
        }
        if let Some(checked) = self.due_check(CheckKind::Assumption)? {
            return Ok(checked);
        }
        if self.under_way.has_plain_steps() {
            return self.next_beside_reads();
        }
        let mut for_people = Vec::new();
        for &index in &order[self.passed..] {
            // The packets that are under way are of a later step, which this one must not interrupt.
            if !self.is_ready(index) || !(self.under_way.is_empty() || self.fan(index).is_some()) {
                continue;
            }
            match self.next_of(index)? {
                // Other branches go on while a person does this step. Any other wait stops them all.
                Next::Wait(needs) if needs.iter().all(|it| it.wait.reason.is_a_persons_step()) => {
                    for_people.extend(needs);
                }
                Next::Wait(needs) => return Ok(Next::Wait([for_people, needs].concat())),
                Next::Call(spot, call) => match self.left_to_agent(spot, &call, offer) {
                    Some(_) if !self.under_way.is_empty() => return Ok(Next::AwaitCalls),
                    Some(need) => for_people.push(need),
                    None => return Ok(Next::Call(spot, call)),
                },
                next => return Ok(next),
            }
        }
        if for_people.is_empty() { self.finish() } else { Ok(Next::Wait(for_people)) }
    }

    fn after_failure(&self, index: usize, failure: &Failure) -> Next {
        let id = &self.program.step(index).id;
        let cause = Some(Failure::new(
            format!("{} failed. {}", self.program.name(id), failure.message),
            &failure.hint,
        ));
        // In a fan-out, the step that failed has the word.
        let mut failed =
            self.fan(index).into_iter().flat_map(|fan| &fan.failed).map(|it| self.then_after(it));
        match failed.find(|then| *then != Then::Skip).unwrap_or(self.program.policy(index).then) {
            Then::Stop => end(RunStatus::Failed, cause),
            Then::Skip => {
                self.skipped(Spot::work(index), "It failed, and the plan says to go on without it.".into())
            }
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
                let scope = self.with_outputs(self.scope(), &steps, |_| 0)?;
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
