//! `table.join`.

use super::{Keys, keys_field, matching, matching_in_words};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::recall::{Read, currencies, currencies_in};
use crate::tools::tables::units::two_currencies;
use crate::tools::tables::{
    Row, TABLES, Table, distinct, failed, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, ToolError};
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Answer};
use countersign_model::value::Matching;
use countersign_model::words;
use serde_json::Value as Json;
use std::borrow::Cow;
use std::collections::HashMap;

const MAX_JOINED_ROWS: usize = 500_000;

pub(in crate::tools::tables) fn join() -> Reader {
    let keep = Field::choice(
        "keep",
        "Keep",
        "Which rows of the first table to keep.",
        &["matched", "all", "unmatched"],
    );
    Reader {
        spec: TABLES.tool(
            [
                "table.join",
                "Join two tables",
                "Adds to each row the columns of the matching rows in a second table.",
            ],
            [
                Field::rows("left", "First table", "Usually the rows from an earlier step."),
                Field::rows("right", "Second table", "The rows in which to look for matches."),
                Field::texts("on", "Match on", "The columns that must be equal.").with("minItems", 1),
                Field::texts("right_on", "Names in the second table", "If it calls those columns otherwise.")
                    .optional(),
                keep.with("default", "matched").optional(),
                keys_field(),
                Field::choice(
                    "several_matches",
                    "If a row has several matches",
                    "Take the first, or repeat the row for all of them. Needed only if that happens.",
                    &["first", "all"],
                )
                .optional(),
            ],
            output_fields(),
        ),
        action: |with| {
            let (left, right) = (rows_in_words(with, "left"), rows_in_words(with, "right"));
            let several = match &*with.text("several_matches") {
                "first" => ", taking the first of several matches",
                "all" => ", repeating a row for each of its matches",
                _ => "",
            };
            let (on, matching) = (words::list(&with.texts("on")), matching_in_words(with));
            let kept = match &*with.text("keep") {
                "" | "matched" => ", and keep those that have a match",
                "unmatched" => ", and keep only those that have no match",
                "all" => ", and keep them all, matched or not",
                _ => "",
            };
            Action::new(Effect::Read, format!("Match {left} with {right} by {on}{matching}{several}{kept}"))
                .quoting(tables_named(with, &["left", "right"]).chain(["on"]))
                .implying(["keep", "keys", "several_matches"])
        },
        read: join_rows,
    }
}

/// The rows of the second table, by their keys.
struct Index<'a> {
    left: Keys<'a>,
    right: Keys<'a>,
    exact: HashMap<Vec<String>, Vec<usize>>,
    loose: HashMap<Vec<String>, Vec<usize>>,
    matching: Option<Matching>,
}

impl<'a> Index<'a> {
    fn new(mut left: Keys<'a>, mut right: Keys<'a>, matching: Option<Matching>) -> Self {
        left.agree_with(&mut right);
        let mut index = Self { left, right, exact: HashMap::new(), loose: HashMap::new(), matching };
        for at in 0..index.right.rows.len() {
            let (exact, loose) = index.right.of(at);
            // Two rows that both lack a value have nothing in common.
            if !index.right.values(at).all(|value| value.is_missing()) {
                index.exact.entry(exact).or_default().push(at);
                index.loose.entry(loose).or_default().push(at);
            }
        }
        index
    }

    fn matches(&self, at: usize) -> Result<&[usize], ToolError> {
        let (exact, loose) = self.left.of(at);
        let found = match (self.matching, self.exact.get(&exact), self.loose.get(&loose)) {
            (None, None, Some(near)) => return Err(self.left.nearly(at, &self.right, near[0])),
            (None, Some(same), Some(near)) if near.len() > same.len() && self.left.is_doubtful(at) => {
                let other = near.iter().find(|other| !same.contains(other)).unwrap_or(&near[0]);
                return Err(self.left.nearly(at, &self.right, *other));
            }
            (Some(Matching::Loose), _, found) | (_, found, _) => found,
        };
        Ok(found.map_or(&[], Vec::as_slice))
    }

