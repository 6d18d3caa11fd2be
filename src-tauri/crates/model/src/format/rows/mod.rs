//! A table whose rows are steps: in a spreadsheet, or in Markdown.

mod columns;
mod filling;
mod purpose;

pub(super) use columns::Columns;
pub(super) use filling::Filling;
pub use purpose::{SheetPurpose, purpose_of};

use super::reading::Reading;
use super::table::{HEADER_WITHIN_ROWS, Row, Sheet};
use super::{Candidate, names};
use crate::plan::SectionKind;
use crate::problem::Problem;
use crate::words::one_line;
use columns::{Column, is_numbering};

/// The header of a sheet that holds steps: the row with the most names that we know.
fn header(sheet: &Sheet) -> Option<(usize, Columns)> {
    let rows = &sheet.rows;
    let columns = |at: usize| Some((at, Columns::of(&rows[at], &rows[at + 1..rows.len().min(at + 21)])?));
    let known = |(_, columns): &(usize, Columns)| {
        (columns.headers.iter().filter(|(_, column)| *column != Column::Other).count(), columns.headers.len())
    };
    let headers = (0..rows.len().min(HEADER_WITHIN_ROWS)).rev().filter_map(columns);
    headers.filter(|header| header.0 + 1 < rows.len() || known(header).0 > 1).max_by_key(known)
}

/// Whether pasted text is rows copied from a spreadsheet.
pub(super) fn looks_like_steps(sheet: &Sheet) -> bool {
    header(sheet).is_some_and(|(at, columns)| at < 4 && columns.names_steps && columns.headers.len() > 1)
}

/// Without a header that we know, the column with the most words is taken for the steps.
fn guessed_header(sheet: &Sheet) -> (usize, Columns) {
    let top = sheet.header();
    let width = sheet.rows.get(top).map_or(0, |row| row.cells.len());
    let words = |index: &usize| {
        sheet.rows.iter().skip(top).take(20).map(|row| row.text(*index).split(' ').count()).sum::<usize>()
    };
    let title = (0..width).rev().max_by_key(words).unwrap_or(0);
    let is_numbers = |index| sheet.rows.iter().skip(top).take(20).all(|row| is_numbering(&row.text(index)));
    let column = |index| {
        if index == title {
            Column::Title
        } else if is_numbers(index) {
            Column::Number
        } else {
            Column::Other
        }
    };
    (
        top,
        Columns {
            headers: (0..width).map(|index| (String::new(), column(index))).collect(),
            title,
            names_steps: false,
            is_explicit: false,
        },
    )
}

fn as_markdown(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let cells =
            (0..row.cells.len()).map(|index| one_line(&row.text(index))).filter(|cell| !cell.is_empty());
        format!("{}{}", if rows.len() > 1 { "- " } else { "" }, cells.collect::<Vec<_>>().join(", "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A lone cell at the left, above the table, is its title. "Exported: Monday" is only a note.
fn title_in(row: &Row, margin: usize) -> Option<String> {
    let text = as_markdown(std::slice::from_ref(row));
    let is_note = text.starts_with('#')
        || super::key_of(&text).is_some_and(|_| text.ends_with(|c: char| c.is_ascii_digit()));
    (row.cells.len() <= margin + 1 && !is_note)
        .then(|| text.strip_prefix("Plan:").unwrap_or(&text).trim().into())
}

pub(super) fn read(sheets: &[Sheet], reading: &mut Reading) -> Result<(), Problem> {
    let mut found: Vec<(usize, usize, Columns)> = Vec::new();
    for (index, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| !sheet.rows.is_empty()) {
        let (first, columns) =
            header(sheet).map_or_else(|| guessed_header(sheet), |(header, columns)| (header + 1, columns));
        found.push((index, first, columns));
    }
    let rank = |(sheet, _, columns): &(usize, usize, Columns)| {
        (
            names::kind(&sheets[*sheet].name) != SectionKind::Other
                || names::is_not_steps(&sheets[*sheet].name),
            !columns.names_steps,
        )
    };
    found.sort_by_key(rank);
    for (sheet, first, columns) in &found {
        let titles = sheets[*sheet].rows[*first..]
            .iter()
            .map(|row| columns.title(row))
            .filter(|title| !title.is_empty());
        reading.candidates.push(Candidate::new(&sheets[*sheet].name, titles.clone().count(), titles));
    }
    let has_header = |columns: &Columns| !columns.names().is_empty();
    let is_guess = found
        .first()
        .is_some_and(|best| !best.2.names_steps || found.get(1).is_some_and(|next| rank(next) == rank(best)));
    let chosen = reading.choose((!found.is_empty()).then_some(0), is_guess).map(|chosen| &found[chosen]);
    reading.plan.title = reading.title_from_file_name();
    for (index, sheet) in sheets.iter().enumerate() {
        let Some((_, first, columns)) = chosen.filter(|(chosen, ..)| *chosen == index) else {
            reading.add_section(names::kind(&sheet.name), &sheet.name, as_markdown(&sheet.rows));
            continue;
        };
        let mut above = &sheet.rows[..first - usize::from(has_header(columns))];
        let margin = columns.headers.iter().take_while(|(name, _)| name.is_empty()).count();
        if let Some(title) = above.first().and_then(|row| title_in(row, margin)) {
            (reading.plan.title, above) = (title, &above[1..]);
        }
        reading.plan.intro = as_markdown(above);
        reading.add_section(SectionKind::Steps, "Steps", String::new());
        Filling::new(columns, None, true).add_all(sheet.rows[*first..].iter().cloned(), reading)?;
    }
    Ok(())
}
