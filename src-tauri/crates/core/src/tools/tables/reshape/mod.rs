//! The tools that make one table from others. They compare and add up as templates do.

mod compute;
mod condition;
mod filter;
mod group;
mod join;
mod keys;
mod lookup;
mod order;
mod select;
mod stack;

pub(super) use compute::compute;
pub(super) use filter::filter;
pub(crate) use filter::test_in_words;
pub(super) use group::group;
pub(super) use join::join;
pub(super) use lookup::{Miss, key_in_words, row_of_each};
pub(super) use order::{distinct, sort};
pub(super) use select::select;
pub(super) use stack::stack;

use super::failed;
use crate::tools::ToolError;
use crate::tools::args::Arguments;
use crate::tools::spec::Field;
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::tool::{Answer, is_only_unknown};
use countersign_model::value::{Matching, Misfit, Origin, Value};
use countersign_model::words;
use serde_json::json;

const EXACT: &str = "exact";
const LOOSE: &str = "ignore case and spacing";

fn rows_field() -> Field {
    Field::rows("rows", "Rows", "Usually the rows from an earlier step.")
}

/// It names a column of the rows, so the editor can offer those.
fn column_field(key: &'static str, title: &str, description: &str) -> Field {
    Field::text(key, title, description).with("x-column", "rows")
}

fn columns_field(key: &'static str, title: &str, description: &str) -> Field {
    Field::texts(key, title, description).with("items", json!({ "type": "string", "x-column": "rows" }))
}

/// In quotation marks that nothing inside can end, unless it stands for a value not known yet.
fn set_apart(text: &str) -> String {
    if is_only_unknown(text) && text.trim() == text {
        text.into()
    } else {
        format!("“{}”", text.replace('”', "””"))
    }
}

pub(super) fn keys_field() -> Field {
    let description = "Needed only if two values differ in nothing but capitals, spaces or zeros.";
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
fn value_at(table: &Table, at: usize, column: &str) -> Value {
    Value::from(table.column(column).get(at)).at(Origin::root("rows").row(at).field(column))
}

/// A person finds a row by its first cell more easily than by counting.
fn row_in_words(table: &Table, at: usize) -> String {
    let mut texts = table.columns().map(|(_, column)| column.get(at).text());
    let first = texts.find(|text| !text.trim().is_empty()).unwrap_or_default();
    format!("the row that starts with “{}”", words::excerpt(first, 60))
}

fn in_row(misfit: &Misfit, table: &Table, at: usize) -> String {
    format!("In {}: {misfit}.", row_in_words(table, at))
}

fn unsure_of_spelling(message: String) -> ToolError {
    failed(message, "Say under “Comparing texts” whether they are the same.").offering([
        Answer::new("They are the same", "keys", LOOSE),
        Answer::new("They are different", "keys", EXACT),
    ])
}
