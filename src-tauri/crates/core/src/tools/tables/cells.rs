//! Gives each column of a file one type. A column holds numbers or dates only if all of its cells do.

use countersign_model::problem::Problem;
use countersign_model::value::number::{self, Written};
use countersign_model::value::{date, is_gap};
use serde_json::Value;

pub(super) struct Cell {
    pub(super) line: u32,
    pub(super) value: Value,
}

/// How the file writes what can be read in two ways, as far as that is known.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    pub(super) decimal_mark: Option<char>,
    pub(super) day_first: Option<bool>,
}

/// The cells that are still text and are no gaps, with their places in the column.
fn texts(column: &[Cell]) -> impl Iterator<Item = (usize, &str)> {
    let texts = column.iter().enumerate().filter_map(|(at, cell)| Some((at, cell.value.as_str()?)));
    texts.filter(|(_, text)| !is_gap(text))
}

fn as_numbers(column: &[Cell]) -> Option<Vec<(usize, Written<'_>)>> {
    let numbers: Vec<_> =
        texts(column).map(|(at, text)| Some((at, Written::parse(text)?))).collect::<Option<_>>()?;
    let mut currencies = numbers.iter().filter_map(|(_, number)| number.currency);
    let first_currency = currencies.next();
    let may_be_telephones = !numbers.is_empty() && numbers.iter().all(|(_, number)| number.is_only_spaced());
    (currencies.all(|other| Some(other) == first_currency) && !may_be_telephones).then_some(numbers)
}

fn as_dates(column: &[Cell]) -> Option<Vec<(usize, date::Readings)>> {
    texts(column).map(|(at, text)| Some((at, date::read(text)?))).collect()
}

/// The one value that all clues give.
fn agreed<T: PartialEq>(mut clues: impl Iterator<Item = T>) -> Option<T> {
    clues.next().filter(|first| clues.all(|other| other == *first))
}

impl Habits {
    /// What the cells of these columns give away.
    pub(super) fn shown_by<'a>(columns: impl Iterator<Item = &'a [Cell]> + Clone) -> Self {
        let numbers = columns.clone().filter_map(as_numbers).flatten();
        let dates = columns.filter_map(as_dates).flatten().map(|(_, date)| date);
        let one_sided = dates.filter(|date| date.day_first.is_some() != date.month_first.is_some());
        Self {
            decimal_mark: agreed(numbers.filter_map(|(_, number)| number.certain_mark())),
            day_first: agreed(one_sided.map(|date| date.day_first.is_some())),
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            decimal_mark: self.decimal_mark.or(other.decimal_mark),
            day_first: self.day_first.or(other.day_first),
        }
    }
}

/// One reading: the only possible one, or else the one that the habit picks. `true` picks the first.
fn choose<T: PartialEq>(readings: (Option<T>, Option<T>), first: Option<bool>) -> Option<T> {
    match (readings, first) {
        ((Some(one), Some(other)), _) if one == other => Some(one),
        ((Some(only), None) | (None, Some(only)), _) => Some(only),
        ((one, _), Some(true)) | ((_, one), Some(false)) => one,
        (_, None) => None,
    }
}

/// `is_comma_separated` files are mostly written by programs, for which `1.234` has three decimals.
pub(super) fn give_type(
    column: &mut [Cell],
    name: &str,
    habits: Habits,
    is_comma_separated: bool,
) -> Result<(), Problem> {
    let unclear = |at: usize, could_be: &str, setting: &str| {
        let message = format!("{} in the column “{name}” {could_be}.", column[at].value);
        let hint = format!("Set the step's “{setting}”, or list the column under “Keep as text”.");
        Problem::error(message, hint).on_line(column[at].line)
    };
    let typed: Result<Vec<(usize, Value)>, Problem> = if let Some(cells) = as_numbers(column) {
        let read = |(at, number): (usize, Written)| {
            let is_plain =
                is_comma_separated && column[at].value.as_str().is_some_and(|text| !text.contains(','));
            let has_points = habits.decimal_mark.map(|mark| mark == '.').or(is_plain.then_some(true));
            let number = choose((number.read('.'), number.read(',')), has_points);
            let number = number
                .ok_or_else(|| unclear(at, "could have decimals or be in the thousands", "Decimal mark"))?;
            Ok((at, number::to_json(number)))
        };
        cells.into_iter().map(read).collect()
    } else if let Some(cells) = as_dates(column) {
        let read = |(at, date): (usize, date::Readings)| {
            let date = choose((date.day_first, date.month_first), habits.day_first);
            Ok((
                at,
                date.ok_or_else(|| unclear(at, "could start with the day or the month", "Order of dates"))?
                    .into(),
            ))
        };
        cells.into_iter().map(read).collect()
    } else {
        return Ok(());
    };
    typed?.into_iter().for_each(|(at, value)| column[at].value = value);
    Ok(())
}
