//! A workbook as it looks: which sheet, its merged cells, its hidden rows, and formulas without a result.

use super::failed;
use super::layout::Layout;
use super::lines::{Doubt, EMPTY, Line, Look};
use crate::tools::ToolError;
use crate::tools::args::Arguments;
use crate::tools::files::unreadable;
use countersign_model::format::table::{Looks, Merged, Sheet, Workbook};
use countersign_model::plan::Args;
use countersign_model::tool::Answer;
use countersign_model::value::folded;
use countersign_model::words;

const COVERS: &[&str] =
    &["cover", "readme", "read me", "info", "about", "instructions", "notes", "deckblatt"];
/// In the name of a column whose numbers are names.
const NAMING: &[&str] =
    &["id", "no", "nr", "number", "nummer", "code", "ref", "year", "order", "invoice", "account"];

/// The sheet that the step names, or else the first that is visible and not empty.
pub(super) fn choose(book: &mut Workbook, wanted: &str, path: &str) -> Result<Sheet, ToolError> {
    let tabs: Vec<_> = book.tabs().into_iter().filter(|tab| tab.has_cells).collect();
    let shown: Vec<String> = tabs.iter().filter(|tab| !tab.is_hidden).map(|tab| tab.name.clone()).collect();
    let answers =
        shown.iter().map(|name| Answer::new(format!("Read the sheet “{name}”"), "sheet", name.as_str()));
    let hint = format!("Name the sheet in the step. Its sheets are {}.", words::list(&shown));
    let mut read = |name: &str| book.sheet(name).map_err(|problem| unreadable(path, problem));
    if !wanted.is_empty() {
        return match tabs.iter().find(|tab| folded(&tab.name, " ") == folded(wanted, " ")) {
            Some(tab) => read(&tab.name),
            None => Err(failed(format!("{path} has no sheet called “{wanted}”."), hint).offering(answers)),
        };
    }
    let mut filled = shown
        .iter()
        .map(|name| read(name))
        .filter(|sheet| !sheet.as_ref().is_ok_and(|it| it.rows.is_empty()));
    let first = filled.next().ok_or_else(|| empty(path))??;
    if is_cover(&first) && filled.next().is_some() {
        let message =
            format!("The first sheet of {path}, “{}”, looks like a cover and not like a table.", first.name);
        return Err(failed(message, hint).offering(answers));
    }
    Ok(first)
}

pub(super) fn empty(path: &str) -> ToolError {
    failed(format!("{path} is empty."), "A table needs at least a row that names its columns.")
}

/// A few lines of prose, and not a list.
fn is_cover(sheet: &Sheet) -> bool {
    let lines = Line::all(sheet.rows.iter().take(31).cloned().collect());
    let is_prose = |line: &Line| line.text().contains(": ") || line.text().split(' ').count() > 4;
    let is_words = |line: &Line| line.count() == 1 && line.filled().all(|(_, cell)| cell.look == Look::Words);
    let is_titled = lines.first().is_some_and(|line| line.text().contains(' '))
        && lines.iter().all(is_words)
        && lines.len() < 4;
    let is_narrow =
        lines.len() <= 30 && lines.iter().all(|line| line.count() == 1 || super::header::is_labelled(line));
    let is_list = lines.iter().skip(1).any(|line| line.filled().any(|(_, cell)| cell.look == Look::Email))
        && !lines.iter().any(is_prose);
    is_narrow
        && !is_list
        && (is_titled || lines.iter().any(is_prose) || COVERS.contains(&&*folded(&sheet.name, " ")))
}

/// The lines that merged cells cover, if the first of them is among these.
fn covered<'a>(lines: &'a mut [Line], merged: &Merged) -> &'a mut [Line] {
    let Ok(first) = lines.binary_search_by_key(merged.lines.start(), |line| line.number) else {
        return &mut [];
    };
    let count = lines[first..].partition_point(|line| line.number <= *merged.lines.end());
    &mut lines[first..first + count]
}

fn copy(lines: &mut [Line], from: usize, columns: impl Iterator<Item = usize> + Clone) {
    let Some(cell) = lines.first().map(|line| line.cell(from).clone()) else { return };
    for line in lines {
        for at in columns.clone() {
            line.cells.resize(line.cells.len().max(at + 1), EMPTY.clone());
            line.cells[at] = cell.clone();
        }
    }
}

