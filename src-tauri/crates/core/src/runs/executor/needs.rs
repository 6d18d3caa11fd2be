//! What a run needs from a person, worked out by the same decisions that run it.

use super::{Next, Session};
use crate::authority::gate::{Need, Proposal, Remedy, Spot};
use crate::tools::ToolError;
use crate::{Result, tools};
use countersign_model::run::WaitReason;
use countersign_model::template::References;

type HeldUp = (Spot, Proposal);

impl Session<'_> {
    /// The needs as things are now, and the call that is held up.
    pub(crate) fn needs(&mut self) -> Result<(Vec<Need>, Option<HeldUp>)> {
        Ok(match self.next()? {
            Next::Wait(needs) => (needs, None),
            Next::Call(spot, proposal) => {
                (self.with_batch(self.denial(spot, &proposal))?, Some((spot, proposal)))
            }
            _ => (Vec::new(), None),
        })
    }

    /// What the run must wait for, if the call failed for want of a sign-in.
    pub(super) fn sign_in_after(&self, spot: Spot, error: &ToolError) -> Option<Need> {
        let mut need = self.place(spot).need(WaitReason::SignIn, Remedy::Settlement, &error.message);
        need.wait.connection = Some(error.signed_out_of()?.into());
        Some(need)
    }

    /// When the run asks about real values, adds every later call whose values are known by now.
    pub(super) fn with_batch(&self, mut needs: Vec<Need>) -> Result<Vec<Need>> {
        let is_about_values =
            |need: &&Need| matches!(need.wait.reason, WaitReason::RunTimeValues | WaitReason::Repeat);
        let first = needs.iter().find(is_about_values).and_then(|need| self.program.spot(&need.wait.target));
        let later = match first {
            Some(Spot { undo: true, .. }) => self.left_to_undo(),
            // A fan-out's batch is a request of its own.
            None | Some(Spot { packet: 1.., .. }) => return Ok(needs),
            Some(_) => self.program.order[self.passed..].iter().copied().map(Spot::work).collect(),
        };
        for spot in later.into_iter().filter(|spot| Some(*spot) != first) {
            let is_plain = |call: &Proposal| {
                call.reversing.is_none() && call.tool != tools::BY_MODEL && !call.action.is_read()
            };
            if let Some(proposal) = self.known_call(spot)?.filter(is_plain) {
                needs.extend(self.authority.repeat(&self.place(spot), &proposal));
                needs.extend(
                    self.authority.values(&self.place(spot), &proposal, false).err().map(|need| *need),
                );
            }
        }
        Ok(needs)
    }

    /// The call that the step or its undo is still to make, if its values can be worked out now.
    pub(crate) fn known_call(&self, spot: Spot) -> Result<Option<Proposal>> {
        if spot.undo {
            return Ok(self.undo_call(spot)?.ok());
        }
        let step = self.program.step(spot.index);
        let is_to_come = self.program.fan_of(spot.index).is_none() && !self.is_behind_us(spot.index);
        let Some(tool) = step.tool.as_ref().filter(|_| is_to_come) else { return Ok(None) };
        let scope = self.scope_at(spot, &References::in_call(tool, &step.with).steps)?;
        let (Ok(scope), None) = (scope, self.unless_wanted(spot)?) else { return Ok(None) };
        let proposal = self.program.propose(tool, &step.with, &scope, &self.authority.tools).ok();
        Ok(proposal.filter(|proposal| self.done_before(spot, proposal).is_none()))
    }
}
