//! What a number is counted in: a currency, a percentage, or a side of an account.
//!
//! A workbook says so in its number formats. Where that matters, the cell becomes the text that CSV would have.

use super::layout::Layout;
use super::lines::{Cell, Line, Look};
use countersign_model::format::table::{Looks, as_shown};
use countersign_model::value::number::{self, Written, are_one_currency};
use rust_decimal::Decimal;
use std::collections::{BTreeSet, HashMap};

/// What a number format shows beside the digits.
#[derive(Default)]
struct Beside {
    currency: Option<String>,
    /// Such as `Dr`, if it is shown whatever the number's sign.
    side: Option<String>,
}

impl Beside {
    fn of(code: &str) -> Self {
        let [positive, negative] = [1.0, -1.0].map(|one| as_shown(one, code).unwrap_or_default());
        let (amount, side) = number::without_side(&positive);
        let is_fixed = side.is_some() && side == number::without_side(&negative).1;
        let sign = amount.trim_matches(|c: char| c.is_ascii_digit() || c.is_whitespace() || ".,".contains(c));
        let named = Some(sign).filter(|sign| !sign.is_empty() && code.contains(&format!("[${sign}")));
        Self {
            currency: Written::parse(amount).and_then(|it| it.currency).or(named).map(String::from),
            side: is_fixed.then(|| positive[amount.len()..].trim().into()),
        }
    }
}

pub(super) struct Units<'a> {
    looks: &'a Looks,
    by_format: HashMap<&'a str, Beside>,
}

/// Two of them that cannot be the same.
pub(super) fn two_currencies<'a>(
    currencies: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, &'a str)> {
    let all: BTreeSet<&str> = currencies.into_iter().collect();
    all.iter().find_map(|one| Some((*one, *all.iter().find(|other| !are_one_currency(one, other))?)))
}

pub(super) fn is_percentage(line: &Line, at: usize, looks: &Looks) -> bool {
    line.cell(at).text.ends_with('%')
        || looks.formats.get(&(line.number, at)).is_some_and(|it| it.contains('%'))
}

fn with_currency(number: Decimal, currency: Option<&str>) -> String {
    let (sign, currency) = (if number < Decimal::ZERO { "-" } else { "" }, currency.unwrap_or_default());
    let space = if currency.ends_with(char::is_alphabetic) { " " } else { "" };
    format!("{sign}{currency}{space}{}", number.abs())
}

fn rewrite(line: &mut Line, at: usize, text: String) {
    line.cells[at] = Cell::written(&text, Look::Number);
}

fn number_at(line: &Line, at: usize) -> Option<Decimal> {
    line.cell(at).raw().number()
}

impl<'a> Units<'a> {
    pub(super) fn of(looks: &'a Looks) -> Self {
        let mut by_format = HashMap::new();
        for code in looks.formats.values() {
            by_format.entry(&**code).or_insert_with(|| Beside::of(code));
        }
        Self { looks, by_format }
    }

    fn beside(&self, line: &Line, at: usize) -> Option<&Beside> {
        self.by_format.get(&**self.looks.formats.get(&(line.number, at))?)
    }

    pub(super) fn currency(&self, line: &Line, at: usize) -> Option<&str> {
        let cell = Some(line.cell(at)).filter(|cell| cell.look == Look::Number)?;
        let formatted = self.beside(line, at).and_then(|beside| beside.currency.as_deref());
        formatted.or_else(|| Written::parse(number::without_side(cell.raw().as_str()?.trim()).0)?.currency)
    }

    /// Spells out each side that only a format gives.
    pub(super) fn show_sides(&self, layout: &mut Layout) {
        for line in layout.rows.iter_mut().filter(|_| self.by_format.values().any(|it| it.side.is_some())) {
            for at in 0..line.cells.len() {
                if let Some(Beside { currency, side: Some(side) }) = self.beside(line, at)
                    && let Some(number) = number_at(line, at)
                {
                    rewrite(line, at, format!("{} {side}", with_currency(number, currency.as_deref())));
                }
            }
        }
    }

    /// Spells out the units of a column that has several, so that its numbers do not add up.
    pub(super) fn show_mixed(&self, layout: &mut Layout) {
        for at in (0..layout.width()).filter(|_| !self.by_format.is_empty()) {
            let rows = &mut layout.rows;
            let is_mixed = two_currencies(rows.iter().filter_map(|line| self.currency(line, at))).is_some();
            // A plain 0.19 among percentages is one of them.
            let has_amounts = rows.iter().filter(|line| !is_percentage(line, at, self.looks)).any(|line| {
                let least = if self.beside(line, at).is_some() { Decimal::ZERO } else { Decimal::ONE };
                number_at(line, at).is_some_and(|number| number.abs() > least)
            });
            for line in rows {
                let Some(number) = number_at(line, at) else { continue };
                if has_amounts && is_percentage(line, at, self.looks) {
                    rewrite(
                        line,
                        at,
                        format!("{}%", number.saturating_mul(Decimal::ONE_HUNDRED).normalize()),
                    );
                } else if is_mixed && let Some(currency) = self.currency(line, at) {
                    rewrite(line, at, with_currency(number, Some(currency)));
                }
            }
        }
    }
}

/// The number in a text such as `£10.00` or `10%`, which [`Units::show_mixed`] made of it.
pub(super) fn number_beside_unit(text: &str) -> Option<Decimal> {
    let written = Written::parse(text).filter(|written| written.currency.is_some() || text.ends_with('%'))?;
    written.read('.')
}
