//! The edits that depend on the order of work or on what templates name.

use super::GraphEdge;
use super::links::{GONE, LinkEnd, link_refusals};
use super::phases;
use super::tree::{StepPlace, each_step, insert, replace_needs, step_mut, take};
use crate::plan::{Outline, Plan, Step};
use crate::problem::Problem;
use crate::template::Renaming;
use serde::Deserialize;
use specta::Type;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Restructuring {
    /// Makes a step wait for another, maybe in place of a link that it had.
    Link {
        add: GraphEdge,
        remove: Option<GraphEdge>,
    },
    /// Past steps that it has nothing to do with, only the numbers change. Past a step that it waits for, or that
    /// waits for it, the order of work changes with the list.
    Move {
        id: String,
        place: StepPlace,
    },
    /// Copies steps beside their originals. `copies` has a new id for each, and for every step inside one.
    Duplicate {
        copies: BTreeMap<String, String>,
    },
    /// Wraps steps in a new phase, with the siblings that stand between them.
    Group {
        ids: Vec<String>,
        phase: String,
        title: String,
    },
    Ungroup {
        id: String,
    },
    /// `at` is the input's place in the list.
    RenameInput {
        at: u32,
        name: String,
    },
    /// `at` is the question's place in the step `id`.
    RenameAnswer {
        id: String,
        at: u32,
        name: String,
    },
}

/// The plan after the edit, or why that is refused. An edit of steps that are gone changes nothing.
pub fn restructure(mut plan: Plan, edit: &Restructuring) -> Result<Plan, Problem> {
    match edit {
        Restructuring::Link { add, remove } => {
            if let Some(why) = refusal(&plan, &add.from, &add.to) {
                return Err(Problem::error(why, "The steps were not connected."));
            }
            if let Some(GraphEdge { from, to }) = remove {
                step_mut(&mut plan.steps, to).into_iter().for_each(|it| it.needs.retain(|need| need != from));
            }
            connect(&mut plan, &add.from, &add.to);
        }
        Restructuring::Move { id, place } => plan = moved(&plan, id, place).unwrap_or(plan),
        Restructuring::Duplicate { copies } => duplicate(&mut plan.steps, copies),
        Restructuring::Group { ids, phase, title } => {
            phases::group(
                &mut plan,
                ids,
                Step { id: phase.clone(), title: title.clone(), ..Step::default() },
            );
        }
        Restructuring::Ungroup { id } => phases::ungroup(&mut plan, id)?,
        Restructuring::RenameInput { at, name } => rename_input(&mut plan, *at as usize, name),
        Restructuring::RenameAnswer { id, at, name } => rename_answer(&mut plan, id, *at as usize, name),
    }
    Ok(plan)
}

fn refusal(plan: &Plan, from: &str, to: &str) -> Option<String> {
    match Outline::new(plan).index(from) {
        Some(_) => link_refusals(plan, &LinkEnd::To(to.into())).remove(from),
        None => Some(GONE.into()),
    }
}

/// Makes `to` wait for `from`, unless that is refused.
fn connect(plan: &mut Plan, from: &str, to: &str) {
    if refusal(plan, from, to).is_none()
        && let Some(step) =
            step_mut(&mut plan.steps, to).filter(|step| step.needs.iter().all(|it| it != from))
    {
        step.needs.push(from.into());
    }
}

fn moved(plan: &Plan, id: &str, place: &StepPlace) -> Option<Plan> {
    let before = Outline::new(plan);
    let index = before.index(id)?;
    let is_within =
        |other: &String| before.index(other).is_none_or(|it| before.with_phases(it).any(|it| it == index));
    if place.phase.iter().chain(&place.after).any(is_within) || place.step_at(&before, plan) == Some(id) {
        return None;
    }
    let mut next = plan.clone();
    let step = take(&mut next.steps, id)?;
    if place.phase.as_ref() == before.nodes[index].parent.map(|phase| &before.nodes[phase].step.id) {
        let mut renumbered = next.clone();
        insert(&mut renumbered, place, step.clone());
        if is_in_order(&Outline::new(&renumbered), id) {
            return Some(renumbered);
        }
    }

    each_step(&mut next.steps, &mut |other| replace_needs(other, id, &step.needs));
    let followers =
        before.nodes.iter().map(|node| node.step).filter(|it| it.needs.iter().any(|need| need == id));
    let old_links =
        step.needs.iter().map(|need| (need.as_str(), id)).chain(followers.map(|it| (id, &*it.id)));
    put_in_line(&mut next, place, step.clone());
    for (from, to) in old_links {
        let outline = Outline::new(&next);
        let is_lost = |(from, to)| from < to && !outline.finished_before(to).contains(&from);
        if outline.index(from).zip(outline.index(to)).is_some_and(is_lost) {
            connect(&mut next, from, to);
        }
    }
    (!is_in_circle(&Outline::new(&next), id) || is_in_circle(&before, id)).then_some(next)
}

