//! An approver's no to an item outlasts the approval that holds it. Withdrawing that is no yes.

use super::Batch;
use super::batch::HeldItem;
use crate::Result;
use crate::executor::Session;
use crate::runs::Reading;
use countersign_model::signed::Grant;
use std::collections::HashSet;

impl Session<'_> {
    /// Unticks the items that were left out when they were last asked about, and gives their numbers.
    pub(crate) fn keep_left_out(&self, fan: usize, held: &mut [HeldItem]) -> Result<HashSet<u32>> {
        let (mut packets, keys) = (self.last_left_out(fan), self.still_left_out_before(fan)?);
        for item in held {
            if item.call.item.as_deref().is_some_and(|key| keys.contains(key)) {
                packets.insert(item.spot.packet);
            }
            item.left_out |= packets.contains(&item.spot.packet);
        }
        Ok(packets)
    }

    fn last_left_out(&self, fan: usize) -> HashSet<u32> {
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

    /// The keys of the items that were left out of the run before, which ended before it came to them.
    fn still_left_out_before(&self, fan: usize) -> Result<HashSet<String>> {
        let (Some(run), id) = (&self.log.state.start.follows, &self.program.step(fan).id) else {
            return Ok(HashSet::new());
        };
        Session::reading(self.desk, run, Reading::Lean, |before| {
            let (Some(index), Some(fan)) = (before.program.outline.index(id), before.log.state.fan(id))
            else {
                return Ok(HashSet::new());
            };
            let items = before.items(index)?;
            let open = before.last_left_out(index).into_iter().filter(|it| fan.end_of(*it).is_none());
            Ok(open.filter_map(|packet| items.key(packet)).collect())
        })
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
