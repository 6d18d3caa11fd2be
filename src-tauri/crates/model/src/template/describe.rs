//! Arguments as they can be shown before a run: known values filled in, the others put into words.

use super::rewrite::Form;
use super::{References, Scope, encoding, scan, text_leaves};
use crate::plan::{Args, Outline};
use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;

/// Describes the templates of one plan, for one set of inputs.
pub(crate) struct Describer<'a> {
    scope: Scope,
    outline: &'a Outline<'a>,
    /// Many steps name the same input, and working one out takes a parse and a run.
    placeholders: RefCell<HashMap<String, Shown>>,
}

#[derive(Clone)]
struct Shown {
    words: String,
    is_known: bool,
}

impl<'a> Describer<'a> {
    pub(crate) fn new(inputs: &Args, outline: &'a Outline<'a>) -> Self {
        Self { scope: Scope::new(inputs, [], None), outline, placeholders: RefCell::default() }
    }

    /// The arguments for showing, and the JSON pointers of those that only a run can fill in.
    pub(crate) fn arguments(&self, tool: &str, with: &Args) -> (Args, Vec<String>) {
        let mut templates = text_leaves(with);
        templates.retain(|(_, text)| scan::is_template(text));
        let mut shown = Value::Object(with.clone());
        let mut open = Vec::new();
        for (pointer, text) in templates {
            let form = encoding::form_of(tool, &pointer[1..], with);
            let in_words = self.in_words(text, form);
            let may_be_known = in_words.as_ref().is_none_or(|shown| shown.is_known);
            let known = may_be_known.then(|| self.known_value(text, form)).flatten();
            let Some(slot) = shown.pointer_mut(&pointer) else { continue };
            if known.is_none() {
                open.push(pointer);
            }
            *slot = known.unwrap_or_else(|| self.words_or_label(in_words, text).into());
        }
        match shown {
            Value::Object(shown) => (shown, open),
            _ => (with.clone(), open),
        }
    }

    /// An expression's value if that is known, or else words for it.
    pub(crate) fn expression(&self, expression: &str) -> String {
        const SHOWN: usize = 200;
        let template = format!("{{{{ {} }}}}", scan::without_braces(expression));
        let words = self.words_or_label(self.in_words(&template, Form::Text), &template);
        words.char_indices().nth(SHOWN).map(|(end, _)| format!("{}…", &words[..end])).unwrap_or(words)
    }

    fn known_value(&self, template: &str, form: Form) -> Option<Value> {
        names_only_inputs(template).then(|| self.scope.fill_text(template, form).ok()).flatten()
    }

    fn words_or_label(&self, in_words: Option<Shown>, template: &str) -> String {
        in_words.map_or_else(|| label(template, self.outline), |shown| shown.words)
    }

    /// Nothing for a template with statements, whose placeholders mean nothing by themselves.
    fn in_words(&self, template: &str, form: Form) -> Option<Shown> {
        let (mut whole, mut end) = (Shown { words: String::new(), is_known: true }, 0);
        for range in scan::placeholders(template)? {
            whole.words.push_str(template.get(end..range.start)?);
            end = range.end;
            let placeholder = template.get(range)?;
            let mut part = self.placeholder(placeholder);
            if part.is_known && form != Form::Text {
                part.words = self.scope.render(placeholder, form).ok()?;
            }
            whole.words.push_str(&part.words);
            whole.is_known &= part.is_known;
        }
        whole.words.push_str(template.get(end..).unwrap_or(""));
        if let Form::Encoded(encoding) = form {
            whole.words = encoding::assemble(&whole.words, encoding).ok()?;
        }
        Some(whole)
    }

    fn placeholder(&self, placeholder: &str) -> Shown {
        let work_out = || match self.known_value(placeholder, Form::Text) {
            Some(Value::String(words)) => Shown { words, is_known: true },
            Some(other) => Shown { words: other.to_string(), is_known: true },
            None => Shown { words: label(placeholder, self.outline), is_known: false },
        };
        self.placeholders.borrow_mut().entry(placeholder.into()).or_insert_with(work_out).clone()
    }
}

/// A template that names a step is open even where a `default` would let it be filled in now.
fn names_only_inputs(template: &str) -> bool {
    let found = References::in_template(template);
    found.steps.is_empty() && !found.item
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
