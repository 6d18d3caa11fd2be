//! A value as a cell holds it.

use super::address::{Spot, name_of};
use crate::tools::tables::style::day_of;
use crate::tools::tables::units::number_beside_unit;
use countersign_model::format::table::as_shown;
use countersign_model::table::Cell;
use jiff::civil::{Date, Time, date};
use quick_xml::escape::partial_escape;

pub(super) const LONGEST_TEXT: usize = 32_767;
/// How many days later the count starts in a workbook that counts from 1904.
pub(super) const DAYS_TO_1904: f64 = 1462.0;

pub(super) enum Content {
    Empty,
    YesNo(bool),
    Number(String),
    /// A count of days, and the format for it if the sheet has none.
    Moment(f64, &'static str),
    Text(String),
}

fn part_of_day(time: &str) -> Option<f64> {
    let time: Time = Some(time).filter(|it| it.contains(':') && it.len() <= 8)?.parse().ok()?;
    Some(time.duration_since(Time::midnight()).as_secs_f64() / 86_400.0)
}

/// The days in `37:30`, which a format such as `[h]:mm` shows.
fn duration(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    Some(f64::from(hours.parse::<u32>().ok()?) / 24.0 + part_of_day(&format!("00:{rest}"))?)
}

/// Nothing for a day before the workbook's count begins. That of 1900 is off by one until March.
fn days(day: Date, counts_from_1904: bool) -> Option<f64> {
    let days = (day.duration_since(date(1899, 12, 30)).as_hours() / 24) as f64;
    match counts_from_1904 {
        true => Some(days - DAYS_TO_1904).filter(|days| *days >= 1.0),
        false => Some(days).filter(|days| *days > 60.0),
    }
}

/// The number that this format shows as the text, such as 7 for `INV-0007`.
fn number_behind(text: &str, code: &str) -> Option<String> {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let whole = digits.parse::<u64>().ok().filter(|_| digits.len() <= 15).map(|number| number.to_string());
    let is_shown =
        |number: &String| number.parse().ok().and_then(|it| as_shown(it, code)).as_deref() == Some(text);
    let candidates = [whole, number_beside_unit(text).map(|number| number.to_string())];
    candidates.into_iter().flatten().filter(|number| number != text).find(is_shown)
}

/// XML cannot hold control characters, so a workbook spells them like `_x0007_`.
fn spelt_out(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let looks_spelt = text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        let is_barred = matches!(character, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
        match looks_spelt || is_barred {
            true => spelt += &format!("_x{:04X}_", u32::from(character)),
            false => spelt.push(character),
        }
    }
    partial_escape(spelt).into_owned()
}

impl Content {
    /// `code` is the cell's number format, and `shows_dates` whether that is one for dates or times.
    pub(super) fn of(value: Cell, code: &str, shows_dates: bool, counts_from_1904: bool) -> Self {
        let text = value.text();
        if let Some(number) = value.number() {
            // A workbook holds 15 digits. A longer fraction may be rounded, but no account number.
            let fits = number.normalize().mantissa().unsigned_abs() < 10u128.pow(15) || number.scale() > 4;
            return if fits && code != "@" {
                Self::Number(number.to_string())
            } else {
                Self::Text(text.into())
            };
        }
        if let Some((day, time)) = day_of(value)
            && let Some(days) = days(day, counts_from_1904)
        {
            return match part_of_day(time.trim()) {
                Some(part) => Self::Moment(days + part, "yyyy-mm-dd hh:mm"),
                None if time.is_empty() => Self::Moment(days, "yyyy-mm-dd"),
                None => Self::Text(text.into()),
            };
        }
        let counts_hours = code.to_ascii_lowercase().contains("[h");
        match (value, if counts_hours { duration(text) } else { part_of_day(text).filter(|_| shows_dates) }) {
            (Cell::YesNo(yes), _) => Self::YesNo(yes),
            _ if text.is_empty() => Self::Empty,
            (_, Some(part)) => Self::Moment(part, "hh:mm"),
            _ => number_behind(text, code)
                .filter(|_| !shows_dates)
                .map_or_else(|| Self::Text(text.into()), Self::Number),
        }
    }

    /// The whole cell. Text stands in it, so that the workbook's list of texts stays as it is.
    pub(super) fn xml(&self, prefix: &str, spot: Spot, style: usize) -> String {
        let value = |value: &dyn std::fmt::Display| format!("<{prefix}v>{value}</{prefix}v>");
        match self {
            Self::Empty => cell(prefix, spot, style, "", ""),
            Self::YesNo(yes) => cell(prefix, spot, style, r#" t="b""#, &value(&u8::from(*yes))),
            Self::Number(number) => cell(prefix, spot, style, "", &value(number)),
            Self::Moment(days, _) => cell(prefix, spot, style, "", &value(days)),
            Self::Text(text) => {
                let text = format!(r#"<{prefix}t xml:space="preserve">{}</{prefix}t>"#, spelt_out(text));
                inline_text(prefix, spot, style, &text)
            }
        }
    }
}

pub(super) fn inline_text(prefix: &str, spot: Spot, style: usize, xml: &str) -> String {
    cell(prefix, spot, style, r#" t="inlineStr""#, &format!("<{prefix}is>{xml}</{prefix}is>"))
}

pub(super) fn cell(prefix: &str, spot: Spot, style: usize, attributes: &str, inner: &str) -> String {
    format!(r#"<{prefix}c r="{}" s="{style}"{attributes}>{inner}</{prefix}c>"#, name_of(spot))
}
