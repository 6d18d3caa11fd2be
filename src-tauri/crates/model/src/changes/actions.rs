//! Sentences about what a step does, from the tools' own judgement.

use super::sentences::{list, shortened};
use super::{Change, FieldStyle, Gravity, PartField, PartStatus, TextMark, words};
use crate::assess::{StepAssessment, assess};
use crate::plan::{Args, Plan};
use crate::risk::Risk;
use crate::tool::{Action, Catalog, Decides, Decisive, UNKNOWN_OPEN};
use crate::words::count;
use rust_decimal::Decimal;
use std::collections::HashSet;

const REASON: &str = "It changes what will run.";
const LONGEST_SENTENCE: usize = 160;

pub(super) struct Doing {
    pub(super) risk: Risk,
    action: Option<Action>,
}

/// The plan's risk, and what each step does, in reading order.
pub(super) fn assessed(plan: &Plan, tools: &dyn Catalog) -> (Risk, Vec<Doing>) {
    let assessment = assess(plan, &Args::new(), tools);
    let doing = |step: StepAssessment| Doing { risk: step.risk, action: step.call.map(|call| call.action) };
    (assessment.risk, assessment.steps.into_iter().map(doing).collect())
}

impl Doing {
    /// The action, to go inside another sentence.
    pub(super) fn sentence(&self) -> Option<String> {
        self.action.as_ref().map(|action| shortened(action.sentence.trim_end_matches('.'), LONGEST_SENTENCE))
    }

    fn decisive(&self) -> impl Iterator<Item = &Decisive> {
        self.action.iter().flat_map(|action| &action.decisive)
    }

    fn values(&self, wanted: impl Fn(&Decisive) -> bool) -> Vec<&str> {
        self.decisive().filter(|one| wanted(one)).flat_map(|one| &one.values).map(String::as_str).collect()
    }
}

/// The action as a field. Its words also change with the numbers of other steps, which is not marked.
pub(super) fn field(before: Option<&Doing>, after: Option<&Doing>, call_changed: bool) -> Option<PartField> {
    let sentence = |doing: Option<&Doing>| Some(doing?.action.as_ref()?.sentence.clone());
    let (status, pieces) = match (sentence(before), sentence(after)) {
        (None, None) => return None,
        (Some(old), Some(new)) if call_changed && old != new => {
            (PartStatus::Changed, words::difference(&old, &new))
        }
        (None, Some(new)) if call_changed => (PartStatus::Added, words::whole(TextMark::Added, new)),
        (Some(old), None) if call_changed => (PartStatus::Removed, words::whole(TextMark::Removed, old)),
        (_, Some(text)) | (Some(text), None) => (PartStatus::Same, words::whole(TextMark::Same, text)),
    };
    Some(PartField {
        label: "Action".into(),
        style: FieldStyle::Action,
        status,
        pieces,
        verdict: None,
        markdown: None,
    })
}

/// What a changed argument means, if it decides which file, to whom, how much or which command.
pub(super) fn of_argument(
    subject: &str,
    pointer: &str,
    before: &Doing,
    after: &Doing,
) -> Option<(Gravity, String)> {
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let overlaps = |one: &Decisive| holds(&one.pointer, pointer) || holds(pointer, &one.pointer);
    let decides = {
        let all = after.decisive().chain(before.decisive()).filter(|one| overlaps(one));
        all.map(|one| one.decides).min_by_key(|decides| *decides == Decides::Other)?
    };
    let wanted = |one: &Decisive| one.decides == decides && overlaps(one);
    let (old, new) = (before.values(wanted), after.values(wanted));
    let is_unknown = |values: &[&str]| values.iter().any(|value| value.contains(UNKNOWN_OPEN));
    let (gravity, words) = match decides {
        Decides::Command => (Gravity::Reach, format!("now runs something else: {}", after.sentence()?)),
        _ if old == new => return None,
        Decides::Other if after.risk < Risk::Critical => return None,
        Decides::Other => (Gravity::Reach, format!("now sends other values: {}", after.sentence()?)),
        _ if is_unknown(&new) && !is_unknown(&old) => {
            let what = match decides {
                Decides::Recipient => "where it sends",
                Decides::Amount => "the amount",
                _ => "which file it uses",
            };
            (Gravity::Reach, format!("now decides {what} during the run: {}", list(&new)))
        }
        Decides::Recipient => recipients(&old, &new, before, after)?,
        Decides::Amount => amount(&old, &new)?,
        Decides::File if old.is_empty() || new.is_empty() => return None,
        Decides::File => {
            let gravity = if after.risk > Risk::Low { Gravity::Reach } else { Gravity::Action };
            (gravity, format!("now acts on {} instead of {}", list(&new), list(&old)))
        }
    };
    Some((gravity, format!("{subject} {words}.")))
}

fn recipients(old: &[&str], new: &[&str], before: &Doing, after: &Doing) -> Option<(Gravity, String)> {
    // Someone who went from "to" to "cc" gets the message as before.
    let missing_from = |values: &[&str], other: &Doing| {
        let mut known: HashSet<_> =
            other.values(|one| one.decides == Decides::Recipient).into_iter().collect();
        values.iter().filter(|value| known.insert(value)).map(|value| value.to_string()).collect::<Vec<_>>()
    };
    let (more, fewer) = (missing_from(new, before), missing_from(old, after));
    let how_many = match (more.len(), more.iter().all(|address| address.contains('@'))) {
        (1, true) => "1 more person".into(),
        (number, true) => format!("{number} more people"),
        (number, false) => count(number, "more place"),
    };
    match (more.is_empty(), fewer.is_empty()) {
        (true, true) => None,
        (true, false) => Some((Gravity::Action, format!("no longer sends to {}", list(&fewer)))),
        (false, true) => Some((Gravity::Reach, format!("now sends to {how_many}: {}", list(&more)))),
        (false, false) => {
            Some((Gravity::Reach, format!("now sends to {} instead of {}", list(&more), list(&fewer))))
        }
    }
}

fn amount(old: &[&str], new: &[&str]) -> Option<(Gravity, String)> {
    let total = |values: &[&str]| {
        values
            .iter()
            .try_fold(Decimal::ZERO, |sum, value| sum.checked_add(crate::value::number::plain(value)?))
    };
    let (old, new) = total(old).zip(total(new)).filter(|(old, new)| old != new)?;
    let (gravity, verb) = if new > old { (Gravity::Reach, "raises") } else { (Gravity::Action, "lowers") };
    Some((gravity, format!("{verb} the amount from {old} to {new}")))
}

/// What a changed input means for a step whose own arguments read as before.
pub(super) fn through_inputs(subject: &str, before: &Doing, after: &Doing) -> Vec<Change> {
    let is_known = |one: &Decisive| one.values.iter().all(|value| !value.contains(UNKNOWN_OPEN));
    (after.decisive().filter(|one| is_known(one) && !before.decisive().any(|old| old == *one)))
        .filter_map(|one| of_argument(subject, &one.pointer, before, after))
        .map(|(gravity, sentence)| Change::material(gravity, sentence, "It uses an input that changed."))
        .collect()
}

/// Says so when a changed step is in a higher class than it was.
pub(super) fn risk_rise(subject: &str, before: &Doing, after: &Doing) -> Option<Change> {
    let (old, new) = (before.risk.label(), after.risk.label());
    let sentence = format!("{subject}: the risk rose from {old} to {new}.");
    let gravity = if after.risk >= Risk::High { Gravity::Reach } else { Gravity::Action };
    (after.risk > before.risk).then(|| Change::material(gravity, sentence, REASON))
}
