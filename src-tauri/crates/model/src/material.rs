//! Which changes need a new signature: all but a closed list of cosmetic ones.

use crate::digest;
use crate::plan::{Holds, KEYS, Plan, PlanCheck, Section, Step};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

/// Whether going from `old` to `new` voids the approvals of `old`.
pub fn is_material(old: &Plan, new: &Plan) -> bool {
    let differ = |(old, new): (&Step, &Step)| old != new && material_step(old) != material_step(new);
    !new.budget.is_within(old.budget)
        || old.steps.len() != new.steps.len()
        || old.steps.iter().zip(&new.steps).any(differ)
        || material_parts(old, Vec::new()) != material_parts(new, Vec::new())
}

/// The digest of all that is material, except the budget, which may be lowered and is signed by itself.
pub fn material_digest(plan: &Plan) -> String {
    digest::of_value(&material_parts(plan, plan.steps.iter().map(material_step).collect()))
}

// The patterns name every field, so that a new one cannot be left unsigned by accident.
fn material_parts(plan: &Plan, steps: Vec<Value>) -> Value {
    let Plan {
        title: _,
        budget: _,
        inputs,
        on_failure,
        risk,
        recurring,
        front_matter,
        intro,
        sections,
        steps: _,
        checks,
    } = plan;
    let section = |Section { kind, heading, body }: &Section| json!([kind, prose(heading), prose(body)]);
    let check = |PlanCheck { kind, text, check }: &PlanCheck| json!([kind, prose(text), check]);
    let mut parts = json!({
        "inputs": inputs, "on_failure": on_failure, "risk": risk, "front_matter": front_matter,
        "intro": prose(intro),
        "sections": sections.iter().map(section).collect::<Vec<_>>(),
        "steps": steps,
        "checks": checks.iter().map(check).collect::<Vec<_>>(),
    });
    // Only where it is set, so that stored digests stay as they are.
    if recurring.is_some() {
        parts["recurring"] = json!(recurring);
    }
    parts
}

/// Stored digests name these keys even where a step leaves them out. A later key counts only where it is set, so
/// that adding one changes no digest.
const FIRST_KEYS: &str = "tool expect check undo on_failure owner due timeout approval when for_each item_key \
                          workers parallel_effects verify";

fn material_step(step: &Step) -> Value {
    let Step { id, title, description, needs, with, ticked, children, .. } = step;
    // Where a tool does the work, the words only describe it. Elsewhere they are the instruction.
    let words = step.tool.is_none().then(|| [prose(title), prose(description)]);
    let mut parts = json!({ "id": id, "words": words, "needs": needs, "with": with, "ticked": ticked });
    parts["children"] = children.iter().map(material_step).collect();
    for key in KEYS {
        parts[key.name] = match (&key.holds, key.value(step)) {
            (Holds::Prose(_), Some(Value::String(text))) => prose(&text).into(),
            (_, Some(value)) => value,
            _ if FIRST_KEYS.split(' ').any(|first| first == key.name) => (key.stored)(step),
            _ => continue,
        };
    }
    parts
}

/// Markdown without its formatting and white space. Two texts that give the same are cosmetically apart.
///
/// Code blocks, link targets, ticks and struck-out words carry meaning, so they stay.
pub fn prose(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut parser = Parser::new_ext(markdown, options);
    let mut text = String::new();
    let mut code = Vec::new();
    let mut in_code = false;
    for event in parser.by_ref() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code = true;
                text.push_str(" \u{1}code ");
                code.push(match kind {
                    pulldown_cmark::CodeBlockKind::Fenced(info) => format!("{info}\n"),
                    pulldown_cmark::CodeBlockKind::Indented => "\n".into(),
                });
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(line) if in_code => {
                code.last_mut().into_iter().for_each(|block| block.push_str(&line))
            }
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                text.push_str(&words);
            }
            Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                text.push_str(&format!("\u{1}link({dest_url} {title})"));
            }
            // "400. Refund" is a list that starts at 400, and that number is not formatting.
            Event::Start(Tag::List(Some(start))) if start != 1 => text.push_str(&format!(" {start}. ")),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => text.push_str("\u{1}~"),
            Event::End(TagEnd::TableCell) => text.push_str(" \u{1}| "),
            Event::TaskListMarker(ticked) => text.push_str(if ticked { "[x] " } else { "[ ] " }),
            Event::Start(Tag::Emphasis | Tag::Strong)
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            _ => text.push(' '),
        }
    }
    let mut definitions: Vec<String> = (parser.reference_definitions().iter())
        .map(|(label, link)| format!("[{label}]: {} {}", link.dest, link.title.as_deref().unwrap_or("")))
        .collect();
    definitions.sort();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    [vec![words], code, definitions].concat().join("\u{1}")
}

/// Inline Markdown as plain text, for titles in lists and sentences.
pub fn plain(markdown: &str) -> String {
    // The heading mark keeps a title such as "1. Pay" from being read as a list.
    let line = format!("# {} #", markdown.replace('\n', " "));
    let text = Parser::new(&line).filter_map(|event| match event {
        Event::Text(words) | Event::Code(words) | Event::InlineHtml(words) => Some(words.into_string()),
        _ => None,
    });
    text.collect()
}
