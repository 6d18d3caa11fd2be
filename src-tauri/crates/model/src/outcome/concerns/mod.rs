//! What a careful colleague would point at. Each rule is one small function over the outcome and its [`Past`].

mod past;

pub use past::{Made, Paid, Past, places};

use super::{Concern, ConcernKind, Outcome};
use crate::digest::sha256;

/// The weightiest first. Those that a person has accepted for the plan are left out.
pub fn concerns(outcome: &Outcome, past: &Past) -> Vec<Concern> {
    let made_before = outcome.steps.iter().filter_map(|step| {
        let again = outcome.rows().filter(|(_, it)| it.step == step.id);
        let again = again.filter(|(_, it)| past.made.get(&it.identity).is_some_and(|it| past.counts(it)));
        let (rows, effects): (Vec<u32>, Vec<_>) = again.unzip();
        let were = if rows.len() == 1 { "was" } else { "were" };
        Some(Concern {
            kind: ConcernKind::MadeBefore,
            step: step.id.clone(),
            sentence: format!("{} {were} made before.", effects.first()?.deed.counted(rows.len() as u32)),
            key: sha256(&effects.iter().map(|it| it.identity.as_bytes()).collect::<Vec<_>>()),
            rows,
        })
    });
    made_before.collect()
}
