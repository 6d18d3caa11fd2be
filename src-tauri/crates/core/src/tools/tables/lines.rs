//! The lines of a sheet, with what each cell looks like.

use crate::tools::ToolError;
use crate::tools::files::unreadable;
use countersign_model::format::table::Row;
use countersign_model::problem::Problem;
use countersign_model::tool::Answer;
use countersign_model::value::number::{self, Written};
use countersign_model::value::{date, is_gap};
use countersign_model::words;
use serde_json::Value;

/// How many lines are enough to tell what a column holds.
pub(super) const SAMPLE: usize = 200;

/// A reason to stop, with the answers that would lift it.
pub(super) struct Doubt {
    pub(super) line: u32,
    pub(super) message: String,
    pub(super) hint: String,
    pub(super) answers: Vec<Answer>,
}

impl Doubt {
    pub(super) fn new(
        line: u32,
        message: String,
        hint: &str,
        answers: impl IntoIterator<Item = Answer>,
    ) -> Self {
        Self { line, message, hint: hint.into(), answers: answers.into_iter().collect() }
    }

    pub(super) fn in_file(self, path: &str) -> ToolError {
        unreadable(path, Problem::error(self.message, self.hint).on_line(self.line)).offering(self.answers)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    Empty,
    /// Such as “n/a”.
    Gap,
    Number,
    Date,
    Email,
    YesNo,
    /// One word with a digit in it, such as `INV-7`.
    Code,
    Words,
}

impl Look {
    fn of(text: &str) -> Self {
        let (has_digit, is_one_word) = (text.contains(|c: char| c.is_ascii_digit()), !text.contains(' '));
        match text {
            "" => Self::Empty,
            _ if has_digit && Written::parse(number::without_side(text).0).is_some() => Self::Number,
            _ if has_digit && date::read(text).is_some() => Self::Date,
            _ if is_one_word && text.find('@').is_some_and(|at| at > 0 && text[at..].contains('.')) => {
                Self::Email
            }
            _ if has_digit && is_one_word => Self::Code,
            _ if is_gap(text) => Self::Gap,
            _ if ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text)) => Self::YesNo,
            _ => Self::Words,
        }
    }

    pub(super) fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Date)
    }

    /// What most cells of the column look like. A word yields to as many others.
    pub(super) fn of_column<'a>(lines: impl IntoIterator<Item = &'a Line>, at: usize) -> Self {
        let sample: Vec<Self> = lines.into_iter().take(SAMPLE).map(|line| line.look(at)).collect();
        let count = |look: &Self| sample.iter().filter(|other| *other == look).count();
        let looks = [Self::Words, Self::YesNo, Self::Code, Self::Email, Self::Date, Self::Number];
        looks.into_iter().max_by_key(count).filter(|look| count(look) > 0).unwrap_or(Self::Empty)
    }
}

#[derive(Clone)]
pub(super) struct Cell {
    /// As the file has it.
    pub(super) raw: Value,
    /// Trimmed, and without what only tells a spreadsheet that it is text.
    pub(super) text: String,
    pub(super) look: Look,
}

pub(super) static EMPTY: Cell = Cell { raw: Value::Null, text: String::new(), look: Look::Empty };

pub(super) struct Line {
    /// In the file or the worksheet, from 1.
    pub(super) number: u32,
    /// Whether an empty line comes before it.
    pub(super) is_set_off: bool,
    pub(super) cells: Vec<Cell>,
}

impl Line {
    pub(super) fn all(rows: Vec<Row>, is_csv: bool) -> Vec<Self> {
        let mut next = 1;
        let line = |row: Row| {
            let texts: Vec<String> =
                (0..row.cells.len()).map(|at| row.text(at).replace("\r\n", "\n")).collect();
            let breaks = row.cells.iter().filter_map(Value::as_str).flat_map(|text| text.matches('\n'));
            let is_set_off = row.line > next;
            next = row.line.saturating_add(1 + breaks.filter(|_| is_csv).map(|_| 1).sum::<u32>());
            let cell = |(raw, text): (Value, String)| {
                let text = super::formulas::without_guard(&text).map(String::from).unwrap_or(text);
                Cell { look: Look::of(&text), raw, text }
            };
            Self { number: row.line, is_set_off, cells: row.cells.into_iter().zip(texts).map(cell).collect() }
        };
        rows.into_iter().map(line).collect()
    }

    pub(super) fn cell(&self, at: usize) -> &Cell {
        self.cells.get(at).unwrap_or(&EMPTY)
    }

    pub(super) fn look(&self, at: usize) -> Look {
        self.cell(at).look
    }

    /// The cells that are not empty, with their columns.
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, &Cell)> + Clone {
        self.cells.iter().enumerate().filter(|(_, cell)| cell.look != Look::Empty)
    }

    pub(super) fn count(&self) -> usize {
        self.filled().count()
    }

    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        self.cells.iter().map(|cell| &cell.text).eq(other.cells.iter().map(|cell| &cell.text))
    }

    pub(super) fn text(&self) -> String {
        self.filled().map(|(_, cell)| cell.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Its start, for a message.
    pub(super) fn quoted(&self) -> String {
        format!("“{}”", words::excerpt(&self.text(), 60))
    }
}
