//! An approver's no to an item outlasts the approval that holds it. Withdrawing that is no yes.

use super::batch::HeldItem;
use crate::Result;
use crate::runs::Batch;
use crate::runs::executor::Session;
use countersign_model::signed::Grant;
use std::collections::HashSet;

impl Session<'_> {
    /// Unticks the items that were left out when they were last asked about, and gives their numbers.
    pub(crate) fn keep_left_out(&self, fan: usize, held: &mut [HeldItem]) -> Result<HashSet<u32>> {
        // Also those of the run before, if it ended before it came to them.
        let keys = self.keys_before(fan, |was_left_out, end| was_left_out && end.is_none())?;
        let mut packets = self.last_left_out(fan);
        for item in held {
            if item.call.item.as_deref().is_some_and(|key| keys.contains(key)) {
                packets.insert(item.spot.packet);
            }
            item.left_out |= packets.contains(&item.spot.packet);
        }
        Ok(packets)
    }

    pub(crate) fn last_left_out(&self, fan: usize) -> HashSet<u32> {
        let is_ours = |step: &str| self.program.fan_of_step(step) == Some(fan);
        let mut left_out = HashSet::new();
        for grant in self.authority.held.iter().flat_map(|held| &held.approval.grants) {
            match grant {
                Grant::LeftOut { step, packet } if is_ours(step) => {
                    left_out.insert(*packet);
                }
                Grant::Values { target, .. } if !target.undo && is_ours(&target.step) => {
                    left_out.remove(&target.packet);
                }
                _ => {}
            }
        }
        left_out
    }
}

impl Batch {
    pub(crate) fn noting_left_out(mut self, packets: &HashSet<u32>) -> Self {
        let rows = self.tables.iter_mut().flat_map(|table| &mut table.rows);
        for row in rows.filter(|row| row.warning.is_none() && packets.contains(&row.packet)) {
            row.warning = Some("It was left out when this batch was last approved.".into());
        }
        self
    }
}
