//! Undoes a run's steps, last first. An undo is a call like any other: gated, recorded, and resumable.

mod copies;

use super::next::{end, give_up};
use super::{Next, Session};
use crate::Result;
use crate::authority::gate::{Proposal, Spot};
use crate::record::values;
use crate::tools::hiding::Concealed;
use countersign_model::run::{AfterFailure, Attempt, Failure, Progress, RunEvent, RunStatus};
use countersign_model::template::References;
use countersign_model::tool::Catalog;
use serde_json::Value;

const BY_HAND: &str = "Put the cause right and roll back again, or reverse the step by hand.";

impl Session<'_> {
    /// The undo of all work that stands and has one, last first. None destroys what may be an only copy.
    pub(crate) fn left_to_undo(&self) -> Vec<Spot> {
        let (state, touching) = (&self.log.state, self.touching_kept_files());
        let done = state.tracks().into_iter().rev().filter(|(target, track)| !target.undo && track.happened);
        let undoable = done.filter_map(|(target, track)| {
            let spot = self.program.spot(&target.reversed())?;
            let has_own = track.call.as_ref().is_some_and(|call| call.undo_note.is_some());
            // A fan-out is undone packet by packet.
            let step = self.program.step(spot.index);
            let has_planned =
                spot.part == 0 && step.undo.is_some() && (spot.packet > 0 || step.for_each.is_none());
            let is_erased = track.call.as_ref().is_some_and(|call| call.input.is_erased());
            let is_spared = touching.contains(&spot) && self.undo_may_destroy(spot);
            (self.is_to_undo(spot) && (has_own || has_planned) && !is_erased && !is_spared).then_some(spot)
        });
        undoable.collect()
    }

    fn is_to_undo(&self, spot: Spot) -> bool {
        !matches!(self.track(spot).progress, Progress::Done | Progress::Skipped)
    }

    /// Whether a rollback would do anything. It needs no more than a lean reading of the run.
    pub(crate) fn has_work_to_undo(&self) -> bool {
        let has_undo = |(step, times): (&String, &u32)| {
            *times > 0 && self.program.outline.node(step).is_some_and(|node| node.step.undo.is_some())
        };
        let fans = (0..self.program.outline.nodes.len()).filter_map(|index| self.fan(index));
        let mut fans = fans.filter(|fan| !fan.items.is_erased());
        (self.log.state.forgets_packets
            && fans.any(|fan| fan.has_own_undo || fan.happened.iter().any(has_undo)))
            || !self.left_to_undo().is_empty()
    }

    pub(super) fn next_undo(&mut self) -> Result<Next> {
        while self.undoing.last().is_some_and(|spot| !self.is_to_undo(*spot)) {
            self.undoing.pop();
        }
        if self.undoing.is_empty() {
            self.undoing = self.questions_first(self.left_to_undo()).into_iter().rev().collect();
        }
        let Some(&spot) = self.undoing.last() else { return Ok(end(RunStatus::RolledBack, None)) };
        let target = self.program.target(spot);
        let track = self.log.state.track(&target);
        if let (Progress::Failed, Some(failure)) = (track.progress, &track.failure) {
            let name = self.program.name(&target.step);
            let message = format!("The rollback stopped: {name} could not be undone. {}", failure.message);
            return Ok(end(RunStatus::Failed, Some(Failure::new(message, BY_HAND))));
        }
        if let Some(next) = self.after_attempt(spot) {
            return Ok(next);
        }
        Ok(match self.undo_call(spot)? {
            Ok(proposal) => match self.changed_under(&proposal).filter(|_| !track.forced) {
                Some(path) => {
                    let message = format!(
                        "{path} was changed after this step, and its undo would replace that change."
                    );
                    let (attempt, failure) = (Attempt::bare(target), Failure::new(message, ""));
                    Next::Record(RunEvent::StepFailed {
                        attempt,
                        failure,
                        next: AfterFailure::Conflict,
                        in_doubt: false,
                    })
                }
                None => Next::Call(spot, self.for_item(spot, proposal)?),
            },
            Err(failure) => give_up(target, failure),
        })
    }

    /// The plan's own undo of the step if it has one, or else the tool's.
    pub(crate) fn undo_call(&self, spot: Spot) -> Result<Result<Proposal, Failure>> {
        let (step, store, tools) = (self.program.step(spot.index), &self.home.store, &self.authority.tools);
        let work = self.track(Spot { undo: false, ..spot });
        if let (Some(undo), 0) = (&step.undo, spot.part) {
            let own = work.output.as_ref().map(|output| values::get(store, output)).transpose()?;
            let mut steps = References::in_arguments(&undo.with).steps;
            let is_named = steps.remove(&step.id);
            return Ok(match self.scope_at(spot, &steps)? {
                Ok(mut scope) => {
                    own.iter().filter(|_| is_named).for_each(|own| scope.add_step(&step.id, own));
                    let scope = own.iter().fold(scope, |scope, own| scope.with("output", own));
                    self.program.propose(&undo.tool, &undo.with, &scope, tools)
                }
                Err(missing) => {
                    Err(Failure::new(format!("{} left no result.", self.program.name(&missing)), BY_HAND))
                }
            });
        }
        let cannot = |why: String| Failure::new(why, BY_HAND);
        let Some((call, note)) = work.call.as_ref().and_then(|call| Some((call, call.undo_note.clone()?)))
        else {
            return Ok(Err(cannot("The step has no undo.".into())));
        };
        let Value::Object(with) = values::get_outline(store, &call.input)? else {
            return Ok(Err(cannot("The step's input is not known.".into())));
        };
        Ok(tools.action(&call.tool, &with).map_err(cannot).map(|mut action| {
            action.sentence = format!("Undo “{}”", call.sentence);
            let force = self.track(spot).forced;
            let concealed = Concealed::restoring(&self.program.vault, &with);
            Proposal { reversing: Some((note, force)), concealed, ..Proposal::new(&call.tool, with, action) }
        }))
    }
}
