//! Each value in which two effects differ.

use super::Weight;
use crate::outcome::{Deed, Outcome, OutcomeEffect, Preview, cell_text};
use crate::tool::{Decides, pointer_to};
use serde_json::Value;
use std::collections::BTreeMap;

pub(super) struct Change {
    /// As a person would call it: "amount", "hidden copy".
    pub name: String,
    pub weight: Weight,
    /// Empty where there is none.
    pub old: String,
    pub new: String,
}

/// A list of plain values, such as recipients, counts as one value.
fn flatten<'a>(pointer: String, value: &'a Value, all: &mut BTreeMap<String, &'a Value>) {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(name, it)| flatten(pointer_to(&pointer, name), it, all));
        }
        Value::Array(parts) if parts.iter().any(|it| it.is_object() || it.is_array()) => {
            parts.iter().enumerate().for_each(|(at, it)| flatten(format!("{pointer}/{at}"), it, all));
        }
        _ => drop(all.insert(pointer, value)),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(rows) if rows.iter().any(Value::is_object) => {
            let cells = |row: &Value| {
                row.as_object().into_iter().flat_map(|it| it.values()).map(cell_text).collect::<Vec<_>>()
            };
            rows.iter().map(|row| cells(row).join(", ")).collect::<Vec<_>>().join("\n")
        }
        Value::Array(parts) => parts.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn name_of(effect: &OutcomeEffect, pointer: &str) -> String {
    let is_email = effect.deed == Deed::Email;
    match pointer {
        "/to" if is_email => "recipient".into(),
        "/to" => "new name".into(),
        "/cc" => "copy".into(),
        "/bcc" => "hidden copy".into(),
        "/body" if is_email => "text".into(),
        "/attachments" => "attachment".into(),
        "/url" => "address".into(),
        "/path" | "/from" => "name".into(),
        "/rows" => "list of rows".into(),
        "/sql" => "statement".into(),
        "/argv" => "wording".into(),
        _ => {
            let inner = pointer.strip_prefix("/body").filter(|it| it.starts_with('/')).unwrap_or(pointer);
            let names = inner.split('/').filter(|it| it.parse::<usize>().is_err() && !it.is_empty());
            names.collect::<Vec<_>>().join(" ").replace('_', " ")
        }
    }
}

fn weight_of(deciding: &BTreeMap<&str, Decides>, pointer: &str) -> Weight {
    let first_of_list = || deciding.get(format!("{pointer}/0").as_str());
    match deciding.get(pointer).or_else(first_of_list) {
        Some(Decides::Recipient) => Weight::Recipient,
        Some(Decides::Amount) => Weight::Amount,
        Some(_) => Weight::Target,
        None if pointer == "/connection" => Weight::Recipient,
        None if pointer.ends_with("/currency") => Weight::Amount,
        None => Weight::Content,
    }
}

fn arguments(old: &OutcomeEffect, new: &OutcomeEffect) -> Vec<Change> {
    let [before, after] = [(old, new), (new, old)].map(|(effect, other)| {
        let mut all = BTreeMap::new();
        let differing = effect.with.iter().filter(|(name, it)| other.with.get(*name) != Some(it));
        let length = |of: &OutcomeEffect| of.with.get("rows")?.as_array().map(Vec::len);
        differing.for_each(|(name, it)| match name.as_str() {
            // Cell by cell, one more row would seem to change all below it.
            "table" if effect.deed == Deed::Email => drop(all.insert("/table".into(), it)),
            "rows" if length(effect) != length(other) => drop(all.insert("/rows".into(), it)),
            _ => flatten(pointer_to("", name), it, &mut all),
        });
        all
    });
    let deciding =
        old.deciding.iter().chain(&new.deciding).map(|it| (it.pointer.as_str(), it.decides)).collect();
    let pointers = after.keys().chain(before.keys().filter(|it| !after.contains_key(*it)));
    let differing = pointers.filter(|it| before.get(*it) != after.get(*it));
    let change = |pointer: &String| {
        let shown = |show: fn(&Value) -> String| {
            [&before, &after].map(|all| all.get(pointer).map(|it| show(it)).unwrap_or_default())
        };
        // 5 and "5" read alike, and so do a blank and none at all.
        let [was, is] =
            Some(shown(text)).filter(|[was, is]| was != is).unwrap_or_else(|| shown(Value::to_string));
        Change { name: name_of(new, pointer), weight: weight_of(&deciding, pointer), old: was, new: is }
    };
    differing.map(change).collect()
}

/// All that a person could want to know about an effect besides its arguments.
fn circumstances(outcome: &Outcome, effect: &OutcomeEffect) -> [(&'static str, Weight, String); 6] {
    let step = outcome.step(&effect.step);
    let repeat = match (effect.may_repeat, effect.has_key) {
        (_, true) => "safe to repeat",
        (true, false) => "may go out twice",
        (false, false) => "never repeated unasked",
    };
    [
        (
            "kind",
            Weight::Target,
            format!("{}, {} risk", effect.deed.words().1, effect.risk.label().to_lowercase()),
        ),
        ("sender", Weight::Recipient, step.and_then(|it| it.sender.clone()).unwrap_or_default()),
        ("condition", Weight::Safeguard, step.and_then(|it| it.only_if.clone()).unwrap_or_default()),
        ("second try", Weight::Safeguard, repeat.into()),
        ("undo", Weight::Safeguard, if effect.can_undo { "possible" } else { "not possible" }.into()),
        ("warning", Weight::Safeguard, effect.warnings.join(" ")),
    ]
}

/// What the same arguments can come to differently, because a connection or the data has changed.
fn consequences(effect: &OutcomeEffect) -> [(&'static str, Weight, String); 3] {
    let rows = |rows: &mut dyn Iterator<Item = &Vec<String>>, total: &u32| {
        let lines = rows.map(|row| row.join(", "));
        [crate::words::count(*total, "row")].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    };
    let result = match &effect.preview {
        Some(Preview::Rows { rows: all, total, .. }) => rows(&mut all.iter(), total),
        Some(Preview::Changes { rows: all, total, .. }) => {
            rows(&mut all.iter().flat_map(|it| it.before.iter().chain(&it.after)), total)
        }
        Some(
            Preview::Diff { diff: text, .. } | Preview::Text { text } | Preview::Message { body: text, .. },
        ) => text.clone(),
        None => String::new(),
    };
    [
        ("amount", Weight::Amount, effect.amount.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("action", Weight::Target, effect.sentence.clone()),
        (if effect.tool == "table.update" { "content" } else { "result" }, Weight::Content, result),
    ]
}

fn differing<const N: usize>([old, new]: [[(&str, Weight, String); N]; 2]) -> impl Iterator<Item = Change> {
    let pairs = old.into_iter().zip(new).filter(|(old, new)| old.2 != new.2);
    pairs.map(|((name, weight, old), (.., new))| Change { name: name.into(), weight, old, new })
}

pub(super) fn changes(
    (earlier, old): (&Outcome, &OutcomeEffect),
    (later, new): (&Outcome, &OutcomeEffect),
) -> Vec<Change> {
    let mut all = arguments(old, new);
    if all.is_empty()
        && (&old.amount, &old.sentence, &old.preview) != (&new.amount, &new.sentence, &new.preview)
    {
        // Only a step's first effects have a preview, so one that comes or goes is no change.
        let are_both_shown = old.preview.is_some() && new.preview.is_some();
        all.extend(
            differing([old, new].map(consequences)).find(|it| it.weight != Weight::Content || are_both_shown),
        );
    }
    all.extend(differing([circumstances(earlier, old), circumstances(later, new)]));
    all
}
