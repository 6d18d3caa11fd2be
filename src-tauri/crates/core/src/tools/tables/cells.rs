//! Reads the numbers and dates of a column. A stray word among them stays text, and so does a column of codes.

use super::lines::{Cell, Doubt, Line, Look};
use crate::tools::args::Arguments;
use countersign_model::plan::Args;
use countersign_model::table;
use countersign_model::tool::Answer;
use countersign_model::value::date;
use countersign_model::value::number::{self, Side, Written};
use rust_decimal::Decimal;
use std::collections::HashSet;

/// How the file writes what can be read in two ways, as far as that is known.
#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    pub(super) decimal_mark: Option<char>,
    day_first: Option<bool>,
    negative: Option<Side>,
}

pub(super) struct Column<'a> {
    lines: &'a [Line],
    at: usize,
    /// Numbers, dates or words.
    holds: Look,
}

fn written(cell: &Cell) -> Option<Written<'_>> {
    Written::parse(number::without_side(&cell.text).0).filter(|_| cell.look == Look::Number)
}

/// The one value that all clues give.
fn agreed<T: PartialEq>(mut clues: impl Iterator<Item = T>) -> Option<T> {
    clues.next().filter(|first| clues.all(|other| other == *first))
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

impl Habits {
    pub(super) fn told(with: &Args) -> Self {
        Self {
            decimal_mark: with.get("decimal_mark").map(|mark| if mark == "comma" { ',' } else { '.' }),
            day_first: with.get("date_order").map(|order| order == "day first"),
            negative: with.get("negative").map(|side| if side == "CR" { Side::Credit } else { Side::Debit }),
        }
    }

    /// What those of the columns that show a habit agree on.
    pub(super) fn shared_by(columns: &[Self]) -> Self {
        Self {
            decimal_mark: agreed(columns.iter().filter_map(|habits| habits.decimal_mark)),
            day_first: agreed(columns.iter().filter_map(|habits| habits.day_first)),
            negative: None,
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            decimal_mark: self.decimal_mark.or(other.decimal_mark),
            day_first: self.day_first.or(other.day_first),
            negative: self.negative.or(other.negative),
        }
    }

    /// The date, if these habits leave no doubt about its month.
    pub(super) fn date(self, text: &str) -> Option<String> {
        let readings = date::read_known(text)?;
        // Those who write dates with points put the day first.
        choose(
            (readings.day_first, readings.month_first),
            self.day_first.or(text.contains('.').then_some(true)),
        )
    }

    /// The cell's number, if these habits leave no doubt about its digits.
    pub(super) fn number(self, cell: &Cell) -> Option<Decimal> {
        if cell.raw().is_number() {
            return cell.raw().number();
        }
        let written = written(cell)?;
        let number =
            choose((written.read('.'), written.read(',')), self.decimal_mark.map(|mark| mark == '.'))?;
        let is_negated = self.negative.is_some() && number::without_side(&cell.text).1 == self.negative;
        Some(if is_negated && !number.is_zero() { -number } else { number })
    }
}

impl<'a> Column<'a> {
    pub(super) fn new(lines: &'a [Line], at: usize) -> Self {
        let mut column = Self { lines, at, holds: Look::Words };
        let (numbers, dates) = (column.cells(Look::Number).count(), column.cells(Look::Date).count());
        let (look, count) = if dates > numbers { (Look::Date, dates) } else { (Look::Number, numbers) };
        let cells = lines.iter().map(|line| line.cell(at));
        let others = cells.filter(|cell| ![look, Look::Empty, Look::Gap].contains(&cell.look));
        let mut strays = HashSet::new();
        for cell in others {
            strays.insert(cell.text.as_str());
            if strays.len() > count {
                return column;
            }
        }
        if count > 0 && (look == Look::Date || column.has_amounts(&strays)) {
            column.holds = look;
        }
        column
    }

    fn cells(&self, look: Look) -> impl Iterator<Item = &'a Cell> + Clone + use<'a> {
        let at = self.at;
        self.lines.iter().map(move |line| line.cell(at)).filter(move |cell| cell.look == look)
    }

    /// Whether its numbers are not codes, telephone numbers, percentages or in several currencies.
    fn has_amounts(&self, strays: &HashSet<&str>) -> bool {
        let mut numbers = self.cells(Look::Number).filter_map(written);
        let currencies: HashSet<_> = numbers.clone().filter_map(|number| number.currency).collect();
        let are_bare =
            self.cells(Look::Number).all(|cell| cell.text.bytes().all(|byte| byte.is_ascii_digit()));
        let is_version =
            |text: &str| text.matches('.').count() > 1 && !text.contains(|c: char| c.is_alphabetic());
        let are_codes = strays
            .iter()
            .any(|text| is_version(text) || (are_bare && text.contains(|c: char| c.is_ascii_digit())));
        let may_be_telephones = numbers.all(|number| number.is_only_spaced());
        currencies.len() < 2
            && !are_codes
            && !may_be_telephones
            && !self.cells(Look::Number).any(|cell| cell.text.ends_with('%'))
    }

    /// What its cells give away.
    pub(super) fn habits(&self) -> Habits {
        let cells =
            self.cells(self.holds).filter(|cell| cell.raw().as_str().is_some() && self.holds.is_value());
        let dates = cells
            .clone()
            .filter(|cell| cell.look == Look::Date)
            .filter_map(|cell| date::read_known(&cell.text));
        let one_sided = dates.filter(|date| date.day_first.is_some() != date.month_first.is_some());
        // Where only some amounts are marked, and all alike, the mark is for those that go the other way.
        let mut sides = self.cells(Look::Number).map(|cell| number::without_side(&cell.text).1);
        Habits {
            decimal_mark: agreed(cells.filter_map(written).filter_map(|number| number.certain_mark())),
            day_first: agreed(one_sided.map(|date| date.day_first.is_some())),
            negative: agreed(sides.clone().flatten()).filter(|_| sides.any(|side| side.is_none())),
        }
    }

    pub(super) fn texts(&self) -> table::Column {
        self.lines.iter().map(|line| table::Cell::Text(&line.cell(self.at).text)).collect()
    }

    /// `is_comma_separated` files are mostly written by programs, for which `1.234` has three decimals.
    pub(super) fn values(
        &self,
        name: &str,
        habits: Habits,
        is_comma_separated: bool,
        with: &Args,
    ) -> Result<table::Column, Doubt> {
        let mut values = table::Cells::default();
        for line in self.lines {
            let cell = line.cell(self.at);
            let unclear = |could: &str, setting: &str, answers: [Answer; 2]| {
                let message = format!("\"{}\" in the column “{name}” could {could}.", cell.text);
                let hint = format!("Set the step's “{setting}”, or list the column under “Keep as text”.");
                let as_text = [with.texts("text_columns"), vec![name.into()]].concat();
                let as_text = Answer::new(format!("Keep “{name}” as text"), "text_columns", as_text);
                Doubt::new(line.number, message, &hint, answers.into_iter().chain([as_text]))
            };
            match cell.look {
                _ if matches!(cell.raw(), table::Cell::Number(_) | table::Cell::YesNo(_)) => {
                    values.push(cell.raw())
                }
                Look::Number if self.holds == Look::Number => {
                    if habits.negative.is_none() && number::without_side(&cell.text).1.is_some() {
                        let answers = [
                            ("A debit (DR) is negative, as on a bank statement", "DR"),
                            ("A credit (CR) is negative, as in a ledger", "CR"),
                        ];
                        return Err(unclear(
                            "be positive or negative",
                            "Negative amounts",
                            answers.map(|(label, side)| Answer::new(label, "negative", side)),
                        ));
                    }
                    let decimal_mark = habits
                        .decimal_mark
                        .or((is_comma_separated && !cell.text.contains(',')).then_some('.'));
                    values.push_number(Habits { decimal_mark, ..habits }.number(cell).ok_or_else(|| {
                        let answers = [
                            ("Decimals follow a point: 1,234.50", "point"),
                            ("Decimals follow a comma: 1.234,50", "comma"),
                        ];
                        unclear(
                            "have decimals or be in the thousands",
                            "Decimal mark",
                            answers.map(|(label, mark)| Answer::new(label, "decimal_mark", mark)),
                        )
                    })?);
                }
                Look::Date if self.holds == Look::Date => {
                    values.push(table::Cell::Text(&habits.date(&cell.text).ok_or_else(|| {
                        let answers = [
                            ("The day comes first: 30/11", "day first"),
                            ("The month comes first: 11/30", "month first"),
                        ];
                        unclear(
                            "start with the day or the month",
                            "Order of dates",
                            answers.map(|(label, order)| Answer::new(label, "date_order", order)),
                        )
                    })?));
                }
                _ => values.push(table::Cell::Text(&cell.text)),
            }
        }
        Ok(values.into())
    }
}