    fn multiplies(&self, at: usize, matches: &[usize]) -> ToolError {
        let key: Vec<String> = self.left.values(at).map(|value| value.named()).collect();
        let rows: Vec<String> = matches.iter().map(|at| (at + 1).to_string()).collect();
        let message = format!(
            "{} matches rows {} of the second table, so its row would be counted {} times.",
            words::list(&key),
            words::excerpt(&words::list(&rows), 60),
            matches.len()
        );
        failed(message, "Correct the second table, or say under “If a row has several matches” what to do.")
            .offering([
                Answer::new("Take the first match", "several_matches", "first"),
                Answer::new("Repeat the row for each match", "several_matches", "all"),
            ])
    }
}

fn join_rows(call: &Call) -> Result<Json, ToolError> {
    let (with, keep) = (call.with, call.with.text("keep"));
    let (left, right) = (Table::of(call, "left"), Table::of(call, "right"));
    let left_on = left.named(&with.texts("on"))?;
    let right_on = right.named(&with.texts(if with.contains_key("right_on") { "right_on" } else { "on" }))?;
    if left_on.len() != right_on.len() {
        return Err(failed(
            "The tables are matched on different numbers of columns.".into(),
            "Name as many for each.",
        ));
    }
    let index =
        Index::new(Keys::new(&left.rows, &left_on), Keys::new(&right.rows, &right_on), matching(with));
    let added: Vec<&String> =
        right.columns.iter().filter(|name| keep != "unmatched" && !right_on.contains(name)).collect();
    let names = distinct(left.columns.iter().chain(added.iter().copied()).cloned());
    let [left_reads, right_reads] = ["left", "right"].map(|side| Read::all(call, side, |_| false));
    let is_mixed = two_currencies(currencies_in(&left_reads).chain(currencies_in(&right_reads))).is_some();
    let units: Vec<_> = left_on
        .iter()
        .zip(&right_on)
        .filter(|_| is_mixed)
        .map(|(own, others)| (currencies(own, &left, &left_reads), currencies(others, &right, &right_reads)))
        .collect();
    // £10 is not €10.
    let are_alike = |at: usize, other: usize| {
        units
            .iter()
            .all(|(own, others)| two_currencies(own[at].iter().chain(&others[other]).copied()).is_none())
    };
    let (no_match, mut joined) = (Row::new(), Vec::new());
    for (at, row) in left.rows.iter().enumerate() {
        let mut found = Cow::Borrowed(index.matches(at)?);
        if is_mixed {
            found.to_mut().retain(|other| are_alike(at, *other));
        }
        let matches: Vec<&Row> = match (&*found, &*keep, &*with.text("several_matches")) {
            ([], "all" | "unmatched", _) => vec![&no_match],
            ([], ..) | (_, "unmatched", _) => continue,
            (all, _, "all") => all.iter().map(|at| right.rows[*at]).collect(),
            // With no column to add, the second table only says which rows to keep.
            (several @ [_, _, ..], _, "") if !added.is_empty() => return Err(index.multiplies(at, several)),
            ([first, ..], ..) => vec![right.rows[*first]],
        };
        if joined.len() + matches.len() > MAX_JOINED_ROWS {
            let message = format!("The joined table would have more than {MAX_JOINED_ROWS} rows.");
            return Err(failed(message, "Match on a column in which each value occurs once."));
        }
        joined.extend(matches.iter().map(|other| {
            let values = left
                .columns
                .iter()
                .map(|name| row.get(name))
                .chain(added.iter().map(|name| other.get(*name)));
            names.iter().cloned().zip(values.map(|value| value.cloned().unwrap_or("".into()))).collect()
        }));
    }
    Ok(output(&names, joined))
}
