//! The rows that writing a table over an existing one would change.

use super::{PREVIEW_ROWS, Row, Table, cell, distinct, read};
use crate::tools::args::{Arguments, as_text};
use crate::tools::{Call, Preview};
use countersign_model::outcome::RowChange;
use countersign_model::plan::Args;
use countersign_model::words;
use serde_json::Value;
use similar::{Algorithm, DiffTag};

pub(in crate::tools) fn cells(row: &Row, columns: &[String]) -> Vec<String> {
    columns.iter().map(|name| as_text(cell(row, name)).into_owned()).collect()
}

pub(in crate::tools) fn preview(
    columns: Vec<String>,
    rows: impl Iterator<Item = RowChange>,
    total: usize,
) -> Preview {
    let (text, rows) =
        (format!("It changes {}.", words::count(total, "row")), rows.take(PREVIEW_ROWS).collect());
    Preview::Changes { text, columns, rows, total: total.try_into().unwrap_or(u32::MAX) }
}

/// Nothing if there is no such file yet, or it cannot be read as a table without a question.
pub(in crate::tools) fn of_write(call: &Call) -> Option<Preview> {
    let place = call.with.iter().filter(|(name, _)| ["path", "sheet"].contains(&name.as_str()));
    let with: Args = place.map(|(name, value)| (name.clone(), value.clone())).collect();
    let (old, mut new) = (read::read_table(&Call { with: &with, ..*call }).ok()?, Table::of(call, "rows"));
    if call.with.contains_key("columns") {
        new.columns = new.named(&call.with.texts("columns")).ok()?;
    }
    let old_columns = old["columns"].as_array()?.iter().filter_map(Value::as_str).map(String::from);
    let gone: Vec<String> = old_columns.filter(|name| !new.columns.contains(name)).collect();
    let columns = distinct(new.columns.iter().chain(&gone).cloned());
    let before: Vec<_> =
        old["rows"].as_array()?.iter().filter_map(Value::as_object).map(|row| cells(row, &columns)).collect();
    let written =
        |row: &&Row| cells(row, &new.columns).into_iter().chain(gone.iter().map(|_| String::new())).collect();
    let after: Vec<Vec<String>> = new.rows.iter().map(written).collect();
    let differences =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &before, &after, Some(call.deadline));
    let changed = differences.iter().map(|it| it.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let pairs: Vec<_> = changed
        .flat_map(|(_, old, new)| {
            (0..old.len().max(new.len())).map(move |at| (old.clone().nth(at), new.clone().nth(at)))
        })
        .collect();
    let change = |(old, new): &(Option<usize>, Option<usize>)| RowChange {
        before: old.map(|at| before[at].clone()),
        after: new.map(|at| after[at].clone()),
    };
    Some(preview(columns, pairs.iter().map(change), pairs.len()))
}
