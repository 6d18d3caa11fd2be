//! How an outcome differs from an earlier one, in the words that lead a revised plan's approval.

use super::{Outcome, OutcomeDifference};
use std::collections::HashSet;

pub fn difference(earlier: &Outcome, later: &Outcome) -> OutcomeDifference {
    let before: HashSet<_> = earlier.effects.iter().map(|it| &it.identity).collect();
    let after: HashSet<_> = later.effects.iter().map(|it| &it.identity).collect();
    let added: Vec<u32> =
        later.rows().filter(|(_, it)| !before.contains(&it.identity)).map(|(row, _)| row).collect();
    let gone = earlier.effects.iter().filter(|it| !after.contains(&it.identity));
    let removed: Vec<String> = gone.map(|it| it.sentence.clone()).collect();
    let differs = !added.is_empty() || !removed.is_empty();
    let sentences = differs.then(|| format!("New: {}. Gone: {}.", added.len(), removed.len()));
    OutcomeDifference { sentences: sentences.into_iter().collect(), added, changed: Vec::new(), removed }
}
