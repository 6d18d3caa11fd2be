//! Tables as people save them: CSV with any usual separator, and workbooks.

mod any_format;
mod other;
mod parts;
mod separated;
mod shown;
mod workbook;

pub use any_format::Workbook;
pub use separated::{read_csv, scan_csv};
pub use shown::{GENERAL, as_shown, built_in};
pub use workbook::Tab;

use super::text;
use crate::problem::Problem;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

const MAX_CELLS: usize = 5_000_000;
/// How far down the header is looked for.
pub const HEADER_WITHIN_ROWS: usize = 50;

/// The rows of a CSV file or of one worksheet, without the empty ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// Empty for CSV.
    pub name: String,
    /// What separates the cells of a CSV file. A semicolon usually comes with decimal commas.
    pub separator: Option<char>,
    pub rows: Vec<Row>,
    pub looks: Looks,
}

/// What a sheet shows besides its values. A cell is named by its line, and its column from 0.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Looks {
    pub hidden_rows: HashSet<u32>,
    pub hidden_columns: Vec<RangeInclusive<usize>>,
    pub merged: Vec<Merged>,
    pub formulas: BTreeSet<(u32, usize)>,
    /// Formulas that sum up, average or count the cells above them.
    pub summaries: BTreeSet<(u32, usize)>,
    /// Formulas that no spreadsheet has worked out yet. Their cells are empty.
    pub unsaved: BTreeSet<(u32, usize)>,
    pub has_links: bool,
    /// Drop-down lists, and other rules for what may be typed.
    pub has_entry_rules: bool,
    /// The number formats, such as `0.00`, of numbers and dates that have one.
    pub formats: HashMap<(u32, usize), Arc<str>>,
    /// How many cells a line of CSV has, if some at its end are empty.
    pub widths: HashMap<u32, usize>,
}

/// Cells that look like one. Only the first holds the value.
#[derive(Debug, Clone, PartialEq)]
pub struct Merged {
    pub lines: RangeInclusive<u32>,
    pub columns: RangeInclusive<usize>,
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
    pub(super) fn header(&self) -> usize {
        let widths: Vec<usize> = self.rows.iter().take(HEADER_WITHIN_ROWS).map(Row::filled).collect();
        let usual =
            most_common(widths.iter().copied().filter(|width| *width > 1)).map_or(1, |(width, _)| width);
        widths.iter().position(|width| *width >= usual.min(2) && width * 3 > usual * 2).unwrap_or(0)
    }
}

/// Reads a CSV file as one sheet, or every visible sheet of a workbook that has any rows.
pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Problem> {
    if !is_workbook(bytes) {
        return Ok(vec![read_csv(&text::decode(bytes)?)?]);
    }
    let mut book = Workbook::open(bytes)?;
    let shown = book.tabs().into_iter().filter(|tab| tab.has_cells && !tab.is_hidden);
    let sheets: Vec<Sheet> = shown.map(|tab| book.sheet(&tab.name)).collect::<Result<_, _>>()?;
    Ok(sheets.into_iter().filter(|sheet| !sheet.rows.is_empty()).collect())
}

const OLD_OFFICE_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn is_workbook(bytes: &[u8]) -> bool {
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

fn push_row(rows: &mut Vec<Row>, line: u32, mut cells: Vec<Value>) {
    cells.truncate(cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |last| last + 1));
    if !cells.is_empty() {
        rows.push(Row { line, cells });
    }
}
