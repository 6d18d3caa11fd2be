//! `table.filter`: its arguments, its sentence, and how its conditions combine.

use super::condition::{Condition, TESTS, test_of};
use super::{column_field, keys_field, matching_in_words, rows_field, set_apart};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::{Field, object};
use crate::tools::tables::{TABLES, failed, given, output, output_fields, rows_in_words, tables_named};
use crate::tools::{Call, Output, ToolError};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::template::{FILTER, SOME_DAYS};
use countersign_model::tool::{Action, is_unknown};
use countersign_model::words;
use serde_json::{Value as Json, json};

const LONGEST_VALUE: usize = 200;

fn condition_fields(column: Field) -> [Field; 5] {
    let value = "A text, a number, a date such as 2026-11-30, or a list of them.";
    [
        column,
        Field::choice("is", "Test", "How to compare it with the value.", TESTS)
            .with("default", TESTS[0])
            .optional(),
        Field::any("value", "Value", value).optional(),
        column_field("other_column", "Other column", "To compare with, in place of a value.").optional(),
        keys_field(),
    ]
}

pub(in crate::tools::tables) fn filter() -> Reader<Output> {
    let column = || column_field("column", "Column", "The column to look at.");
    let conditions = json!({ "type": "array", "minItems": 1, "items": object(condition_fields(column())) });
    let several = [
        Field::new(
            "conditions",
            "Conditions",
            "For more than one test. Each has column, is and value.",
            conditions,
        ),
        Field::choice("match", "Rows must meet", "All of the conditions, or any.", &["all", "any"])
            .with("default", "all"),
    ];
    let mut spec = TABLES.tool(
        [FILTER, "Filter rows", "Keeps the rows that pass one or more tests."],
        [rows_field()]
            .into_iter()
            .chain(condition_fields(column().optional()))
            .chain(several.map(Field::optional)),
        output_fields(),
    );
    spec.arguments["if"] = json!({ "required": ["conditions"] });
    spec.arguments["else"] = json!({ "required": ["column"] });
    Reader { spec, action, read: filter_rows }
}

/// The one beside the rows, and then those of the list.
fn conditions(with: &Args) -> impl Iterator<Item = &Args> {
    let own = Some(with).filter(|with| with.contains_key("column") || !with.contains_key("conditions"));
    own.into_iter().chain(listed(with).iter().filter_map(Json::as_object))
}

fn listed(with: &Args) -> &[Json] {
    with.get("conditions").and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

fn is_any(with: &Args) -> bool {
    with.text("match") == "any"
}

fn values_in_words(condition: &Args) -> String {
    condition.texts("value").iter().map(|value| words::quoted(value)).collect::<Vec<_>>().join(", ")
}

/// Whether its clause holds the whole value, and tells a list from one value.
fn is_value_clear(condition: &Args) -> bool {
    let (all, is_list) = (values_in_words(condition), condition.get("value").is_some_and(Json::is_array));
    words::excerpt(&all, LONGEST_VALUE) == all && !(is_list && condition.texts("value").len() == 1)
}

/// "Due date more than 14 days ago". Among others, a column is set apart, so that it cannot pass for a clause.
fn clause(condition: &Args, is_alone: bool) -> String {
    let (column, test) = (condition.text("column"), test_of(condition));
    let column = if is_alone { column.into_owned() } else { set_apart(&column) };
    let value = words::excerpt(&values_in_words(condition), LONGEST_VALUE);
    let test = match test.contains(SOME_DAYS) && !value.is_empty() {
        true => test.replace(SOME_DAYS, &format!("{value} days")),
        false => format!("{test} {value}"),
    };
    let other = condition
        .get("other_column")
        .map(|_| format!(" the row’s {}", set_apart(&condition.text("other_column"))));
    format!("{column} {}{}", test.trim_end(), other.unwrap_or_default())
}

/// What the rows that it keeps have: "Amount more than 100".
pub(crate) fn test_in_words(with: &Args) -> String {
    let is_alone = !with.contains_key("conditions");
    let one = |condition: &Args| {
        let own =
            Some(matching_in_words(condition)).filter(|it| !std::ptr::eq(condition, with) && !it.is_empty());
        clause(condition, is_alone)
            + &own.map(|it| format!(" ({})", it.trim_start_matches(", "))).unwrap_or_default()
    };
    let mut clauses: Vec<String> = conditions(with).map(one).collect();
    clauses.extend(with.get("conditions").and_then(Json::as_str).map(String::from));
    clauses.join(if is_any(with) { " or " } else { " and " })
}

/// Whether no other entry of the list would read as this one does.
fn is_clear(entry: &Json) -> bool {
    let is_plain = |value: &Json| match value {
        Json::String(text) => !text.contains('”') && text.parse::<f64>().is_err(),
        other => other.is_number(),
    };
    let is_said = |(key, value): (&String, &Json)| match key.as_str() {
        "column" | "other_column" => value.is_string(),
        "is" | "keys" => value.as_str().is_some_and(|it| !is_unknown(it)),
        "value" => value
            .as_array()
            .map_or_else(|| is_plain(value), |all| !all.is_empty() && all.iter().all(is_plain)),
        _ => false,
    };
    entry.as_object().is_some_and(|it| is_value_clear(it) && it.iter().all(is_said))
}

fn action(with: &Args) -> Action {
    let (rows, test) = (rows_in_words(with, "rows"), test_in_words(with));
    let has_own = conditions(with).any(|it| std::ptr::eq(it, with));
    let are_clear = !listed(with).is_empty() && listed(with).iter().all(is_clear);
    Action::new(Effect::Read, format!("From {rows}, keep those with {test}{}", matching_in_words(with)))
        .quoting(tables_named(with, &["rows"]).chain(["column"]))
        .quoting((has_own && is_value_clear(with)).then_some("value"))
        .implying(["is", "other_column"].into_iter().filter(|_| has_own).chain(["keys"]))
        .implying(are_clear.then_some("conditions"))
        .implying((!is_any(with) || conditions(with).count() > 1).then_some("match"))
}

fn filter_rows(call: &Call) -> Result<Output, ToolError> {
    let (table, with) = (given(call, "rows"), call.with);
    if !with.contains_key("column") && (with.contains_key("value") || with.contains_key("other_column")) {
        return Err(failed(
            "The step has a value to compare, but no column.".into(),
            "Choose one, or take the value out.",
        ));
    }
    let wanted: Vec<_> = conditions(with).map(Condition::wanted).collect();
    let ready = conditions(with)
        .zip(&wanted)
        .map(|(condition, wanted)| Condition::new(call, &table, condition, wanted));
    let (ready, is_any, mut kept) = (ready.collect::<Result<Vec<_>, _>>()?, is_any(with), Vec::new());
    for at in 0..table.len() {
        // The first that settles it is the last to be tried, so one condition can guard the next.
        let settled = ready.iter().map(|it| it.holds(at)).find(|holds| holds.as_ref().ok() != Some(&!is_any));
        kept.extend(settled.transpose()?.unwrap_or(!is_any).then_some(at));
    }
    Ok(output(table.take(&kept)))
}
