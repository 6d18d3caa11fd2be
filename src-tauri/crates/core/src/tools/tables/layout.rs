//! Sorts a sheet's lines into the header, the rows, and what stands around and between them.

use super::header;
use super::lines::{Doubt, EMPTY, Line, Look};
use crate::tools::args::Arguments;
use countersign_model::format::table::{HEADER_WITHIN_ROWS, Looks};
use countersign_model::plan::Args;
use countersign_model::tool::Answer;
use countersign_model::words;

const NOTE_STARTS: &[&str] =
    &["* ", "# ", "source:", "note:", "notes:", "generated ", "exported ", "printed ", "end of "];

pub(super) struct Layout {
    /// Titles and details.
    pub(super) above: Vec<Line>,
    /// No line, one or two.
    pub(super) header: Vec<Line>,
    pub(super) rows: Vec<Line>,
    /// Units, totals, and the headings of sections and pages.
    pub(super) between: Vec<Line>,
    /// Footnotes.
    pub(super) below: Vec<Line>,
}

fn is_fence(line: &Line) -> bool {
    line.cells.len() == 1 && line.cells[0].text.starts_with("```")
}

/// Such as `---|---`.
fn is_rule(line: &Line) -> bool {
    line.filled().all(|(_, cell)| {
        cell.text.len() > 2 && cell.text.chars().all(|c| c.is_ascii() && "-=_:+".contains(c))
    })
}

impl Layout {
    pub(super) fn of(mut lines: Vec<Line>, looks: &Looks, with: &Args) -> Result<Self, Doubt> {
        let (mut above, mut below) = (Vec::new(), Vec::new());
        if let Some(open) = lines.iter().take(HEADER_WITHIN_ROWS).position(is_fence) {
            above.extend(lines.drain(..=open));
            below = lines.split_off(lines.iter().position(is_fence).unwrap_or(lines.len()));
        }
        let start_line = with.number("start_line");
        let mut top = match start_line {
            Some(start) => lines.partition_point(|line| u64::from(line.number) < start),
            None => header::start(&lines),
        };
        let before = top.checked_sub(1).map(|at| &lines[at]);
        let has_upper_half = start_line.is_none()
            && before.zip(lines.get(top)).is_some_and(|(upper, line)| header::is_upper_half(upper, line));
        let mut header_rows = match &*with.text("header") {
            "none" => 0,
            "first row" => 1,
            "two rows" => 2,
            _ => header::rows(&lines[top..], before)?,
        };
        if has_upper_half && header_rows == 1 {
            (top, header_rows) = (top - 1, 2);
        }
        above.extend(lines.drain(..top));
        let header: Vec<Line> = lines.drain(..header_rows.min(lines.len())).collect();
        let mut layout = Self { above, header, rows: lines, between: Vec::new(), below };
        layout.end_before_another_table(start_line.is_some())?;
        layout.set_aside(looks);
        Ok(layout)
    }

    fn end_before_another_table(&mut self, is_chosen: bool) -> Result<(), Doubt> {
        let Some(header) = self.header.last() else { return Ok(()) };
        let Some(at) = header::of_another_table(header, &self.rows) else { return Ok(()) };
        if !is_chosen {
            let other = &self.rows[at];
            let message = format!("{} seems to head a second table.", other.quoted());
            let answers = [&self.header[0], other].map(|line| {
                Answer::new(format!("Read the table at line {}", line.number), "start_line", line.number)
            });
            return Err(Doubt::new(
                other.number,
                message,
                "Set the step's “Starts at line” to the one to read.",
                answers,
            ));
        }
        let title = usize::from(!self.rows[at].is_set_off);
        self.below.splice(..0, self.rows.split_off(at - title));
        Ok(())
    }

    pub(super) fn width(&self) -> usize {
        self.header.iter().chain(&self.rows).map(|line| line.cells.len()).max().unwrap_or(0)
    }

    fn set_aside(&mut self, looks: &Looks) {
        if let [first, rest @ ..] = &self.rows[..]
            && !self.header.is_empty()
            && header::is_units(first, rest)
        {
            self.between.push(self.rows.remove(0));
        }
        if self.header.iter().chain(&self.rows).all(|line| line.count() == 1) {
            return;
        }
        let columns: Vec<Look> = (0..self.width()).map(|at| Look::of_column(&self.rows, at)).collect();
        // A lone cell that is unlike its column, or spans the table, is a heading or a remark.
        let is_remark = |line: &Line| {
            let Some((at, cell)) = line.filled().next().filter(|_| line.count() == 1) else { return false };
            let is_unlike = columns[at].is_value() || (columns[at] != Look::Words && cell.text.contains(' '));
            let spans = looks.merged.iter().any(|it| {
                (*it.lines.start(), *it.columns.start()) == (line.number, at)
                    && it.columns.end() + 1 >= columns.len()
                    && at + 1 < columns.len()
            });
            let is_marked = NOTE_STARTS.iter().any(|start| cell.text.to_lowercase().starts_with(start));
            cell.look == Look::Words && (is_unlike || spans || is_marked)
        };
        let is_note = |line: &&Line| {
            let is_words =
                line.filled().all(|(at, cell)| cell.look == Look::Words || cell.look != columns[at]);
            (line.count() == 1 && is_words)
                || (line.count() <= 2
                    && line.filled().next().is_some_and(|(_, cell)| cell.text.ends_with(':')))
        };
        let notes = self.rows.len() - self.rows.iter().rev().take_while(is_note).count();
        let first_note = (notes.max(1)..self.rows.len())
            .find(|at| self.rows[*at].is_set_off || is_remark(&self.rows[*at]));
        if let Some(first) = first_note {
            self.below.splice(..0, self.rows.split_off(first));
        }
        // Printed reports repeat the titles and the header on every page.
        let is_repeated =
            |line: &Line| self.header.iter().chain(&self.above).any(|other| other.says_the_same_as(line));
        let aside: Vec<Line> =
            self.rows.extract_if(.., |line| is_remark(line) || is_rule(line) || is_repeated(line)).collect();
        self.between.extend(aside);
    }

    /// What each column is called, which may be nothing.
    pub(super) fn names(&self, has_merged_cells: bool) -> Vec<String> {
        let mut group = "";
        let name = |at: usize| {
            let [upper, lower] =
                [0, 1].map(|row| self.header.get(row).map_or(&EMPTY, |line| line.cell(at)).text.as_str());
            // In CSV, a heading stands only above the first of the columns that it spans.
            let upper =
                if upper.is_empty() && !lower.is_empty() && !has_merged_cells { group } else { upper };
            group = if lower.is_empty() { "" } else { upper };
            words::one_line(&format!("{upper} {}", if lower == upper { "" } else { lower }))
        };
        (0..self.width()).map(name).collect()
    }

    /// The text of all that is not a row, in the order of the file.
    pub(super) fn notes(&self) -> Vec<String> {
        let is_header = |line: &Line| self.header.iter().any(|header| header.says_the_same_as(line));
        let lines = self.above.iter().chain(&self.between).chain(&self.below);
        let mut notes: Vec<&Line> =
            lines.filter(|line| !is_fence(line) && !is_rule(line) && !is_header(line)).collect();
        notes.sort_by_key(|line| line.number);
        notes.into_iter().map(Line::text).collect()
    }
}
