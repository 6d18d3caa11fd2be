//! What an approver must see besides a step's sentence, so that plans which differ never read alike.
//!
//! Everything is shown unless a sentence is known to hold it. A new tool, argument or key of a step is therefore
//! shown before anybody has thought of it.

use crate::material::plain;
use crate::plan::{
    Args, Budget, CheckKind, Holds, KEYS, Key, Outline, Plan, PlanCheck, Step, questions_in_words,
};
use crate::template::{Describer, condition_in_words};
use crate::tool::{Action, ToolSpec, UNKNOWN_CLOSE, UNKNOWN_OPEN, is_only_unknown, is_unknown, pointer_to};
use crate::words;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

/// What sentences put between two values. A value that holds one could be taken for two, unless it is quoted.
const JOINTS: [&str; 9] = [", ", ": ", " and ", " to ", " with ", " by ", " in ", " on ", " for "];

/// One labelled fact: "Sheet", "May".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "StepDetail")]
pub struct Detail {
    pub label: String,
    /// In full. `‹…›` stands for a value that is filled in at run time.
    pub text: String,
}

impl Detail {
    fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}

/// The arguments that the action's sentence does not give in full, under their titles.
pub fn of_call(spec: Option<&ToolSpec>, with: &Args, action: &Action) -> Vec<Detail> {
    let properties = spec.map_or(&Value::Null, |spec| &spec.arguments["properties"]);
    let detail = |(key, value): (&String, &Value)| {
        let (schema, pointer) = (&properties[key], pointer_to("", key));
        let title = schema["title"].as_str().filter(|title| is_one_title(properties, title)).unwrap_or(key);
        if is_said(action, &pointer, value, schema) {
            return None;
        }
        let Some(fields) = value.as_object().filter(|fields| !fields.is_empty()) else {
            return Some(Detail::new(title, in_words(value, schema)));
        };
        let is_left = |(name, field): &(&String, &Value)| {
            !is_said(action, &pointer_to(&pointer, name), field, &schema["properties"][name])
        };
        let left: Vec<String> = fields.iter().filter(is_left).map(named).collect();
        let label = if left.len() < fields.len() { format!("{title}, besides") } else { title.into() };
        (!left.is_empty()).then(|| Detail::new(label, left.join(", ")))
    };
    with.iter().filter_map(detail).collect()
}

/// A plug-in can give two arguments the same title.
fn is_one_title(properties: &Value, title: &str) -> bool {
    let all = properties.as_object().into_iter().flatten();
    all.filter(|(_, schema)| schema["title"].as_str() == Some(title)).count() == 1
}

fn is_said(action: &Action, pointer: &str, value: &Value, schema: &Value) -> bool {
    let is_among = |pointers: &[String]| pointers.iter().any(|it| it == pointer);
    is_among(&action.implied) && !value.as_str().is_some_and(is_unknown)
        || is_among(&action.quoted) && stands_in(&action.sentence, value, schema)
}

/// Whether the sentence holds the whole value, in a way that no other value would read.
fn stands_in(sentence: &str, value: &Value, schema: &Value) -> bool {
    match value {
        Value::String(text) => {
            let could_be_another_kind = schema["type"] != "string" && text.parse::<Value>().is_ok();
            let is_set_apart = || {
                let written = known_parts(text);
                let has_joint = JOINTS.iter().any(|joint| written.contains(joint));
                !written.contains('”') && (!has_joint || sentence.contains(&format!("“{text}”")))
            };
            let is_whole = !text.is_empty() && text.trim() == text && sentence.contains(text.as_str());
            is_whole && !could_be_another_kind && is_set_apart()
        }
        Value::Number(_) | Value::Bool(_) => sentence.contains(&value.to_string()),
        Value::Array(items) => {
            let stands = |item: &Value| !item.is_array() && stands_in(sentence, item, &schema["items"]);
            !items.is_empty() && items.iter().all(stands)
        }
        Value::Null | Value::Object(_) => false,
    }
}

/// The text with a mark in place of the words for each value that is not known yet.
fn known_parts(text: &str) -> String {
    let parts = text.split(UNKNOWN_OPEN).map(|it| it.split_once(UNKNOWN_CLOSE).map_or(it, |(_, rest)| rest));
    parts.collect::<Vec<_>>().join("…")
}

/// Where the schema leaves no doubt about a value's kind, it needs no marks around it.
fn in_words(value: &Value, schema: &Value) -> String {
    match value {
        Value::String(text) if schema["type"] == "string" && text.trim() == text && !text.is_empty() => {
            if text.starts_with('“') {
                marked(value)
            } else {
                text.clone()
            }
        }
        Value::Array(items) if schema["type"] == "array" && !items.is_empty() => {
            items.iter().map(marked).collect::<Vec<_>>().join(", ")
        }
        _ => marked(value),
    }
}

