//! One condition of `table.filter`.

use super::{EXACT, in_row, matching, unsure_of_spelling, value_at};
use crate::tools::args::Arguments;
use crate::tools::tables::{column_in, failed};
use crate::tools::{Call, ToolError};
use countersign_model::plan::Args;
use countersign_model::table::Table;
use countersign_model::tool::Answer;
use countersign_model::value::{Cause, Content, Kind, Matching, Misfit, Period, Test, Value};
use countersign_model::words;
use jiff::civil::Date;
use serde_json::Value as Json;
use std::collections::HashMap;
use std::ops::RangeInclusive;

/// One that starts with "no" holds where the rest of it does not.
pub(super) const TESTS: &[&str] = &[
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
    "before",
    "after",
    "on or before",
    "on or after",
    "more than N days ago",
    "in the last N days",
    "not in the last N days",
    "in the next N days",
    "more than N days ahead",
];

pub(super) fn test_of(condition: &Args) -> &str {
    condition.get("is").and_then(Json::as_str).unwrap_or(TESTS[0])
}

fn period_of(test: &str) -> Option<Period> {
    match test.trim_start_matches("not ") {
        "more than N days ago" => Some(Period::Earlier),
        "in the last N days" => Some(Period::LastDays),
        "in the next N days" => Some(Period::NextDays),
        "more than N days ahead" => Some(Period::Later),
        _ => None,
    }
}

enum Against<'a> {
    Value(&'a Value, Choices<'a>),
    Column(String),
    /// So many days before today.
    Days(RangeInclusive<i64>, Date),
}

pub(super) struct Condition<'a> {
    table: &'a Table,
    column: String,
    test: &'a str,
    against: Against<'a>,
    matching: Option<Matching>,
}

impl<'a> Condition<'a> {
    pub(super) fn wanted(written: &Args) -> Value {
        written.get("value").map_or(Content::Blank.into(), Value::from)
    }

    pub(super) fn new(
        call: &Call,
        table: &'a Table,
        written: &'a Args,
        wanted: &'a Value,
    ) -> Result<Self, ToolError> {
        let (test, column) = (test_of(written), column_in(table, &written.text("column"))?);
        let needs_nothing = test.ends_with("empty") || test.starts_with("a ");
        let unfit = |why: &str, hint: &str| failed(format!("The test “{test}” {why}."), hint);
        let against =
            match (written.contains_key("value"), written.contains_key("other_column"), period_of(test)) {
                (true, true, _) => return Err(unfit("has both a value and another column", "Take one out.")),
                (false, true, None) => Against::Column(column_in(table, &written.text("other_column"))?),
                (false, ..) if !needs_nothing => return Err(unfit("needs a value", "Give the step one.")),
                (.., Some(period)) => {
                    let days = period
                        .of(wanted)
                        .map_err(|why| unfit(&format!("needs a number of days, and {why}"), "Correct it."))?;
                    let today = call.scope.and_then(|scope| scope.today());
                    Against::Days(
                        days,
                        today.ok_or_else(|| unfit("has no date for today here", "Compare with a date."))?,
                    )
                }
                _ => Against::Value(wanted, Choices::new(wanted)),
            };
        if let Some(text) = written.get("value").and_then(Json::as_str).filter(|_| test.ends_with(" of")) {
            let is_in_column = |wanted: &str| {
                let is_it =
                    |at| value_at(table, at, &column).is(Test::Equal, &wanted.into(), Some(Matching::Loose));
                (0..table.len()).any(|at| is_it(at) == Ok(true))
            };
            refuse_list_in_text(text, is_in_column, std::ptr::eq(written, call.with))?;
        }
        Ok(Self { table, column, test, against, matching: matching(written).or(matching(call.with)) })
    }

    pub(super) fn holds(&self, at: usize) -> Result<bool, ToolError> {
        let value = value_at(self.table, at, &self.column);
        let holds = match &self.against {
            Against::Value(wanted, choices) => self.compare(&value, wanted, choices),
            Against::Column(other) => {
                let other = value_at(self.table, at, other);
                self.compare(&value, &other, &Choices::new(&other))
            }
            Against::Days(days_ago, today) => value.lies_in(days_ago, *today),
        };
        let holds = holds.map_err(|misfit| stop(in_row(&misfit, self.table, at), misfit.cause, self.test))?;
        Ok(holds != self.test.starts_with("no"))
    }

    fn compare(&self, value: &Value, wanted: &Value, choices: &Choices) -> Result<bool, Misfit> {
        let is = |test| value.is(test, wanted, self.matching);
        match self.test {
            "more than" => is(Test::MoreThan),
            "at least" => is(Test::AtLeast),
            "less than" => is(Test::LessThan),
            "at most" => is(Test::AtMost),
            "before" => value.day().and(wanted.day()).and_then(|_| is(Test::LessThan)),
            "after" => value.day().and(wanted.day()).and_then(|_| is(Test::MoreThan)),
            "on or before" => value.day().and(wanted.day()).and_then(|_| is(Test::AtMost)),
            "on or after" => value.day().and(wanted.day()).and_then(|_| is(Test::AtLeast)),
            "containing" | "not containing" => is(Test::Containing),
            "empty" | "not empty" => Ok(value.kind() == Kind::Blank),
            "a number" => Ok(value.kind() == Kind::Number),
            "a date" => Ok(value.kind() == Kind::Date),
            _ => choices.include(value, self.matching),
        }
    }
}

/// “None of `A, B`” would leave nobody out.
fn refuse_list_in_text(
    text: &str,
    is_in_column: impl Fn(&str) -> bool,
    is_alone: bool,
) -> Result<(), ToolError> {
    let parts: Vec<&str> =
        text.split([',', ';', '\n']).map(str::trim).filter(|part| !part.is_empty()).collect();
    if parts.len() < 2 || is_in_column(text) || !parts.iter().any(|part| is_in_column(part)) {
        return Ok(());
    }
    let message =
        format!("The value “{}” is one text, and looks like a list of several.", words::excerpt(text, 80));
    let answers = [
        Answer::new("It is a list", "value", parts),
        Answer::new("It is one value", "value", [text].as_slice()),
    ];
    // An answer sets an argument, and cannot reach into the list of conditions.
    Err(failed(message, "Give the step a list.").offering(answers.into_iter().filter(|_| is_alone)))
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
