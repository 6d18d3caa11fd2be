//! The summary's words.

use super::facts::{Compared, Rule};
use super::{Change, Gravity, PartField, TextMark};
use crate::format::text::capitalized;
use crate::risk::Risk;
use crate::words::count;

const LONGEST_QUOTE: usize = 60;
const LONGEST_LIST: usize = 3;

pub(super) fn plan_risk(old: Risk, new: Risk) -> Option<Change> {
    let (gravity, verb) = if new > old { (Gravity::PlanRisk, "rose") } else { (Gravity::Safer, "fell") };
    let sentence = format!("Risk {verb} from {} to {}.", old.label(), new.label());
    (old != new).then(|| Change {
        old: Some(old.label().into()),
        new: Some(new.label().into()),
        ..Change::material(gravity, sentence, "An approval covers the risk class.")
    })
}

/// The change of one fact, if it changed. `subject` is "Step 4", or empty for the plan itself.
pub(super) fn of_fact(subject: &str, compared: &Compared) -> Option<Change> {
    let Compared { fact, field } = compared;
    let verdict = field.verdict.as_ref()?;
    let (old, new) = (field.old_text(), field.new_text());
    let what = match (fact.rule, old.as_deref().unwrap_or(""), new.as_deref().unwrap_or("")) {
        (_, old, new) if !verdict.material && old.split_whitespace().eq(new.split_whitespace()) => {
            "was reformatted".into()
        }
        (Rule::Limit(_), "", new) => format!("was set to {new}"),
        (Rule::Limit(_), old, "") => format!("of {old} was removed"),
        (Rule::Limit(_), old, new) if verdict.material => format!("rose from {old} to {new}"),
        (Rule::Limit(_), old, new) => format!("was lowered from {old} to {new}"),
        (_, "", new) => format!("is now {}", quote(new)),
        (_, _, "") if new.is_some() => "is now empty".into(),
        (_, old, "") => format!("was removed (it was {})", quote(old)),
        (_, old, new) if is_short(old) && is_short(new) => {
            format!("changed from {} to {}", quote(old), quote(new))
        }
        _ => edits(field),
    };
    let sentence = match subject {
        "" => capitalized(&format!("{} {what}.", fact.noun)),
        _ => format!("{subject}: {} {what}.", fact.noun),
    };
    let gravity = if verdict.material { fact.gravity } else { Gravity::Cosmetic };
    Some(Change {
        material: verdict.material,
        old,
        new,
        ..Change::material(gravity, sentence, &verdict.reason)
    })
}

/// Names the changed words of a long text, when they are in one place.
fn edits(field: &PartField) -> String {
    let runs: Vec<_> =
        field.pieces.split(|piece| piece.mark == TextMark::Same).filter(|run| !run.is_empty()).collect();
    match runs.as_slice() {
        [run] if run.iter().all(|piece| piece.text.trim().is_empty()) => "changed in its spacing".into(),
        [[old, new]] => format!("now says {} instead of {}", quote(&new.text), quote(&old.text)),
        [[only]] if only.mark == TextMark::Added => format!("now also says {}", quote(&only.text)),
        [[only]] => format!("no longer says {}", quote(&only.text)),
        _ => format!("changed in {}", count(runs.len(), "place")),
    }
}

impl Change {
    pub(super) fn reworded(self, gravity: Gravity, sentence: String) -> Self {
        Self { sentence, gravity, serious: gravity <= Gravity::Safeguard, ..self }
    }
}

fn is_short(text: &str) -> bool {
    text.chars().nth(LONGEST_QUOTE).is_none() && !text.contains('\n') && text.trim() == text
}

/// The text on one line, cut if it is long.
pub(super) fn shortened(text: &str, longest: usize) -> String {
    let text = text.trim();
    let start: String = text.chars().take(longest).map(|c| if c == '\n' { ' ' } else { c }).collect();
    if start.len() < text.len() { format!("{}…", start.trim_end()) } else { start }
}

pub(super) fn quote(text: &str) -> String {
    format!("“{}”", shortened(text, LONGEST_QUOTE))
}

/// "a, b and c", or "a, b, c and 4 more".
pub(super) fn list(items: &[impl AsRef<str>]) -> String {
    let mut named: Vec<String> =
        items.iter().take(LONGEST_LIST).map(|item| shortened(item.as_ref(), 120)).collect();
    if items.len() > LONGEST_LIST {
        named.push(format!("{} more", items.len() - LONGEST_LIST));
    }
    match named.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => named.concat(),
    }
}
