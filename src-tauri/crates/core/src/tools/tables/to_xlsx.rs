//! Rows as a workbook of one sheet.

use super::formulas;
use super::recall::Recalled;
use super::style::{Spelt, Style, is_numeric};
use super::units::number_beside_unit;
use countersign_model::format::table::GENERAL;
use countersign_model::table::Cell;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, XlsxError};

/// A date or a time as a workbook holds it.
pub(super) fn moment(value: Cell) -> Option<ExcelDateTime> {
    ExcelDateTime::parse_from_str(value.as_str().filter(|_| is_numeric(value))?).ok()
}

/// A workbook holds 15 digits.
fn number(value: Cell) -> Option<f64> {
    if let Some(text) = value.as_str() {
        return number_beside_unit(text)?.to_string().parse().ok();
    }
    value.number().filter(|number| {
        number.normalize().mantissa().unsigned_abs() < 10u128.pow(15) || number.scale() > 4
    })?;
    value.text().parse().ok()
}

/// Text, or the number format for a number or a date.
fn spelt(column: &Recalled, row: usize, value: Cell) -> Spelt {
    let (style, spelt) = (column.style_at(row), column.spelt(row));
    let of_its_own = || style.format(value).map(Spelt::Format);
    match (&spelt, style) {
        (Spelt::Format(code), _) if code == GENERAL && !value.is_number() => {
            of_its_own().unwrap_or(Spelt::Text(value.text().into()))
        }
        (Spelt::Format(_), _) | (_, Style::Format(_)) => spelt,
        (Spelt::Text(text), _) => of_its_own().unwrap_or_else(|| {
            Spelt::Text(
                formulas::without_guard(text).filter(|_| column.is_as_read(row)).unwrap_or(text).into(),
            )
        }),
    }
}

pub(super) fn write(columns: &[Recalled], rows: usize, name: &str) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    // The same rows must give the same bytes, by which an undo knows the file.
    book.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    let (sheet, bold) = (book.add_worksheet(), Format::new().set_bold());
    if !name.is_empty() {
        sheet.set_name(name)?;
    }
    let has_header = !columns
        .iter()
        .filter_map(|column| column.source)
        .any(|(read, _)| read.is_target && read.spelling.lacks_header);
    for (at, column) in (0..=u16::MAX).zip(columns) {
        if has_header {
            sheet.write_string_with_format(0, at, column.heading(), &bold)?;
        }
        for (line, row) in (u32::from(has_header)..).zip(0..rows) {
            let value = column.cells.get(row);
            let numeric = number(value).or_else(|| moment(value).map(|moment| moment.to_excel()));
            match (value, spelt(column, row, value), numeric) {
                (Cell::YesNo(yes), ..) => sheet.write_boolean(line, at, yes)?,
                (_, Spelt::Format(code), Some(number)) if code == GENERAL => {
                    sheet.write_number(line, at, number)?
                }
                (_, Spelt::Format(code), Some(number)) => {
                    sheet.write_number_with_format(line, at, number, &Format::new().set_num_format(code))?
                }
                (_, Spelt::Format(_), None) => sheet.write_string(line, at, value.text())?,
                (_, Spelt::Text(text), _) => sheet.write_string(line, at, text)?,
            };
        }
    }
    sheet.set_freeze_panes(has_header.into(), 0)?.autofit();
    for (at, _) in
        (0..=u16::MAX).zip(columns).filter(|(_, column)| column.source.is_some_and(|(_, it)| it.is_hidden))
    {
        sheet.set_column_hidden(at)?;
    }
    book.save_to_buffer()
}
