//! Reads a template without running it.

mod paths;

use super::by_row::with_braces;
use super::dates::PERIODS;
use super::{ENGINE, explain, limits, reason};
use crate::plan::{Args, Holds, KEYS, Outline, Plan, Step, ToolCall};
use minijinja::machinery::{Span, Token, tokenize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

/// The steps and inputs that templates name. A [`super::Scope`] needs to hold no others.
#[derive(Debug, Default, Clone)]
pub struct References {
    pub steps: BTreeSet<String>,
    pub inputs: BTreeSet<String>,
    /// The item of a fan-out is used.
    pub item: bool,
    /// The day is used, or the time of day.
    pub today: bool,
    pub now: bool,
    /// `steps` is used without naming one.
    pub(crate) unnamed_step: bool,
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

    /// What the step's call, its questions and its check read, apart from its own output.
    pub fn in_step(step: &Step) -> Self {
        let mut found = Self::in_call(step.tool.as_deref().unwrap_or_default(), &step.with);
        let expressions = step.check.as_deref().into_iter().chain(step.tables_to_decide());
        expressions.for_each(|it| found.add(without_braces(it), true));
        found.steps.remove(&step.id);
        found
    }

    /// What any key of the step reads, apart from its own output.
    pub fn in_all_of(step: &Step) -> Self {
        let mut found = Self::in_step(step);
        for key in KEYS {
            let (expression, call): (_, Option<ToolCall>) = match &key.holds {
                Holds::Call(slot) => (None, (slot.get)(step).clone()),
                Holds::Verify(slot) => {
                    (slot.get)(step).as_ref().map(|it| (it.check(), it.call())).unwrap_or_default()
                }
                _ => (key.expression().and_then(|slot| (slot.get)(step).as_deref()), None),
            };
            expression.into_iter().for_each(|it| found.add(without_braces(it), true));
            if let Some(ToolCall { tool, with }) = &call {
                text_leaves(&with_braces(tool, with)).iter().for_each(|(_, text)| found.add_template(text));
                found.today |= Self::in_call(tool, with).today;
            }
        }
        found.steps.remove(&step.id);
        found
    }

    /// Whether anything in the plan looks at `today` or `now`.
    pub fn has_time(plan: &Plan) -> bool {
        let by_steps = Outline::new(plan).nodes.into_iter().map(|node| Self::in_all_of(node.step));
        by_steps.chain(plan.checks.iter().map(|it| Self::in_check(&it.check))).any(|it| it.today || it.now)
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
            // `selectattr` names a test in quotes.
            let word = if let Token::Ident(word) = token { Some(*word) } else { text_of(token) };
            self.today |= PERIODS.iter().any(|(test, _)| word == Some(test));
            let Token::Ident(root @ ("steps" | "inputs" | "item" | "today" | "now")) = token else {
                continue;
            };
            if at > 0 && matches!(tokens[at - 1], Token::Dot) {
                continue;
            }
            match (*root, keys(&tokens[at + 1..]).next()) {
                ("item", _) => self.item = true,
                ("today", _) => self.today = true,
                ("now", _) => self.now = true,
                ("inputs", Some((Key::Name(name), _))) => drop(self.inputs.insert(name.into())),
                ("inputs", _) => {}
                (_, Some((Key::Name(id), _))) => drop(self.steps.insert(id.into())),
                _ => self.unnamed_step = true,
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

/// A part of a path.
pub(super) enum Key<'a> {
    Name(&'a str),
    /// In a list, from 0.
    Place(u64),
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Place(place) => place.fmt(f),
        }
    }
}

/// The run of `.name`, `["name"]` and `[0]` that the tokens start with, each with its length in tokens.
pub(super) fn keys<'a>(mut tokens: &'a [Token]) -> impl Iterator<Item = (Key<'a>, usize)> {
    std::iter::from_fn(move || {
        let (key, length) = match tokens {
            [Token::Dot, Token::Ident(name), ..] => (Key::Name(name), 2),
            [Token::Dot, Token::Int(place), ..] => (Key::Place(*place), 2),
            [Token::BracketOpen, Token::Int(place), Token::BracketClose, ..] => (Key::Place(*place), 3),
            [Token::BracketOpen, name, Token::BracketClose, ..] => (Key::Name(text_of(name)?), 3),
            _ => return None,
        };
        tokens = &tokens[length..];
        Some((key, length))
    })
}

pub(super) fn text_of<'a>(token: &'a Token) -> Option<&'a str> {
    match token {
        Token::Str(text) => Some(text),
        Token::String(text) => Some(text),
        _ => None,
    }
}

pub(super) fn range(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

/// Whether it is one word, which does not start with a digit.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_numeric()) && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

pub(super) fn tokens(source: &str, is_expression: bool) -> impl Iterator<Item = (Token<'_>, Span)> {
    tokenize(source, is_expression, ENGINE.syntax().clone()).map_while(Result::ok)
}

pub(crate) fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

pub(super) enum Piece<'a> {
    /// As it will be filled in: without comments, or the spaces that a placeholder trims.
    Text(&'a str),
    /// With its braces.
    Placeholder(&'a str),
    Statement,
}

/// The template, piece by piece. From where it cannot be read, it is text.
pub(super) fn pieces(template: &str) -> Vec<Piece<'_>> {
    let (mut found, mut open, mut read) = (Vec::new(), None, 0);
    for token in tokenize(template, false, ENGINE.syntax().clone()) {
        let Ok((token, span)) = token else {
            open = open.or(Some(read));
            break;
        };
        read = range(span).end;
        match token {
            Token::TemplateData(text) => found.push(Piece::Text(text)),
            Token::VariableStart => open = Some(range(span).start),
            Token::VariableEnd => {
                found.extend(open.take().and_then(|start| template.get(start..read)).map(Piece::Placeholder))
            }
            Token::BlockStart => found.push(Piece::Statement),
            _ => {}
        }
    }
    found.extend(open.and_then(|start| template.get(start..)).map(Piece::Text));
    found
}

/// The expression of a text that is one `{{ … }}` and nothing else.
pub(super) fn sole_expression(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("{{")?.strip_suffix("}}")?;
    let is_whole = matches!(pieces(text)[..], [Piece::Placeholder(only)] if only.len() == text.len());
    let inner = inner.strip_prefix(['-', '+']).unwrap_or(inner);
    is_whole.then(|| inner.strip_suffix(['-', '+']).unwrap_or(inner))
}

pub(super) fn without_braces(check: &str) -> &str {
    sole_expression(check.trim()).unwrap_or(check)
}

/// One more step of a JSON pointer.
pub(crate) fn pointer_to(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// Every text among the arguments, with its JSON pointer.
pub fn text_leaves(with: &Args) -> Vec<(String, &str)> {
    fn fields<'a>(at: &str, fields: &'a Args, found: &mut Vec<(String, &'a str)>) {
        for (name, value) in fields {
            walk(pointer_to(at, name), value, found);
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
