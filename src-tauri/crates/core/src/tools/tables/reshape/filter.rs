//! `table.filter`.

use super::{
    EXACT, in_row, keys_field, matching, matching_in_words, rows_field, unsure_of_spelling, value_at,
};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::{
    TABLES, column_in, failed, given, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, Output, ToolError};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Answer};
use countersign_model::value::{Cause, Content, Kind, Matching, Misfit, Test, Value};
use countersign_model::words;
use serde_json::Value as Json;
use std::collections::HashMap;

const TESTS: &[&str] = &[
    "equal to",
    "not equal to",
    "more than",
    "at least",
    "less than",
    "at most",
    "containing",
    "not containing",
    "one of",
    "none of",
    "empty",
    "not empty",
    "a number",
    "a date",
];

pub(in crate::tools::tables) fn filter() -> Reader<Output> {
    Reader {
        spec: TABLES.tool(
            ["table.filter", "Filter rows", "Keeps the rows in which a column passes a test."],
            [
                rows_field(),
                Field::text("column", "Column", "The column to look at."),
                Field::choice("is", "Test", "How to compare it with the value.", TESTS)
                    .with("default", TESTS[0])
                    .optional(),
                Field::any(
                    "value",
                    "Value",
                    "A text, a number, a date such as 2026-11-30, or a list of them.",
                )
                .optional(),
                keys_field(),
            ],
            output_fields(),
        ),
        action: |with| {
            let values: Vec<String> = with.texts("value").iter().map(|value| words::quoted(value)).collect();
            let test = test_of(with);
            let (rows, column) = (rows_in_words(with, "rows"), with.text("column"));
            let listed = words::excerpt(&values.join(", "), 200);
            let is_list_of_one = values.len() == 1 && with.get("value").is_some_and(Json::is_array);
            let is_value_clear = listed == values.join(", ") && !is_list_of_one;
            let sentence = format!("From {rows}, keep those with {column} {test} {listed}");
            Action::new(Effect::Read, sentence.trim_end().to_owned() + matching_in_words(with))
                .quoting(tables_named(with, &["rows"]).chain(["column"]))
                .quoting(is_value_clear.then_some("value"))
                .implying(["is", "keys"])
        },
        read: filter_rows,
    }
}

fn test_of(with: &Args) -> &str {
    with.get("is").and_then(Json::as_str).unwrap_or(TESTS[0])
}

fn filter_rows(call: &Call) -> Result<Output, ToolError> {
    let (table, test, matching) = (given(call, "rows"), test_of(call.with), matching(call.with));
    let column = column_in(&table, &call.with.text("column"))?;
    let wanted = match call.with.get("value") {
        Some(wanted) => Value::from(wanted),
        None if test.ends_with("empty") || test.starts_with("a ") => Content::Blank.into(),
        None => return Err(failed(format!("The test “{test}” needs a value."), "Give the step one.")),
    };
    let choices = Choices::new(&wanted);
    if let Some(text) = call.with.get("value").and_then(Json::as_str).filter(|_| test.ends_with(" of")) {
        refuse_list_in_text(text, |wanted| {
            let is_it =
                |at| value_at(&table, at, &column).is(Test::Equal, &wanted.into(), Some(Matching::Loose));
            (0..table.len()).any(|at| is_it(at) == Ok(true))
        })?;
    }
    let mut kept = Vec::new();
    for at in 0..table.len() {
        let value = value_at(&table, at, &column);
        let holds = match test {
            "more than" => value.is(Test::MoreThan, &wanted, matching),
            "at least" => value.is(Test::AtLeast, &wanted, matching),
            "less than" => value.is(Test::LessThan, &wanted, matching),
            "at most" => value.is(Test::AtMost, &wanted, matching),
            "containing" | "not containing" => value.is(Test::Containing, &wanted, matching),
            "empty" | "not empty" => Ok(value.kind() == Kind::Blank),
            "a number" => Ok(value.kind() == Kind::Number),
            "a date" => Ok(value.kind() == Kind::Date),
            _ => choices.include(&value, matching),
        };
        let holds = holds.map_err(|misfit| stop(in_row(&misfit, &table, at), misfit.cause, test))?;
        kept.extend((holds != test.starts_with("no")).then_some(at));
    }
    Ok(output(table.take(&kept)))
}

/// “None of `A, B`” would leave nobody out.
fn refuse_list_in_text(text: &str, is_in_column: impl Fn(&str) -> bool) -> Result<(), ToolError> {
    let parts: Vec<&str> =
        text.split([',', ';', '\n']).map(str::trim).filter(|part| !part.is_empty()).collect();
    if parts.len() < 2 || is_in_column(text) || !parts.iter().any(|part| is_in_column(part)) {
        return Ok(());
    }
    let message =
        format!("The value “{}” is one text, and looks like a list of several.", words::excerpt(text, 80));
    Err(failed(message, "Give the step a list.").offering([
        Answer::new("It is a list", "value", parts),
        Answer::new("It is one value", "value", [text].as_slice()),
    ]))
}

fn stop(message: String, cause: Cause, test: &str) -> ToolError {
    let hint =
        "Correct the step's value or that cell, or first keep only the rows that have a number or a date.";
    match cause {
        Cause::Spelling => unsure_of_spelling(message),
        Cause::Kinds if test.ends_with("equal to") || test.ends_with(" of") => {
            failed(message, hint).offering([Answer::new("Compare them as text", "keys", EXACT)])
        }
        Cause::Kinds => failed(message, hint),
        Cause::Values => failed(message, "Write a number like 1500.00, and a date like 2026-11-30."),
    }
}

/// A day equals each of its hours, and an amount with a currency equals the bare one.
fn has_one_key(value: &Value) -> bool {
    value.number().is_ok() || value.kind() == Kind::Text
}

/// The values to look for. A long list is indexed, so that a cell meets only those that could equal it.
struct Choices<'a> {
    listed: &'a [Value],
    by_key: HashMap<String, Vec<&'a Value>>,
    always: Vec<&'a Value>,
}

impl<'a> Choices<'a> {
    fn new(wanted: &'a Value) -> Self {
        const FEW: usize = 32;
        let listed = match &wanted.content {
            Content::List(items) => items.as_slice(),
            _ => std::slice::from_ref(wanted),
        };
        let mut choices = Self { listed, by_key: HashMap::new(), always: Vec::new() };
        for (at, choice) in listed.iter().enumerate() {
            match at >= FEW && has_one_key(choice) {
                true => choices.by_key.entry(choice.key(true).loose).or_default().push(choice),
                false => choices.always.push(choice),
            }
        }
        choices
    }

    fn include(&self, value: &Value, matching: Option<Matching>) -> Result<bool, Misfit> {
        if self.by_key.is_empty() || !has_one_key(value) {
            return value.is_among(self.listed, matching);
        }
        let near = self.by_key.get(&value.key(true).loose);
        value.is_among(near.into_iter().flatten().chain(&self.always).copied(), matching)
    }
}
