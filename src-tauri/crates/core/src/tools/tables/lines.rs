//! The lines of a sheet, with what each cell looks like.

use crate::tools::ToolError;
use crate::tools::files::unreadable;
use compact_str::CompactString;
use countersign_model::format::table::{Looks, Row, scan_csv};
use countersign_model::format::text::with_ordinary_spaces;
use countersign_model::problem::Problem;
use countersign_model::table;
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
        let (has_digit, is_one_word) =
            (text.bytes().any(|byte| byte.is_ascii_digit()), text.bytes().all(|byte| byte != b' '));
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

/// What the file says that a cell is. In CSV, all are text.
#[derive(Clone, Copy)]
enum Kind {
    Missing,
    Text,
    Number,
    YesNo,
}

/// A file has millions, so most take 40 bytes and no allocation.
#[derive(Clone)]
pub(super) struct Cell {
    /// Trimmed, and without what only tells a spreadsheet that it is text.
    pub(super) text: CompactString,
    pub(super) look: Look,
    kind: Kind,
    /// As the file has it, if that differs.
    untrimmed: Option<Box<CompactString>>,
}

pub(super) static EMPTY: Cell =
    Cell { text: CompactString::const_new(""), look: Look::Empty, kind: Kind::Missing, untrimmed: None };

impl Cell {
    fn of_text(raw: &str) -> Self {
        let mut text = with_ordinary_spaces(raw.trim());
        if text.bytes().any(|byte| byte == b'\r') {
            text = text.replace("\r\n", "\n").into();
        }
        let text = super::formulas::without_guard(&text).unwrap_or(&text);
        Self { untrimmed: (text != raw).then(|| Box::new(raw.into())), ..Self::written(text, Look::of(text)) }
    }

    fn of_json(raw: &Value) -> Self {
        match raw {
            Value::String(text) => Self::of_text(text),
            Value::Number(number) => Self { kind: Kind::Number, ..Self::of_text(number.as_str()) },
            Value::Bool(yes) => Self { kind: Kind::YesNo, ..Self::of_text(&yes.to_string()) },
            _ => EMPTY.clone(),
        }
    }

    /// As if the file had this text.
    pub(super) fn written(text: &str, look: Look) -> Self {
        Self { text: text.into(), look, kind: Kind::Text, untrimmed: None }
    }

    /// As the file has it.
    pub(super) fn raw(&self) -> table::Cell<'_> {
        match self.kind {
            Kind::Missing => table::Cell::Null,
            Kind::Text => table::Cell::Text(self.untrimmed.as_deref().unwrap_or(&self.text)),
            Kind::Number => table::Cell::Number(&self.text),
            Kind::YesNo => table::Cell::YesNo(self.text == "true"),
        }
    }
}

pub(super) struct Line {
    /// In the file or the worksheet, from 1.
    pub(super) number: u32,
    /// Whether an empty line comes before it.
    pub(super) is_set_off: bool,
    pub(super) cells: Vec<Cell>,
}

impl Line {
    /// `next` is the line after the one before. In CSV, a cell can take several.
    fn new(number: u32, cells: Vec<Cell>, is_csv: bool, next: &mut u32) -> Self {
        let texts = cells.iter().filter(|_| is_csv).flat_map(|cell| cell.raw().text().bytes());
        let (is_set_off, breaks) = (number > *next, texts.filter(|byte| *byte == b'\n').count());
        *next = number.saturating_add(1).saturating_add(breaks as u32);
        Self { number, is_set_off, cells }
    }

    /// Of a worksheet.
    pub(super) fn all(rows: Vec<Row>) -> Vec<Self> {
        let mut next = 1;
        let line =
            |row: Row| Self::new(row.line, row.cells.iter().map(Cell::of_json).collect(), false, &mut next);
        rows.into_iter().map(line).collect()
    }

    /// With the file's separator.
    pub(super) fn all_of_csv(text: &str) -> Result<(Vec<Self>, char, Looks), Problem> {
        let (mut lines, mut next) = (Vec::new(), 1);
        let (separator, looks) = scan_csv(text, |number, cells| {
            lines.push(Self::new(
                number,
                cells.iter().copied().map(Cell::of_text).collect(),
                true,
                &mut next,
            ));
        })?;
        Ok((lines, separator, looks))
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
