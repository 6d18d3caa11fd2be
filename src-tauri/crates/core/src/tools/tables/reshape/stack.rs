//! `table.stack`.

use crate::tools::args::{Arguments, as_text};
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::{TABLES, failed, find_column, given, output, output_fields};
use crate::tools::{Call, Output, ToolError};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::table::{Cell, Column, Table, reference_in_words};
use countersign_model::tool::{Action, Answer};
use countersign_model::words;
use serde_json::{Value as Json, json};

const MISSING: &str = "missing_columns";
const BLANK: &str = "leave blank";
const OUT: &str = "leave out";

pub(in crate::tools::tables) fn stack() -> Reader<Output> {
    let table = json!({ "type": "array", "items": { "type": "object" }, "x-table": true });
    let tables = json!({ "type": "array", "minItems": 1, "items": table });
    let missing = "Needed only if a column is not in every table.";
    Reader {
        spec: TABLES.tool(
            ["table.stack", "Stack tables", "Puts the rows of several tables one below the other."],
            [
                Field::new(
                    "tables",
                    "Tables",
                    "The rows from earlier steps, in the order that they are to have.",
                    tables,
                ),
                Field::choice(MISSING, "Columns that some lack", missing, &[BLANK, OUT]).optional(),
            ],
            output_fields(),
        ),
        action,
        read: stack_tables,
    }
}

fn listed(with: &Args) -> &[Json] {
    with.get("tables").and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

fn action(with: &Args) -> Action {
    let named = |table: &Json| {
        table.as_array().map_or_else(
            || reference_in_words(&as_text(table)).into(),
            |rows| words::count(rows.len(), "row"),
        )
    };
    let tables = match listed(with) {
        [] => with.text("tables").into_owned(),
        tables => words::list(&tables.iter().map(named).collect::<Vec<_>>()),
    };
    let missing = match &*with.text(MISSING) {
        BLANK => ", with empty cells where one lacks a column",
        OUT => ", with only the columns that all have",
        _ => "",
    };
    Action::new(Effect::Read, format!("Put {tables} one below the other{missing}"))
        .quoting(["tables"])
        .implying([MISSING])
}

fn stack_tables(call: &Call) -> Result<Output, ToolError> {
    let all = (0..listed(call.with).len()).map(|at| (at + 1, given(call, &format!("tables/{at}"))));
    let mut tables: Vec<(usize, Table)> = all.collect();
    // A table without rows has any column.
    if tables.iter().any(|(_, table)| !table.is_empty()) {
        tables.retain(|(_, table)| !table.is_empty());
    }
    let own_name = |table: &Table, name: &str| find_column(table.names(), name).ok();
    let mut names = Vec::<String>::new();
    for (_, table) in &tables {
        let met: Vec<String> = names.iter().filter_map(|name| own_name(table, name)).collect();
        names.extend(table.names().iter().filter(|name| !met.contains(name)).cloned());
    }
    let lacking =
        |name: &String| tables.iter().find(|(_, it)| !it.is_empty() && own_name(it, name).is_none());
    match (&*call.with.text(MISSING), names.iter().find_map(|name| Some((name.clone(), lacking(name)?.0)))) {
        (BLANK, _) | (_, None) => {}
        (OUT, _) => names.retain(|name| lacking(name).is_none()),
        (_, Some((name, number))) => {
            let hint = "Rename the column in a step before, or say what becomes of columns that some lack.";
            return Err(failed(format!("Table {number} has no column called “{name}”."), hint).offering([
                Answer::new("Leave its cells empty", MISSING, BLANK),
                Answer::new("Leave such columns out", MISSING, OUT),
            ]));
        }
    }
    let stacked = |name: String| {
        let cells = tables.iter().flat_map(|(_, table)| {
            let column = own_name(table, &name).map(|own| table.column(&own));
            (0..table.len()).map(move |at| column.map_or(Cell::Text(""), |column| column.get(at)))
        });
        let column: Column = cells.collect();
        (name, column)
    };
    Ok(output(Table::new(tables.iter().map(|(_, table)| table.len()).sum(), names.into_iter().map(stacked))))
}
