//! Where the packets of a fan-out stand. A packet that has ended takes one byte here.

use super::{Stored, Target, Track};
use crate::plan::Money;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::{BTreeMap, HashMap};

/// The list that a step fans out over, fixed when the run reaches it. Packets are numbered from 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FanOut {
    pub step: String,
    /// The steps that each packet does.
    pub members: Vec<String>,
    pub items: Stored,
    pub count: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PacketEnd {
    Done,
    Failed,
    /// Its condition did not hold.
    Skipped,
    /// An item before it has the same key.
    Duplicate,
    /// The approver left it out of a batch.
    LeftOut,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Type)]
#[non_exhaustive]
pub struct PacketCounts {
    pub total: u32,
    pub done: u32,
    pub failed: u32,
    /// By their condition, or as duplicates.
    pub skipped: u32,
    pub left_out: u32,
    /// Not ended yet.
    pub open: u32,
    /// Of those that are done, how many an earlier run did.
    pub kept: u32,
}

#[derive(Debug, Clone)]
pub struct Fan {
    pub items: Stored,
    pub counts: PacketCounts,
    /// What the run had spent before. The rest of its budget is shared out among the packets.
    pub cost_before: Money,
    /// What failed in each failed packet, in the order that they did.
    pub failed: Vec<Target>,
    /// How often each step was done in this run, in the packets that have ended.
    pub happened: BTreeMap<String, u32>,
    /// One of those can be undone by its tool.
    pub has_own_undo: bool,
    ends: Vec<Option<PacketEnd>>,
    begun: HashMap<u32, Vec<Target>>,
}

impl Fan {
    pub(super) fn new(FanOut { items, count, .. }: FanOut, cost_before: Money) -> Self {
        Self {
            items,
            counts: PacketCounts { total: count, open: count, ..PacketCounts::default() },
            cost_before,
            failed: Vec::new(),
            happened: BTreeMap::new(),
            has_own_undo: false,
            ends: vec![None; count as usize],
            begun: HashMap::new(),
        }
    }

    pub fn end_of(&self, packet: u32) -> Option<PacketEnd> {
        *self.ends.get((packet as usize).checked_sub(1)?)?
    }

    /// The tracks that have moved in a packet that has not ended.
    pub fn targets_of(&self, packet: u32) -> &[Target] {
        self.begun.get(&packet).map_or(&[], Vec::as_slice)
    }

    pub(super) fn note(&mut self, target: &Target) {
        if self.end_of(target.packet).is_none() {
            self.begun.entry(target.packet).or_default().push(target.clone());
        }
    }

    /// Counts the packet, and gives its targets.
    pub(super) fn end(
        &mut self,
        packet: u32,
        end: PacketEnd,
        tracks: &HashMap<Target, Box<Track>>,
    ) -> Vec<Target> {
        let slot = (packet as usize).checked_sub(1).and_then(|at| self.ends.get_mut(at));
        let Some(slot @ None) = slot else { return Vec::new() };
        *slot = Some(end);
        let targets = self.begun.remove(&packet).unwrap_or_default();
        let (mut has_own, mut has_kept) = (false, false);
        for (target, track) in targets.iter().filter_map(|target| Some((target, tracks.get(target)?))) {
            self.has_own_undo |= track.call.as_ref().is_some_and(|call| call.undo_note.is_some());
            if track.happened && target.part == 0 && track.call.is_some() {
                has_kept |= track.kept_from.is_some();
                has_own |= track.kept_from.is_none();
                *self.happened.entry(target.step.clone()).or_default() +=
                    u32::from(track.kept_from.is_none());
            }
        }
        let counts = &mut self.counts;
        counts.open -= 1;
        counts.kept += u32::from(end == PacketEnd::Done && has_kept && !has_own);
        *match end {
            PacketEnd::Done => &mut counts.done,
            PacketEnd::Failed => &mut counts.failed,
            PacketEnd::Skipped | PacketEnd::Duplicate => &mut counts.skipped,
            PacketEnd::LeftOut => &mut counts.left_out,
        } += 1;
        targets
    }
}
