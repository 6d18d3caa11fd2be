//! Reads a template without running it.

mod paths;

use super::{ENGINE, explain, limits, reason};
use crate::plan::{Args, Step};
use minijinja::machinery::{Span, Token, tokenize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;

/// The steps and inputs that templates name. A [`super::Scope`] needs to hold no others.
#[derive(Debug, Default, Clone)]
pub struct References {
    pub steps: BTreeSet<String>,
    pub inputs: BTreeSet<String>,
    /// The item of a fan-out is used.
    pub item: bool,
    /// `steps` is used without naming one.
    pub(crate) unnamed_step: bool,
    /// The last name in the first path into a step: `text` in `steps.a.output.text`.
    pub(super) field: Option<String>,
}

impl References {
    pub fn in_arguments(with: &Args) -> Self {
        let mut found = Self::default();
        text_leaves(with).iter().for_each(|(_, text)| found.add_template(text));
        found
    }

    pub fn in_check(check: &str) -> Self {
        let mut found = Self::default();
        found.add(without_braces(check), true);
        found
    }

    /// What the step's call and its check read, apart from its own output.
    pub fn in_step(step: &Step) -> Self {
        let mut found = Self::in_arguments(&step.with);
        step.check.iter().for_each(|check| found.add(without_braces(check), true));
        found.steps.remove(&step.id);
        found
    }

    /// What any key of the step reads, apart from its own output.
    pub fn in_all_of(step: &Step) -> Self {
        let mut found = Self::in_step(step);
        let verify = step.verify.as_ref();
        let expressions = [&step.when, &step.for_each, &step.item_key].map(Option::as_deref);
        for expression in expressions.into_iter().chain([verify.and_then(|it| it.check())]).flatten() {
            found.add(without_braces(expression), true);
        }
        for call in step.undo.clone().into_iter().chain(verify.and_then(|it| it.call())) {
            text_leaves(&call.with).iter().for_each(|(_, text)| found.add_template(text));
        }
        found.steps.remove(&step.id);
        found
    }

    pub(crate) fn in_template(text: &str) -> Self {
        let mut found = Self::default();
        found.add_template(text);
        found
    }

    fn add_template(&mut self, text: &str) {
        if is_template(text) {
            self.add(text, false);
        }
    }

    fn add(&mut self, source: &str, is_expression: bool) {
        let tokens: Vec<Token> = tokens(source, is_expression).map(|(token, _)| token).collect();
        for (at, token) in tokens.iter().enumerate() {
            let Token::Ident(root @ ("steps" | "inputs" | "item")) = token else { continue };
            if at > 0 && matches!(tokens[at - 1], Token::Dot) {
                continue;
            }
            let path = path(&tokens[at + 1..]);
            match (*root, path.first()) {
                ("item", _) => {
                    if !self.item && self.steps.is_empty() {
                        self.field = path.last().map(|field| field.to_string());
                    }
                    self.item = true;
                }
                ("inputs", name) => self.inputs.extend(name.map(|name| name.to_string())),
                (_, None) => self.unnamed_step = true,
                (_, Some(id)) => {
                    if self.steps.is_empty() {
                        self.field = path.iter().skip(2).next_back().map(|field| field.to_string());
                    }
                    self.steps.insert(id.to_string());
                }
            }
        }
    }

    /// Compiles the source and lists the top-level names that it expects, such as `steps`.
    pub(crate) fn free_names(source: &str, is_check: bool) -> Result<BTreeSet<String>, String> {
        if is_check || is_template(source) {
            let measured = if is_check { without_braces(source) } else { source };
            limits::check(measured, is_check).map_err(|why| explain(source, why))?;
        }
        let names = match is_check {
            true => {
                ENGINE.compile_expression(without_braces(source)).map(|it| it.undeclared_variables(false))
            }
            false if !is_template(source) => return Ok(BTreeSet::new()),
            false => ENGINE.template_from_str(source).map(|it| it.undeclared_variables(false)),
        };
        let names = names.map_err(|cause| explain(source, reason(&cause)))?;
        Ok(names.into_iter().filter(|name| ENGINE.globals().all(|(global, _)| global != name)).collect())
    }
}

/// The names in a run of `.name` and `["name"]`.
fn path<'a>(mut tokens: &'a [Token]) -> Vec<&'a str> {
    let mut names = Vec::new();
    loop {
        let (name, rest): (&str, _) = match tokens {
            [Token::Dot, Token::Ident(name), rest @ ..] => (name, rest),
            [Token::BracketOpen, Token::Str(name), Token::BracketClose, rest @ ..] => (name, rest),
            [Token::BracketOpen, Token::String(name), Token::BracketClose, rest @ ..] => (name, rest),
            _ => return names,
        };
        names.push(name);
        tokens = rest;
    }
}

pub(super) fn tokens(source: &str, is_expression: bool) -> impl Iterator<Item = (Token<'_>, Span)> {
    tokenize(source, is_expression, ENGINE.syntax().clone()).map_while(Result::ok)
}

pub(super) fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

/// Where each `{{ … }}` stands, or `None` if the template also has statements.
pub(super) fn placeholders(text: &str) -> Option<Vec<Range<usize>>> {
    let mut found = Vec::new();
    let mut start = 0;
    for (token, span) in tokens(text, false) {
        match token {
            Token::VariableStart => start = span.start_offset as usize,
            Token::VariableEnd => found.push(start..span.end_offset as usize),
            Token::BlockStart => return None,
            _ => {}
        }
    }
    Some(found)
}

/// The expression of a text that is one `{{ … }}` and nothing else.
pub(super) fn sole_expression(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("{{")?.strip_suffix("}}")?;
    let is_whole = matches!(placeholders(text)?.as_slice(), [only] if *only == (0..text.len()));
    let inner = inner.strip_prefix(['-', '+']).unwrap_or(inner);
    is_whole.then(|| inner.strip_suffix(['-', '+']).unwrap_or(inner))
}

pub(super) fn without_braces(check: &str) -> &str {
    sole_expression(check.trim()).unwrap_or(check)
}

/// Every text among the arguments, with its JSON pointer.
pub fn text_leaves(with: &Args) -> Vec<(String, &str)> {
    fn fields<'a>(at: &str, fields: &'a Args, found: &mut Vec<(String, &'a str)>) {
        for (name, value) in fields {
            walk(format!("{at}/{}", name.replace('~', "~0").replace('/', "~1")), value, found);
        }
    }
    fn walk<'a>(at: String, value: &'a Value, found: &mut Vec<(String, &'a str)>) {
        match value {
            Value::String(text) => found.push((at, text)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| walk(format!("{at}/{index}"), item, found));
            }
            Value::Object(inner) => fields(&at, inner, found),
            _ => {}
        }
    }
    let mut found = Vec::new();
    fields("", with, &mut found);
    found
}
