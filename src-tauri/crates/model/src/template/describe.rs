//! Arguments as they can be shown before a run: known values filled in, the others put into words.

use super::by_row::{is_formula, with_braces};
use super::rewrite::Form;
use super::scan::{self, Piece};
use super::wording::{StepNames, label, template_in_words, without_marks, without_signs};
use super::{References, Scope, encoding, text_leaves};
use crate::plan::{Args, Outline};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::HashMap;

/// What sets the parts of an address, a form or XML apart.
const SEPARATORS: &str = "/?#&=<>";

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
        let with = &*with_braces(tool, with);
        let mut templates = text_leaves(with);
        templates.retain(|(_, text)| scan::is_template(text));
        let mut shown = Value::Object(with.clone());
        let mut open = Vec::new();
        for (pointer, text) in templates {
            if let Some(slot) = shown.pointer_mut(&pointer).filter(|_| is_formula(tool, &pointer)) {
                *slot = template_in_words(text, self.outline).into();
                open.push(pointer);
                continue;
            }
            let form = encoding::form_of(tool, &pointer[1..], with);
            let in_words = self.in_words(text, form);
            let may_be_known = in_words.as_ref().is_none_or(|shown| shown.is_known);
            let known = may_be_known.then(|| self.known_value(text, form)).flatten();
            let Some(slot) = shown.pointer_mut(&pointer) else { continue };
            if known.is_none() {
                open.push(pointer);
            }
            *slot = known.unwrap_or_else(|| self.words_or_label(in_words, text, form).into());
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
        let Shown { words, is_known } = self.placeholder(&template);
        // Data can be of any length. Words are never cut, or two expressions could read alike.
        let end = words.char_indices().nth(SHOWN).filter(|_| is_known);
        end.map(|(end, _)| format!("{}…", &words[..end])).unwrap_or(words)
    }

    fn known_value(&self, template: &str, form: Form) -> Option<Value> {
        names_only_inputs(template).then(|| self.scope.fill_text(template, form).ok()).flatten()
    }

    fn words_or_label(&self, in_words: Option<Shown>, template: &str, form: Form) -> String {
        in_words.map_or_else(|| inert(label(template, self.outline), form), |shown| shown.words)
    }

    /// Nothing for a template with statements, whose placeholders mean nothing by themselves.
    fn in_words(&self, template: &str, form: Form) -> Option<Shown> {
        let mut whole = Shown { words: String::new(), is_known: true };
        for piece in scan::pieces(template) {
            whole.words += &match piece {
                Piece::Statement => return None,
                Piece::Text(text) => without_marks(text),
                Piece::Placeholder(placeholder) => match self.placeholder(placeholder) {
                    Shown { words, is_known: false } => {
                        whole.is_known = false;
                        inert(words, form)
                    }
                    Shown { words, .. } if form == Form::Text => words,
                    _ => self.scope.render(placeholder, form).ok()?,
                },
            };
        }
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

fn inert(words: String, form: Form) -> String {
    if form == Form::Text { words } else { without_signs(&words, SEPARATORS) }
}

/// A template that names a step or the time is open even where a `default` would let it be filled in now.
fn names_only_inputs(template: &str) -> bool {
    let found = References::in_template(template);
    // A template can have a `today` of its own.
    let names_time = || {
        References::free_names(template, false)
            .is_ok_and(|names| names.contains("today") || names.contains("now"))
    };
    found.steps.is_empty() && !found.item && !((found.today || found.now) && names_time())
}

impl StepNames for Outline<'_> {
    fn name(&self, id: &str) -> Option<String> {
        self.node(id).map(|node| format!("step {}", node.number))
    }

    fn is_repeated(&self, id: &str) -> bool {
        self.node(id).is_some_and(|node| node.step.for_each.is_some())
    }
}
