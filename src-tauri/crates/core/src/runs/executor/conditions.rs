//! What a step can see, and the reasons to pass over it.

use super::next::give_up;
use super::{Next, Session};
use crate::Result;
use crate::authority::gate::Spot;
use crate::authority::gate::program::EDIT_THE_STEP;
use crate::record::values;
use countersign_model::run::{Failure, Progress, RunEvent, Target};
use countersign_model::table::Tabled;
use countersign_model::template::{References, Scope};
use serde_json::Value;
use std::collections::BTreeSet;

impl Session<'_> {
    /// With a large table as the list of its rows, which takes long.
    pub(super) fn output_of(&self, id: &str, packet: u32) -> Result<Option<Value>> {
        Ok(self.result_of(id, packet)?.map(Tabled::into_json))
    }

    pub(super) fn result_of(&self, id: &str, packet: u32) -> Result<Option<Tabled>> {
        let track = self.log.state.track(&Target { packet, ..Target::work(id) });
        let output = track.output.as_ref().filter(|_| track.progress == Progress::Done);
        let value = |output| match self.imagined_artifact(output) {
            Some(json) => Ok(serde_json::from_str::<Value>(json)?.into()),
            None => values::open(&self.home.store, output),
        };
        output.map(value).transpose()
    }

    /// The inputs and the run's time, and nothing else yet.
    pub(super) fn scope(&self) -> Scope {
        self.log.state.start.now.iter().fold(self.program.scope(), Scope::at)
    }

    /// What templates see at this spot, or the id of the first of these steps that has no output to give.
    pub(crate) fn scope_at(&self, spot: Spot, steps: &BTreeSet<String>) -> Result<Result<Scope, String>> {
        let fan = self.program.fan_of(spot.index).filter(|_| spot.packet > 0);
        let Some(fan) = fan else { return self.with_outputs(self.scope(), steps, |_| 0) };
        let items = self.items(fan)?;
        let scope = items.shared.clone().with("item", &items.item(spot.packet));
        self.with_outputs(scope, steps, |id| self.packet_for(id, spot))
    }

    pub(super) fn with_outputs(
        &self,
        mut scope: Scope,
        steps: &BTreeSet<String>,
        packet_of: impl Fn(&str) -> u32,
    ) -> Result<Result<Scope, String>> {
        for id in steps {
            if !scope.has_step(id) {
                let Some(result) = self.result_of(id, packet_of(id))? else { return Ok(Err(id.clone())) };
                scope.add_result(id, result);
            }
        }
        Ok(Ok(scope))
    }

    /// A packet sees its own copy of a step that is repeated with it, and the only copy of any other.
    pub(super) fn packet_for(&self, id: &str, from: Spot) -> u32 {
        if self.program.fan_of_step(id) == self.program.fan_of(from.index) { from.packet } else { 0 }
    }

    /// What happens instead, if the approver left the step out or a condition on it does not hold.
    pub(crate) fn unless_wanted(&self, spot: Spot) -> Result<Option<Next>> {
        if !self.authority.is_in_scope(&self.program.step(spot.index).id) {
            return Ok(Some(self.skipped(spot, "The approver left it out.".into())));
        }
        // A packet tests the conditions inside its fan-out. Those around it were tested before it began.
        let fan = self.program.fan_of(spot.index).filter(|_| spot.packet > 0);
        let phases: Vec<usize> =
            self.program.outline.with_phases(spot.index).take_while(|it| Some(*it) != fan).collect();
        phases.into_iter().rev().find_map(|phase| self.condition(phase, spot).transpose()).transpose()
    }

    /// Tests the `when` of the step at `index` for the spot. One that names the item is left to the packets.
    pub(super) fn condition(&self, index: usize, spot: Spot) -> Result<Option<Next>> {
        let Some(when) = &self.program.step(index).when else { return Ok(None) };
        let names = References::in_check(when);
        if names.item && spot.packet == 0 {
            return Ok(None);
        }
        Ok(match self.scope_at(spot, &names.steps)?.map(|scope| scope.holds(when)) {
            Ok(Ok(true)) => None,
            Ok(Ok(false)) => Some(self.skipped(spot, format!("Its condition does not hold: {when}"))),
            Ok(Err(why)) => {
                let failure = Failure::new(format!("The condition {why}"), EDIT_THE_STEP);
                Some(give_up(self.program.target(spot), failure))
            }
            Err(missing) => Some(self.without_output(spot, &missing)),
        })
    }

    pub(super) fn without_output(&self, spot: Spot, missing: &str) -> Next {
        let (name, packet) = (self.program.name(missing), self.packet_for(missing, spot));
        if self.log.state.track(&Target { packet, ..Target::work(missing) }).progress == Progress::Skipped {
            return self.skipped(spot, format!("{name} was skipped, and this step needs its result."));
        }
        let message = format!("{name} left no result, and this step needs it.");
        give_up(self.program.target(spot), Failure::new(message, EDIT_THE_STEP))
    }

    pub(super) fn skipped(&self, spot: Spot, reason: String) -> Next {
        let step = self.program.step(spot.index).id.clone();
        Next::Record(RunEvent::StepSkipped { step, packet: spot.packet, reason })
    }

    /// An approval point also guards what follows it, so it holds even where its own step is not run.
    pub(super) fn pass_over(&self, index: usize, next: Next) -> Next {
        let needs = self.authority.approval_points(&self.place(Spot::work(index)));
        if needs.is_empty() || self.imagined.is_some() {
            return next;
        }
        let later =
            self.program.order.iter().skip_while(|it| **it != index).skip(1).map(|it| self.program.step(*it));
        let mut work = later.filter(|step| step.tool.is_some() || step.is_manual());
        if work.any(|step| self.authority.is_in_scope(&step.id)) { Next::Wait(needs) } else { next }
    }
}
