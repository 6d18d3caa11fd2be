//! How a column writes its numbers or dates, so that any value can be written like the others.

use countersign_model::format::table::{GENERAL, as_shown};
use countersign_model::table::{Cell, Column};
use countersign_model::value::number::{self, Side};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each as `strftime` and as a spreadsheet name it.
const DATES: &[(&str, &str)] = &[
    ("%Y-%m-%d", "yyyy-mm-dd"),
    ("%d.%m.%Y", "dd\\.mm\\.yyyy"),
    ("%d/%m/%Y", "dd\\/mm\\/yyyy"),
    ("%m/%d/%Y", "mm\\/dd\\/yyyy"),
    ("%d-%m-%Y", "dd-mm-yyyy"),
    ("%m-%d-%Y", "mm-dd-yyyy"),
    ("%Y/%m/%d", "yyyy\\/mm\\/dd"),
    ("%-d.%-m.%Y", "d\\.m\\.yyyy"),
    ("%-d/%-m/%Y", "d\\/m\\/yyyy"),
    ("%-m/%-d/%Y", "m\\/d\\/yyyy"),
    ("%d/%m/%y", "dd\\/mm\\/yy"),
    ("%m/%d/%y", "mm\\/dd\\/yy"),
    ("%-m/%-d/%y", "m\\/d\\/yy"),
    ("%d.%m.%y", "dd\\.mm\\.yy"),
    ("%d-%m-%y", "dd-mm-yy"),
    ("%-d %b %Y", "d mmm yyyy"),
    ("%-d %B %Y", "d mmmm yyyy"),
    ("%d-%b-%Y", "dd-mmm-yyyy"),
    ("%d-%b-%y", "dd-mmm-yy"),
    ("%b %-d, %Y", "mmm d, yyyy"),
    ("%B %-d, %Y", "mmmm d, yyyy"),
];
const SAMPLE: usize = 200;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Style {
    #[default]
    Plain,
    Number(Digits),
    /// A pattern for `strftime`.
    Date(String),
    /// A workbook's number format.
    Format(String),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Digits {
    pub(super) mark: char,
    group: Option<char>,
    /// Every number has at least so many.
    #[serde(default)]
    places: u32,
    /// What stands before and after the digits.
    positive: (String, String),
    negative: (String, String),
}

/// How one cell is written.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Spelt<T = String> {
    Text(T),
    Format(T),
}

impl Spelt<&str> {
    pub(super) fn owned(&self) -> Spelt {
        match *self {
            Self::Text(text) => Spelt::Text(text.into()),
            Self::Format(code) => Spelt::Format(code.into()),
        }
    }
}

/// The day of a date such as `2026-11-30 14:30`, and the rest.
pub(super) fn day_of(value: Cell<'_>) -> Option<(Date, &str)> {
    let (day, time) = value.as_str()?.split_at_checked(10).filter(|(day, _)| day.as_bytes()[4] == b'-')?;
    let is_time = time.is_empty()
        || (time.starts_with(' ') && time[1..].parse::<jiff::civil::Time>().is_ok() && time.contains(':'));
    Some((day.parse().ok().filter(|_| is_time)?, time))
}

/// Whether a workbook holds it as a number: dates and times of day are too.
pub(super) fn is_numeric(value: Cell) -> bool {
    let is_time =
        |text: &str| text.contains(':') && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    value.is_number() || day_of(value).is_some() || value.as_str().is_some_and(is_time)
}

impl Digits {
    pub(super) fn plain(mark: char) -> Self {
        Self {
            mark,
            group: None,
            places: 0,
            positive: Default::default(),
            negative: ("-".into(), String::new()),
        }
    }

