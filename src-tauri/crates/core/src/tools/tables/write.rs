//! `table.write`. A cell that the plan did not change is written as it was read.

use super::book::Book;
use super::recall::{Read, Recalled};
use super::replacing::{Existing, is_same_sheet, is_unchanged};
use super::to_csv::Csv;
use super::{
    TABLES, columns_in, given, place_in_words, preview_of, rows_in_words, sheet_named, tables_named, to_xlsx,
};
use crate::tools::args::Arguments;
use crate::tools::files::{Change, FileChanger, Folder, changing, unreadable};
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError};
use countersign_model::risk::Effect;
use countersign_model::table::Table;
use serde_json::json;

pub(super) fn write() -> FileChanger {
    let options = [
        Field::texts("columns", "Columns", "Which to write, in order. Leave it out for all.")
            .with("x-column", "rows")
            .usual(true),
        Field::text("sheet", "Sheet", "The name of the workbook's sheet. Its other sheets are kept.")
            .with("x-sheet", "path"),
        Field::choice(
            "separator",
            "Separator",
            "With semicolons, numbers get decimal commas.",
            &["comma", "semicolon"],
        ),
        Field::choice(
            "cells",
            "Numbers and dates",
            "As the file that they came from has them, or like 1234.50 and 2026-11-30.",
            &["as read", "plain"],
        ),
        Field::switch(
            "overwrite",
            "Replace everything",
            "Also replace the totals, formulas and notes in the file.",
        ),
    ];
    let needed = [
        Field::text("path", "File", "A name that ends in .csv, .tsv or .xlsx.")
            .with("minLength", 1)
            .with("x-file", "new table"),
        Field::rows("rows", "Rows", "Usually the rows from an earlier step."),
    ];
    FileChanger {
        spec: TABLES.tool(
            [
                "table.write",
                "Write a table",
                "Saves rows as a CSV file or a sheet of an Excel workbook, replacing what it held.",
            ],
            needed.into_iter().chain(options.map(Field::optional)),
            [
                Field::whole_number("count", "Number of rows", "How many rows were written."),
                Field::whole_number("bytes", "Size", "How many bytes were written."),
            ],
        ),
        target: "path",
        action: |with| {
            let (path, rows) = (place_in_words(with), rows_in_words(with, "rows"));
            let also = if with.may_be_on("overwrite") { ", whatever else is in it" } else { "" };
            changing(
                Effect::Write,
                format!("Create or replace {path} with a table of {rows}{also}"),
                with,
                &["path"],
            )
            .quoting(tables_named(with, &["rows"]).chain(sheet_named(with)))
            .implying(["overwrite"])
        },
        change,
    }
}

/// The rows, with the columns that the step chooses.
pub(super) fn to_write(call: &Call) -> Result<Table, ToolError> {
    let table = given(call, "rows");
    if !call.with.contains_key("columns") {
        return Ok(table);
    }
    Ok(table.select(&columns_in(&table, &call.with.texts("columns"))?))
}

fn change(call: &Call, folder: &Folder) -> Result<Change, ToolError> {
    let table = to_write(call)?;
    let content = content(call, folder, &table)?;
    Ok(Change {
        output: json!({ "count": table.len(), "bytes": content.len() }),
        preview: Some(preview_of(&table)),
        content: Some(content),
        mode: None,
    })
}

fn content(call: &Call, folder: &Folder, table: &Table) -> Result<Vec<u8>, ToolError> {
    let (with, path) = (call.with, call.with.text("path"));
    let place = folder.place(&path)?;
    let before = place.read_if_present()?.unwrap_or_default();
    place.check_not_open()?;
    let mut reads =
        Read::all(call, "rows", |other| folder.place(other).is_ok_and(|other| other.is_same_as(&place)));
    let sheet = with.text("sheet");
    for read in reads.iter_mut().filter(|read| !sheet.is_empty() && !read.spelling.sheet.is_empty()) {
        read.is_target &= is_same_sheet(&read.spelling.sheet, &sheet);
    }
    let original = reads.iter().find(|read| read.is_target && !before.is_empty());
    let existing = Existing::of(&path, &before, &sheet, original)?;

    let is_plain = with.text("cells") == "plain";
    let chosen = with.get("separator").map(|name| if name == "semicolon" { ';' } else { ',' });
    let own = original.and_then(|read| read.spelling.separator);
    let keeps_form = !is_plain && (chosen.is_none() || chosen == own) && !with.may_be_on("overwrite");
    if keeps_form && original.is_some_and(|read| is_unchanged(table, read, &before)) {
        return Ok(before);
    }
    if !with.may_be_on("overwrite") {
        existing.check_nothing_is_lost(&path)?;
    }
    let columns = if is_plain { Recalled::unread(table) } else { Recalled::all(table, &reads)? };
    let csv = |separator: char| {
        let original = original.map(|read| (&read.spelling, before.as_slice()));
        Csv { separator, is_chosen: chosen == Some(separator), original }.write(&columns, table.len())
    };
    let workbook =
        || to_xlsx::write(&columns, table.len(), &existing.sheet).map_err(|cause| cause.to_string());
    let content = match path.to_lowercase().rsplit('.').next() {
        Some("xlsx") => workbook(),
        Some("xlsm") if existing.keeps_rest => workbook(),
        _ if existing.keeps_rest => Err("it is a workbook, but its name does not end in .xlsx".into()),
        Some("tsv") => csv('\t'),
        Some("csv" | "txt") => csv(chosen.or(own).unwrap_or(',')),
        _ => Err("its name does not end in .csv, .tsv or .xlsx".into()),
    };
    let content = content.map_err(|why| {
        ToolError::not_done(
            format!("{path} cannot be written: {}.", why.trim_end_matches('.')),
            "Correct the step.",
        )
    })?;
    if !existing.keeps_rest {
        return Ok(content);
    }
    let whole = Book::open(&before).and_then(|book| book.with_sheet(&existing.sheet, &content));
    whole.map_err(|problem| unreadable(&path, problem))
}

/// The rows as a workbook with a sheet of that name, or else as CSV.
pub(crate) fn spreadsheet(
    columns: Vec<String>,
    rows: &[super::Row],
    sheet: Option<&str>,
) -> Result<Vec<u8>, String> {
    let table = Table::of_rows(rows).select(&columns);
    let columns = Recalled::unread(&table);
    match sheet {
        Some(name) => to_xlsx::write(&columns, table.len(), name).map_err(|cause| cause.to_string()),
        None => Csv { separator: ',', is_chosen: false, original: None }.write(&columns, table.len()),
    }
}
