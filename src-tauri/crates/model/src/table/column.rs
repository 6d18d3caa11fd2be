//! The cells of one column, in one piece of memory.

use super::Cell;
use rust_decimal::Decimal;
use serde_json::Value as Json;
use std::fmt::Write;
use std::sync::Arc;

/// The low bits of a cell's mark say what it is, and the others where its text ends.
pub(super) const KIND_BITS: u32 = 3;
pub(super) const KIND: u64 = (1 << KIND_BITS) - 1;
/// The row has no such name, which a list of records can have and a file cannot.
const ABSENT: u64 = 0;
const NULL: u64 = 1;
const NO: u64 = 2;
const YES: u64 = 3;
const NUMBER: u64 = 4;
const TEXT: u64 = 5;
const NESTED: u64 = 6;

/// A column that is being made.
#[derive(Debug, Default, PartialEq)]
pub struct Cells {
    pub(super) text: String,
    pub(super) marks: Vec<u64>,
}

impl Cells {
    fn end(&mut self, kind: u64) {
        self.marks.push((self.text.len() as u64) << KIND_BITS | kind);
    }

    pub fn push(&mut self, cell: Cell) {
        let (kind, text) = match cell {
            Cell::Null => (NULL, ""),
            Cell::YesNo(yes) => (if yes { YES } else { NO }, ""),
            Cell::Number(text) => (NUMBER, text),
            Cell::Text(text) => (TEXT, text),
            Cell::Nested(text) => (NESTED, text),
        };
        self.text.push_str(text);
        self.end(kind);
    }

    pub fn push_number(&mut self, number: Decimal) {
        // Writing to a text cannot fail.
        _ = write!(self.text, "{number}");
        self.end(NUMBER);
    }

    pub fn push_json(&mut self, json: &Json) {
        match json {
            Json::Null => self.push(Cell::Null),
            Json::Bool(yes) => self.push(Cell::YesNo(*yes)),
            Json::Number(number) => self.push(Cell::Number(number.as_str())),
            Json::String(text) => self.push(Cell::Text(text)),
            nested => self.push(Cell::Nested(&nested.to_string())),
        }
    }

    pub(super) fn push_present(&mut self, cell: Option<Cell>) {
        match cell {
            Some(cell) => self.push(cell),
            None => self.end(ABSENT),
        }
    }
}

/// A clone shares its cells.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column(pub(super) Arc<Cells>);

impl Column {
    pub fn len(&self) -> usize {
        self.0.marks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.marks.is_empty()
    }

    /// Null where the row has no such cell.
    pub fn get(&self, row: usize) -> Cell<'_> {
        self.present(row).unwrap_or(Cell::Null)
    }

    /// The cell, if the row has one.
    pub fn present(&self, row: usize) -> Option<Cell<'_>> {
        let Cells { text, marks } = &*self.0;
        let mark = *marks.get(row)?;
        let start = row.checked_sub(1).map_or(0, |before| marks[before] >> KIND_BITS);
        let text = text.get(start as usize..(mark >> KIND_BITS) as usize)?;
        Some(match mark & KIND {
            NULL => Cell::Null,
            NO => Cell::YesNo(false),
            YES => Cell::YesNo(true),
            NUMBER => Cell::Number(text),
            TEXT => Cell::Text(text),
            NESTED => Cell::Nested(text),
            _ => return None,
        })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cell<'_>> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The cells of these rows, in this order.
    pub fn take(&self, rows: &[usize]) -> Self {
        if rows.iter().copied().eq(0..self.len()) {
            return self.clone();
        }
        let mut cells = Cells::default();
        rows.iter().for_each(|row| cells.push_present(self.present(*row)));
        cells.into()
    }

    /// The same, with empty text for no row, and where a row has no such cell.
    pub fn take_or_empty(&self, rows: &[Option<usize>]) -> Self {
        let is_full = || self.0.marks.iter().all(|mark| mark & KIND != ABSENT);
        if rows.iter().copied().eq((0..self.len()).map(Some)) && is_full() {
            return self.clone();
        }
        rows.iter().map(|row| row.and_then(|row| self.present(row)).unwrap_or(Cell::Text(""))).collect()
    }

    /// The texts of all its cells with nothing between them, to search them at once.
    pub fn all_text(&self) -> &str {
        &self.0.text
    }

    pub fn has_nested(&self) -> bool {
        self.0.marks.iter().any(|mark| mark & KIND == NESTED)
    }
}

impl From<Cells> for Column {
    fn from(mut cells: Cells) -> Self {
        cells.text.shrink_to_fit();
        cells.marks.shrink_to_fit();
        Self(Arc::new(cells))
    }
}

impl<'a> FromIterator<Cell<'a>> for Column {
    fn from_iter<I: IntoIterator<Item = Cell<'a>>>(all: I) -> Self {
        let mut cells = Cells::default();
        all.into_iter().for_each(|cell| cells.push(cell));
        cells.into()
    }
}

impl FromIterator<Json> for Column {
    fn from_iter<I: IntoIterator<Item = Json>>(all: I) -> Self {
        let mut cells = Cells::default();
        all.into_iter().for_each(|json| cells.push_json(&json));
        cells.into()
    }
}
