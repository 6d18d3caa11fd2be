//! The rows of an email, as its reader sees them.

use super::{EmailBlock, cells};
use crate::outcome::cell_text;
use crate::outcome::view::TextPart;
use crate::plan::Args;
use crate::problem::closest;
use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN, is_only_unknown, is_unknown};
use crate::value::{self, Kind, Misfit, Origin, Value, money, number};
use crate::words;
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::Value as Json;
use specta::Type;
use std::collections::{BTreeSet, HashSet};

/// Nobody reads more in a message, and mail programs cut it short.
const MOST_ROWS: usize = 2_000;
const CURRENCY_COLUMNS: [&str; 6] = ["currency", "currency code", "ccy", "währung", "devise", "moneda"];

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct EmailTable {
    pub columns: Vec<EmailColumn>,
    pub rows: Vec<Vec<String>>,
    /// The last row, with its label.
    pub total: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct EmailColumn {
    pub name: String,
    /// It stands on the right.
    pub is_number: bool,
}

pub(super) fn names<'a>(with: &'a Args, key: &str) -> Vec<&'a str> {
    with.get(key).and_then(Json::as_array).into_iter().flatten().filter_map(Json::as_str).collect()
}

pub(super) fn names_currency(column: &str) -> bool {
    CURRENCY_COLUMNS.contains(&column.trim().to_lowercase().as_str())
}

fn setting<'a>(with: &'a Args, key: &str) -> Option<&'a str> {
    with.get(key).and_then(Json::as_str).map(str::trim).filter(|text| !text.is_empty())
}

/// Nothing if the email has no table. The error is a sentence.
pub(super) fn of(with: &Args) -> Result<Option<EmailBlock>, String> {
    let is_open = |key: &str| with.get(key).is_some_and(|it| is_unknown(&cell_text(it)));
    let rows = match with.get("table") {
        None => return Ok(None),
        Some(Json::Array(rows)) if rows.is_empty() => {
            return Err("The email's table has no rows. Send it only if there are some.".into());
        }
        Some(Json::Array(rows)) if rows.len() > MOST_ROWS => {
            return Err(
                "The email's table has more than 2,000 rows. Write them to a file, and attach that.".into()
            );
        }
        Some(Json::Array(rows)) if !["columns", "money", "total", "currency"].into_iter().any(is_open) => {
            rows
        }
        Some(Json::String(blank)) if is_unknown(blank) => return Ok(Some(not_known(blank.clone()))),
        Some(Json::Array(_)) => return Ok(Some(not_known(blank("a table")))),
        Some(_) => return Err("The email's table is not a list of rows.".into()),
    };
    let shown = shown_columns(with)?;
    let (money, total) = (names(with, "money"), names(with, "total"));
    if let Some(name) = money.iter().chain(&total).find(|name| !shown.contains(name)) {
        return Err(format!(
            "“{name}” is not among the columns that the email shows.{}",
            nearest(name, &shown)
        ));
    }
    check_currency(
        with,
        money.iter().any(|name| total.contains(name)) || money.is_empty() && !total.is_empty(),
    )?;
    let style = Style::of(with);
    let written =
        shown.iter().map(|name| style.column(name, rows, money.contains(name), total.contains(name)));
    let written: Vec<Written> =
        written.collect::<Result<_, _>>().map_err(|why| format!("In the email's table, {why}."))?;
    let mut sums: Vec<String> = written.iter().map(|it| it.sum.clone()).collect();
    if let Some(first) = sums.first_mut() {
        *first = format!("{} {first}", setting(with, "total_label").unwrap_or("Total")).trim_end().into();
    }
    let table = EmailTable {
        rows: (0..rows.len()).map(|at| written.iter().map(|it| it.cells[at].clone()).collect()).collect(),
        total: (!total.is_empty()).then_some(sums),
        columns: written.into_iter().map(|it| it.column).collect(),
    };
    Ok(Some(EmailBlock::Table { table }))
}

fn blank(what: &str) -> String {
    format!("{UNKNOWN_OPEN}{what} worked out in the run{UNKNOWN_CLOSE}")
}

fn not_known(text: String) -> EmailBlock {
    EmailBlock::Paragraph { text: vec![TextPart { text, varies: true, bold: false }] }
}

fn nearest(name: &str, known: &[&str]) -> String {
    match closest(name, known.iter().copied()) {
        Some(near) => format!(" Did you mean “{near}”?"),
        None => format!(" The columns are {}.", words::excerpt(&known.join(", "), 300)),
    }
}

fn shown_columns(with: &Args) -> Result<Vec<&str>, String> {
    let mut seen = HashSet::new();
    let all: Vec<&str> = cells(with).map(|(name, _)| name).filter(|name| seen.insert(*name)).collect();
    let chosen = names(with, "columns");
    match chosen.iter().find(|name| !seen.contains(**name)) {
        _ if all.is_empty() => Err("The email's table has no columns.".into()),
        Some(name) => Err(format!("The email's table has no column “{name}”.{}", nearest(name, &all))),
        None => Ok(if chosen.is_empty() { all } else { chosen }),
    }
}

