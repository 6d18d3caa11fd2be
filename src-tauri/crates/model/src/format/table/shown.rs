//! A workbook's cells, as their number formats show them.

use calamine::{DataRef, ExcelDateTime};
use rust_decimal::Decimal;
use serde_json::{Number, Value};
use ssfmt::ast::FormatPart;
use ssfmt::{FormatOptions, NumberFormat};

/// The format of a cell that has none.
pub const GENERAL: &str = "General";
/// As in Excel.
const LONGEST_FORMAT: usize = 255;

/// A number format that every spreadsheet knows by its number, spelt as in the standard.
pub fn built_in(id: u32) -> Option<&'static str> {
    if id == 14 { Some("mm-dd-yy") } else { ssfmt::format_code_from_id(id) }
}

pub(super) fn parse(code: &str) -> Option<NumberFormat> {
    NumberFormat::parse(Some(code).filter(|code| code.len() <= LONGEST_FORMAT)?).ok()
}

/// What a spreadsheet shows for a number, or for a date's count of days, in this format.
pub fn as_shown(number: f64, code: &str) -> Option<String> {
    Some(parse(code)?.try_format(number, &FormatOptions::default()).ok()?.trim().into())
}

pub(super) fn value(cell: &DataRef, format: Option<&NumberFormat>) -> Value {
    match cell {
        DataRef::Int(number) => (*number).into(),
        DataRef::Float(number) => format
            .and_then(|format| as_code(*number, format))
            .unwrap_or_else(|| as_number(*number, format.map_or(0, places))),
        DataRef::Bool(value) => (*value).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.as_str().into()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::DateTime(moment) => moment_as_text(moment).into(),
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Empty => "".into(),
    }
}

fn parts(format: &NumberFormat) -> &[FormatPart] {
    format.sections().first().map_or(&[], |section| &section.parts)
}

fn is_zero_or_digit(part: &&FormatPart) -> bool {
    matches!(part, FormatPart::Digit(digit) if digit.is_required())
}

/// A format such as `00000` or `"INV-"0000` makes a code of a whole number.
fn as_code(number: f64, format: &NumberFormat) -> Option<Value> {
    let is_of_a_code = |part: &FormatPart| {
        matches!(
            part,
            FormatPart::Digit(_)
                | FormatPart::Literal(_)
                | FormatPart::EscapedLiteral(_)
                | FormatPart::Locale(_)
        )
    };
    let is_code =
        parts(format).iter().all(is_of_a_code) && parts(format).iter().filter(is_zero_or_digit).count() > 1;
    let shown = || format.try_format(number, &FormatOptions::default()).ok();
    (is_code && number >= 0.0 && number.fract() == 0.0).then(shown)?.map(Value::from)
}

fn places(format: &NumberFormat) -> u32 {
    let is_scaled = |part: &FormatPart| matches!(part, FormatPart::Percent | FormatPart::Scientific { .. });
    let decimals = parts(format).iter().skip_while(|part| !matches!(part, FormatPart::DecimalPoint));
    if parts(format).iter().any(is_scaled) { 0 } else { decimals.filter(is_zero_or_digit).map(|_| 1).sum() }
}

/// A spreadsheet shows 15 digits, so that its sum of 0.1 and 0.2 is 0.3. A format adds places, and takes none away.
fn as_number(number: f64, places: u32) -> Value {
    let digits = format!("{number:.14e}").parse().unwrap_or(number).to_string();
    let padded = Decimal::from_str_exact(&digits).map(|mut exact| {
        exact.rescale(exact.scale().max(places));
        exact.to_string()
    });
    padded.unwrap_or(digits).parse::<Number>().map_or_else(|_| number.to_string().into(), Value::Number)
}

fn moment_as_text(moment: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if !(0.0..LAST_DAY).contains(&days) {
        return days.to_string();
    }
    let clock = |hour: u64, minute: u64, second: u64| match second {
        0 => format!("{hour:02}:{minute:02}"),
        _ => format!("{hour:02}:{minute:02}:{second:02}"),
    };
    if moment.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return clock(seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {}", clock(hour.into(), minute.into(), second.into()))
        }
    }
}
