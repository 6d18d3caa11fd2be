//! The formulas of `table.compute`. They are the plan's own text, which the tool works out for each row.

use super::compiled::Compiled;
use super::held::{self, Missed, hold};
use super::rewrite::Form;
use super::wording::{StepNames, template_in_words};
use super::{References, Scope, explain, reason, scan};
use crate::plan::{Args, Step};
use crate::problem::closest;
use crate::table::{Cell, Cells, Table};
use crate::value::{Content, Origin, Value, number};
use minijinja::value::{Enumerator, Object};
use minijinja::{Error, ErrorKind, Value as Jinja};
use serde_json::Value as Json;
use std::borrow::Cow;
use std::sync::Arc;

pub const COMPUTE: &str = "table.compute";
const FORMULAS: &str = "columns";
pub(crate) const NOT_WRITTEN_OUT: &str = "The formulas cannot be filled in from a value.";

/// Whether the argument at this JSON pointer is a formula, or holds them.
pub fn is_formula(tool: &str, pointer: &str) -> bool {
    tool == COMPUTE && pointer.split('/').nth(1) == Some(FORMULAS)
}

/// The call's formulas, by the names of their columns.
pub(super) fn formulas<'a>(tool: &str, with: &'a Args) -> Option<&'a Args> {
    with.get(FORMULAS).filter(|_| tool == COMPUTE)?.as_object()
}

/// A formula may be written without braces. With them, it is a template like any other argument.
fn braced(formula: &Json) -> Json {
    match formula {
        Json::String(text) if scan::is_template(text) || text.trim().is_empty() => formula.clone(),
        Json::String(bare) => format!("{{{{ {} }}}}", bare.trim()).into(),
        Json::Number(_) | Json::Bool(_) => format!("{{{{ {formula} }}}}").into(),
        _ => formula.clone(),
    }
}

pub(super) fn all_braced(formulas: &Args) -> Json {
    formulas.iter().map(|(name, formula)| (name.clone(), braced(formula))).collect()
}

/// The arguments, with braces around each formula.
pub fn with_braces<'a>(tool: &str, with: &'a Args) -> Cow<'a, Args> {
    let Some(written) = formulas(tool, with) else { return Cow::Borrowed(with) };
    let mut with = with.clone();
    with[FORMULAS] = all_braced(written);
    Cow::Owned(with)
}

impl Step {
    /// Its arguments, for finding out what they name.
    pub fn templates(&self) -> Cow<'_, Args> {
        with_braces(self.tool.as_deref().unwrap_or_default(), &self.with)
    }
}

/// The columns that the formula names.
fn columns_in(template: &str) -> impl Iterator<Item = String> {
    let paths = References::paths_in_arguments(&Args::from_iter([(String::new(), template.into())]));
    paths.into_iter().filter(|path| path[0] == "row").filter_map(|path| path.into_iter().nth(1))
}

/// A column, and one that its formula names though it is computed further down. A comparison of versions does not
/// look at the order of named values, so that order must never decide what a formula gives.
pub(crate) fn named_too_early<'a>(tool: &str, with: &'a Args) -> Option<(&'a String, String)> {
    let all = formulas(tool, with)?;
    all.iter().enumerate().find_map(|(at, (name, formula))| {
        let is_later = |used: &String| all.keys().skip(at + 1).any(|later| later == used);
        Some((name, columns_in(formula.as_str()?).find(is_later)?))
    })
}

/// Where no plan is at hand, a step goes by its id.
struct Ids;

impl StepNames for Ids {
    fn name(&self, _: &str) -> Option<String> {
        None
    }

    fn is_repeated(&self, _: &str) -> bool {
        false
    }
}

pub fn formula_in_words(formula: &Json) -> String {
    template_in_words(braced(formula).as_str().unwrap_or_default(), &Ids)
}

/// A formula that is ready to be worked out for any number of rows.
pub struct RowFormula {
    template: String,
    compiled: Arc<Compiled>,
    others: Jinja,
    missed: Missed,
}

#[derive(Debug)]
struct Row {
    table: Table,
    at: usize,
    origin: Origin,
}

impl Object for Row {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let (name, column) = self.table.columns().find(|(name, _)| key.as_str() == Some(name.as_str()))?;
        Some(hold(Value::from(column.get(self.at)).at(self.origin.field(name))))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.table.names().iter().map(|name| name.as_str().into()).collect())
    }
}

#[derive(Debug)]
struct Names {
    row: Jinja,
    others: Jinja,
}

impl Object for Names {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        match key.as_str() {
            Some("row") => Some(self.row.clone()),
            _ => self.others.get_item(key).ok().filter(|it| !it.is_undefined()),
        }
    }
}

impl RowFormula {
    /// The error is a sentence.
    pub fn new(formula: &Json, scope: &Scope) -> Result<Self, String> {
        let template = braced(formula).as_str().unwrap_or_default().to_owned();
        let (source, form) =
            scan::sole_expression(&template).map_or((&*template, Form::Text), |it| (it, Form::Expression));
        let (compiled, missed) =
            (Compiled::of(source, form).map_err(|it| explain(source, reason(&it)))?, Missed::default());
        Ok(Self { others: scope.context(&missed), template, compiled, missed })
    }

    /// Adds what it gives for this row. The error is a sentence.
    pub fn add_to(&self, cells: &mut Cells, table: &Table, at: usize) -> Result<(), String> {
        let row = Jinja::from_object(Row { table: table.clone(), at, origin: Origin::root("rows").row(at) });
        let value = self.compiled.value(Jinja::from_object(Names { row, others: self.others.clone() }));
        let value = value.and_then(|value| held::ours(&value)).map_err(|error| self.explain(error, table))?;
        match &value.content {
            // As an empty cell of a file is read.
            Content::Blank => cells.push(Cell::Text("")),
            Content::Number(exact) => cells.push_number(number::settled(*exact)),
            Content::Text(text) => cells.push(Cell::Text(text)),
            _ => cells.push_json(&value.to_json()),
        }
        Ok(())
    }

    fn explain(&self, error: Error, table: &Table) -> String {
        let missing = columns_in(&self.template).find(|name| !table.names().contains(name));
        let why = match missing.filter(|_| error.kind() == ErrorKind::UndefinedError) {
            Some(name) => {
                let names = || table.names().iter().map(String::as_str);
                let meant =
                    names().find(|it| it.eq_ignore_ascii_case(&name)).or_else(|| closest(&name, names()));
                let meant = meant.map(|meant| format!(". The nearest name is “{meant}”"));
                format!("there is no column called “{name}”{}", meant.unwrap_or_default())
            }
            None => reason(&self.missed.explain(error)),
        };
        explain(scan::without_braces(&self.template), why)
    }
}
