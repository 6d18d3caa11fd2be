//! `table.filter`, `table.group` and `table.join`. They compare and add up as templates do.

mod filter;
mod group;
mod join;

pub(super) use filter::filter;
pub(super) use group::group;
pub(super) use join::join;

use super::{Row, cell, failed};
use crate::tools::ToolError;
use crate::tools::args::{Arguments, as_text};
use crate::tools::spec::Field;
use countersign_model::plan::Args;
use countersign_model::tool::Answer;
use countersign_model::value::{Key, Matching, Misfit, Origin, Value, number};
use countersign_model::words;
use std::collections::{HashMap, HashSet};

const EXACT: &str = "exact";
const LOOSE: &str = "ignore case and spacing";

fn rows_field() -> Field {
    Field::rows("rows", "Rows", "Usually the rows from an earlier step.")
}

fn keys_field() -> Field {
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
fn value_at(rows: &[&Row], at: usize, column: &str) -> Value {
    Value::from(cell(rows[at], column)).at(Origin::root("rows").row(at).field(column))
}

/// A person finds a row by its first cell more easily than by counting.
fn in_row(misfit: &Misfit, row: &Row) -> String {
    let first = row.values().map(as_text).find(|text| !text.trim().is_empty()).unwrap_or_default();
    format!("In the row that starts with “{}”: {misfit}.", words::excerpt(&first, 60))
}

fn unsure_of_spelling(message: String) -> ToolError {
    failed(message, "Say under “Comparing texts” whether they are the same.").offering([
        Answer::new("They are the same", "keys", LOOSE),
        Answer::new("They are different", "keys", EXACT),
    ])
}

/// The columns that a table is matched or grouped on.
struct Keys<'a> {
    rows: &'a [&'a Row],
    columns: &'a [String],
    among_numbers: Vec<bool>,
    /// By column, the numbers that one table spells in two ways. 1000.1 and 1000.10 may then be two accounts.
    doubtful: Vec<HashSet<String>>,
}

fn spelt_in_two_ways(rows: &[&Row], column: &str) -> HashSet<String> {
    let mut places = HashMap::new();
    let numbers = rows.iter().filter_map(|row| number::of(cell(row, column)));
    let again = numbers.filter(|number| *places.entry(*number).or_insert(number.scale()) != number.scale());
    again.map(|number| number.normalize().to_string()).collect()
}

impl<'a> Keys<'a> {
    fn new(rows: &'a [&'a Row], columns: &'a [String]) -> Self {
        let has_numbers = |column: &String| rows.iter().any(|row| cell(row, column).is_number());
        let doubtful = columns.iter().map(|column| spelt_in_two_ways(rows, column)).collect();
        Self { rows, columns, among_numbers: columns.iter().map(has_numbers).collect(), doubtful }
    }

    /// Makes the keys of two tables comparable.
    fn agree_with(&mut self, other: &mut Self) {
        self.among_numbers.iter_mut().zip(&other.among_numbers).for_each(|(own, others)| *own |= others);
        self.doubtful
            .iter_mut()
            .zip(&other.doubtful)
            .for_each(|(own, others)| own.extend(others.iter().cloned()));
        other.among_numbers.clone_from(&self.among_numbers);
        other.doubtful.clone_from(&self.doubtful);
    }

    fn is_doubtful(&self, at: usize) -> bool {
        self.keys(at).zip(&self.doubtful).any(|(key, doubtful)| doubtful.contains(&key.loose))
    }

    fn values(&self, at: usize) -> impl Iterator<Item = Value> {
        self.columns.iter().map(move |column| value_at(self.rows, at, column))
    }

    fn keys(&self, at: usize) -> impl Iterator<Item = Key> {
        self.values(at).enumerate().map(move |(column, value)| {
            let key = value.key(self.among_numbers[column]);
            let is_doubtful = self.among_numbers[column] && self.doubtful[column].contains(&key.loose);
            if is_doubtful { Key { exact: value.to_string(), ..key } } else { key }
        })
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
