//! A signature on the steps shows no outcome, so repeated payments are looked for when the run asks about them.

use super::batch::HeldItem;
use crate::Result;
use crate::authority::gate::{Need, Proposal, Spot};
use crate::runs::executor::Session;
use crate::runs::executor::foresight::{Depth, Foreseeing, Spend};
use crate::runs::register::earlier_effects;
use countersign_model::outcome::{PaidAlready, paid_already};
use countersign_model::risk::Effect;
use countersign_model::run::{Earlier, WaitReason};
use std::collections::HashMap;

impl Session<'_> {
    fn paid_already(&self) -> Result<Vec<PaidAlready>> {
        let outcome = self.foresee(&Foreseeing::new(Depth::AtHand, Spend::Nothing))?.outcome;
        Ok(paid_already(&outcome, &self.home.store.read(|conn| earlier_effects(conn, &outcome))?))
    }

    /// Whether nobody has said yes to this repeat: the payment is yet unsigned, or the other was made since.
    fn is_news(&self, needs: &[Need], paid: &PaidAlready) -> bool {
        needs.iter().any(|need| need.wait.reason == WaitReason::RunTimeValues)
            || paid.at.is_some_and(|at| at > self.log.state.started_at)
    }

    pub(super) fn leave_out_paid(&self, held: &mut [HeldItem]) -> Result<()> {
        if held.iter().all(|it| it.call.action.effect != Effect::Payment)
            || self.left_out_by_first_signer()?.is_some()
        {
            return Ok(());
        }
        let all = self.paid_already()?;
        let by_place: HashMap<_, _> = all.iter().map(|it| ((&it.step, &it.key), it)).collect();
        for item in held {
            let paid = by_place.get(&(&self.program.step(item.spot.index).id, &item.call.item));
            let paid = paid.filter(|it| self.is_news(&item.needs, it));
            let lost =
                item.call.may_be_item.as_deref().filter(|_| item.call.action.effect == Effect::Payment);
            let lost = lost
                .and_then(|key| self.log.state.earlier.like(self.program.step(item.spot.index), Some(key)));
            if paid.is_some() || lost.is_some_and(Earlier::may_have_other_key) {
                (item.was_paid, item.left_out) = (!item.left_out, true);
                item.warning = item.warning.take().or(paid.map(|it| it.sentence.clone()));
            }
        }
        Ok(())
    }

    /// Of a payment that is asked about by itself, and so has no tick.
    pub(super) fn single_repeat(
        &self,
        needs: &[Need],
        held_up: Option<&(Spot, Proposal)>,
    ) -> Result<Option<String>> {
        let Some((spot, _)) =
            held_up.filter(|(spot, call)| spot.packet == 0 && call.action.effect == Effect::Payment)
        else {
            return Ok(None);
        };
        let is_it = |it: &PaidAlready| it.step == self.program.step(spot.index).id && self.is_news(needs, it);
        Ok(self.paid_already()?.into_iter().find(is_it).map(|it| it.sentence))
    }
}
