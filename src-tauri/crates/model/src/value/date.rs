//! Dates as people type them, rewritten like `2026-11-30` so that they compare and sort.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, fmt::rfc2822};
use std::cmp::Ordering;
use std::fmt;

/// In English, German, French, Spanish, Italian, Dutch and Portuguese.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];

/// What a cell means if the day comes first, and if the month does. Often these are the same.
#[derive(Clone)]
pub struct Readings {
    pub day_first: Option<String>,
    pub month_first: Option<String>,
}

fn month_named(word: &str) -> Option<i8> {
    let word = Some(word).filter(|word| word.starts_with(char::is_alphabetic))?.to_lowercase();
    let is_start = |name: &str| word.chars().count() >= 3 && name.starts_with(&word);
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(is_start));
    months.next().filter(|_| months.next().is_none()).map(|(number, _)| number)
}

/// The month's name in the language of the example, if that has December in German or French.
pub(super) fn month_as_in(example: &str, month: i8) -> Option<String> {
    const NAMES: [&str; 2] = [
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    ];
    let names = NAMES.iter().find(|names| example.split(' ').any(|word| names.ends_with(word)))?;
    names.split(' ').nth(usize::try_from(month - 1).ok()?).map(String::from)
}

/// Splits `30/11/2026 2:30 PM` into its date and ` 14:30`.
fn without_time(cell: &str) -> Option<(&str, String)> {
    let Some(colon) = cell.find(':') else { return Some((cell, String::new())) };
    let (date, time) = cell.split_at(cell[..colon].rfind(' ')?);
    let formats = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];
    let time = formats.iter().find_map(|format| Time::strptime(format, time.trim()).ok())?;
    Some((date, time.strftime(if time.second() == 0 { " %H:%M" } else { " %H:%M:%S" }).to_string()))
}

pub fn read(cell: &str) -> Option<Readings> {
    readings(cell, false)
}

/// Like [`read`], for a cell that is known to be a date, so that `02.11.26` is no version.
pub fn read_known(cell: &str) -> Option<Readings> {
    read(cell).or_else(|| readings(cell, true))
}

fn readings(cell: &str, is_known: bool) -> Option<Readings> {
    if let [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _] = cell.as_bytes()
        && cell.parse::<Date>().is_ok_and(|day| (1900..2200).contains(&day.year()))
    {
        return Some(Readings { day_first: Some(cell.into()), month_first: Some(cell.into()) });
    }
    let (date, time) = without_time(cell)?;
    let parts: Vec<&str> = date.split(['/', '.', '-', ' ', ',']).filter(|part| !part.is_empty()).collect();
    let [first, second, third] = parts[..] else { return None };
    let has_name = month_named(first).or(month_named(second)).is_some();
    let spell = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year @ 1900..2200) => year,
            // Without a slash or a month's name, 10.11.12 is as likely a version or a code.
            (2, year) if is_known || has_name || date.contains('/') => {
                year + if year < 50 { 2000 } else { 1900 }
            }
            _ => return None,
        };
        let day = day.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse().ok()?;
        Some(format!("{}{time}", Date::new(year, month_named(month).or(month.parse().ok())?, day).ok()?))
    };
    let (day_first, month_first) = (spell(third, second, first), spell(third, first, second));
    let certain = if first.len() == 4 && first.parse::<u16>().is_ok() {
        spell(first, second, third)
    } else if has_name || (date.contains('.') && !is_known) {
        day_first.or(month_first)
    } else {
        return (day_first.is_some() || month_first.is_some()).then_some(Readings { day_first, month_first });
    };
    certain.map(|date| Readings { day_first: Some(date.clone()), month_first: Some(date) })
}

/// `2026-11-30 14:30:05` for `2026-11-30T14:30:05+01:00`, since a spreadsheet knows no time zones.
pub fn on_its_clock(text: &str) -> Option<String> {
    let [moment, _] = moments(Some(text).filter(|text| text.as_bytes().get(10) == Some(&b'T'))?)?;
    Some(Moment { zone: None, ..moment? }.written())
}

/// A day, with or without a time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Moment {
    pub(super) day: Date,
    time: Option<Time>,
    zone: Option<Offset>,
}

/// What a text means if the day comes first, and if the month does. It also reads what programs write.
pub(super) fn moments(text: &str) -> Option<[Option<Moment>; 2]> {
    let standard = |text: &str| {
        let pieces = Pieces::parse(Some(text).filter(|text| text.as_bytes().get(4) == Some(&b'-'))?).ok()?;
        Some(Moment { day: pieces.date(), time: pieces.time(), zone: pieces.to_numeric_offset() })
    };
    let in_a_header = || {
        let zoned = rfc2822::parse(Some(text).filter(|text| text.contains(':'))?).ok()?;
        Some(Moment { day: zoned.date(), time: Some(zoned.time()), zone: Some(zoned.offset()) })
    };
    standard(text).or_else(in_a_header).map(|certain| [Some(certain); 2]).or_else(|| {
        let Readings { day_first, month_first } = read(text)?;
        Some([day_first, month_first].map(|reading| standard(&reading?)))
    })
}

impl Moment {
    /// The same time on another day.
    pub(super) fn on(self, day: Date) -> Self {
        Self { day, ..self }
    }

    /// In its own zone, so that it stays on its day.
    pub(super) fn written(self) -> String {
        match (self.time, self.zone) {
            (None, _) => self.day.to_string(),
            (Some(time), None) if time.second() == 0 => format!("{} {}", self.day, time.strftime("%H:%M")),
            (Some(time), None) => format!("{} {time}", self.day),
            (Some(time), Some(zone)) => {
                Pieces::from(self.day.to_datetime(time)).with_offset(zone).to_string()
            }
        }
    }

    /// When it begins, in universal time if it names its zone.
    pub(super) fn start(self) -> DateTime {
        let local = self.day.to_datetime(self.time.unwrap_or_default());
        local.saturating_sub(SignedDuration::from_secs(self.zone.map_or(0, Offset::seconds).into()))
    }

    /// A day includes all its hours. Nothing if the answer depends on a time zone that only one of them names.
    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        const FURTHEST_ZONE: SignedDuration = SignedDuration::from_hours(14);
        if self.time.is_none() || other.time.is_none() {
            return Some(self.day.cmp(&other.day));
        }
        let is_near = self.start().duration_since(other.start()).abs() <= FURTHEST_ZONE;
        (self.zone.is_some() == other.zone.is_some() || !is_near).then(|| self.start().cmp(&other.start()))
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.time, self.zone) {
            (None, _) => write!(f, "{}", self.day),
            (Some(time), None) => write!(f, "{} {time}", self.day),
            (Some(_), Some(_)) => write!(f, "{}Z", self.start()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for cell in [
            "2026-11-03",
            "2026/11/3",
            "3.11.2026",
            "3 Nov 2026",
            "November 3rd, 2026",
            "03-Nov-26",
            "03/11/26",
        ] {
            assert_eq!(read(cell).unwrap().day_first.unwrap(), "2026-11-03", "{cell}");
        }
        assert_eq!(read("11/30/2026 2:30 PM").unwrap().month_first.unwrap(), "2026-11-30 14:30");
        for other in ["1.10.12", "20-00-00", "31/31/2026", "555-123-2026"] {
            assert!(read(other).is_none(), "{other}");
        }
    }
}
