//! Turns the rows of a table into steps and phases.

use super::columns::{Column, Columns, is_numbering};
use crate::format::label::Label;
use crate::format::limits::{self, MAX_DEPTH};
use crate::format::markdown::numbering::is_first_part;
use crate::format::needs;
use crate::format::reading::{Needs, Reading};
use crate::format::table::Row;
use crate::format::text::{self, append};
use crate::format::yaml::{Content, Entry, Node};
use crate::problem::Problem;
use crate::words::one_line;
use std::collections::HashMap;

const DONE: &str = "done|complete|completed|finished|yes|true|x|✅|✓|✔|☑|[x]|ja|erledigt|oui|fait|sí|hecho|sim|concluído|完成|已完成|完了|済";

/// How far a table has been turned into steps.
pub(in crate::format) struct Filling<'a> {
    columns: &'a Columns,
    parent: Option<usize>,
    /// Whether rows may name tools.
    runs: bool,
    /// Keeps every cell's words in the description, also those that were understood.
    is_markdown: bool,
    phase: Option<(String, usize)>,
    /// The last step and those that hold it, by their numbers.
    numbered: Vec<(String, usize)>,
    positions: HashMap<Option<usize>, usize>,
}

impl<'a> Filling<'a> {
    /// In Markdown only a `yaml step` block can make a step run, so only a sheet's rows may name tools.
    pub fn new(columns: &'a Columns, parent: Option<usize>, is_sheet: bool) -> Self {
        // In many runbooks "Tool" is the program that a person opens.
        let runs = is_sheet && columns.find(Column::Key("with")).is_some();
        Self {
            columns,
            parent,
            runs,
            is_markdown: !is_sheet,
            phase: None,
            numbered: Vec::new(),
            positions: HashMap::new(),
        }
    }

    pub fn add_all(mut self, rows: impl Iterator<Item = Row>, reading: &mut Reading) -> Result<(), Problem> {
        rows.into_iter().try_for_each(|row| self.add(&row, reading))
    }

    fn start_phase(&mut self, title: String, line: u32, reading: &mut Reading) -> Result<(), Problem> {
        if self.phase.as_ref().is_none_or(|(current, _)| spelling(current) != spelling(&title)) {
            self.phase = Some((title.clone(), reading.add_step(title, self.parent, line)?));
            self.numbered.clear();
        }
        Ok(())
    }

    fn add(&mut self, row: &Row, reading: &mut Reading) -> Result<(), Problem> {
        let columns = self.columns;
        let cells: Vec<String> = (0..row.cells.len()).map(|index| row.text(index)).collect();
        let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        let is_header_again = cells.len() > 1
            && cells
                .iter()
                .map(|cell| one_line(cell))
                .eq(columns.headers.iter().map(|(name, _)| name.clone()));
        let (title, phase) = (columns.title(row), one_line(&columns.cell(row, Column::Phase)));
        match filled[..] {
            [] => return Ok(()),
            _ if is_header_again => return Ok(()),
            [only] if is_numbering(only) && title.is_empty() && phase.is_empty() => return Ok(()),
            [only]
                if cells.len() < columns.headers.len().max(2)
                    && Label::read(only).is_some_and(|label| label.is_phase())
                    && columns.headers.len() > 1 =>
            {
                return self.start_phase(one_line(only), row.line, reading);
            }
            _ => {}
        }
        if !phase.is_empty() {
            self.start_phase(phase, row.line, reading)?;
        }
        let number = bare_number(&columns.cell(row, Column::Number)).to_string();
        let is_work = !number.is_empty() || !columns.cell(row, Column::Key("tool")).is_empty();
        if title.is_empty() && !is_work {
            // A row without a step goes on from the one above, or is a note under the table.
            let words = filled
                .iter()
                .enumerate()
                .filter(|_| filled.len() > 1 || columns.cell(row, Column::Phase).is_empty());
            let words = words.map(|(_, cell)| cell.as_str()).collect::<Vec<_>>().join(", ");
            append(
                reading.steps.last_mut().map_or(&mut reading.plan.intro, |last| &mut last.step.description),
                &words,
            );
            return Ok(());
        }
        // A 3.5 that follows no 3.1 was put in between 3 and 4.
        let is_part_of = |outer: &str, index: usize| {
            number.starts_with(&format!("{outer}."))
                && (is_first_part(&number) || self.positions.contains_key(&Some(index)))
        };
        while self.numbered.pop_if(|(outer, index)| !is_part_of(outer, *index)).is_some() {}
        let parent = self.numbered.last().or(self.phase.as_ref()).map(|(_, index)| *index).or(self.parent);
        let index = reading.add_step(title, parent, row.line)?;
        let position = self.positions.entry(parent).or_default();
        *position += 1;
        let is_position = number.is_empty() || number.rsplit('.').next() == Some(&position.to_string());
        reading.steps[index].number =
            if number.is_empty() { reading.steps.len().to_string() } else { number.clone() };
        if let Some(code) = Label::read(&number).and_then(|label| label.code()).filter(|_| !self.is_markdown)
        {
            reading.steps[index].step.id = code;
        }
        self.numbered.push((number, index));
        self.fill(index, &cells, row.line, is_position, reading)
    }

