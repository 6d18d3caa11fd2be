//! The tools for tables. A table is a list of rows, and a row is a set of named values.

mod cells;
pub(super) mod changes;
mod formulas;
mod header;
mod labels;
mod layout;
mod lines;
mod read;
mod recall;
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

use super::args::as_text;
use super::spec::{Field, Group};
use super::{Call, Preview, Tool, ToolError, Verdict};
use countersign_model::plan::Args;
use countersign_model::value::folded;
use countersign_model::words;
use serde_json::{Map, Value, json};
use std::collections::HashSet;
use std::sync::Arc;
pub(crate) use write::spreadsheet;

const TABLES: Group = Group { name: "Tables", timeout_seconds: 120, calls_per_minute: 60_000 };
const READ: &str = "table.read";
pub(super) const PREVIEW_ROWS: usize = 20;

pub(super) type Row = Map<String, Value>;

pub(super) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::read()),
        Arc::new(write::write()),
        Arc::new(reshape::filter()),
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

pub(super) fn output(columns: &[String], rows: Vec<Row>) -> Value {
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

fn cell<'a>(row: &'a Row, column: &str) -> &'a Value {
    row.get(column).unwrap_or(&Value::Null)
}

/// Those of the arguments that [`rows_in_words`] names. Rows that are written out it only counts.
fn tables_named<'a>(with: &'a Args, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    keys.iter().copied().filter(|key| with.get(*key).is_some_and(Value::is_string))
}

fn failed(message: String, hint: impl Into<String>) -> ToolError {
    ToolError::new(Verdict::Failed, message, hint)
}

/// The column as the table spells it.
fn find_column(columns: &[String], wanted: &str) -> Result<String, ToolError> {
    let loosely = |name: &str| folded(&name.replace('_', " "), " ");
    let found = columns.iter().find(|name| *name == wanted);
    found.or_else(|| columns.iter().find(|name| loosely(name) == loosely(wanted))).cloned().ok_or_else(|| {
        failed(
            format!("There is no column called “{wanted}”."),
            format!("The columns are {}.", words::list(columns)),
        )
    })
}

/// The rows that an argument holds.
struct Table<'a> {
    columns: Vec<String>,
    rows: Vec<&'a Row>,
}

impl<'a> Table<'a> {
    /// Without rows, it has the columns of the table that it comes from.
    fn of(call: &Call<'a>, key: &str) -> Self {
        let listed = call.with.get(key).and_then(Value::as_array).into_iter().flatten();
        let (rows, mut seen): (Vec<&Row>, _) =
            (listed.filter_map(Value::as_object).collect(), HashSet::new());
        let mut columns: Vec<String> =
            rows.iter().flat_map(|row| row.keys()).filter(|name| seen.insert(*name)).cloned().collect();
        if rows.is_empty() {
            let sources = call.sources.iter().filter(|source| source.argument == key);
            let names = sources
                .filter_map(|source| source.output["columns"].as_array())
                .find(|names| !names.is_empty());
            columns.extend(names.into_iter().flatten().map(|name| as_text(name).into_owned()));
        }
        Self { columns, rows }
    }

    /// A table without rows has any column.
    fn column(&self, wanted: &str) -> Result<String, ToolError> {
        if self.rows.is_empty() { Ok(wanted.into()) } else { find_column(&self.columns, wanted) }
    }

    fn named(&self, wanted: &[String]) -> Result<Vec<String>, ToolError> {
        wanted.iter().map(|name| self.column(name)).collect()
    }
}

/// "3 rows", or the words that stand for rows not known yet.
fn rows_in_words(with: &Args, key: &str) -> String {
    match with.get(key) {
        Some(Value::Array(rows)) => words::count(rows.len(), "row"),
        other => other.map(as_text).unwrap_or_default().into_owned(),
    }
}
