//! What one step that is ready does next, by itself or in a packet.

use super::next::give_up;
use super::{Next, Session};
use crate::authority::gate::{Proposal, Remedy, Spot};
use crate::record::values;
use crate::{Result, tools};
use countersign_model::run::{Attempt, Earlier, Failure, Progress, RunEvent, Target, WaitReason};
use countersign_model::template::References;
use serde_json::Value;

impl Session<'_> {
    /// Whether the step has a verification to pass at this spot. A fan-out has them in its packets.
    fn is_verified_at(&self, spot: Spot) -> bool {
        let step = self.program.step(spot.index);
        step.verify.is_some() && (spot.packet > 0 || step.for_each.is_none())
    }

    pub(super) fn is_finished(&self, spot: Spot) -> bool {
        match self.track(spot).progress {
            Progress::Done if !self.lacking(spot).is_empty() => false,
            Progress::Done if self.is_verified_at(spot) => {
                self.track(Spot { part: Target::VERIFY, ..spot }).progress == Progress::Done
            }
            progress => matches!(progress, Progress::Done | Progress::Skipped),
        }
    }

    /// The step's work or its verification, if it has failed for good.
    pub(crate) fn failure_at(&self, work: Spot) -> Option<(Target, &Failure)> {
        let spot = if self.track(work).progress == Progress::Done {
            Spot { part: Target::VERIFY, ..work }
        } else {
            work
        };
        let track = self.track(spot);
        let failure = track.failure.as_ref().filter(|_| track.progress == Progress::Failed)?;
        Some((self.program.target(spot), failure))
    }

    /// What becomes of work or an undo that has been tried. `None` means that it is to be tried now.
    pub(crate) fn after_attempt(&self, spot: Spot) -> Option<Next> {
        let (place, track) = (self.place(spot), self.track(spot));
        let sentence = track.call.as_ref().map_or("", |call| &call.sentence);
        let cause = track.failure.as_ref().map_or("An earlier run tried it.", |failure| &failure.message);
        let settle =
            |reason, message: String| Next::Wait(vec![place.need(reason, Remedy::Settlement, message)]);
        match track.progress {
            Progress::Retrying(at) if at > self.home.now() && self.imagined.is_none() => {
                Some(Next::Sleep(at))
            }
            Progress::Unknown | Progress::Running => Some(settle(
                WaitReason::OutcomeUnknown,
                format!("Nobody knows whether “{sentence}” happened. {cause}"),
            )),
            Progress::Conflict => Some(settle(WaitReason::UndoConflict, cause.into())),
            Progress::Pending if spot.undo => self.ask_for_results_of(spot),
            _ => None,
        }
    }

    /// For a step that has neither finished nor failed.
    pub(super) fn consider(&self, spot: Spot) -> Result<Next> {
        let (index, target) = (spot.index, self.program.target(spot));
        let step = self.program.step(index);
        if let Some(next) = self.ask_for_result(spot) {
            return Ok(next);
        }
        if let (Progress::Done, Some(verify)) = (self.track(spot).progress, &step.verify) {
            return self.verify(spot, verify);
        }
        if let Some(next) = self.after_attempt(spot) {
            return Ok(next);
        }
        if let Some(next) = self.unless_wanted(spot)? {
            return Ok(self.pass_over(index, next));
        }
        let scope = match self.scope_at(spot, &References::in_step(step).steps)? {
            Ok(scope) => scope,
            Err(missing) => return Ok(self.pass_over(index, self.without_output(spot, &missing))),
        };
        match &step.tool {
            Some(tool) => match self.program.propose(tool, &step.with, &scope, &self.authority.tools) {
                Ok(proposal) => self.call_or_keep(spot, proposal),
                Err(failure) => Ok(self.pass_over(index, give_up(target, failure))),
            },
            None if step.asks() => self.ask(spot, scope),
            None if step.is_manual() => Ok(self.by_hand(spot)),
            None => {
                let output = match spot.packet {
                    0 => Value::Null,
                    _ => self.program.result_at(&self.home.store, &self.log.state, spot)?,
                };
                Ok(match self.program.check(index, scope, &output.into()) {
                    Ok(()) => Next::Record(RunEvent::StepFinished(Attempt::bare(target))),
                    Err(failure) => give_up(target, failure),
                })
            }
        }
    }

    /// Makes the call, unless an earlier run has made the very same.
    pub(super) fn call_or_keep(&self, spot: Spot, proposal: Proposal) -> Result<Next> {
        let proposal = self.for_item(spot, proposal)?;
        let Some((work, earlier)) = self.done_before(spot, &proposal) else {
            if self.imagined.is_some() {
                return Ok(Next::Call(spot, proposal));
            } else if let Some(failure) = self
                .authority
                .foretold_failure(&self.program.step(spot.index).id, &proposal)
                .filter(|_| spot.part == 0)
            {
                return Ok(self.pass_over(spot.index, give_up(self.program.target(spot), failure.clone())));
            }
            let is_by_model = spot.part == 0 && proposal.tool == tools::BY_MODEL;
            return if is_by_model { self.by_model(spot, proposal) } else { Ok(Next::Call(spot, proposal)) };
        };
        if let Some(output) = earlier.output.as_ref().filter(|_| !proposal.concealed.issues.is_empty())
            && proposal.concealed.has_lost_credential(&values::get(&self.home.store, output)?)
        {
            // The gate asks before an effect is made again.
            return Ok(Next::Call(spot, proposal));
        }
        // The check may be what was edited, so it is tested again, on the old result.
        let output = earlier.output.as_ref().filter(|_| !earlier.unknown && !earlier.result_lost);
        let output = output.filter(|_| spot.part > 0 || self.program.step(spot.index).check.is_some());
        let output = output.map(|output| values::open(&self.home.store, output)).transpose()?;
        let failure = output.map(|output| self.fault_in(spot, &output)).transpose()?.flatten();
        let kept = RunEvent::StepKept { target: self.program.target(spot), work, failure };
        Ok(self.pass_over(spot.index, Next::Record(kept)))
    }

    /// Notes on a packet's call which item it is for.
    pub(super) fn for_item(&self, spot: Spot, mut proposal: Proposal) -> Result<Proposal> {
        if let Some(fan) = self.program.fan_of(spot.index).filter(|_| spot.packet > 0) {
            let items = self.items(fan)?;
            proposal.item = items.key(spot.packet);
            proposal.may_be_item = items.lost.get(&self.program.step(spot.index).id).cloned();
            if !proposal.action.is_read() {
                proposal.row = Some(items.row(spot.packet));
                let step = &self.program.step(spot.index).id;
                let same = self.log.state.earlier.same(step, proposal.item.as_deref(), &proposal.digest);
                // An unknown outcome is asked about as that.
                let row = same.filter(|(_, work)| !work.unknown).and_then(|(_, work)| work.row());
                proposal.has_item_changed = row.is_some_and(|row| items.former_rows.contains(row));
            }
        }
        Ok(proposal)
    }

    /// The very same call among the work of an earlier run, unless this run has tried it by now.
    pub(super) fn done_before(&self, spot: Spot, proposal: &Proposal) -> Option<(u32, &Earlier)> {
        let (step, item) = (&self.program.step(spot.index).id, proposal.item.as_deref());
        let is_open = self.track(spot).call.is_none() && !proposal.has_item_changed;
        self.log.state.earlier.same(step, item, &proposal.digest).filter(|_| is_open)
    }

    fn by_hand(&self, spot: Spot) -> Next {
        let (step, place) = (self.program.step(spot.index), self.place(spot));
        if let Some((work, _)) = self.log.state.earlier.same(&step.id, None, &Earlier::definition_of(step)) {
            let kept = RunEvent::StepKept { target: place.target(), work, failure: None };
            return self.pass_over(spot.index, Next::Record(kept));
        }
        self.wait_for_person(spot, WaitReason::ManualStep)
    }

    pub(super) fn wait_for_person(&self, spot: Spot, reason: WaitReason) -> Next {
        let (step, place) = (self.program.step(spot.index), self.place(spot));
        // Nobody is told to do a step that is not approved.
        let mut needs = self.authority.checkpoints(&place);
        needs.extend(self.authority.lack_of_approval(&place));
        needs.retain(|_| self.imagined.is_none());
        if needs.is_empty() {
            let owner = step.owner.as_deref().unwrap_or("a person");
            let what = if step.asks() { "answers from " } else { "" };
            let message = format!("{} waits for {what}{owner}.", self.program.name(&step.id));
            needs.push(place.need(reason, Remedy::Settlement, message));
        }
        Next::Wait(needs)
    }
}
