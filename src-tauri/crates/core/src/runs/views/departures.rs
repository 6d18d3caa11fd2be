//! Where a run left its plan in ways that no step's last state shows.

use crate::runs::executor::Session;
use countersign_model::run::{Settled, Target};
use countersign_model::signed::{Answer, Carry, Grant};
use countersign_model::words;
use std::collections::BTreeMap;

pub(crate) fn said(answer: Answer) -> &'static str {
    match answer {
        Answer::Done => "to count it as done",
        Answer::Retry => "to try again",
        Answer::Stop => "to stop",
    }
}

impl Session<'_> {
    pub(crate) fn departures(&self) -> Vec<String> {
        let state = &self.log.state;
        let tried_again = state.items_tried_again.iter().map(|(step, items)| {
            format!(
                "{} was tried more than once for {}.",
                self.numbered(step, 0),
                words::count(*items as usize, "item")
            )
        });
        let answers =
            (0..).zip(&state.answers).filter_map(|(at, (target, it))| self.answered(at, target, it));
        let supplied = state.supplied.iter().map(|(target, by)| {
            format!("{} lost its result, and {by} supplied it.", self.numbered(&target.step, target.packet))
        });
        let handed_over = state.hand_overs.iter().map(|it| {
            format!("{} was handed over to {}, signed by {}.", self.numbered(&it.step, 0), it.to, it.by)
        });
        tried_again
            .chain(handed_over)
            .chain(answers)
            .chain(supplied)
            .chain(self.signed_departures())
            .collect()
    }

    /// "Step 6.1", or "Step 6.1, item 2,".
    fn numbered(&self, step: &str, packet: u32) -> String {
        let number = self.program.outline.node(step).map_or("", |node| &node.number);
        if packet == 0 { format!("Step {number}") } else { format!("Step {number}, item {packet},") }
    }

    fn answered(&self, position: usize, target: &Target, settled: &Settled) -> Option<String> {
        let (state, by) = (&self.log.state, &settled.by);
        let step = self.numbered(&target.step, target.packet);
        if let Some(owner) = &settled.in_place_of {
            return Some(format!("{step} was for {owner}, and {by} answered in their place."));
        }
        let is_of_step =
            |(it, _): &(Target, Settled)| it.step == target.step && it.packet == 0 && it.part == 0;
        // The step's own line has the last answer about it.
        let is_told = target.packet == 0
            && target.part == 0
            && state.track(target).settled.is_some()
            && !state.answers[position + 1..].iter().any(is_of_step);
        let what = if target.undo { "needed a person's word on its undo" } else { "had an unknown outcome" };
        let is_manual = self.program.outline.node(&target.step).is_some_and(|it| it.step.is_manual());
        (!is_told && !is_manual).then(|| format!("{step} {what}, and {by} said {}.", said(settled.answer)))
    }

    /// What was signed beyond the plan as it was first approved.
    fn signed_departures(&self) -> Vec<String> {
        let (mut lines, mut repeats) = (Vec::new(), BTreeMap::<&str, usize>::new());
        let mut budget = None;
        for held in self.authority.approvals().filter(|it| !it.approval.grants.contains(&Grant::Rollback)) {
            let (approval, by) = (&held.approval, &held.by);
            if let Some(terms) = &approval.terms {
                let from = terms.again.as_ref().and_then(|again| again.from.as_deref());
                lines.extend(match (&approval.run, from) {
                    (Some(_), _) if budget.is_some_and(|before| before != terms.budget) => {
                        Some(format!("{by} changed the budget during the run."))
                    }
                    (Some(_), _) => Some(format!("The approval no longer held, and {by} renewed it.")),
                    (None, Some(from)) => Some(format!(
                        "{} and those after it were run anew after an earlier run.",
                        self.numbered(from, 0)
                    )),
                    (None, None) => matches!(terms.earlier, Some((_, Carry::StartOver))).then(|| {
                        "The run started over, so it repeated what an unfinished run had done.".into()
                    }),
                });
                budget = Some(terms.budget);
            }
            for grant in &approval.grants {
                match grant {
                    Grant::Repeat { step, packet: 0, .. } => lines.push(format!(
                        "{} had been done or tried with other values, and {by} approved doing it again.",
                        self.numbered(step, 0)
                    )),
                    Grant::Repeat { step, .. } => *repeats.entry(step).or_default() += 1,
                    Grant::Source { step, .. } => lines.push(format!(
                        "{} read other data than was signed, and {by} let the run go on.",
                        self.numbered(step, 0)
                    )),
                    Grant::Assumption { .. } => {
                        lines.push(format!("An assumption did not hold, and {by} let the run go on."));
                    }
                    _ => {}
                }
            }
        }
        lines.extend(repeats.into_iter().map(|(step, items)| {
            let (step, items) = (self.numbered(step, 0), words::count(items, "item"));
            format!("{step} was approved again for {items} that an earlier run did, or may have done.")
        }));
        lines
    }
}
