//! CSV and its kin.

use super::{HEADER_WITHIN_ROWS, Looks, MAX_CELLS, Row, Sheet, most_common, too_large};
use crate::format::text;
use crate::problem::Problem;
use crate::value::number::Written;
use csv::StringRecord;
use serde_json::Value;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Text in memory, split at an ASCII character, has no way to fail.
    reader.into_records().map_while(Result::ok)
}

fn is_number(cell: &str) -> bool {
    Written::parse(cell).is_some()
}

/// The separator that gives the most rows of one width. A row counts twice if it leaves no other separator in
/// its cells. Of equals the comma loses, as it also occurs in prose.
fn sniff(text: &str) -> u8 {
    let is_clean = |cell: &str| !cell.contains([';', '\t']);
    let fit = |separator: &u8| {
        let rows: Vec<StringRecord> = records(text, *separator).take(HEADER_WITHIN_ROWS).collect();
        let (width, count) = most_common(rows.iter().map(StringRecord::len).filter(|width| *width > 1))?;
        let is_clean =
            |cell: &str| is_clean(cell) && (*separator == b',' || !cell.contains(',') || is_number(cell));
        let clean = rows.iter().filter(|row| row.len() == width && row.iter().all(is_clean)).count();
        Some((count + clean, *separator != b',', width))
    };
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).take(HEADER_WITHIN_ROWS);
    let is_one_column =
        lines.next().is_some_and(|header| !header.bytes().any(|byte| SEPARATORS.contains(&byte)))
            && lines.clone().any(|line| line.contains(','))
            && lines.all(is_number);
    if is_one_column { b';' } else { SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',') }
}

pub fn read_csv(text: &str) -> Result<Sheet, Problem> {
    let mut rows = Vec::new();
    let keep = |line, cells: &[&str]| {
        rows.push(Row { line, cells: cells.iter().copied().map(Value::from).collect() })
    };
    let (separator, looks) = scan(text, (MAX_CELLS, too_large), keep)?;
    Ok(Sheet { name: String::new(), separator: Some(separator), rows, looks })
}

/// Shows `visit` the line and the cells of each [`Row`], and gives the separator. It keeps none, so it can take more.
pub fn scan_csv(text: &str, visit: impl FnMut(u32, &[&str])) -> Result<(char, Looks), Problem> {
    let too_large = || {
        Problem::error(
            "The table has more than 20 million cells, which is the limit.",
            "Delete the rows and columns that are not needed, or split it into several files.",
        )
    };
    scan(text, (20_000_000, too_large), visit)
}

fn scan(
    text: &str,
    (most_cells, too_large): (usize, fn() -> Problem),
    mut visit: impl FnMut(u32, &[&str]),
) -> Result<(char, Looks), Problem> {
    let text = if text.contains('\n') { text.into() } else { text::with_unix_line_ends(text) };
    let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let (separator, body, mut line) = match first.trim_matches(['"', '\r']).to_ascii_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', separator, ..] if separator.is_ascii() => (*separator, rest, 2),
        _ => (sniff(&text), &*text, 1),
    };
    let (mut looks, mut all_cells, mut counted) = (Looks::default(), 0, 0);
    let position = |record: &StringRecord| record.position().map(|position| position.byte() as usize);
    let mut records = records(body, separator).peekable();
    while let Some(record) = records.next() {
        // A record's position is where the one before it ended, which may be several empty lines up.
        let end = records.peek().and_then(position).unwrap_or(body.len());
        let source = body.get(position(&record).unwrap_or(counted)..end).unwrap_or_default();
        let source = source.trim_start_matches(['\r', '\n']);
        line += body[counted..end - source.len()].matches('\n').count();
        counted = end - source.len();
        all_cells += record.len();
        if all_cells > most_cells {
            return Err(too_large());
        }
        let line = text::line_number(line);
        let cells = cells_of(&record, source.trim_end_matches(['\r', '\n']), separator.into()).ok_or_else(|| {
            let message = "A cell starts with a quotation mark that is never closed, so it would swallow what follows.";
            Problem::error(message, "Close the quotation mark, or remove it.").on_line(line)
        })?;
        let filled = cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        if filled < cells.len() {
            looks.widths.insert(line, cells.len());
        }
        if filled > 0 {
            visit(line, &cells[..filled]);
        }
    }
    Ok((separator.into(), looks))
}

/// The record's cells, or nothing if a stray quotation mark has joined cells or rows.
fn cells_of<'a>(record: &'a StringRecord, source: &'a str, separator: char) -> Option<Vec<&'a str>> {
    if !source.contains('"') || (is_quoted_well(source, separator) && !holds_rows(record, source, separator))
    {
        return Some(record.iter().collect());
    }
    // In `"Big" order`, the marks are a part of the text.
    let pieces: Vec<&str> = source.split(separator).collect();
    let is_harmless = pieces.len() == record.len()
        && !source.contains('\n')
        && pieces.iter().all(|piece| !piece.starts_with('"') || piece[1..].contains('"'));
    let cell = |(piece, cell)| if is_quoted_well(piece, separator) { cell } else { piece };
    is_harmless.then(|| pieces.into_iter().zip(record).map(cell).collect())
}

/// Whether each cell that starts with a quotation mark also ends with one.
fn is_quoted_well(source: &str, separator: char) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum At {
        Start,
        Bare,
        Quoted,
        Closed,
    }
    let next = |at: At, character: char| match (at, character) {
        (At::Quoted, '"') => Some(At::Closed),
        (At::Start | At::Closed, '"') | (At::Quoted, _) => Some(At::Quoted),
        _ if character == separator => Some(At::Start),
        (At::Closed, other) => other.is_whitespace().then_some(At::Closed),
        _ => Some(At::Bare),
    };
    source.chars().try_fold(At::Start, next).is_some_and(|end| end != At::Quoted)
}

/// Two stray marks, as in `"rush` and a later `5"`, make one cell of lines that are each a whole row.
fn holds_rows(record: &StringRecord, source: &str, separator: char) -> bool {
    let lines = source.lines().filter(|line| !line.is_empty());
    let lines: Vec<Vec<&str>> = lines.map(|line| line.split(separator).collect()).collect();
    let has_numbers = |at: usize| lines.iter().all(|cells| is_number(cells[at].trim_matches('"')));
    lines.len() > 1
        && record.len() > 1
        && lines.iter().all(|cells| cells.len() == record.len())
        && (lines.len() > 2 || (0..record.len()).any(has_numbers))
}
