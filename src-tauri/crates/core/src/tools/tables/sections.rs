//! A report names a customer or an account once, above its rows. Each of those rows is given the name.

use super::labels::is_total_of;
use super::layout::Layout;
use super::lines::{Cell, EMPTY, Line, Look};

/// The column for headings that have none to themselves.
const NAME: &str = "Section";

struct Heading {
    line: u32,
    at: usize,
    cell: Cell,
    /// The line of the total that names it.
    total: Option<u32>,
}

fn put(line: &mut Line, at: usize, cell: Cell) {
    line.cells.resize(line.cells.len().max(at + 1), EMPTY.clone());
    line.cells[at] = cell;
}

/// The lines that have nothing but a name, in the order of the file.
fn headings(layout: &Layout) -> Vec<Heading> {
    let mut totals: Vec<&Line> = layout.between.iter().filter(|line| line.count() > 1).collect();
    totals.sort_by_key(|line| line.number);
    let heading = |line: &Line| {
        let (at, cell) = line.filled().next().filter(|_| line.count() == 1)?;
        let is_title = layout.above.iter().any(|title| title.says_the_same_as(line));
        (matches!(cell.look, Look::Words | Look::Code) && !is_title).then(|| {
            let below = &totals[totals.partition_point(|total| total.number < line.number)..];
            let names_it =
                |total: &&&Line| total.filled().any(|(_, label)| is_total_of(&label.text, &cell.text));
            let total = below.iter().find(names_it).map(|total| total.number);
            Heading { line: line.number, at, cell: cell.clone(), total }
        })
    };
    let mut headings: Vec<Heading> = layout.rows.iter().chain(&layout.between).filter_map(heading).collect();
    headings.sort_by_key(|heading| heading.line);
    headings
}

/// The totals must have been set aside.
pub(super) fn carry_down(layout: &mut Layout) {
    let full_rows = layout.rows.iter().filter(|line| line.count() > 1);
    let indent = full_rows.filter_map(|line| Some(line.filled().next()?.0)).min().unwrap_or(0);
    let mut headings = headings(layout);
    let has_own_column = headings.iter().any(|heading| heading.at < indent);
    headings.retain(|heading| if has_own_column { heading.at < indent } else { heading.total.is_some() });
    // One heading tells no rows apart, and is not worth a new column.
    if !has_own_column && (headings.len() < 2 || layout.header.is_empty()) {
        return;
    }
    let added = (!has_own_column).then(|| layout.width());
    let is_heading = |line: &mut Line| headings.binary_search_by_key(&line.number, |it| it.line).is_ok();
    let lines: Vec<Line> = layout.rows.extract_if(.., is_heading).collect();
    layout.between.extend(lines);
    // An inner section comes later, and so has the last word.
    for (index, heading) in headings.iter().enumerate() {
        let next = || headings[index + 1..].iter().find(|next| next.at <= heading.at).map(|next| next.line);
        let end = heading.total.or_else(next).unwrap_or(u32::MAX);
        let first = layout.rows.partition_point(|line| line.number < heading.line);
        for line in layout.rows[first..].iter_mut().take_while(|line| line.number < end) {
            put(line, added.unwrap_or(heading.at), heading.cell.clone());
        }
    }
    if let Some((at, header)) = added.zip(layout.header.first_mut()) {
        put(header, at, Cell::written(NAME, Look::Words));
    }
}
