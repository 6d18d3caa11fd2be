//! What a pack of chosen rows holds of a run and of a signed outcome: their part, and nobody else's.

use super::pack::Line;
use crate::runs::PREFIX;
use crate::runs::register::RegisterRow;
use countersign_model::id::OutcomeId;
use countersign_model::outcome::{Outcome, OutcomeEffect, SignedOutcome};
use countersign_model::run::{RunEvent, Target};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

pub(super) const ROWS: &str = "rows.json";

/// Said in the pack's report, and by whoever checks it.
pub(super) const PROVES: [&str; 2] = [
    "This pack is for chosen rows of the register. It proves that each call was recorded as shown, and that the \
     people named had signed for its run by then.",
    "It does not show what else those runs did. A signature covers a whole outcome, so the part of it that is shown \
     here, and a result that a later run changed, rest on the seal alone.",
];

/// What is shown of a signed outcome.
#[derive(Serialize, Deserialize)]
pub(super) struct Excerpt {
    pub outcome: OutcomeId,
    /// Of all that was signed.
    pub headline: String,
    /// Those that are about no other effect than these.
    pub concerns: Vec<String>,
    pub other_concerns: usize,
    pub effects: Vec<ShownEffect>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ShownEffect {
    pub label: String,
    /// The item's own columns and values.
    pub item: Vec<(String, String)>,
    pub is_ticked: bool,
    pub effect: OutcomeEffect,
}

impl Excerpt {
    pub(super) fn of(
        outcome: &Outcome,
        signed: &SignedOutcome,
        is_shown: impl Fn(&OutcomeEffect) -> bool,
    ) -> Self {
        let left_out: HashSet<u32> = signed.left_out.iter().copied().collect();
        let (rows, effects): (HashSet<u32>, Vec<_>) = outcome.rows().filter(|(_, it)| is_shown(it)).unzip();
        let is_whole = rows.len() == outcome.effects.len();
        let all = signed.concerns_of(outcome);
        let concerns: Vec<String> = (all.iter())
            .filter(|it| is_whole || (!it.rows.is_empty() && it.rows.iter().all(|row| rows.contains(row))))
            .map(|it| it.sentence.clone())
            .collect();
        let shown = |effect: &OutcomeEffect| {
            let item = outcome.item_of(effect).cloned().unwrap_or_default();
            ShownEffect {
                is_ticked: !left_out.contains(&item.number),
                label: item.label,
                item: item.row,
                // A preview quotes what else the file or the table holds.
                effect: OutcomeEffect { preview: None, ..effect.clone() },
            }
        };
        Self {
            outcome: signed.outcome.clone(),
            headline: outcome.headline_without(&left_out),
            other_concerns: all.len() - concerns.len(),
            concerns,
            effects: effects.into_iter().map(shown).collect(),
        }
    }
}

fn target_of(event: &RunEvent) -> Option<&Target> {
    match event {
        RunEvent::StepStarted { target, .. }
        | RunEvent::StepSettled { target, .. }
        | RunEvent::ResultSupplied { target, .. } => Some(target),
        RunEvent::StepFinished(attempt) | RunEvent::StepFailed { attempt, .. } => Some(&attempt.target),
        _ => None,
    }
}

/// Leaves only the hashes of the runs' events, but for their starts, their approvals and the rows' own calls.
pub(super) fn withhold_others(lines: &mut [Line], rows: &[RegisterRow]) {
    let event = |line: &Line| serde_json::from_str::<RunEvent>(line.body.as_deref()?).ok();
    let place = |line: &Line, event: &RunEvent| {
        Some((line.stream.clone(), Target { undo: false, ..target_of(event)?.clone() }))
    };
    let by_number: HashMap<i64, &Line> = lines.iter().map(|line| (line.seq, line)).collect();
    let beginnings = rows.iter().filter_map(|row| by_number.get(&row.row));
    let chosen: HashSet<_> = beginnings.filter_map(|line| place(line, &event(line)?)).collect();
    for line in lines.iter_mut().filter(|line| line.stream.starts_with(PREFIX)) {
        let is_kept = event(line).is_some_and(|event| {
            matches!(event, RunEvent::RunStarted(_) | RunEvent::RunApproved { .. })
                || place(line, &event).is_some_and(|place| chosen.contains(&place))
        });
        if !is_kept {
            line.withhold();
        }
    }
}
