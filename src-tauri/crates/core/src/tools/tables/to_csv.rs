//! Rows as CSV. No cell becomes a formula when the file is opened.

use super::formulas;
use super::recall::Recalled;
use super::spelling::{Spelling, usual_mark};
use super::style::{Digits, Spelt, Style, day_of};
use countersign_model::format::table::{GENERAL, as_shown};
use countersign_model::format::text;
use countersign_model::table::Cell;
use countersign_model::value::date;
use countersign_model::value::number::Written;
use encoding_rs::Encoding;
use std::borrow::Cow;

pub(super) struct Csv<'a> {
    pub(super) separator: char,
    /// The step chose the separator, and with it the decimal mark.
    pub(super) is_chosen: bool,
    /// The file, if the rows were read from it.
    pub(super) original: Option<(&'a Spelling, &'a [u8])>,
}

/// What a workbook shows for the value, if that says all of it.
fn shown(value: Cell, code: &str) -> Option<String> {
    /// This format follows the settings of each computer.
    const LOCAL_DATES: [&str; 2] = ["mm-dd-yy", "m/d/yy h:mm"];
    if code == GENERAL || LOCAL_DATES.contains(&code) {
        return None;
    }
    if let Some(number) = value.number() {
        let is_whole =
            |text: &String| Written::parse(text).and_then(|written| written.read('.')) == Some(number);
        return as_shown(value.text().parse().ok()?, code).filter(is_whole);
    }
    let days = super::to_xlsx::moment(value)?.to_excel();
    as_shown(days, code).filter(|text| {
        date::read(text).is_some_and(|it| {
            [it.day_first, it.month_first].iter().flatten().any(|date| value.as_str() == Some(date))
                && day_of(value).is_some()
        })
    })
}

impl Csv<'_> {
    /// The column's decimal mark, if its numbers can be written as they were read.
    fn own_mark(&self, column: &Recalled) -> Option<char> {
        let (read, _) = column.source?;
        let mark = match column.style() {
            Style::Number(digits) => digits.mark,
            Style::Format(_) => '.',
            _ => return None,
        };
        // Without their currencies, its amounts would look alike.
        if column.is_mixed()
            || mark == usual_mark(Some(self.separator))
            || read.spelling.separator == Some(self.separator)
        {
            return Some(mark);
        }
        // Between commas, `1.234` would be read as having decimals unless a cell shows otherwise.
        let shows_mark =
            || column.cells.iter().filter_map(Cell::number).any(|number| ![0, 3].contains(&number.scale()));
        (!self.is_chosen && (self.separator != ',' || shows_mark())).then_some(mark)
    }

    fn text<'a>(column: &Recalled<'a>, row: usize, plain: Option<&Digits>) -> Cow<'a, str> {
        let value = column.cells.get(row);
        let is_as_it_stands = match plain.filter(|_| value.is_number()) {
            Some(digits) => digits.leaves(value.text()),
            None => !column.is_as_read(row) && column.style_at(row).leaves(value),
        };
        if is_as_it_stands && !formulas::looks_like_one(value.text()) {
            return value.text().into();
        }
        Self::spelt(column, row, plain).into()
    }

    fn spelt(column: &Recalled, row: usize, plain: Option<&Digits>) -> String {
        let value = column.cells.get(row);
        if let Some((digits, number)) = plain.zip(value.number()) {
            return digits.spell(number);
        }
        let text = match column.spelt(row) {
            Spelt::Text(text) => text,
            Spelt::Format(code) => shown(value, &code).unwrap_or_else(|| value.text().into()),
        };
        let was_there = column.source.is_some_and(|(read, _)| read.is_target);
        let is_safe = value.plain_number().is_some()
            || (column.is_as_read(row) && (was_there || formulas::is_harmless(&text)));
        if is_safe { text } else { formulas::guarded(text) }
    }

    pub(super) fn write(&self, columns: &[Recalled], rows: usize) -> Result<Vec<u8>, String> {
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.original.and_then(|(_, bytes)| text::decode_with_encoding(bytes).ok());
        let has_returns = before.as_ref().is_some_and(|(text, _)| {
            text.lines().next().is_some_and(|line| text[line.len()..].starts_with('\r'))
        });
        let mut writer = csv::WriterBuilder::new()
            .delimiter(u8::try_from(self.separator).unwrap_or(b','))
            .terminator(if has_returns { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(Vec::new());
        let spelling = self.original.map(|(spelling, _)| spelling);
        if !spelling.is_some_and(|spelling| spelling.lacks_header) {
            let header = columns.iter().map(|column| formulas::guarded(column.heading().into_owned()));
            writer.write_record(header).map_err(|cause| cause.to_string())?;
        }
        let marks: Vec<Option<char>> = columns.iter().map(|column| self.own_mark(column)).collect();
        let plain =
            Digits::plain(marks.iter().find_map(|mark| *mark).unwrap_or(usual_mark(Some(self.separator))));
        let mut record = csv::ByteRecord::new();
        for at in 0..rows {
            let cells = columns
                .iter()
                .zip(&marks)
                .map(|(column, mark)| Self::text(column, at, mark.is_none().then_some(&plain)));
            record.clear();
            cells.for_each(|text| record.push_field(text.as_bytes()));
            writer.write_byte_record(&record).map_err(|cause| cause.to_string())?;
        }
        let table = writer.into_inner().map_err(|cause| cause.to_string())?;
        let around = spelling.map(|spelling| &spelling.around);
        let (above, below) = around.map_or(("", ""), |(above, below)| (above.as_str(), below.as_str()));
        let mut whole = String::from_utf8(table).map_err(|cause| cause.to_string())?;
        whole.insert_str(0, above);
        whole.push_str(below);
        let as_before = self.original.zip(before).filter(|((_, bytes), _)| !bytes.is_ascii()).and_then(
            |((_, bytes), (_, encoding))| {
                let mark = if Encoding::for_bom(bytes).is_some() { "\u{feff}" } else { "" };
                text::encode(&format!("{mark}{whole}"), encoding)
            },
        );
        // Without the mark, Excel garbles accents.
        Ok(as_before.unwrap_or_else(|| {
            if whole.is_ascii() { whole.into_bytes() } else { format!("\u{feff}{whole}").into_bytes() }
        }))
    }
}
