//! Arguments as they can be shown before a run: known values filled in, the others put into words.

use super::{References, Scope, scan, text_leaves};
use crate::plan::{Args, Outline};
use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};
use serde_json::Value;

/// The arguments for showing, and the JSON pointers of those that only a run can fill in.
pub(crate) fn describe(with: &Args, inputs: &Args, outline: &Outline) -> (Args, Vec<String>) {
    let mut templates = text_leaves(with);
    templates.retain(|(_, text)| scan::is_template(text));
    if templates.is_empty() {
        return (with.clone(), Vec::new());
    }
    let scope = Scope::new(inputs, [], None);
    let mut shown = Value::Object(with.clone());
    let mut open = Vec::new();
    for (pointer, text) in templates {
        let known = known_value(text, &scope);
        let Some(slot) = shown.pointer_mut(&pointer) else { continue };
        if known.is_none() {
            open.push(pointer);
        }
        *slot = known.unwrap_or_else(|| in_words(text, &scope, outline).into());
    }
    match shown {
        Value::Object(shown) => (shown, open),
        _ => (with.clone(), open),
    }
}

/// An expression's value if that is known, or else words for it.
pub(crate) fn describe_expression(expression: &str, inputs: &Args, outline: &Outline) -> String {
    const SHOWN: usize = 200;
    let template = format!("{{{{ {} }}}}", scan::without_braces(expression));
    let words = in_words(&template, &Scope::new(inputs, [], None), outline);
    words.char_indices().nth(SHOWN).map(|(end, _)| format!("{}…", &words[..end])).unwrap_or(words)
}

/// The expression with words for its names and comparisons.
pub(crate) fn condition_in_words(expression: &str, outline: &Outline) -> String {
    let mut is_quoted = false;
    let word = |word: &str| {
        let is_text = is_quoted;
        is_quoted ^= word.matches(['"', '\'']).count() % 2 == 1;
        let is_path = word.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
        match word {
            _ if is_text => word.into(),
            "==" => "is".into(),
            "!=" => "is not".into(),
            ">" => "is more than".into(),
            ">=" => "is at least".into(),
            "<" => "is less than".into(),
            "<=" => "is at most".into(),
            _ if is_path && ["steps", "inputs", "item"].contains(&word.split('.').next().unwrap_or(word)) => {
                label(&format!("{{{{ {word} }}}}"), outline)
            }
            _ => word.to_string(),
        }
    };
    scan::without_braces(expression).trim().split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn known_value(template: &str, scope: &Scope) -> Option<Value> {
    // A template that names a step is open even where a `default` would let it be filled in now.
    let found = References::in_template(template);
    (found.steps.is_empty() && !found.item).then(|| scope.fill_text(template).ok()).flatten()
}

fn in_words(template: &str, scope: &Scope, outline: &Outline) -> String {
    let Some(placeholders) = scan::placeholders(template) else { return label(template, outline) };
    let mut words = String::new();
    let mut end = 0;
    for range in placeholders {
        let (Some(before), Some(placeholder)) = (template.get(end..range.start), template.get(range.clone()))
        else {
            return label(template, outline);
        };
        words.push_str(before);
        words.push_str(&match known_value(placeholder, scope) {
            Some(Value::String(text)) => text,
            Some(other) => other.to_string(),
            None => label(placeholder, outline),
        });
        end = range.end;
    }
    words + template.get(end..).unwrap_or("")
}

fn label(template: &str, outline: &Outline) -> String {
    let References { steps, inputs, item, field, .. } = References::in_template(template);
    let numbers: Vec<&str> =
        steps.iter().map(|id| outline.node(id).map_or(id, |node| &node.number).as_str()).collect();
    let is_count = matches!(field.as_deref(), Some("done" | "failed" | "skipped"))
        && steps.iter().filter_map(|id| outline.node(id)).any(|node| node.step.for_each.is_some());
    let words = match (numbers.as_slice(), inputs.first()) {
        ([], _) if item => field.map_or("the item".into(), |field| format!("the item’s {field}")),
        ([], Some(input)) => format!("the input {input}"),
        ([], None) => "a value worked out in the run".into(),
        ([one], _) if is_count => {
            format!("the number {} in step {one}", field.as_deref().unwrap_or_default())
        }
        ([one], _) => format!("{} from step {one}", field.as_deref().unwrap_or("the result")),
        (several, _) => format!("results of steps {}", several.join(", ")),
    };
    format!("{UNKNOWN_OPEN}{words}{UNKNOWN_CLOSE}")
}
