//! `table.write`. Text stays text: no cell becomes a formula when the file is opened.

use super::{TABLES, Table, cell, numbers, preview, rows_in_words};
use crate::tools::ToolError;
use crate::tools::args::{Arguments, as_text};
use crate::tools::files::{Change, FileChanger, changing};
use crate::tools::spec::Field;
use countersign_model::risk::Effect;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, XlsxError};
use serde_json::{Value, json};

pub(super) const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

pub(super) fn write() -> FileChanger {
    FileChanger {
        spec: TABLES.tool(
            [
                "table.write",
                "Write a table",
                "Saves rows as a CSV file or an Excel workbook, replacing the file.",
            ],
            [
                Field::text("path", "File", "A name that ends in .csv, .tsv or .xlsx.").with("minLength", 1),
                Field::rows("rows", "Rows", "Usually the rows from an earlier step."),
                Field::texts("columns", "Columns", "Which to write, in order. Leave it out for all.")
                    .optional(),
                Field::text("sheet", "Sheet", "The name of the workbook's sheet.").optional(),
                Field::choice(
                    "separator",
                    "Separator",
                    "With semicolons, numbers get decimal commas.",
                    &["comma", "semicolon"],
                )
                .optional(),
            ],
            [
                Field::whole_number("count", "Number of rows", "How many rows were written."),
                Field::whole_number("bytes", "Size", "How many bytes were written."),
            ],
        ),
        target: "path",
        action: |with| {
            let sentence = format!(
                "Create or replace {} with a table of {}",
                with.text("path"),
                rows_in_words(with, "rows")
            );
            changing(Effect::Write, sentence, with, &["path"])
        },
        change: |call, _| {
            let (with, path) = (call.with, call.with.text("path"));
            let mut table = Table::from(with, "rows");
            if with.contains_key("columns") {
                table.columns = table.named(&with.texts("columns"))?;
            }
            let content = match path.to_lowercase().rsplit('.').next() {
                Some("xlsx") => workbook(&table, &with.text("sheet")).map_err(|cause| cause.to_string()),
                Some("tsv") => separated(&table, b'\t'),
                Some("csv" | "txt") => {
                    separated(&table, if with.text("separator") == "semicolon" { b';' } else { b',' })
                }
                _ => Err("its name does not end in .csv, .tsv or .xlsx".into()),
            };
            let content = content.map_err(|why| {
                ToolError::not_done(
                    format!("{path} cannot be written: {}.", why.trim_end_matches('.')),
                    "Correct the step.",
                )
            })?;
            Ok(Change {
                output: json!({ "count": table.rows.len(), "bytes": content.len() }),
                preview: Some(preview(&table.columns, table.rows.iter().copied(), table.rows.len())),
                content: Some(content),
                mode: None,
            })
        },
    }
}

/// The rows as a workbook with a sheet of that name, or else as CSV.
pub(crate) fn spreadsheet(
    columns: Vec<String>,
    rows: &[super::Row],
    sheet: Option<&str>,
) -> Result<Vec<u8>, String> {
    let table = Table { columns, rows: rows.iter().collect() };
    match sheet {
        Some(name) => workbook(&table, name).map_err(|cause| cause.to_string()),
        None => separated(&table, b','),
    }
}

fn as_csv_cell(value: &Value, separator: u8) -> String {
    match (value, numbers::of(value)) {
        (Value::Number(_), Some(number)) if separator == b';' => number.to_string().replace('.', ","),
        (Value::Number(_), Some(number)) => number.to_string(),
        (Value::String(text), None) if text.trim_start().starts_with(FORMULA_STARTS) && text.len() > 1 => {
            format!("'{text}")
        }
        _ => as_text(value).into_owned(),
    }
}

fn separated(table: &Table, separator: u8) -> Result<Vec<u8>, String> {
    if table.columns.is_empty() {
        return Ok(Vec::new());
    }
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    let header = table.columns.iter().map(|name| as_csv_cell(&name.as_str().into(), separator));
    writer.write_record(header).map_err(|cause| cause.to_string())?;
    for row in &table.rows {
        let cells = table.columns.iter().map(|name| as_csv_cell(cell(row, name), separator));
        writer.write_record(cells).map_err(|cause| cause.to_string())?;
    }
    let bytes = writer.into_inner().map_err(|cause| cause.to_string())?;
    // Without the mark, Excel garbles accents.
    Ok(if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() })
}

fn workbook(table: &Table, name: &str) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    // The same rows must give the same bytes, by which an undo knows the file.
    book.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    let (sheet, bold, day) =
        (book.add_worksheet(), Format::new().set_bold(), Format::new().set_num_format("yyyy-mm-dd"));
    if !name.is_empty() {
        sheet.set_name(name)?;
    }
    for (column, name) in (0..=u16::MAX).zip(&table.columns) {
        sheet.write_string_with_format(0, column, name, &bold)?;
        for (row, values) in (1..).zip(&table.rows) {
            let value = cell(values, name);
            let number = numbers::of(value)
                .filter(|_| value.is_number())
                .and_then(|number| numbers::to_value(number).as_f64());
            let is_day = |text: &&str| text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok();
            let date =
                value.as_str().filter(is_day).and_then(|text| ExcelDateTime::parse_from_str(text).ok());
            match (value, number, date) {
                (_, Some(number), _) => sheet.write_number(row, column, number)?,
                (_, _, Some(date)) => sheet.write_datetime_with_format(row, column, date, &day)?,
                (Value::Bool(yes), ..) => sheet.write_boolean(row, column, *yes)?,
                _ => sheet.write_string(row, column, as_text(value))?,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?.autofit();
    book.save_to_buffer()
}