/// The step waits for the one before the place, and the one after it waits for the step.
fn put_in_line(plan: &mut Plan, place: &StepPlace, step: Step) {
    let (id, follower) = (step.id.clone(), place.step_at(&Outline::new(plan), plan).map(String::from));
    insert(plan, place, Step { needs: Vec::from_iter(place.after.clone()), ..step });
    match (follower, &place.after) {
        (None, _) => {}
        (Some(follower), None) => connect(plan, &id, &follower),
        (Some(follower), Some(after)) => {
            let follower = step_mut(&mut plan.steps, &follower);
            follower.into_iter().for_each(|it| replace_needs(it, after, std::slice::from_ref(&id)));
        }
    }
}

/// Whether the step stands after all that it waits for, and before all that wait for it.
fn is_in_order(outline: &Outline, id: &str) -> bool {
    outline.index(id).is_none_or(|index| {
        outline.nodes[index].step.needs.iter().all(|need| outline.index(need).unwrap_or(0) < index)
            && outline.nodes[..index].iter().all(|node| node.step.needs.iter().all(|need| need != id))
    })
}

fn is_in_circle(outline: &Outline, id: &str) -> bool {
    let is_inside = |index: &usize| outline.with_phases(*index).any(|it| outline.nodes[it].step.id == id);
    outline.cycles().iter().flatten().any(is_inside)
}

fn duplicate(siblings: &mut Vec<Step>, copies: &BTreeMap<String, String>) {
    let is_original = |step: &Step| copies.contains_key(&step.id);
    siblings.iter_mut().filter(|it| !is_original(it)).for_each(|it| duplicate(&mut it.children, copies));
    let Some(last) = siblings.iter().rposition(is_original) else { return };
    let mut made: Vec<Step> = siblings.iter().filter(|it| is_original(it)).cloned().collect();
    made.iter_mut().for_each(|copy| copy.title += " (copy)");
    each_step(&mut made, &mut |copy| {
        Renaming { root: "steps", under: &[], names: copies }.in_step(copy);
        for id in copy.needs.iter_mut().chain([&mut copy.id]) {
            copies.get(id).into_iter().for_each(|new| id.clone_from(new));
        }
    });
    siblings.splice(last + 1..last + 1, made);
}

fn rename_input(plan: &mut Plan, at: usize, name: &str) {
    let Some(input) = plan.inputs.get_mut(at) else { return };
    let names = BTreeMap::from([(std::mem::replace(&mut input.name, name.into()), name.into())]);
    let renaming = Renaming { root: "inputs", under: &[], names: &names };
    each_step(&mut plan.steps, &mut |step| renaming.in_step(step));
    plan.checks.iter_mut().for_each(|check| renaming.in_expression(&mut check.check));
}

fn rename_answer(plan: &mut Plan, id: &str, at: usize, name: &str) {
    let Some(step) = step_mut(&mut plan.steps, id) else { return };
    let Some(question) = step.ask.get_mut(at) else { return };
    let names = BTreeMap::from([(std::mem::replace(&mut question.name, name.into()), name.into())]);
    Renaming { root: "output", under: &[], names: &names }.in_step(step);
    let renaming = Renaming { root: "steps", under: &[id, "output"], names: &names };
    each_step(&mut plan.steps, &mut |step| renaming.in_step(step));
    plan.checks.iter_mut().for_each(|check| renaming.in_expression(&mut check.check));
}

#[cfg(test)]
mod tests;
