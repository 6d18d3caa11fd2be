//! A number or a date that a step gives as text would be left out of the column's totals and sorting.

use crate::tools::ToolError;
use crate::tools::tables::cells::Habits;
use crate::tools::tables::failed;
use crate::tools::tables::style::day_of;
use countersign_model::table::{Cell, Cells, Column};
use countersign_model::value::date;
use countersign_model::value::number::Written;
use std::collections::HashSet;

/// The values as their column holds them, and the currencies that those which were text named.
pub(super) fn like_its_column(
    name: &str,
    given: &Column,
    old: &Column,
    holds_numbers: bool,
    habits: Habits,
) -> Result<(Column, Vec<&'static str>), ToolError> {
    let holds_dates = old.iter().any(|it| day_of(it).is_some());
    if !holds_numbers && !holds_dates {
        return Ok((given.clone(), Vec::new()));
    }
    let unclear = |text: &str, could: &str, example: &str| {
        failed(
            format!("“{text}” for the column “{name}” could {could}."),
            format!("Nothing was changed. Write it like {example}."),
        )
    };
    let strays: HashSet<&str> = old.iter().filter_map(Cell::as_str).collect();
    let (mut values, mut currencies) = (Cells::default(), Vec::new());
    for value in given.iter() {
        let is_open =
            |text: &&str| !strays.contains(text) && value.plain_number().is_none() && day_of(value).is_none();
        let text = value.as_str().filter(is_open).unwrap_or_default().trim();
        if let Some(written) = Written::parse(text).filter(|_| holds_numbers) {
            let number = match (written.read('.'), written.read(',')) {
                (Some(one), Some(other)) if one != other => None,
                (one, other) => one.or(other),
            };
            values.push_number(
                number.ok_or_else(|| unclear(text, "have decimals or be in the thousands", "1200.50"))?,
            );
            currencies.extend(written.currency.filter(|it| !currencies.contains(it)));
        } else if let Some(moment) = date::on_its_clock(text).filter(|_| holds_dates) {
            values.push(Cell::Text(&moment));
        } else if holds_dates && date::read(text).is_some() {
            let day = habits
                .date(text)
                .ok_or_else(|| unclear(text, "start with the day or the month", "2026-11-30"))?;
            values.push(Cell::Text(&day));
        } else {
            values.push(value);
        }
    }
    Ok((values.into(), currencies))
}
