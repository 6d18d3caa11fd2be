//! `table.update`: new values for cells of the rows that have the given keys.

use super::target::{Target, Written};
use super::{columns_of_rows, file, needed, options};
use crate::tools::args::Arguments;
use crate::tools::files::{Change, FileChanger, Folder, changing};
use crate::tools::spec::Field;
use crate::tools::tables::lines::Line;
use crate::tools::tables::reshape::{Miss, key_in_words, keys_field, row_of_each};
use crate::tools::tables::{
    TABLES, changes, columns_in, failed, given, place_in_words, rows_in_words, sheet_named, tables_named,
};
use crate::tools::{Call, Preview, ToolError};
use countersign_model::outcome::RowChange;
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::table::{Cell, Column, Table};
use countersign_model::tool::Action;
use countersign_model::words;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// By the file's row, and by the place among the written columns.
type NewValues<'a> = BTreeMap<usize, BTreeMap<usize, Cell<'a>>>;

pub(in crate::tools::tables) fn update() -> FileChanger {
    let key = columns_of_rows(
        "key",
        "Find each row by",
        "The columns that tell which row is meant, such as Invoice.",
    );
    let of_columns =
        "Only these are written. Leave it out for all, or for none if you write one value into every row.";
    FileChanger {
        spec: TABLES.tool(
            [
                "table.update",
                "Change rows in a table",
                "Changes cells of some rows in a CSV file or an Excel workbook, and leaves all else as it is.",
            ],
            needed().into_iter().chain([key.with("minItems", 1)]).chain(options(of_columns)).chain([keys_field()]),
            [
                Field::whole_number("count", "Number of rows", "How many rows were changed."),
                Field::whole_number("cells", "Number of cells", "How many cells were changed."),
            ],
        ),
        target: "path",
        action,
        change,
    }
}

fn action(with: &Args) -> Action {
    let (rows, place) = (rows_in_words(with, "rows"), place_in_words(with));
    let columns: Vec<String> =
        with.texts("columns").into_iter().chain(with.entries("set").map(|(it, _)| it.clone())).collect();
    let what = if columns.is_empty() { String::new() } else { format!("{} for ", words::list(&columns)) };
    changing(Effect::Write, format!("Change {what}{rows} in {place}"), with, &["path"])
        .quoting(tables_named(with, &["rows"]).chain(sheet_named(with)))
}

/// For each of the step's rows, its place among the file's.
fn places(call: &Call, target: &Target, keys: &[Written], count: usize) -> Result<Vec<usize>, ToolError> {
    let table = |rows: usize, side: fn(&Written) -> &Column| {
        Table::new(rows, keys.iter().map(|key| (key.name.clone(), side(key).clone())))
    };
    let (wanted, there) = (table(count, |key| &key.given), table(target.lines().len(), |key| &key.old));
    let (path, unchanged) = (&target.path, "Nothing was changed.");
    row_of_each(&wanted, &there, call.with).map_err(|miss| match miss {
        Miss::Unsure(error) => error,
        Miss::Blank(row) => failed(
            format!(
                "Row {} of those to change has no {}, so it cannot be found in {path}.",
                row + 1,
                words::list(wanted.names())
            ),
            format!("{unchanged} Fill it in, or find the rows by other columns."),
        ),
        Miss::Absent(row) => failed(
            format!("{path} has no row with {}.", key_in_words(&wanted, row)),
            format!("{unchanged} Check the file, or leave that row out in an earlier step."),
        ),
        Miss::Several(row, matches) => {
            let lines: Vec<String> =
                matches.iter().take(5).map(|at| target.lines()[*at].number.to_string()).collect();
            let (count, key, lines) = (matches.len(), key_in_words(&wanted, row), words::list(&lines));
            failed(
                format!(
                    "{path} has {count} rows with {key}, {} lines {lines}.",
                    if count > 5 { "first in" } else { "in" }
                ),
                format!("{unchanged} Under “Find each row by”, add a column that tells them apart."),
            )
        }
    })
}

