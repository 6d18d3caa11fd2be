//! Tables as people save them: CSV with any usual separator, and Excel workbooks.

use super::text;
use crate::problem::Problem;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use serde_json::{Number, Value};
use std::collections::HashMap;
use std::io::{self, Cursor, Read};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// A workbook is a zip archive, so a small file can unpack to a huge one.
const MAX_UNPACKED_BYTES: u64 = 100 * 1024 * 1024;
const MAX_CELLS: usize = 5_000_000;
/// How far down the header is looked for.
pub(super) const HEADER_WITHIN_ROWS: usize = 50;

/// The rows of a CSV file or of one worksheet, without the empty ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// Empty for CSV.
    pub name: String,
    /// What separates the cells of a CSV file. A semicolon usually comes with decimal commas.
    pub separator: Option<char>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The line of the file, or the row of the worksheet, from 1.
    pub line: u32,
    /// CSV cells are text as written. A workbook also has numbers and booleans, and its dates are
    /// text such as `2026-11-30`. An empty cell is empty text, and those at the end are left off.
    pub cells: Vec<Value>,
}

impl Row {
    /// A cell as trimmed text.
    pub fn text(&self, column: usize) -> String {
        match self.cells.get(column) {
            Some(Value::String(text)) => text::with_ordinary_spaces(text.trim()).into_owned(),
            Some(other) => other.to_string(),
            None => String::new(),
        }
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !is_empty(cell)).count()
    }
}

impl Sheet {
    /// The index of the row that names the columns. The rows above it are titles and notes.
    pub fn header(&self) -> usize {
        let widths: Vec<usize> = self.rows.iter().take(HEADER_WITHIN_ROWS).map(Row::filled).collect();
        let usual =
            most_common(widths.iter().copied().filter(|width| *width > 1)).map_or(1, |(width, _)| width);
        widths.iter().position(|width| *width >= usual.min(2) && width * 3 > usual * 2).unwrap_or(0)
    }
}

/// Reads a CSV file as one sheet, or every visible sheet of a workbook that has any rows.
pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Problem> {
    match is_workbook(bytes) {
        true => read_workbook(bytes),
        false => Ok(vec![read_csv(&text::decode(bytes)?)?]),
    }
}

const OLD_OFFICE_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(OLD_OFFICE_FILE)
}

fn is_empty(cell: &Value) -> bool {
    cell.as_str().is_some_and(|text| text.trim().is_empty())
}

/// The value that occurs most, the larger of equals, and how often.
fn most_common(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = HashMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(value, count)| (*count, *value))
}

fn too_large() -> Problem {
    Problem::error(
        "The table has more than 5 million cells or 100 MB of content, which is the limit.",
        "Delete the rows, columns and sheets that are not needed, or split it into several files.",
    )
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Text in memory, split at an ASCII character, has no way to fail.
    reader.into_records().map_while(Result::ok)
}

/// The separator that gives the most rows of one width. Of equals the comma loses, as it also occurs in prose.
fn sniff(text: &str) -> u8 {
    let fit = |separator: &u8| {
        let widths = records(text, *separator).take(HEADER_WITHIN_ROWS).map(|record| record.len());
        most_common(widths.filter(|width| *width > 1)).map(|(width, rows)| (rows, *separator != b',', width))
    };
    SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

pub(super) fn read_csv(text: &str) -> Result<Sheet, Problem> {
    let text = if text.contains('\n') { text.into() } else { text::with_unix_line_ends(text) };
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let (separator, body, mut line) = match first.trim_matches(['"', '\r']).to_ascii_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', separator, ..] if separator.is_ascii() => (*separator, rest, 2),
        _ => (sniff(&text), &*text, 1),
    };
    let (mut rows, mut cells, mut counted) = (Vec::new(), 0, 0);
    let body_bytes = body.as_bytes();
    for record in records(body, separator) {
        // A record's position is where the one before it ended, which may be several empty lines up.
        let mut start = record.position().map_or(counted, |position| position.byte() as usize);
        start += body_bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += body_bytes[counted..start].iter().filter(|byte| **byte == b'\n').count();
        counted = start;
        cells += record.len();
        if cells > MAX_CELLS {
            return Err(too_large());
        }
        push_row(&mut rows, text::line_number(line), record.iter().map(Value::from).collect());
    }
    if ends_in_quotes(&body_bytes[counted..], separator) {
        let problem = Problem::error(
            "A cell starts with a quotation mark that is never closed, so the rest of the file would be one cell.",
            "Close the quotation mark, or remove it.",
        );
        return Err(problem.on_line(text::line_number(line)));
    }
    Ok(Sheet { name: String::new(), separator: Some(separator.into()), rows })
}

fn ends_in_quotes(last_record: &[u8], separator: u8) -> bool {
    let (mut inside, mut may_open) = (false, true);
    for byte in last_record {
        let toggles = *byte == b'"' && (inside || may_open);
        inside ^= toggles;
        may_open = !inside && (toggles || *byte == separator);
    }
    inside
}

fn push_row(rows: &mut Vec<Row>, line: u32, mut cells: Vec<Value>) {
    cells.truncate(cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |last| last + 1));
    if !cells.is_empty() {
        rows.push(Row { line, cells });
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        format!("The file cannot be read as an Excel workbook ({cause})."),
        "Save a spreadsheet as .xlsx or CSV without a password, and a document as Markdown or plain text.",
    )
}

fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if archive.decompressed_size().is_some_and(|claimed| claimed > MAX_UNPACKED_BYTES.into()) {
        return Err(too_large());
    }
    // The sizes that an archive claims can be false.
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?.take(left + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

fn read_workbook(bytes: &[u8]) -> Result<Vec<Sheet>, Problem> {
    if bytes.starts_with(OLD_OFFICE_FILE) {
        return Err(unreadable("it has a password, or is in an older format"));
    }
    check_unpacked_size(bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = (book.sheets_metadata().iter())
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let (mut sheets, mut all_cells, mut all_text) = (Vec::new(), 0, 0);
    for name in names {
        // Cell by cell, because one value in a far corner would make the whole range enormous.
        let mut reader = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        let (mut rows, mut line, mut cells) = (Vec::new(), 0, Vec::new());
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            let (row, column, value) = (row.saturating_add(1), column as usize, cell_value(cell.get_value()));
            if is_empty(&value) {
                continue;
            }
            if row != line {
                push_row(&mut rows, line, std::mem::take(&mut cells));
                line = row;
            }
            all_cells += (column + 1).saturating_sub(cells.len());
            all_text += value.as_str().map_or(0, str::len) as u64;
            if all_cells > MAX_CELLS || all_text > MAX_UNPACKED_BYTES {
                return Err(too_large());
            }
            cells.resize(cells.len().max(column + 1), "".into());
            cells[column] = value;
        }
        push_row(&mut rows, line, cells);
        if !rows.is_empty() {
            sheets.push(Sheet { name, separator: None, rows });
        }
    }
    Ok(sheets)
}

fn cell_value(cell: &DataRef) -> Value {
    match cell {
        DataRef::Int(number) => (*number).into(),
        DataRef::Float(number) => number_as_shown(*number),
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

/// A spreadsheet shows 15 digits, so that its sum of 0.1 and 0.2 is 0.3.
fn number_as_shown(number: f64) -> Value {
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    rounded.to_string().parse::<Number>().map_or_else(|_| number.to_string().into(), Value::Number)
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