fn marked(value: &Value) -> String {
    let bracketed = |parts: Vec<String>| format!("({})", parts.join(", "));
    match value {
        Value::Null => "nothing".into(),
        Value::Bool(is_on) => if *is_on { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if is_only_unknown(text) && text.trim() == text => text.clone(),
        // Doubled, a closing mark cannot end the text early.
        Value::String(text) => format!("“{}”", text.replace('”', "””")),
        Value::Array(items) if items.is_empty() => "an empty list".into(),
        Value::Object(fields) if fields.is_empty() => "no values".into(),
        Value::Array(items) => bracketed(items.iter().map(marked).collect()),
        Value::Object(fields) => bracketed(fields.iter().map(named).collect()),
    }
}

fn named((name, value): (&String, &Value)) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-. ".contains(it));
    format!("{} = {}", if is_plain { name.clone() } else { marked(&name.as_str().into()) }, marked(value))
}

/// All that is set on the step and has no place of its own in a [`crate::assess::StepAssessment`].
pub(crate) fn of_step(
    outline: &Outline,
    index: usize,
    before: Option<&Step>,
    filled: &Describer,
) -> Vec<Detail> {
    let step = outline.nodes[index].step;
    let claim = |check: &str| condition_in_words(check, outline);
    let detail = |key: &Key| {
        let value = key.value(step)?;
        let text = match (key.name, &key.holds) {
            ("tool" | "undo" | "when" | "approval", _) => return None,
            ("owner", _) if step.tool.is_none() => return None,
            ("parallel_effects", _) if step.for_each.is_some() => return None,
            // The sentence about a long list gives only its start.
            (_, Holds::List(_)) => {
                let list = value.as_str().filter(|list| filled.expression(list).ends_with('…'))?;
                return Some(Detail::new("The whole list", list));
            }
            (_, Holds::Verify(slot)) => {
                return Some(Detail::new("Verified if", claim((slot.get)(step).as_ref()?.check()?)));
            }
            (_, Holds::Expression(_)) => filled.expression(value.as_str()?),
            (_, Holds::Condition(_) | Holds::Check(_)) => claim(value.as_str()?),
            (_, Holds::Questions(slot)) => {
                questions_in_words((slot.get)(step), &|rows| filled.expression(rows)).join("\n")
            }
            (_, Holds::Policy(slot)) => (*(slot.get)(step))?.in_words(),
            (_, Holds::Span(slot)) => (*(slot.get)(step))?.in_words(),
            _ => value.as_str().map_or_else(|| marked(&value), String::from),
        };
        Some(Detail::new(key.about.label, key.about.shown.replace("{}", &text)))
    };
    // Where no tool does the work, the words are the instruction.
    let instructions = Some(step.description.trim()).filter(|it| step.tool.is_none() && !it.is_empty());
    let instructions = instructions.map(|text| Detail::new("Instructions", text));
    instructions
        .into_iter()
        .chain(order(outline, step, before))
        .chain(KEYS.iter().filter_map(detail))
        .collect()
}

/// Nothing for a step that simply follows the one before it.
fn order(outline: &Outline, step: &Step, before: Option<&Step>) -> Option<Detail> {
    let name = |id: &String| outline.node(id).map_or_else(|| id.clone(), |it| format!("step {}", it.number));
    (!step.needs.iter().eq(before.map(|before| &before.id))).then(|| match step.needs.as_slice() {
        [] => Detail::new("Waits for", "no other step"),
        needs => Detail::new("Waits for", words::list(&needs.iter().map(name).collect::<Vec<_>>())),
    })
}

/// What the plan sets for the whole run.
pub(crate) fn of_plan(plan: &Plan, outline: &Outline) -> Vec<Detail> {
    let check = |PlanCheck { kind, text, check }: &PlanCheck| {
        let label = if *kind == CheckKind::Assumption { "Assumes that" } else { "Checks at the end that" };
        let (claim, text) = (condition_in_words(check, outline), plain(text));
        Detail::new(label, if text.is_empty() { claim } else { format!("{claim} (“{text}”)") })
    };
    let Budget { max_steps, max_cost, max_wall_time } = plan.budget;
    let limits = [
        max_steps.map(|steps| words::count(steps, "step")),
        max_cost.map(|cost| format!("a cost of {cost}")),
        max_wall_time.map(|time| time.in_words()),
    ];
    let limits: Vec<String> = limits.into_iter().flatten().collect();
    let budget = (!limits.is_empty()).then(|| Detail::new("A run stops at", limits.join(", or ")));
    let policy = plan.on_failure.map(|policy| Detail::new("If a step fails", policy.in_words()));
    let recurring = plan.recurring.map(|period| Detail::new("It may do the same again", period.name()));
    plan.checks.iter().map(check).chain(policy).chain(recurring).chain(budget).collect()
}
