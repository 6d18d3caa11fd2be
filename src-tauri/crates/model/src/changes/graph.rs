//! The changes as the graph shows them.

use super::steps::{self, Versions};
use super::{PartStatus, align::Slot};
use crate::plan::{Outline, Plan, Step};
use serde::Serialize;
use specta::Type;
use std::collections::HashSet;
use std::iter::Peekable;

/// The step `to` has begun or ceased to wait for the step `from`.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct EdgeChange {
    pub from: String,
    pub to: String,
    /// Added or removed.
    pub status: PartStatus,
}

pub(super) fn edge_changes(versions: &Versions) -> Vec<EdgeChange> {
    let (old, new) = (edges(&versions.old.outline), edges(&versions.new.outline));
    let only_in = |one: &[(&str, &str)], other: &[(&str, &str)], status| {
        let mut known: HashSet<_> = other.iter().collect();
        (one.iter().filter(|edge| known.insert(edge)))
            .map(|(from, to)| EdgeChange { from: (*from).into(), to: (*to).into(), status })
            .collect::<Vec<_>>()
    };
    [only_in(&new, &old, PartStatus::Added), only_in(&old, &new, PartStatus::Removed)].concat()
}

fn edges<'a>(outline: &Outline<'a>) -> Vec<(&'a str, &'a str)> {
    let into = |step: &'a Step| step.needs.iter().map(|from| (from.as_str(), step.id.as_str()));
    outline.nodes.iter().flat_map(|node| into(node.step)).collect()
}

/// The new version with the removed steps and dependencies put back, for drawing only: it may have cycles.
pub fn merged(old: &Plan, new: &Plan) -> Plan {
    let (before, after) = (Outline::new(old), Outline::new(new));
    let step = |(slot, depth): (Slot, u32)| {
        let old = slot.old.map(|index| before.nodes[index].step);
        let kept = slot.new.map(|index| after.nodes[index].step).or(old)?;
        let mut seen = HashSet::new();
        let needs = kept.needs.iter().chain(old.iter().flat_map(|old| &old.needs));
        let needs = needs.filter(|id| seen.insert(*id)).cloned().collect();
        Some((Step { needs, ..kept.clone() }, depth))
    };
    let mut flat = steps::merge(&before, &after).into_iter().filter_map(step).peekable();
    Plan { steps: nest(&mut flat, 0), ..new.clone() }
}

fn nest(flat: &mut Peekable<impl Iterator<Item = (Step, u32)>>, level: u32) -> Vec<Step> {
    let mut steps = Vec::new();
    while let Some((step, _)) = flat.next_if(|(_, depth)| *depth == level) {
        steps.push(Step { children: nest(flat, level + 1), ..step });
    }
    steps
}
