//! The looks of an `.ods` workbook's sheets. Each cell holds the text that it shows, from which its format is told.

use super::Noted;
use crate::format::table::parts::{Archive, Seen, attribute, walk};
use crate::format::table::workbook::unreadable;
use crate::format::table::{MAX_CELLS, Merged, too_large};
use crate::problem::Problem;
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use quick_xml::events::BytesStart;
use std::ops::Range;
use std::sync::Arc;

pub(super) const MAIN: &str = "content.xml";
/// LibreOffice saves a yes or no from another format as a number in this format.
pub(super) const YES_NO: &str = "BOOLEAN";
/// A file says how often a row or a column is repeated, up to the end of the sheet.
const MOST_LINES: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

/// `2026-11-30T14:30:00` as `2026-11-30 14:30`.
pub(super) fn moment(text: &str) -> String {
    let Ok(moment) = text.parse::<DateTime>() else { return text.into() };
    let pattern = match moment.time() {
        time if time == Time::midnight() => "%Y-%m-%d",
        time if time.second() == 0 => "%Y-%m-%d %H:%M",
        _ => "%Y-%m-%d %H:%M:%S",
    };
    moment.strftime(pattern).to_string()
}

/// `PT14H30M00S` as `14:30`.
pub(super) fn clock(text: &str) -> String {
    let Some(all) = text.parse::<SignedDuration>().ok().filter(|it| !it.is_negative()) else {
        return text.into();
    };
    match (all.as_hours(), all.as_mins() % 60, all.as_secs() % 60) {
        (hours, minutes, 0) => format!("{hours:02}:{minutes:02}"),
        (hours, minutes, seconds) => format!("{hours:02}:{minutes:02}:{seconds:02}"),
    }
}

/// A cell that has a value or a formula, and those that repeat it.
struct Filled {
    lines: Range<u32>,
    columns: Range<u32>,
    kind: String,
    value: String,
    currency: Option<String>,
    is_formula: bool,
    shown: String,
}

impl Filled {
    /// A number format that shows the same digits, and the same currency or code.
    fn code(&self) -> Option<String> {
        match self.kind.as_str() {
            "date" if moment(&self.value).contains(' ') => return Some("yyyy-mm-dd hh:mm".into()),
            "date" => return Some("yyyy-mm-dd".into()),
            "time" => return Some("[h]:mm".into()),
            "percentage" => return Some("0.00%".into()),
            "float" if ["TRUE", "FALSE"].contains(&self.shown.as_str()) => return Some(YES_NO.into()),
            _ => {}
        }
        let (number, is_digit) = (self.value.parse::<f64>().ok()?.abs(), |c: char| c.is_ascii_digit());
        let digits = |text: &str| text.chars().filter(|c| is_digit(*c)).collect::<String>();
        let shown = digits(&self.shown);
        let places = (0..=15usize).find(|&places| digits(&format!("{number:.places$}")) == shown);
        let amount = format!("0.{}", "0".repeat(places.unwrap_or(0)));
        let amount = amount.trim_end_matches('.');
        if self.kind == "currency" {
            let sign =
                self.shown.trim_matches(|c: char| is_digit(c) || c.is_whitespace() || ".,-−()'’".contains(c));
            let sign =
                Some(sign).filter(|it| !it.is_empty() && !it.contains(is_digit)).or(self.currency.as_deref());
            return Some(format!("[${}]{amount}", sign?));
        }
        if places.is_none() && shown.starts_with('0') && shown.parse() == Ok(number) {
            let part = |c: char| if is_digit(c) { "0".into() } else { format!("\\{c}") };
            return Some(self.shown.chars().map(part).collect());
        }
        places.filter(|places| *places > 0).map(|_| amount.into())
    }

    fn note(self, sheet: &mut Noted) {
        let code = self.code().map(Arc::<str>::from);
        for place in self.lines.flat_map(|line| self.columns.clone().map(move |at| (line, at as usize))) {
            sheet.cell(place, code.as_ref(), self.is_formula);
            sheet.looks.unsaved.extend(self.kind.is_empty().then_some(place));
        }
    }
}

/// The next so many, as the attribute says.
fn next(after: u32, element: &BytesStart, count: &str, most: u32) -> Range<u32> {
    let count = attribute(element, count).and_then(|count| count.parse().ok()).unwrap_or(1);
    after..after.saturating_add(count).min(most + 1)
}

pub(super) fn sheets(archive: &mut Archive) -> Result<Vec<Noted>, Problem> {
    let (mut sheets, mut filled, mut count) = (Vec::<Noted>::new(), None::<Filled>, 0usize);
    let (mut lines, mut columns, mut described) = (1..1, 0..0, 0..0);
    let is_hidden = |it: &BytesStart| attribute(it, "visibility").is_some_and(|it| it != "visible");
    let walked = walk(archive, MAIN, |seen| {
        let (name, element) = match (seen, &mut filled) {
            (Seen::Text(text), Some(cell)) => return cell.shown += text,
            // A comment's paragraphs come before the cell's own.
            (Seen::Element("p", _), Some(cell)) => return cell.shown.clear(),
            (Seen::Element(name, element), _) if name.contains("table") && count <= MAX_CELLS => {
                (name, element)
            }
            _ => return,
        };
        if let Some((cell, sheet)) = filled.take().zip(sheets.last_mut()) {
            cell.note(sheet);
        }
        match (name, sheets.last_mut()) {
            ("table", _) => {
                sheets.push(Noted::default());
                (lines, described) = (1..1, 0..0);
            }
            ("table-column", Some(sheet)) => {
                described = next(described.end, element, "number-columns-repeated", MOST_COLUMNS);
                let hidden = described.start as usize..=described.end.saturating_sub(1) as usize;
                sheet.looks.hidden_columns.extend(is_hidden(element).then_some(hidden));
            }
            ("table-row", Some(sheet)) => {
                (lines, columns) = (next(lines.end, element, "number-rows-repeated", MOST_LINES), 0..0);
                if is_hidden(element) {
                    count += lines.len();
                    sheet.looks.hidden_rows.extend(lines.clone());
                }
            }
            ("table-cell" | "covered-table-cell", Some(sheet)) => {
                columns = next(columns.end, element, "number-columns-repeated", MOST_COLUMNS);
                let down = next(lines.start, element, "number-rows-spanned", MOST_LINES);
                let across = next(columns.start, element, "number-columns-spanned", MOST_COLUMNS);
                if down.len() * across.len() > 1 {
                    let columns = across.start as usize..=across.end as usize - 1;
                    sheet.looks.merged.push(Merged { lines: down.start..=down.end - 1, columns });
                }
                let (kind, is_formula) =
                    (attribute(element, "value-type"), attribute(element, "formula").is_some());
                if kind.is_some() || is_formula {
                    count = count.saturating_add(lines.len().saturating_mul(columns.len()));
                    filled = (count <= MAX_CELLS).then(|| Filled {
                        lines: lines.clone(),
                        columns: columns.clone(),
                        kind: kind.unwrap_or_default(),
                        value: attribute(element, "value")
                            .or(attribute(element, "date-value"))
                            .unwrap_or_default(),
                        currency: attribute(element, "currency"),
                        is_formula,
                        shown: String::new(),
                    });
                }
            }
            _ => {}
        }
    });
    walked.map_err(|_| unreadable("it has a password, or is damaged"))?;
    if let Some((cell, sheet)) = filled.zip(sheets.last_mut()) {
        cell.note(sheet);
    }
    if count > MAX_CELLS { Err(too_large()) } else { Ok(sheets) }
}
