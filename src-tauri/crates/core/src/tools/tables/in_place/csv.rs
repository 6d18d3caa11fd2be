//! Changes cells in the text of a CSV file. All other text stays as it is.

use crate::tools::tables::book::Rows;
use countersign_model::format::text;
use countersign_model::problem::Problem;
use encoding_rs::{Encoding, UTF_8};
use std::collections::BTreeMap;

pub(super) struct Field {
    pub(super) line: u32,
    pub(super) column: usize,
    pub(super) text: String,
}

/// The cells of the row that the text starts with, as they are written, and the length of that row.
fn record(text: &str, separator: char) -> (Vec<String>, usize) {
    let (mut cells, mut start) = (Vec::new(), 0);
    loop {
        let mut end = start;
        // A doubled quotation mark closes the cell and opens it again.
        while text[end..].starts_with('"') {
            end = text[end + 1..].find('"').map_or(text.len(), |at| end + at + 2);
        }
        end = text[end..].find([separator, '\r', '\n']).map_or(text.len(), |at| end + at);
        cells.push(text[start..end].to_string());
        if !text[end..].starts_with(separator) {
            return (cells, end);
        }
        start = end + separator.len_utf8();
    }
}

/// Quoted if it must be, or if the cell that it follows is quoted without need.
fn quoted(text: &str, separator: char, model: Option<&String>) -> String {
    let needs = |text: &str| text.contains([separator, '"', '\r', '\n']);
    let inside = model.and_then(|it| it.strip_prefix('"')?.strip_suffix('"'));
    match needs(text) || inside.is_some_and(|it| !needs(it)) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.into(),
    }
}

fn changed_text(old: &str, separator: char, rows: Rows, fields: &[Field]) -> String {
    let ends = old.match_indices(if old.contains('\n') { '\n' } else { '\r' }).map(|(at, _)| at + 1);
    let starts: Vec<usize> = [0].into_iter().chain(ends).collect();
    let start_of = |line: u32| {
        let start = starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(old.len());
        old.len() - old[start..].trim_start_matches('\r').len()
    };
    let (last, length) = record(&old[start_of(rows.last)..], separator);
    let end_of_last = start_of(rows.last) + length;
    let around = if end_of_last < old.len() { &old[end_of_last..] } else { &old[..start_of(rows.last)] };
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| match end_of_last < old.len() {
        true => around.starts_with(end),
        false => around.ends_with(end),
    });

    let mut by_line = BTreeMap::<u32, Vec<&Field>>::new();
    fields.iter().for_each(|field| by_line.entry(field.line).or_default().push(field));
    let (mut new, mut done) = (String::with_capacity(old.len()), 0);
    for (line, fields) in by_line {
        let is_new = line > rows.last;
        let start = if is_new { end_of_last } else { start_of(line) };
        let (mut cells, length) = match is_new {
            true => (last.iter().map(|above| quoted("", separator, Some(above))).collect(), 0),
            false => record(&old[start..], separator),
        };
        let width = fields.iter().map(|it| it.column + 1).chain(is_new.then_some(rows.width as usize)).max();
        cells.resize(cells.len().max(width.unwrap_or(0)), String::new());
        for field in fields {
            cells[field.column] = quoted(&field.text, separator, cells.get(field.column));
        }
        new += &old[done..start.max(done)];
        new.extend(is_new.then(|| line_end.unwrap_or("\n")));
        new += &cells.join(&separator.to_string());
        done = done.max(start + length);
    }
    new + &old[done..]
}

/// A field below the last row is in a new row.
pub(super) fn changed(
    bytes: &[u8],
    separator: char,
    rows: Rows,
    fields: &[Field],
) -> Result<Vec<u8>, Problem> {
    let (old, encoding) = text::decode_with_encoding(bytes)?;
    let new = changed_text(&old, separator, rows, fields);
    // Without the mark, Excel garbles them.
    let gains_accents = encoding == UTF_8 && old.is_ascii() && !new.is_ascii();
    let mark = if gains_accents || Encoding::for_bom(bytes).is_some() { "\u{feff}" } else { "" };
    text::encode(&format!("{mark}{new}"), encoding).ok_or_else(|| {
        let message =
            format!("It is saved as {}, which lacks some of the characters to write.", encoding.name());
        Problem::error(message, "Open it, and save it as UTF-8.")
    })
}