    fn shown_by<'a>(cells: impl Iterator<Item = (Decimal, &'a str)>, mark: char) -> Self {
        let is_digit = |c: char| c.is_ascii_digit();
        let ends = |text: &str| {
            let after = &text[text.trim_end_matches(|c| !is_digit(c)).len()..];
            let before = text.split(is_digit).next().unwrap_or_default().trim_end_matches(mark);
            // The dash of `1.200,-` is its cents.
            let after =
                after.strip_prefix(mark).map_or(after, |rest| rest.trim_start_matches(['-', '–', '—']));
            (before.to_string(), after.to_string())
        };
        let (mut group, mut places, mut samples) = (None, None::<u32>, [None, None]);
        for (number, text) in cells.filter(|(number, _)| !number.is_zero()) {
            let Some((first, last)) = text.find(is_digit).zip(text.rfind(is_digit)) else { continue };
            group = group.or(text[first..last]
                .chars()
                .find(|c| !is_digit(*c) && *c != mark)
                .filter(|_| number.abs() >= Decimal::ONE_THOUSAND));
            let own = if text[last + 1..].starts_with(mark) { 2 } else { number.scale() };
            places = Some(places.map_or(own, |places| places.min(own)));
            samples[usize::from(number.is_sign_negative())].get_or_insert(text);
        }
        let [positive, negative] = samples;
        let (before, after) = ends(number::without_side(positive.or(negative).unwrap_or_default()).0);
        let [before, after] = [before, after].map(|end| end.replace(['+', '-', '−', '–', '(', ')'], ""));
        Self {
            mark,
            group,
            places: places.unwrap_or(0),
            negative: negative.map_or_else(|| (format!("-{before}"), after.clone()), ends),
            positive: positive.map_or((before, after), ends),
        }
    }

    fn padded(&self, mut number: Decimal) -> Decimal {
        number.rescale(number.scale().max(self.places));
        number
    }

    /// Whether it is sure to write this JSON number just so, which spares reading and spelling it.
    pub(super) fn leaves(&self, json: &str) -> bool {
        let Self { mark, group, places, positive, negative } = self;
        let own = json.bytes().rev().position(|byte| byte == b'.').unwrap_or(0);
        let is_bare =
            positive.0.is_empty() && positive.1.is_empty() && negative.0 == "-" && negative.1.is_empty();
        let is_short = json.len() <= 15 && json.bytes().all(|byte| byte <= b'9') && !json.starts_with("-0");
        is_bare && is_short && group.is_none() && (*mark == '.' || own == 0) && own >= *places as usize
    }

    pub(super) fn spell(&self, number: Decimal) -> String {
        let digits = self.padded(number).abs().to_string();
        let (whole, decimals) = digits.split_once('.').unwrap_or((&digits, ""));
        let (before, after) = if number < Decimal::ZERO { &self.negative } else { &self.positive };
        let mut text = before.clone();
        for (at, digit) in whole.chars().enumerate() {
            text.extend(self.group.filter(|_| at > 0 && (whole.len() - at).is_multiple_of(3)));
            text.push(digit);
        }
        text.extend((!decimals.is_empty()).then_some(self.mark));
        text + decimals + after
    }

    /// The number format that shows it so in a workbook.
    fn format(&self, number: Decimal) -> String {
        let places = "0".repeat(self.padded(number).scale() as usize);
        let digits = format!(
            "{}{}{places}",
            if self.group.is_some() { "#,##0" } else { "0" },
            if places.is_empty() { "" } else { "." }
        );
        let quoted = |text: &str| if text.is_empty() { String::new() } else { format!("\"{text}\"") };
        let [positive, negative] = [&self.positive, &self.negative]
            .map(|(before, after)| format!("{}{digits}{}", quoted(before), quoted(after)));
        match negative == format!("\"-\"{positive}") {
            true if digits == "0" && positive == "0" && number.abs() < Decimal::from(1_000_000_000) => {
                GENERAL.into()
            }
            true => positive,
            false => format!("{positive};{negative}"),
        }
    }
}

