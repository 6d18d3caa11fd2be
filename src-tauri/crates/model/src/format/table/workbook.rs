//! Workbooks in `.xlsx` and `.xlsm`.

use super::parts::Parts;
use super::shown::{self, GENERAL};
use super::{MAX_CELLS, Sheet, is_empty, push_row, too_large};
use crate::problem::Problem;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};
use serde_json::Value;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

/// A workbook is a zip archive, so a small file can unpack to a huge one.
const MAX_UNPACKED_BYTES: u64 = 100 * 1024 * 1024;

pub(super) struct Zipped<'a> {
    book: Xlsx<Cursor<&'a [u8]>>,
    parts: Parts<'a>,
    /// How many cells, and bytes of text, have been read from all of its sheets.
    read: (usize, u64),
}

pub struct Tab {
    pub name: String,
    pub is_hidden: bool,
    /// A chart can have a tab of its own.
    pub has_cells: bool,
}

impl<'a> Zipped<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        check_unpacked_size(bytes)?;
        let book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { book, parts: Parts::open(bytes)?, read: (0, 0) })
    }

    pub fn tabs(&self) -> Vec<Tab> {
        tabs_of(self.book.sheets_metadata())
    }

    /// Whether it has comments, charts, pictures or macros.
    pub fn has_attachments(&self) -> bool {
        self.parts.has_attachments
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet, Problem> {
        let mut looks = self.parts.looks(name)?;
        // Cell by cell, because one value in a far corner would make the whole range enormous.
        let mut reader = self.book.worksheet_cells_reader(name).map_err(unreadable)?;
        let code = |style: &Style| Some(Arc::<str>::from(&*style.number_format.as_ref()?.format_code));
        let codes: Vec<_> =
            reader.styles().iter().map(|style| code(style).filter(|code| &**code != GENERAL)).collect();
        let formats: Vec<_> = codes.iter().map(|code| code.as_deref().and_then(shown::parse)).collect();
        let (mut rows, mut line, mut cells) = (Vec::new(), 0, Vec::new());
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            let (row, column) = (row.saturating_add(1), column as usize);
            let value = shown::value(cell.get_value(), formats.get(style).and_then(Option::as_ref));
            if is_empty(&value) || looks.unsaved.contains(&(row, column)) {
                continue;
            }
            if row != line {
                push_row(&mut rows, line, std::mem::take(&mut cells));
                line = row;
            }
            self.read.0 += (column + 1).saturating_sub(cells.len());
            self.read.1 += value.as_str().map_or(0, str::len) as u64;
            if self.read.0 > MAX_CELLS || self.read.1 > MAX_UNPACKED_BYTES {
                return Err(too_large());
            }
            if let (DataRef::Int(_) | DataRef::Float(_) | DataRef::DateTime(_), Some(Some(code))) =
                (cell.get_value(), codes.get(style))
            {
                looks.formats.insert((row, column), code.clone());
            }
            cells.resize(cells.len().max(column + 1), Value::from(""));
            cells[column] = value;
        }
        push_row(&mut rows, line, cells);
        Ok(Sheet { name: name.into(), separator: None, rows, looks })
    }
}

pub(super) fn tabs_of(sheets: &[calamine::Sheet]) -> Vec<Tab> {
    let tab = |sheet: &calamine::Sheet| Tab {
        name: sheet.name.clone(),
        is_hidden: sheet.visible != SheetVisible::Visible,
        has_cells: sheet.typ == SheetType::WorkSheet,
    };
    sheets.iter().map(tab).collect()
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        format!("The file cannot be read as an Excel workbook ({cause})."),
        "Save a spreadsheet as .xlsx or CSV without a password, and a document as .docx or plain text.",
    )
}

pub(super) fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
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