    fn fill(
        &self,
        index: usize,
        cells: &[String],
        line: u32,
        is_position: bool,
        reading: &mut Reading,
    ) -> Result<(), Problem> {
        let (mut description, mut details, mut entries) = (String::new(), Vec::new(), Vec::new());
        for (position, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let (name, column) = self
                .columns
                .headers
                .get(position)
                .map_or(("", Column::Other), |(name, column)| (name, *column));
            let cell = text::with_unix_line_ends(cell).into_owned();
            let is_dash = ["-", "–", "—", "n/a", "N/A"].contains(&cell.as_str());
            let found = &mut reading.steps[index];
            let is_kept = match column {
                Column::Title => {
                    append(&mut description, cell.split_once('\n').map_or("", |(_, more)| more.trim()));
                    false
                }
                Column::Description => {
                    append(&mut description, &cell);
                    false
                }
                Column::Phase => false,
                Column::Number => self.is_markdown && !is_position,
                Column::Needs => {
                    let names = cell
                        .split([',', ';', '\n', '、'])
                        .map(|name| bare_number(name.trim_matches([' ', '[', ']'])).to_string());
                    let is_none = is_dash || needs::says_none(&cell);
                    found.needs = Needs::Named(names.filter(|name| !is_none && !name.is_empty()).collect());
                    self.is_markdown
                }
                Column::Status => {
                    found.step.ticked = Some(DONE.split('|').any(|done| cell.to_lowercase() == done));
                    true
                }
                Column::Key(key) => {
                    match self.value(key, &cell, line, index, reading)?.filter(|_| !is_dash) {
                        Some(value) => {
                            entries.push(Entry { key: key.into(), line, value });
                            self.is_markdown && key == "approval"
                        }
                        None => !is_dash || self.is_markdown,
                    }
                }
                Column::Other => true,
            };
            if is_kept {
                let label = if name.is_empty() { String::new() } else { format!("**{name}:** ") };
                details.push(format!("- {label}{}", text::indent(&cell, 2).trim_start()));
            }
        }
        reading.set_keys(index, &Node { line, content: Content::Map(entries) });
        append(&mut description, &details.join("\n"));
        reading.steps[index].step.description = description;
        Ok(())
    }

    /// A cell as the value of a key, unless it is only words.
    fn value(
        &self,
        key: &str,
        cell: &str,
        line: u32,
        step: usize,
        reading: &mut Reading,
    ) -> Result<Option<Node>, Problem> {
        let text = |text: String| Node { line, content: Content::Scalar { text, plain: false } };
        let is_tool = || reading.tools.is_some_and(|tools| tools.spec(cell).is_some());
        let is_flag = || crate::plan::InputType::Boolean.read(cell).is_ok();
        Ok(match key {
            "owner" | "due" | "expect" => Some(text(one_line(cell))),
            "id" if !self.is_markdown
                && cell.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) =>
            {
                Some(text(cell.into()))
            }
            "approval" if is_flag() => Some(text(cell.into())),
            // Whatever else stands here names who approves, and an approval point must not be lost.
            "approval"
                if !self.is_markdown
                    && !needs::says_none(cell)
                    && !["nein", "non", "-"].contains(&cell.to_lowercase().as_str()) =>
            {
                reading.steps[step].step.approval = cell.contains(char::is_alphanumeric)
                    && !["n", "n/a", "0"].contains(&cell.to_lowercase().as_str());
                None
            }
            "tool" if self.runs || !self.is_markdown && is_tool() => Some(text(cell.into())),
            "id" | "approval" | "tool" => None,
            _ if !self.runs => None,
            "with" | "undo" | "on_failure" => match reading.yaml.parse(cell, line, MAX_DEPTH) {
                Ok(parsed) => Some(parsed.root),
                Err(problem) if limits::is_limit(&problem) => return Err(problem),
                Err(problem) => {
                    reading.report_in(step, problem.in_field(key).on_line(line));
                    None
                }
            },
            _ => Some(text(cell.into())),
        })
    }
}

/// What two cells that mean the same have in common.
fn spelling(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// A step's number without what a spreadsheet or a person puts after it.
fn bare_number(cell: &str) -> &str {
    cell.strip_suffix(".0").unwrap_or(cell).trim_end_matches(['.', ')'])
}
