//! A Markdown table as rows of steps.

use super::document::Document;
use crate::format::reading::Reading;
use crate::format::rows::{Columns, Filling};
use crate::format::table::Row;
use crate::problem::Problem;

fn row(document: &Document, at: usize) -> Row {
    let line = &document.lines[at];
    let text = line.text.trim();
    let text = text.strip_prefix('|').unwrap_or(text);
    let mut cells = vec![String::new()];
    for piece in text.strip_suffix('|').unwrap_or(text).split('|') {
        // An escaped bar is a part of its cell.
        match cells.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.replace_range(last.len() - 1.., &format!("|{piece}")),
            None => cells.push(piece.into()),
        }
    }
    Row { line: line.number, cells: cells.into_iter().skip(1).map(Into::into).collect() }
}

fn rows(document: &Document, header: usize) -> impl Iterator<Item = Row> {
    (header + 2..document.lines[header].end).map(|at| row(document, at))
}

fn columns(document: &Document, header: usize) -> Option<Columns> {
    Columns::of(&row(document, header), &rows(document, header).take(20).collect::<Vec<_>>())
}

pub(super) fn holds_steps(document: &Document, header: usize) -> bool {
    columns(document, header).is_some_and(|columns| columns.names_steps)
}

pub(super) fn titles(document: &Document, header: usize) -> Vec<String> {
    let Some(columns) = columns(document, header) else { return Vec::new() };
    rows(document, header).map(|row| columns.title(&row)).collect()
}

/// Adds the rows as steps, and returns a line that keeps the names of the columns.
pub(super) fn add(
    document: &Document,
    header: usize,
    parent: Option<usize>,
    reading: &mut Reading,
) -> Result<String, Problem> {
    let Some(columns) = columns(document, header) else { return Ok(String::new()) };
    Filling::new(&columns, parent, false).add_all(rows(document, header), reading)?;
    Ok(format!("Columns of the table of steps: {}.", columns.names().join(", ")))
}
