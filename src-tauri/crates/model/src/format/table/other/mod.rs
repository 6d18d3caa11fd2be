//! Workbooks in `.xls`, `.xlsb` and `.ods`. calamine gives their values, and a file here for each gives how they look.

mod ods;
mod xls;
mod xlsb;

use super::shown::{self, GENERAL};
use super::workbook::{check_unpacked_size, tabs_of, unreadable};
use super::{Looks, MAX_CELLS, OLD_OFFICE_FILE, Sheet, Tab, is_empty, push_row, too_large};
use crate::problem::Problem;
use calamine::{Data, DataRef, Ods, Reader, Sheets, Xls, Xlsb};
use serde_json::Value;
use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

pub(super) struct Other<'a> {
    book: Sheets<Cursor<&'a [u8]>>,
    /// In the order of the tabs.
    looks: Vec<Looks>,
}

/// A sheet's looks, as far as they have been read.
#[derive(Default)]
struct Noted {
    looks: Looks,
    /// How far down and across its values go.
    extent: (u32, usize),
}

impl Noted {
    fn cell(&mut self, place: (u32, usize), code: Option<&Arc<str>>, is_formula: bool) {
        self.extent = (self.extent.0.max(place.0), self.extent.1.max(place.1.saturating_add(1)));
        self.looks.formats.extend(code.map(|code| (place, code.clone())));
        self.looks.formulas.extend(is_formula.then_some(place));
    }

    /// calamine holds each cell of this, also the empty ones.
    fn size(&self) -> usize {
        (self.extent.0 as usize).saturating_mul(self.extent.1)
    }
}

/// The number format of each style, from the number of its format and the workbook's own formats.
fn codes(styles: &[u16], own: &HashMap<u16, String>) -> Vec<Option<Arc<str>>> {
    let code = |id: &u16| own.get(id).map(String::as_str).or(shown::built_in((*id).into()));
    styles
        .iter()
        .map(|id| code(id).filter(|code| !code.eq_ignore_ascii_case(GENERAL)).map(Arc::from))
        .collect()
}

/// A whole number of so many bytes, the lowest first. Bytes that are missing count as zero.
fn number(data: &[u8], at: usize, length: usize) -> u32 {
    data.iter().skip(at).take(length).rev().fold(0, |sum, byte| (sum << 8) | u32::from(*byte))
}

fn wide_text(data: &[u8], at: usize, length: usize) -> String {
    let pairs = data.get(at..).unwrap_or_default().as_chunks::<2>().0.iter().take(length);
    String::from_utf16_lossy(&pairs.map(|pair| u16::from_le_bytes(*pair)).collect::<Vec<_>>())
}

fn value(data: &Data, format: Option<&ssfmt::NumberFormat>) -> Value {
    let cell = match data {
        Data::Int(number) => DataRef::Float(*number as f64),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(yes) => DataRef::Bool(*yes),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => return ods::moment(text).into(),
        Data::DurationIso(text) => return ods::clock(text).into(),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    };
    shown::value(&cell, format)
}

impl<'a> Other<'a> {
    /// Nothing if it is in none of these formats.
    pub(super) fn open(bytes: &'a [u8]) -> Result<Option<Self>, Problem> {
        let within_limit =
            |sheets: Vec<Noted>| match sheets.iter().map(Noted::size).fold(0, usize::saturating_add) {
                0..=MAX_CELLS => Ok(sheets.into_iter().map(|sheet| sheet.looks).collect::<Vec<_>>()),
                _ => Err(too_large()),
            };
        let file = Cursor::new(bytes);
        if bytes.starts_with(OLD_OFFICE_FILE) {
            let looks = within_limit(xls::sheets(bytes)?)?;
            return Ok(Some(Self { looks, book: Sheets::Xls(Xls::new(file).map_err(unreadable)?) }));
        }
        let mut archive = zip::ZipArchive::new(file.clone()).map_err(unreadable)?;
        if archive.index_for_name(xlsb::MAIN).is_some() {
            check_unpacked_size(bytes)?;
            let looks = within_limit(xlsb::sheets(&mut archive)?)?;
            Ok(Some(Self { looks, book: Sheets::Xlsb(Xlsb::new(file).map_err(unreadable)?) }))
        } else if archive.index_for_name(ods::MAIN).is_some() {
            check_unpacked_size(bytes)?;
            let looks = within_limit(ods::sheets(&mut archive)?)?;
            Ok(Some(Self { looks, book: Sheets::Ods(Ods::new(file).map_err(unreadable)?) }))
        } else {
            Ok(None)
        }
    }

    pub(super) fn tabs(&self) -> Vec<Tab> {
        tabs_of(self.book.sheets_metadata())
    }

    pub(super) fn sheet(&mut self, name: &str) -> Result<Sheet, Problem> {
        let tab = self.book.sheets_metadata().iter().position(|tab| tab.name == name);
        let mut looks = tab.and_then(|at| self.looks.get(at)).cloned().unwrap_or_default();
        let range = self.book.worksheet_range(name).map_err(unreadable)?;
        let ((top, left), mut rows, mut formats) =
            (range.start().unwrap_or_default(), Vec::new(), HashMap::new());
        for (line, row) in (top.saturating_add(1)..=u32::MAX).zip(range.rows()) {
            let mut cells = vec![Value::from(""); left as usize];
            for data in row {
                let place = (line, cells.len());
                let code = looks.formats.get(&place);
                let format =
                    code.map(|code| &*formats.entry(code.clone()).or_insert_with(|| shown::parse(code)));
                let value = match code.filter(|code| &***code == ods::YES_NO) {
                    Some(_) => Value::Bool(*data != Data::Float(0.0)),
                    None => value(data, format.and_then(Option::as_ref)),
                };
                if matches!(data, Data::String(_) | Data::Error(_)) || value.is_boolean() || is_empty(&value)
                {
                    looks.formats.remove(&place);
                }
                cells.push(if looks.unsaved.contains(&place) { "".into() } else { value });
            }
            push_row(&mut rows, line, cells);
        }
        Ok(Sheet { name: name.into(), separator: None, rows, looks })
    }
}
