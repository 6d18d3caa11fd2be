//! How a scheduled run gets each input.

use crate::plan::{Input, InputType};
use crate::problem::Problem;
use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::str::FromStr;

/// Values are as a person types them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum InputRule {
    Value {
        value: String,
    },
    /// A number that can be changed within these ends without a new signature.
    Range {
        value: String,
        min: String,
        max: String,
    },
    Relative {
        date: RelativeDate,
    },
}

impl InputRule {
    pub fn check(&self, Input { name, kind, .. }: &Input) -> Result<(), Problem> {
        let why = match self {
            Self::Range { .. } if *kind != InputType::Number => {
                "is not a number, so it cannot have a range".into()
            }
            Self::Range { value, min, max } if !is_within(value, min, max) => {
                format!("is “{value}”, which is not a number from “{min}” to “{max}”")
            }
            _ => return Ok(()),
        };
        Err(Problem::error(format!("The input “{name}” {why}."), "Change the value or the range."))
    }

    pub(super) fn text_on(&self, day: Date) -> String {
        match self {
            Self::Value { value } | Self::Range { value, .. } => value.clone(),
            Self::Relative { date } => date.text_on(day),
        }
    }
}

pub(super) fn is_within(value: &str, min: &str, max: &str) -> bool {
    let number = |text: &str| InputType::Number.read(text).ok().as_ref().and_then(crate::value::number::of);
    matches!([min, value, max].map(number), [Some(min), Some(value), Some(max)] if (min..=max).contains(&value))
}

/// Counted from the day that a run is due, in the schedule's time zone. Weeks begin on Monday.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RelativeDate {
    Today,
    Yesterday,
    Tomorrow,
    StartOfLastWeek,
    EndOfLastWeek,
    StartOfThisMonth,
    StartOfLastMonth,
    EndOfLastMonth,
    /// This and the next are text such as `2026-11`.
    ThisMonth,
    LastMonth,
}

impl RelativeDate {
    const WORDS: [(Self, &str); 10] = [
        (Self::Today, "today"),
        (Self::Yesterday, "yesterday"),
        (Self::Tomorrow, "tomorrow"),
        (Self::StartOfLastWeek, "start of last week"),
        (Self::EndOfLastWeek, "end of last week"),
        (Self::StartOfThisMonth, "start of this month"),
        (Self::StartOfLastMonth, "start of last month"),
        (Self::EndOfLastMonth, "end of last month"),
        (Self::ThisMonth, "this month"),
        (Self::LastMonth, "last month"),
    ];

    pub fn in_words(self) -> &'static str {
        Self::WORDS.iter().find(|(date, _)| *date == self).map_or("", |(_, words)| words)
    }

    pub(super) fn text_on(self, day: Date) -> String {
        let back = |day: Date, days: i8| day.saturating_sub(days.days());
        let (weekday, last_month) = (day.weekday().to_monday_one_offset(), back(day.first_of_month(), 1));
        let date = match self {
            Self::Today | Self::ThisMonth => day,
            Self::Yesterday => back(day, 1),
            Self::Tomorrow => back(day, -1),
            Self::StartOfLastWeek => back(day, weekday + 6),
            Self::EndOfLastWeek => back(day, weekday),
            Self::StartOfThisMonth => day.first_of_month(),
            Self::StartOfLastMonth => last_month.first_of_month(),
            Self::EndOfLastMonth | Self::LastMonth => last_month,
        };
        date.strftime(if matches!(self, Self::ThisMonth | Self::LastMonth) { "%Y-%m" } else { "%F" })
            .to_string()
    }
}

impl FromStr for RelativeDate {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let plain = typed.trim().to_lowercase().replace(['-', '_'], " ");
        let known = Self::WORDS.iter().find(|(_, words)| *words == plain).map(|(date, _)| *date);
        known.ok_or_else(|| format!("choose one of: {}", Self::WORDS.map(|(_, words)| words).join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_count_from_the_day() {
        let friday = jiff::civil::date(2024, 3, 1);
        assert_eq!(
            RelativeDate::WORDS.map(|(date, _)| date.text_on(friday)).join(" "),
            "2024-03-01 2024-02-29 2024-03-02 2024-02-19 2024-02-25 2024-03-01 2024-02-01 2024-02-29 2024-03 2024-02"
        );
    }
}
