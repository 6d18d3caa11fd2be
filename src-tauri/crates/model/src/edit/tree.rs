//! Finding and changing steps in a plan's tree.

use crate::plan::{Outline, Plan, Step};
use serde::Deserialize;
use specta::Type;
use std::collections::HashSet;

/// A place between steps: in a phase or at the top level, after a sibling or first.
#[derive(Debug, Clone, Deserialize, Type)]
pub struct StepPlace {
    pub phase: Option<String>,
    pub after: Option<String>,
}

impl StepPlace {
    fn position(&self, siblings: &[Step]) -> usize {
        siblings.iter().position(|step| Some(&step.id) == self.after.as_ref()).map_or(0, |it| it + 1)
    }

    /// The id of the step that stands here now, and would follow a step put here.
    pub(super) fn step_at<'a>(&self, outline: &Outline<'a>, plan: &'a Plan) -> Option<&'a str> {
        let siblings = match &self.phase {
            Some(phase) => &outline.node(phase)?.step.children,
            None => &plan.steps,
        };
        Some(&siblings.get(self.position(siblings))?.id)
    }
}

pub(super) fn each_step(steps: &mut [Step], change: &mut impl FnMut(&mut Step)) {
    for step in steps {
        change(step);
        each_step(&mut step.children, change);
    }
}

/// The list that holds the step, and its position there.
pub(super) fn siblings_of<'a>(steps: &'a mut Vec<Step>, id: &str) -> Option<(&'a mut Vec<Step>, usize)> {
    match steps.iter().position(|step| step.id == id) {
        Some(position) => Some((steps, position)),
        None => steps.iter_mut().find_map(|step| siblings_of(&mut step.children, id)),
    }
}

pub(super) fn step_mut<'a>(steps: &'a mut Vec<Step>, id: &str) -> Option<&'a mut Step> {
    siblings_of(steps, id).map(|(siblings, position)| &mut siblings[position])
}

pub(super) fn take(steps: &mut Vec<Step>, id: &str) -> Option<Step> {
    siblings_of(steps, id).map(|(siblings, position)| siblings.remove(position))
}

pub(super) fn insert(plan: &mut Plan, place: &StepPlace, step: Step) {
    let siblings = match place.phase.as_ref().and_then(|phase| step_mut(&mut plan.steps, phase)) {
        Some(phase) => &mut phase.children,
        None => &mut plan.steps,
    };
    siblings.insert(place.position(siblings), step);
}

/// Puts any number of other needs in the place of one.
pub(super) fn replace_needs(step: &mut Step, old: &str, others: &[String]) {
    if let Some(position) = step.needs.iter().position(|need| need == old) {
        step.needs.splice(position..=position, others.iter().cloned());
        let mut seen = HashSet::from([old.to_owned()]);
        step.needs.retain(|need| seen.insert(need.clone()));
    }
}
