//! `table.filter`, `table.group` and `table.join`. Sums are exact, and texts match whatever their case.

use super::{
    Row, TABLES, Table, cell, distinct, failed, folded, numbers, output, output_fields, rows_in_words,
};
use crate::tools::args::{Arguments, as_text};
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::{Call, ToolError, words};
use countersign_model::risk::Effect;
use countersign_model::tool::Action;
use rust_decimal::Decimal;
use serde_json::Value;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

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
];
const SUMMARIES: [(&str, &str); 4] =
    [("sum", "Add up"), ("average", "Average"), ("min", "Lowest of"), ("max", "Highest of")];
const MAX_JOINED_ROWS: usize = 500_000;

fn rows_field() -> Field {
    Field::rows("rows", "Rows", "Usually the rows from an earlier step.")
}

/// What equal values share: `7`, `7.0` and `"7"` are one value, and so are `Ana` and `ana `.
fn key(value: &Value) -> String {
    numbers::of(value).map_or_else(|| folded(&as_text(value)), |number| number.normalize().to_string())
}

fn keys(row: &Row, columns: &[String]) -> Vec<String> {
    columns.iter().map(|column| key(cell(row, column))).collect()
}

fn not_a_number(value: &Value, column: &str) -> ToolError {
    let message =
        format!("“{}” in the column “{column}” is not a number.", words::excerpt(&as_text(value), 80));
    failed(message, "Correct it in the source, or filter out such rows first.")
}

pub(super) fn filter() -> Reader {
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
            ],
            output_fields(),
        ),
        action: |with| {
            let values: Vec<String> = with.texts("value").iter().map(|value| words::quoted(value)).collect();
            let test = with.get("is").map_or(TESTS[0].into(), as_text);
            let (rows, column) = (rows_in_words(with, "rows"), with.text("column"));
            let sentence = format!(
                "From {rows}, keep those with {column} {test} {}",
                words::excerpt(&values.join(", "), 200)
            );
            Action::new(Effect::Read, sentence.trim_end())
        },
        read: filter_rows,
    }
}

fn filter_rows(call: &Call) -> Result<Value, ToolError> {
    let (table, test) =
        (Table::from(call.with, "rows"), call.with.get("is").map_or(TESTS[0].into(), as_text));
    let (column, wanted) = (table.column(&call.with.text("column"))?, cell(call.with, "value"));
    if !call.with.contains_key("value") && !test.ends_with("empty") {
        return Err(failed(format!("The test “{test}” needs a value."), "Give the step one."));
    }
    let listed = wanted.as_array().map_or(std::slice::from_ref(wanted), Vec::as_slice);
    let (choices, wanted_key): (HashSet<String>, _) = (listed.iter().map(key).collect(), key(wanted));
    let is_ordered =
        |value: &Value, passes: fn(Ordering) -> bool| match (numbers::of(value), numbers::of(wanted)) {
            _ if key(value).is_empty() => Ok(false),
            (Some(number), Some(limit)) => Ok(passes(number.cmp(&limit))),
            (None, Some(_)) => Err(not_a_number(value, &column)),
            (Some(_), None) => Err(not_a_number(wanted, &column)),
            (None, None) => Ok(passes(key(value).cmp(&wanted_key))),
        };
    let mut kept = Vec::new();
    for row in &table.rows {
        let value = cell(row, &column);
        let holds = match &*test {
            "more than" => is_ordered(value, Ordering::is_gt)?,
            "at least" => is_ordered(value, Ordering::is_ge)?,
            "less than" => is_ordered(value, Ordering::is_lt)?,
            "at most" => is_ordered(value, Ordering::is_le)?,
            "containing" | "not containing" => folded(&as_text(value)).contains(&folded(&as_text(wanted))),
            "empty" | "not empty" => key(value).is_empty(),
            _ => choices.contains(&key(value)),
        };
        kept.extend((holds != test.starts_with("no")).then(|| (*row).clone()));
    }
    Ok(output(&table.columns, kept))
}

pub(super) fn group() -> Reader {
    let by = Field::texts(
        "by",
        "Group by",
        "One row for each value in these columns. Leave it out for one row in all.",
    );
    let summaries = SUMMARIES.map(|(name, title)| {
        Field::texts(
            name,
            title,
            &format!("Columns of numbers. For “amount”, the result is “{name}_amount”."),
        )
        .optional()
    });
    Reader {
        spec: TABLES.tool(
            [
                "table.group",
                "Group and total rows",
                "Counts the rows that share a value, and totals their numbers.",
            ],
            [rows_field(), by.optional()].into_iter().chain(summaries),
            output_fields(),
        ),
        action: |with| {
            let part = |key, lead| {
                with.get(key)
                    .map(|_| format!(" {lead} {}", words::list(&with.texts(key))))
                    .unwrap_or_default()
            };
            let sentence = format!(
                "Count {}{}{}",
                rows_in_words(with, "rows"),
                part("by", "by"),
                part("sum", "and add up")
            );
            Action::new(Effect::Read, sentence)
        },
        read: group_rows,
    }
}

