//! Puts steps into a phase, and takes one apart without losing what it said.

use super::tree::{each_step, replace_needs, siblings_of};
use crate::plan::{KEYS, Key, Outline, Plan, Step};
use crate::problem::Problem;
use crate::template::both;

/// The keys of a phase that [`ungroup`] hands to its steps. Any other that is set keeps the phase together.
const HANDED_DOWN: [&str; 6] = ["when", "on_failure", "approval", "expect", "due", "owner"];

fn opens(step: &Step, among: &[Step]) -> bool {
    among.iter().all(|other| !step.needs.contains(&other.id))
}

/// The ids of those that none of the others waits for.
fn closers(steps: &[Step]) -> Vec<String> {
    let ids = steps.iter().map(|step| &step.id);
    ids.filter(|id| steps.iter().all(|other| !other.needs.contains(id))).cloned().collect()
}

pub(super) fn group(plan: &mut Plan, ids: &[String], mut phase: Step) {
    let first =
        Outline::new(plan).nodes.iter().map(|node| &node.step.id).find(|id| ids.contains(id)).cloned();
    let Some((siblings, first)) = first.and_then(|id| siblings_of(&mut plan.steps, &id)) else { return };
    let last = siblings.iter().rposition(|step| ids.contains(&step.id)).unwrap_or(first);
    let mut children: Vec<Step> = siblings.drain(first..=last).collect();

    // The phase takes over the links at its ends where that leaves the order of work the same.
    let openers: Vec<&Step> = children.iter().filter(|step| opens(step, &children)).collect();
    phase.needs = openers.first().map(|step| step.needs.clone()).unwrap_or_default();
    phase.needs.retain(|need| openers.iter().all(|step| step.needs.contains(need)));
    children.iter_mut().for_each(|step| step.needs.retain(|need| !phase.needs.contains(need)));
    let id = [phase.id.clone()];
    siblings.insert(first, phase);
    if let [only] = &closers(&children)[..] {
        each_step(&mut plan.steps, &mut |step| replace_needs(step, only, &id));
    }
    if let Some((siblings, position)) = siblings_of(&mut plan.steps, &id[0]) {
        siblings[position].children = children;
    }
}

/// Replaces a phase with its steps, which take over its place in the order of work, its condition and its failure rule.
/// An owner ticked the phase off after its steps, and goes on doing so in a step of their own, with its notes.
pub(super) fn ungroup(plan: &mut Plan, id: &str) -> Result<(), Problem> {
    let found =
        siblings_of(&mut plan.steps, id).filter(|(all, position)| !all[*position].children.is_empty());
    let Some((siblings, position)) = found else { return Ok(()) };
    let is_kept = |key: &&Key| !HANDED_DOWN.contains(&key.name) && key.value(&siblings[position]).is_some();
    if let Some(key) = KEYS.iter().find(is_kept) {
        let message = format!("This phase {}, which its steps cannot take over.", of_the_whole(key));
        return Err(Problem::error(message, "Remove that first, or keep the phase."));
    }

    let mut phase = siblings.remove(position);
    let mut freed = std::mem::take(&mut phase.children);
    let (last, openers) = (closers(&freed), Vec::from_iter(freed.iter().map(|step| opens(step, &freed))));
    for (step, is_opener) in freed.iter_mut().zip(openers) {
        step.when = match (&phase.when, step.when.take()) {
            (Some(outer), Some(inner)) => Some(both(outer, &inner)),
            (outer, inner) => inner.or(outer.clone()),
        };
        step.on_failure = step.on_failure.or(phase.on_failure);
        if is_opener {
            step.needs.retain(|need| !phase.needs.contains(need));
            step.needs.splice(0..0, phase.needs.iter().cloned());
            step.approval |= phase.approval;
        }
    }
    if phase.owner.is_some() {
        freed.push(Step { needs: last, approval: false, ..phase });
        siblings.splice(position..position, freed);
        return Ok(());
    }
    let note = |label, text: Option<String>| text.map(|text| format!("{label}: {text}")).unwrap_or_default();
    let own = std::mem::take(&mut freed[0].description);
    let notes = [phase.description, note("Expected", phase.expect), note("Due", phase.due), own];
    freed[0].description = notes.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n\n");
    siblings.splice(position..position, freed);
    each_step(&mut plan.steps, &mut |step| replace_needs(step, id, &last));
    Ok(())
}

fn of_the_whole(key: &Key) -> String {
    match key.name {
        "for_each" => "is repeated for each item".into(),
        "tool" => "has an action of its own".into(),
        "check" => "has a check of its own".into(),
        "verify" => "has a verification of its own".into(),
        "undo" => "has an undo action of its own".into(),
        "workers" => "does several things at a time".into(),
        "timeout" => "has a time limit of its own".into(),
        _ => format!("has “{}” set", key.about.label),
    }
}