/// Gives each row the value of the cells that are merged down to it.
pub(super) fn fill_down(layout: &mut Layout, looks: &Looks, with: &Args) -> Result<(), Doubt> {
    let (width, names) = (layout.width(), layout.names(true));
    for merged in looks.merged.iter().filter(|merged| *merged.columns.start() < width) {
        let (at, end) = (*merged.columns.start(), width.min(merged.columns.end() + 1));
        copy(covered(&mut layout.header, merged), at, at..end);
        let lines = covered(&mut layout.rows, merged);
        let [first, _, ..] = &*lines else { continue };
        let name = names[at].to_lowercase();
        let is_naming = at == 0
            || name
                .split(|c: char| !c.is_alphabetic())
                .next_back()
                .is_some_and(|word| NAMING.contains(&word));
        let is_amount = first.look(at) == Look::Number
            && !(is_naming && first.cell(at).text.bytes().all(|byte| byte.is_ascii_digit()));
        match &*with.text("merged_numbers") {
            "" if is_amount => {
                let message = format!(
                    "{} in the column “{}” is merged across {}, and could count once or in each.",
                    first.cell(at).text,
                    names[at],
                    words::count(lines.len(), "row")
                );
                let answers = [
                    Answer::new("Count it once", "merged_numbers", "once"),
                    Answer::new("Put it in each row", "merged_numbers", "in each row"),
                ];
                return Err(Doubt::new(first.number, message, "Set the step's “Merged numbers”.", answers));
            }
            "once" if is_amount => {}
            _ => copy(lines, at, at..=at),
        }
    }
    Ok(())
}

/// The same for text that is merged across columns. A number counts once.
pub(super) fn fill_across(layout: &mut Layout, looks: &Looks) {
    let width = layout.width();
    for merged in &looks.merged {
        let (at, lines) = (*merged.columns.start(), covered(&mut layout.rows, merged));
        if lines.first().is_some_and(|line| line.look(at) != Look::Number) {
            copy(lines, at, at + 1..width.min(merged.columns.end() + 1));
        }
    }
}

/// Takes out the hidden rows if the step says so, and gives them.
pub(super) fn hidden_rows(layout: &mut Layout, looks: &Looks, with: &Args) -> Result<Vec<Line>, Doubt> {
    let is_hidden = |line: &Line| looks.hidden_rows.contains(&line.number);
    match (&*with.text("hidden_rows"), layout.rows.iter().find(|line| is_hidden(line))) {
        ("leave out", _) => Ok(layout.rows.extract_if(.., |line| is_hidden(line)).collect()),
        ("", Some(first)) => {
            let count = layout.rows.iter().filter(|line| is_hidden(line)).count();
            let message = format!(
                "{} is hidden or filtered out. The sheet has {}, which may or may not count.",
                first.quoted(),
                words::count(count, "hidden row")
            );
            let answers = [
                Answer::new("Leave hidden rows out", "hidden_rows", "leave out"),
                Answer::new("Include hidden rows", "hidden_rows", "include"),
            ];
            Err(Doubt::new(first.number, message, "Set the step's “Hidden rows”.", answers))
        }
        _ => Ok(Vec::new()),
    }
}

/// Stops at a formula without a result in these columns, unless its line is no row.
pub(super) fn check_formulas(
    layout: &Layout,
    looks: &Looks,
    columns: &[(usize, String)],
    with: &Args,
) -> Result<(), Doubt> {
    let first = layout.header.iter().chain(&layout.rows).next().map_or(0, |line| line.number);
    let end = layout.below.first().map_or(u32::MAX, |line| line.number);
    let is_left_out = |line: u32| {
        layout.between.iter().any(|other| other.number == line)
            || (looks.hidden_rows.contains(&line) && with.text("hidden_rows") == "leave out")
    };
    let unsaved = looks
        .unsaved
        .iter()
        .filter(|(line, _)| (first..end).contains(line) && !with.contains_key("empty_formulas"));
    let mut found =
        unsaved.filter_map(|(line, at)| Some((*line, &columns.iter().find(|(column, _)| column == at)?.1)));
    found.find(|(line, _)| !is_left_out(*line)).map_or(Ok(()), |(line, name)| {
        let message = format!("The formula in the column “{name}” has no saved value, because no spreadsheet has worked it out.");
        let hint = "Open the workbook in a spreadsheet program and save it, or set the step's “Formulas without a value”.";
        Err(Doubt::new(line, message, hint, [Answer::new("Read such cells as empty", "empty_formulas", "read as empty")]))
    })
}
