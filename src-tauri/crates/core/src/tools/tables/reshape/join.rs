//! `table.join`.

use super::keys::{Keys, Numbered, Numbering};
use super::{keys_field, matching, matching_in_words};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::recall::{Read, currencies, currencies_in};
use crate::tools::tables::units::two_currencies;
use crate::tools::tables::{
    TABLES, columns_in, distinct, failed, given, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, Output, ToolError};
use countersign_model::risk::Effect;
use countersign_model::table::Table;
use countersign_model::tool::{Action, Answer};
use countersign_model::value::Matching;
use countersign_model::words;
use std::borrow::Cow;

/// Unless the first table has more by itself.
const MAX_JOINED_ROWS: usize = 500_000;

pub(in crate::tools::tables) fn join() -> Reader<Output> {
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
                Field::texts("on", "Match on", "The columns that must be equal.")
                    .with("minItems", 1)
                    .with("x-column", "left"),
                Field::texts("right_on", "Names in the second table", "If it calls those columns otherwise.")
                    .with("x-column", "right")
                    .optional(),
                keep.with("default", "matched").usual(true),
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
    /// The key of each row of the first table.
    wanted: Vec<Numbered>,
    /// By a key's number.
    exact: Vec<Vec<usize>>,
    loose: Vec<Vec<usize>>,
    matching: Option<Matching>,
}

impl<'a> Index<'a> {
    fn new(mut left: Keys<'a>, mut right: Keys<'a>, matching: Option<Matching>) -> Self {
        left.agree_with(&mut right);
        let mut numbering = Numbering::default();
        let keys = right.numbered(&mut numbering);
        let (mut exact, mut loose) =
            (vec![Vec::new(); numbering.count()], vec![Vec::new(); numbering.count()]);
        // Two rows that both lack a value have nothing in common.
        for (at, key) in keys.iter().enumerate().filter(|(at, _)| !right.is_missing(*at)) {
            exact[key.exact].push(at);
            loose[key.loose].push(at);
        }
        Self { wanted: left.numbered(&mut numbering), left, right, exact, loose, matching }
    }

    fn matches(&self, at: usize) -> Result<&[usize], ToolError> {
        let Numbered { exact, loose } = self.wanted[at];
        let [exact, loose] =
            [self.exact.get(exact), self.loose.get(loose)].map(|rows| rows.filter(|rows| !rows.is_empty()));
        let found = match (self.matching, exact, loose) {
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

fn join_rows(call: &Call) -> Result<Output, ToolError> {
    let (with, keep) = (call.with, call.with.text("keep"));
    let (left, right) = (given(call, "left"), given(call, "right"));
    let left_on = columns_in(&left, &with.texts("on"))?;
    let right_on =
        columns_in(&right, &with.texts(if with.contains_key("right_on") { "right_on" } else { "on" }))?;
    if left_on.len() != right_on.len() {
        return Err(failed(
            "The tables are matched on different numbers of columns.".into(),
            "Name as many for each.",
        ));
    }
    let index = Index::new(Keys::new(&left, &left_on), Keys::new(&right, &right_on), matching(with));
    let added: Vec<&String> =
        right.names().iter().filter(|name| keep != "unmatched" && !right_on.contains(name)).collect();
    let names = distinct(left.names().iter().chain(added.iter().copied()).cloned());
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
    let (several_matches, mut left_rows, mut right_rows) =
        (with.text("several_matches"), Vec::new(), Vec::new());
    for at in 0..left.len() {
        let mut found = Cow::Borrowed(index.matches(at)?);
        if is_mixed {
            found.to_mut().retain(|other| are_alike(at, *other));
        }
        match (&*found, &*keep, &*several_matches) {
            ([], "all" | "unmatched", _) => right_rows.push(None),
            ([], ..) | (_, "unmatched", _) => continue,
            (all, _, "all") => right_rows.extend(all.iter().copied().map(Some)),
            // With no column to add, the second table only says which rows to keep.
            (several @ [_, _, ..], _, "") if !added.is_empty() => return Err(index.multiplies(at, several)),
            ([first, ..], ..) => right_rows.push(Some(*first)),
        }
        if right_rows.len() > MAX_JOINED_ROWS.max(left.len()) {
            let message = format!("The joined table would have more than {MAX_JOINED_ROWS} rows.");
            return Err(failed(message, "Match on a column in which each value occurs once."));
        }
        left_rows.resize(right_rows.len(), Some(at));
    }
    let own = left.columns().map(|(_, column)| column.take_or_empty(&left_rows));
    let others = added.iter().map(|name| right.column(name).take_or_empty(&right_rows));
    Ok(output(Table::new(left_rows.len(), names.into_iter().zip(own.chain(others)))))
}
