//! `table.append`: new rows under a table's last.

use super::target::{Target, Written};
use super::{file, needed, options};
use crate::tools::files::{Change, FileChanger, Folder, changing};
use crate::tools::spec::Field;
use crate::tools::tables::lines::{Line, Look};
use crate::tools::tables::{
    PREVIEW_ROWS, TABLES, failed, given, place_in_words, rows_in_words, sheet_named, tables_named,
};
use crate::tools::{Call, Preview, ToolError};
use countersign_model::outcome::RowChange;
use countersign_model::risk::Effect;
use countersign_model::words;
use serde_json::json;

pub(in crate::tools::tables) fn append() -> FileChanger {
    FileChanger {
        spec: TABLES.tool(
            [
                "table.append",
                "Add rows to a table",
                "Adds rows under the last one in a CSV file or an Excel workbook, and leaves all else as it is.",
            ],
            needed().into_iter().chain(options("Only these are written. Leave it out for all.")),
            [Field::whole_number("count", "Number of rows", "How many rows were added.")],
        ),
        target: "path",
        action: |with| {
            let sentence = format!("Add {} to {}", rows_in_words(with, "rows"), place_in_words(with));
            changing(Effect::Write, sentence, with, &["path"])
                .quoting(tables_named(with, &["rows"]).chain(sheet_named(with)))
        },
        change,
    }
}

/// Under the last row of such a table, a new one would count for the last group, whichever it is of.
fn check_not_grouped(target: &Target) -> Result<(), ToolError> {
    let (layout, [first, .., last]) = (&target.found.layout, target.lines()) else { return Ok(()) };
    let is_subtotal = |line: &&Line| {
        (first.number..last.number).contains(&line.number)
            && line.filled().any(|(_, cell)| cell.look == Look::Number)
            && !layout.header.iter().chain(&layout.above).any(|it| it.says_the_same_as(line))
    };
    layout.between.iter().find(is_subtotal).map_or(Ok(()), |line| {
        Err(failed(
            format!(
                "{} has groups of rows with totals, such as {}, so a new row has no clear place.",
                target.path,
                line.quoted()
            ),
            "Add the rows to a sheet that is a plain list.",
        ))
    })
}

fn preview(columns: &[Written], rows: &[usize]) -> Preview {
    let row = |row: &usize| RowChange {
        before: None,
        after: Some(columns.iter().map(|it| it.given.get(*row).text().into()).collect()),
    };
    Preview::Changes {
        text: format!("It adds {}.", words::count(rows.len(), "row")),
        columns: columns.iter().map(|it| it.name.clone()).collect(),
        rows: rows.iter().take(PREVIEW_ROWS).map(row).collect(),
        total: rows.len().try_into().unwrap_or(u32::MAX),
    }
}

fn change(call: &Call, folder: &Folder) -> Result<Change, ToolError> {
    // A hidden row takes up its place like any other.
    let mut with = call.with.clone();
    with.insert("hidden_rows".into(), "include".into());
    with.entry("merged_numbers".to_string()).or_insert("once".into());
    let bytes = file(call, folder)?;
    let (target, rows) = (Target::of(&bytes, with)?, given(call, "rows"));
    let mut columns = target.to_write(call, &rows, if rows.is_empty() { &[] } else { rows.names() })?;
    columns.sort_by_key(|column| column.at);
    check_not_grouped(&target)?;
    if let Some(last) = target.lines().last() {
        columns.iter().try_for_each(|column| target.check_not_heading(last, column))?;
    }

    let filled = |row: usize| {
        columns
            .iter()
            .filter_map(move |it| Some((it, it.value(row).filter(|value| !value.text().is_empty())?)))
    };
    let added: Vec<usize> = (0..rows.len()).filter(|row| filled(*row).next().is_some()).collect();
    let (place, mut entries) = (target.rows_to_follow()?, Vec::new());
    for (line, row) in (place.last + 1..).zip(&added) {
        entries.extend(filled(*row).map(|(column, value)| column.entry(line, value)));
    }
    Ok(Change {
        content: Some(target.with_entries(place, &entries)?),
        output: json!({ "count": added.len() }),
        preview: Some(preview(&columns, &added)),
        mode: None,
    })
}
