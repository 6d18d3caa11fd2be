//! `table.compute`.

use super::{row_in_words, rows_field, set_apart};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::{TABLES, failed, given, output, output_fields, rows_in_words, tables_named};
use crate::tools::{Call, Output, ToolError, Verdict};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::table::Cells;
use countersign_model::template::{COMPUTE, RowFormula, formula_in_words};
use countersign_model::tool::{Action, is_unknown};
use serde_json::{Value as Json, json};

const ROWS_BETWEEN_LOOKS: usize = 1024;

pub(in crate::tools::tables) fn compute() -> Reader<Output> {
    let description =
        "Each new column's name and formula, such as row.Amount * 2. Fixed text goes in quotes.";
    let formulas = json!({
        "type": "object",
        "minProperties": 1,
        "propertyNames": { "minLength": 1 },
        "additionalProperties": { "type": "string", "x-formula": true },
    });
    Reader {
        spec: TABLES.tool(
            [COMPUTE, "Work out columns", "Adds columns that are worked out from each row."],
            [rows_field(), Field::new("columns", "New columns", description, formulas)],
            output_fields(),
        ),
        action,
        read: compute_columns,
    }
}

fn action(with: &Args) -> Action {
    // Before a run, a formula comes in words already.
    let words = |formula: &Json| match formula.as_str() {
        Some(words) if is_unknown(words) => words.into(),
        _ => formula_in_words(formula),
    };
    let clause =
        |(name, formula): (&String, &Json)| format!("{} as {}", set_apart(name), set_apart(&words(formula)));
    let clauses: Vec<String> = with.entries("columns").map(clause).collect();
    let is_said = !clauses.is_empty() && with.entries("columns").all(|(_, formula)| formula.is_string());
    Action::new(
        Effect::Read,
        format!("For each of {}, work out {}", rows_in_words(with, "rows"), clauses.join("; ")),
    )
    .quoting(tables_named(with, &["rows"]))
    .implying(is_said.then_some("columns"))
}

fn compute_columns(call: &Call) -> Result<Output, ToolError> {
    let (mut table, scope) = (given(call, "rows"), call.scope.cloned().unwrap_or_default());
    for (name, formula) in call.with.entries("columns") {
        let formula = RowFormula::new(formula, &scope)
            .map_err(|why| failed(format!("For the column “{name}”, {why}"), "Correct the formula."))?;
        let mut cells = Cells::default();
        for at in 0..table.len() {
            if at.is_multiple_of(ROWS_BETWEEN_LOOKS) && call.should_stop() {
                return Err(call.time_limit().error(Verdict::NotDone, "Working out the columns"));
            }
            formula.add_to(&mut cells, &table, at).map_err(|why| {
                failed(
                    format!("In {}, for the column “{name}”: {why}", row_in_words(&table, at)),
                    "Correct the formula or that row, or first keep only the rows that it is meant for.",
                )
            })?;
        }
        table = table.with(name, cells.into());
    }
    Ok(output(table))
}