impl Style {
    /// The style that gives most of these values the way that they were written.
    pub(super) fn shown_by(values: &Column, cells: &[Spelt<&str>], is_workbook: bool, mark: char) -> Self {
        let texts = values.iter().zip(cells).filter_map(|(value, cell)| match cell {
            Spelt::Text(text) => Some((value, text.trim())),
            Spelt::Format(_) => None,
        });
        let has_side =
            |(value, text): (Cell, &str)| value.is_number() && number::without_side(text).1.is_some();
        if is_workbook && !texts.clone().any(has_side) {
            let mut counts = BTreeMap::new();
            for cell in cells {
                if let Spelt::Format(code) = cell {
                    *counts.entry(*code).or_insert(0) += 1;
                }
            }
            Self::Format(
                counts.into_iter().max_by_key(|(_, count)| *count).map_or(GENERAL, |(code, _)| code).into(),
            )
        } else if values.iter().any(Cell::is_number) {
            let numbers = texts.filter(|(_, text)| {
                !text.starts_with(['=', '\'']) && !text.contains("E+") && !text.contains("e+")
            });
            Self::Number(Digits::shown_by(
                numbers.filter_map(|(value, text)| Some((value.number()?, text))),
                mark,
            ))
        } else {
            let days: Vec<(Date, &str)> =
                texts.filter_map(|(value, text)| Some((day_of(value)?.0, text))).take(SAMPLE).collect();
            let fits = |pattern: &&str| {
                days.iter()
                    .filter(|(day, text)| text.starts_with(&day.strftime(*pattern).to_string()))
                    .count()
            };
            let best = DATES.iter().rev().map(|(pattern, _)| *pattern).max_by_key(fits);
            best.filter(|pattern| *pattern != DATES[0].0)
                .map_or(Self::Plain, |pattern| Self::Date(pattern.into()))
        }
    }

    /// The sides that it gives a positive and a negative number.
    pub(super) fn sides(&self) -> [Option<Side>; 2] {
        [100, -100].map(|cents| {
            let text = match self {
                Self::Number(digits) => digits.spell(Decimal::new(cents, 2)),
                Self::Format(code) => as_shown(if cents < 0 { -1.0 } else { 1.0 }, code)?,
                _ => return None,
            };
            number::without_side(&text).1
        })
    }

    /// For digits with no currency and no side.
    pub(super) fn bare(&self) -> Self {
        Self::Number(match self {
            Self::Number(Digits { mark, group, places, .. }) => {
                Digits { group: *group, places: *places, ..Digits::plain(*mark) }
            }
            _ => Digits::plain('.'),
        })
    }

    /// Whether it is sure to write the value as its own text.
    pub(super) fn leaves(&self, value: Cell) -> bool {
        match self {
            Self::Plain => true,
            Self::Number(digits) => !value.is_number() || digits.leaves(value.text()),
            Self::Date(_) | Self::Format(_) => false,
        }
    }

    pub(super) fn spell(&self, value: Cell) -> Spelt {
        Spelt::Text(match (self, value.number(), day_of(value)) {
            (Self::Number(digits), Some(number), _) => digits.spell(number),
            // Two digits would be read back as another century.
            (Self::Date(pattern), _, Some((day, time))) if !(1950..2050).contains(&day.year()) => {
                format!("{}{time}", day.strftime(&pattern.replace("%y", "%Y")))
            }
            (Self::Date(pattern), _, Some((day, time))) => format!("{}{time}", day.strftime(pattern)),
            (Self::Format(code), ..) if is_numeric(value) => return Spelt::Format(code.clone()),
            (Self::Format(_), ..) if matches!(value, Cell::YesNo(_)) => value.text().to_uppercase(),
            _ => value.text().into(),
        })
    }

    /// The number format that shows a number or a date in this style, if the value is one.
    pub(super) fn format(&self, value: Cell) -> Option<String> {
        if let Some(number) = value.number() {
            return Some(if let Self::Number(digits) = self {
                digits.format(number)
            } else {
                Digits::plain('.').format(number)
            });
        }
        let (_, time) = day_of(value)?;
        let (_, code) = DATES
            .iter()
            .find(|(pattern, _)| matches!(self, Self::Date(own) if own == pattern))
            .unwrap_or(&DATES[0]);
        Some(format!("{code}{}", &" hh:mm:ss"[..time.len().min(9)]))
    }
}
