//! `table.select`.

use super::{columns_field, rows_field, set_apart};
use crate::tools::args::{Arguments, as_text};
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::{
    TABLES, column_in, failed, given, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, Output, ToolError};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::table::{Column, Table};
use countersign_model::tool::Action;
use countersign_model::words;
use serde_json::{Value as Json, json};
use std::collections::HashMap;

pub(in crate::tools::tables) fn select() -> Reader<Output> {
    Reader {
        spec: TABLES.tool(
            ["table.select", "Choose columns", "Keeps, orders and renames columns."],
            [
                rows_field(),
                columns_field("columns", "Columns to keep", "In this order. Leave it out to keep all.")
                    .usual(true),
                Field::named_texts("rename", "New names", "A column's name now, and the one that it gets.")
                    .with("propertyNames", json!({ "x-column": "rows" }))
                    .usual(true),
            ],
            output_fields(),
        ),
        action,
        read: select_columns,
    }
}

fn action(with: &Args) -> Action {
    let kept = match with.texts("columns") {
        names if names.is_empty() => "every column".into(),
        names => format!("only {}", words::list(&names)),
    };
    let renamed =
        |(old, new): (&String, &Json)| format!("{} to {}", set_apart(old), set_apart(&as_text(new)));
    let renamed: Vec<String> = with.entries("rename").map(renamed).collect();
    let rename =
        if renamed.is_empty() { String::new() } else { format!(", and rename {}", words::list(&renamed)) };
    Action::new(Effect::Read, format!("From {}, keep {kept}{rename}", rows_in_words(with, "rows")))
        .quoting(tables_named(with, &["rows"]).chain(["columns"]))
        .implying((!renamed.is_empty()).then_some("rename"))
}

fn select_columns(call: &Call) -> Result<Output, ToolError> {
    let table = given(call, "rows");
    let wanted = Some(call.with.texts("columns"))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| table.names().to_vec());
    let renamed = |(old, new): (&String, &Json)| Ok((column_in(&table, old)?, as_text(new).into_owned()));
    let renamed: HashMap<String, String> =
        call.with.entries("rename").map(renamed).collect::<Result<_, ToolError>>()?;
    let mut kept = Vec::<(String, Column)>::new();
    for name in wanted {
        let own = column_in(&table, &name)?;
        let name = renamed.get(&own).cloned().unwrap_or(name);
        if name.trim().is_empty() {
            return Err(failed(format!("The new name of “{own}” is empty."), "Give it a name."));
        } else if kept.iter().any(|(taken, _)| *taken == name) {
            return Err(failed(
                format!("Two columns would be called “{name}”."),
                "Rename one, or leave it out.",
            ));
        }
        kept.push((name, table.column(&own).clone()));
    }
    Ok(output(Table::new(table.len(), kept)))
}
