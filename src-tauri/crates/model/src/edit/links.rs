//! Which step may wait for which, and whose results a step can use.

use crate::plan::{Outline, Plan};
use serde::Deserialize;
use specta::Type;
use std::collections::BTreeMap;

/// The end of a link that is already chosen.
#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "end", content = "step", rename_all = "snake_case")]
pub enum LinkEnd {
    /// The step that would be waited for.
    From(String),
    /// The step that would wait.
    To(String),
}

pub(super) const GONE: &str = "That step is no longer in the plan.";

/// The steps that cannot be the link's other end, each with the reason.
pub fn link_refusals(plan: &Plan, end: &LinkEnd) -> BTreeMap<String, String> {
    let outline = Outline::new(plan);
    let (LinkEnd::From(id) | LinkEnd::To(id)) = end;
    let with_id = |other: usize, why| (outline.nodes[other].step.id.clone(), why);
    let Some(chosen) = outline.index(id) else {
        return (0..outline.nodes.len()).map(|other| with_id(other, GONE.into())).collect();
    };
    // A phase that waits holds up all the steps in it.
    let closes_circle = match end {
        LinkEnd::To(_) => outline.waiting_for(outline.inside(chosen).chain([chosen])),
        LinkEnd::From(_) => {
            let awaited = outline.awaited_by(chosen);
            awaited.iter().flat_map(|index| outline.with_phases(*index)).collect()
        }
    };
    let refusal = |other: usize| {
        let (from, to) = if matches!(end, LinkEnd::From(_)) { (chosen, other) } else { (other, chosen) };
        let holds = |phase, step| outline.with_phases(step).any(|it| it == phase);
        let why = if from == to {
            "A step cannot wait for itself.".into()
        } else if holds(from, to) || holds(to, from) {
            "A phase and its own steps cannot wait for each other.".into()
        } else if closes_circle.contains(&other) {
            let [from, to] = [from, to].map(|index| &outline.nodes[index].number);
            format!("That would make a circle: step {from} already waits for step {to}.")
        } else {
            return None;
        };
        Some(with_id(other, why))
    };
    (0..outline.nodes.len()).filter_map(refusal).collect()
}

/// The ids of the steps whose results this one can use, in reading order. Without a step, it is the plan's checks.
pub fn usable_results(plan: &Plan, step: Option<&str>) -> Vec<String> {
    let outline = Outline::new(plan);
    let user = step.and_then(|id| outline.index(id));
    let earlier = step.map(|_| user.map(|user| outline.finished_before(user)).unwrap_or_default());
    let is_usable = |used: &usize| {
        earlier.as_ref().is_none_or(|it| it.contains(used)) && outline.group_hiding(*used, user).is_none()
    };
    (0..outline.nodes.len()).filter(is_usable).map(|used| outline.nodes[used].step.id.clone()).collect()
}
