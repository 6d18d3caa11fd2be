use super::Args;
use crate::problem::Problem;
use crate::value::{date, number};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::BTreeMap;

/// A value that is chosen when the plan is approved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: InputType,
    #[specta(type = Unknown)]
    pub default: Option<Value>,
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InputType {
    Text,
    Number,
    Boolean,
    /// Text of the form `2026-11-30`.
    Date,
}

impl InputType {
    /// Reads a value. In a number such as 1.125 the point is the decimal mark, as programs write it.
    pub fn read(self, text: &str) -> Result<Value, String> {
        let trimmed = text.trim();
        match self {
            Self::Text => Ok(text.into()),
            Self::Number => {
                let number = match trimmed.parse::<Number>() {
                    Ok(number) => Value::Number(number),
                    Err(_) => number::to_json(typed_number(trimmed)?),
                };
                let too_long = || format!("“{text}” is not a number of up to 15 digits, such as 12 or 2.5");
                Some(number).filter(crate::digest::is_exact).ok_or_else(too_long)
            }
            Self::Boolean => match trimmed.to_lowercase().as_str() {
                "true" | "yes" => Ok(true.into()),
                "false" | "no" => Ok(false.into()),
                _ => Err(format!("“{text}” is neither yes nor no")),
            },
            Self::Date => trimmed
                .parse::<jiff::civil::Date>()
                .map(|date| date.to_string().into())
                .map_err(|_| format!("“{text}” is not a date such as 2026-11-30")),
        }
    }

    /// Reads a value as people type it, such as `1.200,50` or `30 Nov 2026`. What can be read in two ways is refused.
    /// The error is a sentence.
    pub fn read_typed(self, text: &str) -> Result<Value, String> {
        let text = text.trim();
        let plain = match (self, date::read(text)) {
            (Self::Number, _) => number::typed(text)?.to_string(),
            (Self::Date, Some(date::Readings { day_first, month_first })) => match (day_first, month_first) {
                (Some(one), Some(other)) if one != other => {
                    return Err(format!("“{text}” can be read in two ways. Type {one} or {other}."));
                }
                (one, other) => one.or(other).unwrap_or_default(),
            },
            _ => text.into(),
        };
        self.read(&plain).map_err(|why| format!("{why}."))
    }

    /// As a JSON Schema.
    pub(crate) fn shape(self) -> Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Number => json!({ "type": "number" }),
            Self::Boolean => json!({ "type": "boolean" }),
            Self::Date => json!({ "type": "string", "format": "date" }),
        }
    }
}

/// The error goes on a sentence.
fn typed_number(text: &str) -> Result<Decimal, String> {
    number::typed(text).map_err(|why| why.trim_end_matches('.').into())
}

impl Input {
    /// Refuses what a person typed for it, if that is a number that can be read in two ways.
    pub fn check_typed(&self, text: &str) -> Result<(), Problem> {
        let is_plain = self.kind != InputType::Number || number::Written::parse(text).is_none();
        if is_plain { Ok(()) } else { typed_number(text).map(drop).map_err(|why| self.wrong(&why)) }
    }

    fn wrong(&self, why: &str) -> Problem {
        Problem::error(format!("The input “{}” is wrong: {why}.", self.name), "Give it another value.")
    }
}

/// The value of every input: the typed one, or else its default.
pub fn resolve_inputs(inputs: &[Input], typed: &BTreeMap<String, String>) -> Result<Args, Problem> {
    if let Some(unknown) = typed.keys().find(|name| inputs.iter().all(|input| input.name != **name)) {
        let names: Vec<&str> = inputs.iter().map(|input| input.name.as_str()).collect();
        let hint = match names.is_empty() {
            true => "This plan takes no inputs.".into(),
            false => format!("Its inputs are: {}.", names.join(", ")),
        };
        return Err(Problem::error(format!("The plan has no input called “{unknown}”."), hint));
    }
    let value_of = |input: &Input| match typed.get(&input.name) {
        Some(text) => input.kind.read(text).map_err(|why| input.wrong(&why)),
        None => input.default.clone().ok_or_else(|| {
            Problem::error(format!("The input “{}” has no value.", input.name), "Give it a value.")
        }),
    };
    inputs.iter().map(|input| Ok((input.name.clone(), as_signed(value_of(input)?)))).collect()
}

/// A signature holds 1200.50 as 1200.5. What is shown, what is signed and what runs must be the same.
fn as_signed(value: Value) -> Value {
    let signed = crate::digest::canonical(&value).and_then(|json| serde_json::from_str(&json));
    signed.unwrap_or(value)
}
