//! `table.update` and `table.append`, which change some of a file's cells and leave the rest of it as it is.

mod append;
mod csv;
mod target;
mod typed;
mod update;

pub(super) use append::append;
pub(super) use update::update;

use super::{columns_in, read};
use crate::tools::args::Arguments;
use crate::tools::files::Folder;
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError};
use countersign_model::table::{Column, Table};
use serde_json::json;

fn needed() -> [Field; 2] {
    [
        Field::text("path", "File", "A .csv, .tsv, .xlsx or .xlsm file in the working folder.")
            .with("minLength", 1)
            .with("x-file", "table"),
        Field::rows("rows", "Rows", "Usually the rows from an earlier step."),
    ]
}

fn columns_of_rows(key: &'static str, title: &str, description: &str) -> Field {
    Field::texts(key, title, description).with("items", json!({ "type": "string", "x-column": "rows" }))
}

fn options(of_columns: &str) -> impl Iterator<Item = Field> + use<> {
    let single = json!({ "type": ["string", "number", "boolean", "null"], "x-usual-type": "string" });
    let own = [
        Field::text("sheet", "Sheet", "Which sheet of a workbook, if not the first.").with("x-sheet", "path"),
        Field::new(
            "set",
            "Write into every row",
            "A column, and the one value that it gets in all these rows.",
            json!({ "type": "object", "additionalProperties": single, "propertyNames": { "x-column": "path" } }),
        ).usual(true),
        columns_of_rows("columns", "Columns", of_columns).usual(true),
    ];
    own.into_iter().chain(read::answers()).map(Field::optional)
}

fn file(call: &Call, folder: &Folder) -> Result<Vec<u8>, ToolError> {
    let place = folder.place(&call.with.text("path"))?;
    place.check_not_open()?;
    place.read()
}

/// The values to write, by the step's name for their column. Of two for one column, the later counts.
fn to_write(call: &Call, rows: &Table, unless_chosen: &[String]) -> Result<Vec<(String, Column)>, ToolError> {
    let chosen = columns_in(rows, &call.with.texts("columns"))?;
    let names = if chosen.is_empty() { unless_chosen } else { &chosen };
    let of_rows = names.iter().map(|name| (name.clone(), rows.column(name).clone()));
    let same = call
        .with
        .entries("set")
        .map(|(name, it)| (name.clone(), vec![it.clone(); rows.len()].into_iter().collect()));
    Ok(of_rows.chain(same).collect())
}
