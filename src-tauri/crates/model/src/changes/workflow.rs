//! The facts of a step that is repeated, conditional or verified.

use super::facts::{Fact, GUARDS, RUNS};
use super::{Gravity, PartStatus, readable};
use crate::plan::{Step, Verify};
use crate::tool::Catalog;
use serde_json::json;

const LIST: &str = "For each item in";
const CONDITION: &str = "Only if";
const OVERLAP: &str = "Changes at a time";
const VERIFIED: &str = "Verified by";

pub(super) fn facts(
    step: &Step,
    tools: &dyn Catalog,
    step_name: &dyn Fn(&str) -> Option<String>,
) -> Vec<Fact> {
    let expression = |label, noun: &str, source: &Option<String>| {
        let source = source.as_deref()?;
        let braced = if source.contains("{{") { source.into() } else { format!("{{{{ {source} }}}}") };
        let words = Some(readable::references(&braced, step_name)).filter(|words| *words != braced);
        Some(Fact::new(label, source, words.unwrap_or_else(|| source.into()), RUNS).called(noun))
    };
    let verified = |verify: &Verify| match verify {
        Verify::Expression { check } => format!("the rule {check}"),
        Verify::Tool { tool, with, check } => {
            let arguments = readable::value(&json!(with), &|text| readable::references(text, step_name));
            let rule = check.as_ref().map(|check| format!(", and the rule {check}")).unwrap_or_default();
            format!("{} ({arguments}){rule}", tools.spec(tool).map_or(tool, |spec| &spec.title))
        }
        Verify::Model { connection, question } => format!("the model {connection}, asked: {question}"),
    };
    let facts = [
        expression(LIST, "the list of items", &step.for_each),
        expression("Each item is known by", "what an item is known by", &step.item_key),
        expression(CONDITION, "the condition", &step.when),
        step.workers.map(|most| {
            Fact::new("At a time", most, format!("up to {most}"), RUNS).called("the number at a time")
        }),
        step.parallel_effects.then(|| Fact::text(OVERLAP, "several", RUNS)),
        step.verify
            .as_ref()
            .map(|it| Fact::new(VERIFIED, json!(it), verified(it), GUARDS).called("the verification")),
    ];
    facts.into_iter().flatten().collect()
}

/// What follows "Step 2" in a sentence about such a change.
pub(super) fn own_words(fact: &str, status: PartStatus, shown: &str) -> Option<(Gravity, String)> {
    Some(match (fact, status) {
        (LIST, PartStatus::Removed) => (Gravity::Action, "is now done only once".into()),
        (LIST, _) => (Gravity::Reach, format!("is now done for each item in {shown}")),
        (CONDITION, PartStatus::Removed) => (Gravity::Reach, "is now always done".into()),
        (CONDITION, PartStatus::Added) => (Gravity::Action, format!("is now done only if {shown}")),
        (OVERLAP, PartStatus::Removed) => (Gravity::Safer, "now makes its changes one at a time".into()),
        (OVERLAP, _) => (Gravity::Safeguard, "now makes several changes at a time".into()),
        (VERIFIED, PartStatus::Removed) => (Gravity::Safeguard, "is no longer verified".into()),
        (VERIFIED, PartStatus::Added) => (Gravity::Safer, format!("is now verified by {shown}")),
        _ => return None,
    })
}
