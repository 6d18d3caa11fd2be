//! Keeps templates and checks pointing at the right thing when an input or an answer is renamed, or steps are copied.

use super::by_row::is_formula;
use super::formula::field;
use super::scan::{self, Key};
use crate::plan::{Args, Holds, KEYS, Step, Verify};
use minijinja::machinery::Token;
use serde_json::Value;
use std::collections::BTreeMap;

/// New names for some of the `steps`, of the `inputs`, or of a step's answers.
pub(crate) struct Renaming<'a> {
    pub root: &'a str,
    /// The names between the root and those that change.
    pub under: &'a [&'a str],
    pub names: &'a BTreeMap<String, String>,
}

impl Renaming<'_> {
    /// In the step's own keys, and not in its children.
    pub(crate) fn in_step(&self, step: &mut Step) {
        self.in_call(step.tool.as_deref().unwrap_or_default(), &mut step.with);
        for key in KEYS {
            if let Some(slot) = key.expression() {
                (slot.get_mut)(step).iter_mut().for_each(|it| self.in_expression(it));
            }
            match &key.holds {
                Holds::Call(slot) => {
                    (slot.get_mut)(step).iter_mut().for_each(|it| self.in_arguments(&mut it.with))
                }
                Holds::Verify(slot) => (slot.get_mut)(step).iter_mut().for_each(|it| self.in_verify(it)),
                Holds::Questions(slot) => {
                    let tables = (slot.get_mut)(step).iter_mut().filter_map(|it| it.rows.as_mut());
                    tables.for_each(|it| self.in_expression(it));
                }
                _ => {}
            }
        }
    }

    pub(crate) fn in_expression(&self, expression: &mut String) {
        let is_bare = scan::sole_expression(expression.trim()).is_none();
        self.in_source(expression, is_bare);
    }

    fn in_verify(&self, verify: &mut Verify) {
        match verify {
            Verify::Expression { check } => self.in_expression(check),
            Verify::Model { question, .. } => self.in_source(question, false),
            Verify::Tool { tool, with, check } => {
                self.in_call(tool, with);
                check.iter_mut().for_each(|check| self.in_expression(check));
            }
        }
    }

    fn in_call(&self, tool: &str, with: &mut Args) {
        self.in_arguments(with);
        let formulas = with.iter_mut().filter(|(name, _)| is_formula(tool, &scan::pointer_to("", name)));
        for formula in formulas.filter_map(|(_, it)| it.as_object_mut()).flat_map(Args::values_mut) {
            if let Value::String(bare) = formula
                && !scan::is_template(bare)
            {
                self.in_source(bare, true);
            }
        }
    }

    fn in_arguments(&self, with: &mut Args) {
        with.values_mut().for_each(|value| self.in_value(value));
    }

    fn in_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.in_source(text, false),
            Value::Array(items) => items.iter_mut().for_each(|item| self.in_value(item)),
            Value::Object(fields) => self.in_arguments(fields),
            _ => {}
        }
    }

    fn in_source(&self, source: &mut String, is_expression: bool) {
        let (tokens, spans): (Vec<_>, Vec<_>) = scan::tokens(source, is_expression).unzip();
        let renamed = |at: usize| {
            let is_root = matches!(tokens[at], Token::Ident(root) if root == self.root)
                && !matches!(tokens[..at], [.., Token::Dot]);
            let (mut keys, mut at) = (is_root.then(|| scan::keys(&tokens[at + 1..]))?, at);
            for wanted in self.under {
                at += keys.next().filter(|(key, _)| key.to_string() == *wanted)?.1;
            }
            let (Key::Name(old), length) = keys.next()? else { return None };
            Some((scan::range(spans[at]).end..scan::range(spans[at + length]).end, self.names.get(old)?))
        };
        let places: Vec<_> = (0..tokens.len()).rev().filter_map(renamed).collect();
        for (place, name) in places {
            source.replace_range(place, &field(name));
        }
    }
}
