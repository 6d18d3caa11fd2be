//! Unticking drops an item's own effects, and takes it out of no table. So this concern comes with the ticks.

use super::case::{about_step, some_of};
use crate::outcome::{Concern, ConcernKind, Funnel, Outcome, OutcomeItem, SignedOutcome, StageKind};
use std::collections::HashSet;

impl SignedOutcome {
    pub fn concerns_of(&self, outcome: &Outcome) -> Vec<Concern> {
        outcome.concerns_without(&self.left_out.iter().copied().collect())
    }
}

impl Outcome {
    /// What has to be acknowledged to sign it without the items of these numbers.
    pub fn concerns_without(&self, left_out: &HashSet<u32>) -> Vec<Concern> {
        let unticked: Vec<_> = self.items.iter().filter(|item| left_out.contains(&item.number)).collect();
        let kept = self.funnels.iter().filter_map(|funnel| self.still_included(funnel, &unticked, left_out));
        self.concerns.iter().cloned().chain(kept).collect()
    }

    /// If the funnel's step groups or writes the rows that some of the items came from.
    fn still_included(
        &self,
        funnel: &Funnel,
        unticked: &[&OutcomeItem],
        left_out: &HashSet<u32>,
    ) -> Option<Concern> {
        let source = |funnel: &Funnel| funnel.stages.first().map(|it| it.step.clone());
        let is_beside = |other: &&Funnel| other.step != funnel.step && source(other) == source(funnel);
        let lists: Vec<&String> = self.funnels.iter().filter(is_beside).map(|it| &it.step).collect();
        let is_from_there = |item: &&&OutcomeItem| {
            item.keys.iter().any(|(list, _)| lists.contains(&list))
                && item.keys.iter().all(|(list, _)| *list != funnel.step)
        };
        let labels: Vec<&str> = unticked.iter().filter(is_from_there).map(|it| it.label.as_str()).collect();
        let mut steps = self.steps.iter().filter(|it| !it.is_read && !labels.is_empty());
        let step = steps.find(|it| it.id == funnel.step || it.repeated_by.as_ref() == Some(&funnel.step))?;
        let is_reshaped = funnel.stages.iter().any(|it| it.kind == StageKind::Reshaped);
        let goes_ahead = self.ticked(left_out).any(|it| it.step == step.id);
        (goes_ahead && (step.repeated_by.is_none() || is_reshaped)).then(|| {
            let (number, labels) = (&step.number, some_of(&labels));
            let sentence = format!(
                "Step {number} uses the whole list, so it may still include what you unticked: {labels}."
            );
            about_step(ConcernKind::StillIncluded, &step.id, Vec::new(), sentence, &[])
        })
    }
}