/// The rows may say themselves what their amounts are in.
fn check_currency(with: &Args, is_added_up: bool) -> Result<(), String> {
    let own = cells(with).filter(|(name, _)| names_currency(name)).filter_map(|(_, cell)| cell.as_str());
    let own: BTreeSet<String> =
        own.filter(|it| !value::is_gap(it) && !is_unknown(it)).map(|it| it.trim().to_uppercase()).collect();
    let listed = || words::excerpt(&words::list(&Vec::from_iter(own.iter().cloned())), 100);
    let is_other = |sent: &&str| own.iter().any(|own| !number::are_one_currency(own, &sent.to_uppercase()));
    let is_mixed = own.first().is_some_and(|first| own.iter().any(|it| !number::are_one_currency(first, it)));
    match setting(with, "currency").filter(is_other) {
        Some(sent) => {
            Err(format!("The email shows its amounts in {sent}, but its rows are in {}.", listed()))
        }
        None if is_mixed && is_added_up => {
            Err(format!("The email's total would add up {}. Group the rows by their currency too.", listed()))
        }
        None => Ok(()),
    }
}

struct Written {
    column: EmailColumn,
    cells: Vec<String>,
    /// Empty if it is not added up.
    sum: String,
}

struct Style {
    currency: Option<Value>,
    places: u32,
    money: Option<Value>,
    date: Option<Value>,
}

impl Style {
    fn of(with: &Args) -> Self {
        let known = |key| setting(with, key).filter(|it| !is_unknown(it)).map(Value::from);
        let code = setting(with, "currency").unwrap_or_default().to_uppercase();
        Self {
            currency: known("currency"),
            places: money::places(if code == "¥" { "JPY" } else { &code }),
            money: known("money_style"),
            date: known("date_style"),
        }
    }

    fn column(
        &self,
        name: &str,
        rows: &[Json],
        is_money: bool,
        is_added_up: bool,
    ) -> Result<Written, String> {
        let (mut cells, mut counted) = (Vec::new(), Vec::new());
        let (mut has_numbers, mut has_words, mut has_blanks) = (false, false, false);
        for (at, row) in rows.iter().enumerate() {
            let cell = &row[name];
            let value = Value::from(cell).at(Origin::root("table").row(at).field(name));
            let is_blank = cell.as_str().is_some_and(is_only_unknown);
            let is_nothing = value::sum(std::slice::from_ref(&value)).is_ok() && value.number().is_err();
            has_blanks |= is_blank;
            has_numbers |= value.kind() == Kind::Number;
            has_words |= value.kind() != Kind::Number && !is_nothing && !is_blank;
            cells.push(match cell {
                _ if is_blank || is_nothing => cell_text(cell),
                _ if is_money => {
                    let amount = value.number().map_err(clause)?;
                    let amount = number::rounded(amount, self.places as i32);
                    counted.push(Value::from(amount));
                    self.amount(amount)?
                }
                _ => {
                    let text = self.plain(cell, &value)?;
                    counted.push(value);
                    text
                }
            });
        }
        let sum = match is_added_up {
            false => String::new(),
            true if has_blanks => blank("a total"),
            true if is_money => self.amount(value::sum(&counted).map_err(clause)?)?,
            true => self.number(value::sum(&counted).map_err(clause)?.to_string()),
        };
        let is_number = is_money || is_added_up || has_numbers && !has_words;
        Ok(Written { column: EmailColumn { name: name.into(), is_number }, cells, sum })
    }

    fn plain(&self, cell: &Json, value: &Value) -> Result<String, String> {
        const DAY: usize = "2026-11-30".len();
        match cell {
            Json::Bool(yes) => Ok(if *yes { "Yes" } else { "No" }.into()),
            Json::Number(_) => Ok(self.number(value.to_string())),
            // Any other spelling is the person's own, and may be read in two ways.
            Json::String(text) if value.kind() == Kind::Date && text.find('-') == Some(4) => {
                match text.split_at_checked(DAY).filter(|(_, time)| time.is_empty() || time.starts_with(' '))
                {
                    Some((day, time)) => Ok(self.day(day)? + time),
                    None => Ok(text.clone()),
                }
            }
            Json::Array(items) if !items.iter().any(Json::is_object) => Ok(cell_text(cell)),
            Json::Array(_) | Json::Object(_) => {
                Err(format!("{} holds more than one value. Leave that column out", value.named()))
            }
            Json::String(_) | Json::Null => Ok(cell_text(cell)),
        }
    }

    /// Beside 1.200,50 a quantity of 1.5 must be 1,5.
    fn number(&self, digits: String) -> String {
        if self.money.as_ref().and_then(Value::text).is_some_and(|style| style.ends_with(",56")) {
            digits.replace('.', ",")
        } else {
            digits
        }
    }

    fn amount(&self, amount: Decimal) -> Result<String, String> {
        let written = Value::from(amount).as_money(self.currency.as_ref(), self.money.as_ref());
        Ok(written.map_err(clause)?.to_string())
    }

    fn day(&self, day: &str) -> Result<String, String> {
        Ok(Value::from(day).as_date(self.date.as_ref()).map_err(clause)?.to_string())
    }
}

fn clause(misfit: Misfit) -> String {
    misfit.message
}
