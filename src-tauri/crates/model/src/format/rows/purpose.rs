//! Tells a spreadsheet that lists steps from one that holds data.

use super::columns::{Column, is_numbering};
use super::header;
use crate::format::MAX_BYTES;
use crate::format::table::{self, Row, Sheet};
use crate::value::{Kind, Value};
use serde::Serialize;
use specta::Type;

const SAMPLE: usize = 20;

/// A workbook is the greatest of what its sheets are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SheetPurpose {
    Data,
    Unclear,
    Steps,
}

/// A file that cannot be read counts as steps, since importing it says what is wrong.
pub fn purpose_of(bytes: &[u8]) -> SheetPurpose {
    if bytes.len() > MAX_BYTES {
        return SheetPurpose::Data;
    }
    let sheets = table::read(bytes).unwrap_or_default();
    let purposes: Vec<_> = sheets.iter().filter(|sheet| !sheet.rows.is_empty()).map(of_sheet).collect();
    purposes.into_iter().max().unwrap_or(SheetPurpose::Steps)
}

fn of_sheet(sheet: &Sheet) -> SheetPurpose {
    let named = header(sheet);
    let first = named.as_ref().map_or_else(|| sheet.header(), |(at, _)| *at) + 1;
    let rows: Vec<&Row> = sheet.rows.iter().skip(first).take(SAMPLE).collect();
    let mostly = |column: usize, test: &dyn Fn(&str) -> bool| {
        let cells: Vec<String> =
            rows.iter().map(|row| row.text(column)).filter(|it| !it.is_empty()).collect();
        cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len()
    };
    let is_number = |cell: &str| Value::from(cell).kind() == Kind::Number;
    let is_address = |cell: &str| cell.contains('@') && !cell.contains(' ');
    let has_data = |column: usize| mostly(column, &is_number) || mostly(column, &is_address);
    let Some((_, columns)) = named.filter(|(_, columns)| columns.names_steps) else {
        // Without a header that says so, only sentences could be steps.
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let has_sentences = (0..width).any(|column| mostly(column, &|cell| cell.split(' ').count() > 2));
        let has_data = (0..width).any(|it| has_data(it) && !(it == 0 && mostly(it, &is_numbering)));
        return if has_sentences && !has_data { SheetPurpose::Unclear } else { SheetPurpose::Data };
    };
    let mut others = columns.headers.iter().enumerate().filter(|(_, (_, column))| *column == Column::Other);
    let has = |column| columns.find(column).is_some();
    match (columns.is_explicit, others.any(|(at, _)| has_data(at))) {
        _ if has(Column::Needs) || has(Column::Key("with")) => SheetPurpose::Steps,
        (true, false) => SheetPurpose::Steps,
        (false, true) => SheetPurpose::Data,
        _ => SheetPurpose::Unclear,
    }
}
