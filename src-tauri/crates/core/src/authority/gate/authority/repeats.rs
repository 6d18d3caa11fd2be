//! Whether a call would do again what an earlier run has done.

use super::{Authority, Need, Place, Proposal};
use countersign_model::run::WaitReason;
use countersign_model::signed::Grant;

impl Authority {
    pub(crate) fn repeat(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        let step = place.program.outline.nodes[place.spot.index].step;
        let like = |item: &Option<String>| place.state.earlier.like(step, item.as_deref());
        let (name, packet) = (place.program.name(&step.id), place.spot.packet);
        let message =
            match (like(&proposal.item), proposal.may_be_item.as_ref().and(like(&proposal.may_be_item))) {
                _ if place.spot.undo || !place.target().is_work() => return None,
                _ if proposal.has_item_changed => {
                    format!("{name} was already done for this item, but the item has changed since.")
                }
                (Some(earlier), _) if earlier.unknown => {
                    format!(
                        "{name} was tried with other values (“{}”), and may have happened.",
                        earlier.sentence
                    )
                }
                (Some(earlier), _) => {
                    format!("{name} was already done with other values (“{}”).", earlier.sentence)
                }
                (None, Some(_)) => format!(
                    "{name} was done for items that are no longer in the list. This may be one of them."
                ),
                // As when a restored backup leaves the whole step in doubt.
                (None, None) if packet > 0 && like(&None).is_some() => {
                    format!("{name} may have been done for this item already.")
                }
                (None, None) if self.paid_meanwhile.has(proposal) => {
                    format!("{name} would pay what another run has paid since this one began.")
                }
                (None, None) => return None,
            };
        // Such an item starts unticked, so whoever signed it has ticked it.
        if self
            .signed_effect(&step.id, proposal)
            .is_some_and(|it| it.item.is_some() && it.done_before.is_some())
        {
            return None;
        }
        let grant = Grant::Repeat { step: step.id.clone(), packet, call: proposal.digest.clone() };
        self.unless_granted(place, WaitReason::Repeat, grant, message)
    }
}
