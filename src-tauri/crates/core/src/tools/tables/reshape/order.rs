//! `table.sort` and `table.distinct`.

use super::keys::Keys;
use super::{columns_field, keys_field, matching, matching_in_words, rows_field, value_at};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::{
    TABLES, columns_in, failed, given, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, Output, ToolError};
use countersign_model::risk::Effect;
use countersign_model::tool::Action;
use countersign_model::value::{Value, ranks, sort_by_rank};
use countersign_model::words;

pub(in crate::tools::tables) fn sort() -> Reader<Output> {
    Reader {
        spec: TABLES.tool(
            ["table.sort", "Sort rows", "Puts the rows in order. Empty cells come last."],
            [
                rows_field(),
                columns_field("by", "Sort by", "The columns to go by, the most important first.")
                    .with("minItems", 1),
                Field::switch("descending", "Highest first", "Latest dates first, and text from Z to A.")
                    .usual(true),
            ],
            output_fields(),
        ),
        action: |with| {
            let first = if with.may_be_on("descending") { "highest" } else { "lowest" };
            let (rows, by) = (rows_in_words(with, "rows"), words::list(&with.texts("by")));
            Action::new(Effect::Read, format!("Sort {rows} by {by}, {first} first"))
                .quoting(tables_named(with, &["rows"]).chain(["by"]))
                .implying(["descending"])
        },
        read: sort_rows,
    }
}

fn sort_rows(call: &Call) -> Result<Output, ToolError> {
    let table = given(call, "rows");
    let mut places: Vec<usize> = (0..table.len()).collect();
    for column in columns_in(&table, &call.with.texts("by"))?.iter().rev() {
        let values: Vec<Value> = (0..table.len()).map(|at| value_at(&table, at, column)).collect();
        let ranks = ranks(&values, false).map_err(|misfit| {
            failed(
                format!("The rows cannot be sorted: {misfit}."),
                "Correct it in the source, or filter out such rows first.",
            )
        })?;
        sort_by_rank(&mut places, &ranks, call.with.may_be_on("descending"));
    }
    Ok(output(table.take(&places)))
}

pub(in crate::tools::tables) fn distinct() -> Reader<Output> {
    let description = "Rows that agree in these columns count as one. Leave it out to compare whole rows.";
    Reader {
        spec: TABLES.tool(
            ["table.distinct", "Remove repeated rows", "Keeps only the first of the rows that are alike."],
            [rows_field(), columns_field("by", "Alike in", description).usual(true), keys_field()],
            output_fields(),
        ),
        action: |with| {
            let alike = match with.texts("by") {
                by if by.is_empty() => "are wholly alike".into(),
                by => format!("have the same {}", words::list(&by)),
            };
            let rows = rows_in_words(with, "rows");
            Action::new(
                Effect::Read,
                format!("From {rows}, keep the first of those that {alike}{}", matching_in_words(with)),
            )
            .quoting(tables_named(with, &["rows"]).chain(["by"]))
            .implying(["keys"])
        },
        read: distinct_rows,
    }
}

fn distinct_rows(call: &Call) -> Result<Output, ToolError> {
    let table = given(call, "rows");
    let by = columns_in(&table, &call.with.texts("by"))?;
    let keys = Keys::new(&table, if by.is_empty() { table.names() } else { &by });
    // Two rows without a reference are not the same row.
    let is_nameless = |at: usize| !by.is_empty() && keys.is_missing(at);
    let mut kept = Vec::new();
    for group in keys.groups(matching(call.with))? {
        kept.extend(group.iter().copied().filter(|at| *at == group[0] || is_nameless(*at)));
    }
    kept.sort_unstable();
    Ok(output(table.take(&kept)))
}