fn group_rows(call: &Call) -> Result<Value, ToolError> {
    let table = Table::from(call.with, "rows");
    let by = table.named(&call.with.texts("by"))?;
    let (mut names, mut summaries) = ([call.with.texts("by"), vec!["count".into()]].concat(), Vec::new());
    for (summary, _) in SUMMARIES {
        for wanted in call.with.texts(summary) {
            names.push(format!("{summary}_{wanted}"));
            summaries.push((summary, table.column(&wanted)?));
        }
    }
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<&Row>>::new());
    for row in &table.rows {
        let place = *places.entry(keys(row, &by)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    if by.is_empty() && groups.is_empty() {
        groups.push(Vec::new());
    }
    let names = distinct(names);
    let summarised = groups.iter().map(|rows| {
        let labels = by.iter().map(|column| Ok(cell(rows[0], column).clone()));
        let figures = summaries.iter().map(|(summary, column)| summarise(summary, column, rows));
        let values = labels.chain([Ok(rows.len().into())]).chain(figures);
        names.iter().zip(values).map(|(name, value)| Ok((name.clone(), value?))).collect()
    });
    Ok(output(&names, summarised.collect::<Result<_, ToolError>>()?))
}

/// Empty cells are left out, as in a spreadsheet.
fn summarise(summary: &str, column: &str, rows: &[&Row]) -> Result<Value, ToolError> {
    let filled = rows.iter().map(|row| cell(row, column)).filter(|value| !as_text(value).trim().is_empty());
    let numbers: Vec<Decimal> = filled
        .map(|value| numbers::of(value).ok_or_else(|| not_a_number(value, column)))
        .collect::<Result<_, _>>()?;
    let sum = numbers.iter().try_fold(Decimal::ZERO, |sum, number| sum.checked_add(*number));
    let sum = sum
        .ok_or_else(|| failed(format!("The column “{column}” adds up to too much."), "Check its numbers."))?;
    let figure = match summary {
        "sum" => Some(sum),
        "average" => sum.checked_div(numbers.len().into()).map(|average| average.round_dp(6)),
        "min" => numbers.into_iter().min(),
        _ => numbers.into_iter().max(),
    };
    Ok(figure.map_or("".into(), numbers::to_value))
}

pub(super) fn join() -> Reader {
    let keep = Field::choice(
        "keep",
        "Keep",
        "Which rows of the first table to keep.",
        &["matched", "all", "unmatched"],
    );
    Reader {
        spec: TABLES.tool(
            [
                "table.join",
                "Join two tables",
                "Adds to each row the columns of the matching rows in a second table.",
            ],
            [
                Field::rows("left", "First table", "Usually the rows from an earlier step."),
                Field::rows("right", "Second table", "The rows in which to look for matches."),
                Field::texts("on", "Match on", "The columns that must be equal.").with("minItems", 1),
                Field::texts("right_on", "Names in the second table", "If it calls those columns otherwise.")
                    .optional(),
                keep.with("default", "matched").optional(),
            ],
            output_fields(),
        ),
        action: |with| {
            let (left, right) = (rows_in_words(with, "left"), rows_in_words(with, "right"));
            Action::new(
                Effect::Read,
                format!("Match {left} with {right} by {}", words::list(&with.texts("on"))),
            )
        },
        read: join_rows,
    }
}

fn join_rows(call: &Call) -> Result<Value, ToolError> {
    let (with, keep) = (call.with, call.with.text("keep"));
    let (left, right) = (Table::from(with, "left"), Table::from(with, "right"));
    let left_on = left.named(&with.texts("on"))?;
    let right_on = right.named(&with.texts(if with.contains_key("right_on") { "right_on" } else { "on" }))?;
    if left_on.len() != right_on.len() {
        return Err(failed(
            "The tables are matched on different numbers of columns.".into(),
            "Name as many for each.",
        ));
    }
    let mut index = HashMap::<Vec<String>, Vec<&Row>>::new();
    right.rows.iter().for_each(|row| index.entry(keys(row, &right_on)).or_default().push(row));
    // Two rows that both lack a value have nothing in common.
    index.retain(|keys, _| !keys.iter().all(String::is_empty));
    let added: Vec<&String> =
        right.columns.iter().filter(|name| keep != "unmatched" && !right_on.contains(name)).collect();
    let names = distinct(left.columns.iter().chain(added.iter().copied()).cloned());
    let (no_match, mut joined) = (Row::new(), Vec::new());
    for row in &left.rows {
        let matches = match (index.get(&keys(row, &left_on)), &*keep) {
            (None, "all" | "unmatched") => &[&no_match][..],
            (None, _) | (Some(_), "unmatched") => continue,
            (Some(matches), _) => matches,
        };
        if joined.len() + matches.len() > MAX_JOINED_ROWS {
            let message = format!("The joined table would have more than {MAX_JOINED_ROWS} rows.");
            return Err(failed(message, "Match on a column in which each value occurs once."));
        }
        joined.extend(matches.iter().map(|other| {
            let values = left
                .columns
                .iter()
                .map(|name| row.get(name))
                .chain(added.iter().map(|name| other.get(*name)));
            names.iter().cloned().zip(values.map(|value| value.cloned().unwrap_or("".into()))).collect()
        }));
    }
    Ok(output(&names, joined))
}