fn is_there(new: Cell, old: Cell, line: &Line, at: usize) -> bool {
    new.text() == old.text()
        || new.text() == line.cell(at).text
        || (old.is_number() && new.number() == old.number())
}

fn new_values<'a>(
    target: &Target,
    columns: &'a [Written],
    places: &[usize],
) -> Result<NewValues<'a>, ToolError> {
    let (mut new, mut seen) = (NewValues::new(), BTreeMap::new());
    for (index, column) in columns.iter().enumerate() {
        for (row, &place) in places.iter().enumerate() {
            let (Some(value), line) = (column.value(row), &target.lines()[place]) else { continue };
            if let Some(other) = seen.insert((place, index), value.text()).filter(|it| *it != value.text()) {
                let (name, path) = (&column.name, &target.path);
                return Err(failed(
                    format!(
                        "Line {} of {path} would get both “{other}” and “{}” as its “{name}”.",
                        line.number,
                        value.text()
                    ),
                    "Nothing was changed. Keep one row for each key in an earlier step.",
                ));
            }
            if !is_there(value, column.old.get(place), line, column.at) {
                target.check_not_heading(line, column)?;
                new.entry(place).or_default().insert(index, value);
            }
        }
    }
    Ok(new)
}

/// The key and the columns that change.
fn preview(keys: &[Written], columns: &[Written], new: &NewValues) -> Preview {
    let changed: BTreeSet<usize> = new.values().flat_map(BTreeMap::keys).copied().collect();
    let keys = keys.iter().filter(|key| changed.iter().all(|index| columns[*index].at != key.at));
    let shown: Vec<(Option<usize>, &Written)> = keys
        .map(|key| (None, key))
        .chain(changed.iter().map(|index| (Some(*index), &columns[*index])))
        .collect();
    let row = |(place, cells): (&usize, &BTreeMap<usize, Cell>)| {
        let text = |new: Option<&Cell>, column: &Written| {
            new.map_or(column.old.get(*place).text(), |it| it.text()).to_string()
        };
        RowChange {
            before: Some(shown.iter().map(|(_, column)| text(None, column)).collect()),
            after: Some(
                shown
                    .iter()
                    .map(|(index, column)| text(index.and_then(|it| cells.get(&it)), column))
                    .collect(),
            ),
        }
    };
    changes::preview(
        shown.iter().map(|(_, column)| column.name.clone()).collect(),
        new.iter().map(row),
        new.len(),
    )
}

fn change(call: &Call, folder: &Folder) -> Result<Change, ToolError> {
    // The key says which row is meant, so what may or may not count as a row is looked through too.
    let mut with = call.with.clone();
    for (question, answer) in
        [("hidden_rows", "include"), ("merged_numbers", "in each row"), ("totals", "keep")]
    {
        with.entry(question.to_string()).or_insert(answer.into());
    }
    let bytes = file(call, folder)?;
    let (target, rows) = (Target::of(&bytes, with)?, given(call, "rows"));
    let key = columns_in(&rows, &call.with.texts("key"))?;
    let keys = target.paired(key.iter().map(|name| (name.clone(), rows.column(name).clone())).collect())?;
    target.check_saved(&keys)?;
    let writes_all = call.with.entries("set").next().is_none() && !rows.is_empty();
    let others: Vec<String> =
        rows.names().iter().filter(|name| writes_all && !key.contains(name)).cloned().collect();
    let columns = target.to_write(call, &rows, &others)?;

    let new = new_values(&target, &columns, &places(call, &target, &keys, rows.len())?)?;
    let mut entries = Vec::new();
    for (place, cells) in &new {
        entries.extend(
            cells.iter().map(|(index, value)| columns[*index].entry(target.lines()[*place].number, *value)),
        );
    }
    Ok(Change {
        content: Some(target.updated(&entries)?),
        output: json!({ "count": new.len(), "cells": entries.len() }),
        preview: Some(preview(&keys, &columns, &new)),
        mode: None,
    })
}
