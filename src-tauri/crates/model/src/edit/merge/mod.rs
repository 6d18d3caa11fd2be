//! Joins two edits of one plan, by step id and field. What both changed differently is a collision.

mod prose;
mod records;
mod sequence;
mod steps;
#[cfg(test)]
mod tests;

use crate::plan::{Plan, SectionKind};
use records::{Fields, Merger, Record, Sides, Subject};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Mine,
    Theirs,
    /// Both edits of the text, theirs first. Only for a collision in prose.
    Both,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Collision {
    /// Names the collision in `choices`.
    pub key: String,
    /// Where it is, for a reader: "Step “Send the report”".
    pub subject: String,
    /// The id of the step that has it.
    pub step: Option<String>,
    /// A key such as `title` or `with.path`; `order`; or empty when one side removed what the other changed.
    pub field: String,
    /// Null where that side removed it.
    #[specta(type = Unknown)]
    pub mine: Value,
    #[specta(type = Unknown)]
    pub theirs: Value,
    pub can_keep_both: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Merged {
    /// Holds my side wherever a collision is still open. It may have problems that neither side had.
    pub plan: Plan,
    /// The collisions that `choices` did not settle.
    pub collisions: Vec<Collision>,
}

/// Applies both `mine` and `theirs` to `base`, which each of them started from.
pub fn merge(
    base: &Plan,
    mine: &Plan,
    theirs: &Plan,
    choices: &BTreeMap<String, Choice>,
) -> serde_json::Result<Merged> {
    let plans = Sides { base, mine, theirs };
    let mut merger = Merger::new(choices);
    let subject = Subject { key: "plan".into(), name: "The plan".into(), step: None };
    let mut plan = merger.fields(&subject, plans.try_map(own_fields)?.as_ref());

    let sections = plans.try_map(|plan| {
        records(&plan.sections, |section| match section.kind {
            SectionKind::Other => (section.heading.clone(), section.heading.clone()),
            kind => (format!("{kind:?}"), section.heading.clone()),
        })
    })?;
    let inputs = plans.try_map(|plan| records(&plan.inputs, |i| (i.name.clone(), i.name.clone())))?;
    let checks = plans.try_map(|plan| records(&plan.checks, |c| (c.text.clone(), c.text.clone())))?;
    for (key, noun, lists) in
        [("sections", "Section", sections), ("inputs", "Input", inputs), ("checks", "Check", checks)]
    {
        let merged = merger.list(noun, lists.as_ref().map(Vec::as_slice));
        plan.insert(key.into(), merged.into_iter().map(|record| Value::Object(record.fields)).collect());
    }
    plan.insert("steps".into(), Value::Array(Vec::new()));
    let mut plan: Plan = serde_json::from_value(Value::Object(plan))?;
    plan.steps = steps::merge(&mut merger, plans)?;
    Ok(Merged { plan, collisions: merger.collisions })
}

fn own_fields(plan: &Plan) -> serde_json::Result<Fields> {
    records::fields_except(plan, &["sections", "inputs", "checks", "steps"])
}

/// `identify` gives an item's key and its name. Items with the same key are told apart by their turn.
fn records<T: Serialize>(
    items: &[T],
    identify: impl Fn(&T) -> (String, String),
) -> serde_json::Result<Vec<Record>> {
    let mut turns: HashMap<String, u32> = HashMap::new();
    let record = |item: &T| {
        let (key, name) = identify(item);
        let turn = turns.entry(key.clone()).and_modify(|turn| *turn += 1).or_default();
        let fields = records::fields_except(item, &[])?;
        Ok(Record { key: format!("{key}#{turn}"), name, step: None, fields })
    };
    items.iter().map(record).collect()
}
