//! The tools for tables. To a plan, a table is a list of rows, and a row is a set of named values.
//!
//! A tool takes a table with [`given`] and gives one with [`output`]. It never looks for the rows in `call.with`,
//! where a large table stands only as a reference, and its `action` asks [`rows_in_words`].

mod book;
mod cells;
pub(super) mod changes;
mod formulas;
mod header;
mod in_place;
mod labels;
mod layout;
mod lines;
mod read;
mod recall;
mod references;
mod replacing;
mod reshape;
mod sections;
mod sheets;
mod short_dates;
mod spelling;
mod style;
mod to_csv;
mod to_xlsx;
mod totals;
mod units;
mod write;

use super::args::{Arguments, as_text};
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, Verdict};
use countersign_model::outcome::argument_at;
use countersign_model::plan::Args;
use countersign_model::table::{Table, reference_in_words};
use countersign_model::template::column_key;
use countersign_model::words;
pub(crate) use reshape::test_in_words;
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::sync::Arc;
pub(crate) use write::spreadsheet;

const TABLES: Group = Group { name: "Tables", timeout_seconds: 120, calls_per_minute: 60_000 };
/// They give nothing but what is made of the rows that they are given.
pub(crate) const RESHAPING: [&str; 8] = [
    "table.filter",
    "table.compute",
    "table.sort",
    "table.distinct",
    "table.select",
    "table.stack",
    "table.group",
    "table.join",
];
const READ: &str = "table.read";
pub(super) const PREVIEW_ROWS: usize = 20;

pub(super) type Row = Map<String, Value>;

pub(super) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::read()),
        Arc::new(write::write()),
        Arc::new(in_place::update()),
        Arc::new(in_place::append()),
        Arc::new(reshape::filter()),
        Arc::new(reshape::compute()),
        Arc::new(reshape::sort()),
        Arc::new(reshape::distinct()),
        Arc::new(reshape::select()),
        Arc::new(reshape::stack()),
        Arc::new(reshape::group()),
        Arc::new(reshape::join()),
    ]
}

pub(super) fn output_fields() -> [Field; 3] {
    [
        Field::rows("rows", "Rows", "Each row's values, by column name."),
        Field::texts("columns", "Columns", "The names of the columns, in order."),
        Field::whole_number("count", "Number of rows", "How many rows there are."),
    ]
}

/// A table as a step's result: its `rows`, `columns` and `count`. More fields can be added to its `value`.
fn output(table: Table) -> Output {
    let value = json!({ "rows": null, "columns": table.names(), "count": table.len() });
    Output { table: Some(table), ..value.into() }
}

/// The same, for rows that are a list already.
pub(super) fn listed(columns: &[String], rows: Vec<Row>) -> Value {
    let count = rows.len();
    let mut output = json!({ "rows": null, "columns": columns, "count": count });
    output["rows"] = rows.into_iter().map(Value::Object).collect();
    output
}

pub(super) fn preview<'a>(
    columns: &[String],
    rows: impl IntoIterator<Item = &'a Row>,
    total: usize,
) -> Preview {
    Preview::Rows {
        columns: columns.to_vec(),
        rows: rows.into_iter().take(PREVIEW_ROWS).map(|row| changes::cells(row, columns)).collect(),
        total: total.try_into().unwrap_or(u32::MAX),
    }
}

fn preview_of(table: &Table) -> Preview {
    let first: Vec<Row> = (0..table.len().min(PREVIEW_ROWS)).map(|at| table.row(at)).collect();
    preview(table.names(), &first, table.len())
}

/// The names, with a number after each that came before: `total`, `total 2`.
pub(crate) fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: String| {
        let (mut candidate, mut number) = (name.clone(), 1);
        while !taken.insert(candidate.clone()) {
            number += 1;
            candidate = format!("{name} {number}");
        }
        candidate
    };
    names.into_iter().map(free).collect()
}

/// Those of the arguments that [`rows_in_words`] names. Rows that are written out it only counts.
fn tables_named<'a>(with: &'a Args, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    keys.iter().copied().filter(|key| with.get(*key).is_some_and(Value::is_string))
}

/// Such as `the sheet “May” of costs.xlsx`.
fn place_in_words(with: &Args) -> String {
    match (with.text("sheet"), with.text("path")) {
        (sheet, path) if sheet.is_empty() => path.into_owned(),
        (sheet, path) => format!("the sheet “{sheet}” of {path}"),
    }
}

/// The argument, if [`place_in_words`] names it.
fn sheet_named(with: &Args) -> Option<&'static str> {
    (!with.text("sheet").is_empty()).then_some("sheet")
}

fn failed(message: String, hint: impl Into<String>) -> ToolError {
    ToolError::new(Verdict::Failed, message, hint)
}

/// The column as the table spells it.
fn find_column(columns: &[String], wanted: &str) -> Result<String, ToolError> {
    let found = columns.iter().find(|name| *name == wanted);
    found.or_else(|| columns.iter().find(|name| column_key(name) == column_key(wanted))).cloned().ok_or_else(
        || {
            failed(
                format!("There is no column called “{wanted}”."),
                format!("The columns are {}.", words::list(columns)),
            )
        },
    )
}

/// The table that an argument holds. `key` is its name, or `tables/2` for one in a list.
///
/// Without rows, it has the columns of the table that it comes from.
fn given(call: &Call, key: &str) -> Table {
    let pointer = format!("/{key}");
    if let Some((_, table)) = call.tables.iter().find(|(at, _)| *at == pointer) {
        return table.clone();
    }
    let listed = argument_at(call.with, &pointer).and_then(Value::as_array).into_iter().flatten();
    let table = Table::of_rows(listed.filter_map(Value::as_object));
    if !table.is_empty() {
        return table;
    }
    let sources = call.sources.iter().filter(|source| source.argument == key);
    let names =
        sources.filter_map(|source| source.output.json["columns"].as_array()).find(|it| !it.is_empty());
    table.select(&names.into_iter().flatten().map(|name| as_text(name).into_owned()).collect::<Vec<_>>())
}

/// The column as the table spells it. A table without rows has any column.
fn column_in(table: &Table, wanted: &str) -> Result<String, ToolError> {
    if table.is_empty() { Ok(wanted.into()) } else { find_column(table.names(), wanted) }
}

fn columns_in(table: &Table, wanted: &[String]) -> Result<Vec<String>, ToolError> {
    wanted.iter().map(|name| column_in(table, name)).collect()
}

/// "3 rows", or the words that stand for rows not known yet.
fn rows_in_words(with: &Args, key: &str) -> String {
    match with.get(key) {
        Some(Value::Array(rows)) => words::count(rows.len(), "row"),
        other => reference_in_words(&other.map(as_text).unwrap_or_default()).into(),
    }
}
