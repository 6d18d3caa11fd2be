//! `table.filter`, `table.group` and `table.join`. They compare and add up as templates do.

mod filter;
mod group;
mod join;

pub(super) use filter::filter;
pub(super) use group::group;
pub(super) use join::join;

use super::{Row, cell, failed};
use crate::tools::args::{Arguments, as_text};
use crate::tools::spec::Field;
use crate::tools::{ToolError, words};
use countersign_model::plan::Args;
use countersign_model::tool::Answer;
use countersign_model::value::{Key, Matching, Misfit, Origin, Value};

const EXACT: &str = "exact";
const LOOSE: &str = "ignore case and spacing";

fn rows_field() -> Field {
    Field::rows("rows", "Rows", "Usually the rows from an earlier step.")
}

fn keys_field() -> Field {
    let description = "Needed only if two texts differ in nothing but capitals or spaces.";
    Field::choice("keys", "Comparing texts", description, &[EXACT, LOOSE]).optional()
}

fn matching(with: &Args) -> Option<Matching> {
    with.get("keys").map(|keys| if keys == EXACT { Matching::Exact } else { Matching::Loose })
}

/// The end of a sentence.
fn matching_in_words(with: &Args) -> &'static str {
    match &*with.text("keys") {
        EXACT => ", letter for letter",
        LOOSE => ", whatever the capitals and spaces",
        _ => "",
    }
}

/// A cell that knows where it stands.
fn value_at(rows: &[&Row], at: usize, column: &str) -> Value {
    Value::from(cell(rows[at], column)).at(Origin::root("rows").row(at).field(column))
}

/// A person finds a row by its first cell more easily than by counting.
fn in_row(misfit: &Misfit, row: &Row) -> String {
    let first = row.values().map(as_text).find(|text| !text.trim().is_empty()).unwrap_or_default();
    format!("In the row that starts with “{}”: {misfit}.", words::excerpt(&first, 60))
}

fn unsure_of_spelling(message: String) -> ToolError {
    failed(message, "Say under “Comparing texts” (keys) whether they are the same.").offering([
        Answer::new("They are the same", "keys", LOOSE),
        Answer::new("They are different", "keys", EXACT),
    ])
}

/// The columns that a table is matched or grouped on.
struct Keys<'a> {
    rows: &'a [&'a Row],
    columns: &'a [String],
    among_numbers: Vec<bool>,
}

impl<'a> Keys<'a> {
    fn new(rows: &'a [&'a Row], columns: &'a [String]) -> Self {
        let has_numbers = |column: &String| rows.iter().any(|row| cell(row, column).is_number());
        Self { rows, columns, among_numbers: columns.iter().map(has_numbers).collect() }
    }

    fn values(&self, at: usize) -> impl Iterator<Item = Value> {
        self.columns.iter().map(move |column| value_at(self.rows, at, column))
    }

    fn keys(&self, at: usize) -> impl Iterator<Item = Key> {
        self.values(at).zip(&self.among_numbers).map(|(value, among_numbers)| value.key(*among_numbers))
    }

    /// The row's exact key, and its loose one.
    fn of(&self, at: usize) -> (Vec<String>, Vec<String>) {
        self.keys(at).map(|key| (key.exact, key.loose)).unzip()
    }

    /// The stop for two rows whose keys are the same only loosely.
    fn nearly(&self, at: usize, other: &Self, other_at: usize) -> ToolError {
        let differ = self.keys(at).zip(other.keys(other_at)).position(|(own, others)| own != others);
        let pair = self.values(at).zip(other.values(other_at)).nth(differ.unwrap_or(0));
        unsure_of_spelling(pair.map(|(own, others)| format!("{}.", own.nearly(&others))).unwrap_or_default())
    }
}
