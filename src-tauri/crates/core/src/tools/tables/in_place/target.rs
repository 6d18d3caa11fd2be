//! The table in the file that is to be changed, found as `table.read` finds it.

use super::typed::like_its_column;
use super::{csv, to_write};
use crate::tools::args::Arguments;
use crate::tools::files::unreadable;
use crate::tools::tables::book::{Book, Entry, Rows};
use crate::tools::tables::cells::{self, Habits};
use crate::tools::tables::lines::{Line, Look};
use crate::tools::tables::read::{Found, columns_of};
use crate::tools::tables::recall::{self, Read};
use crate::tools::tables::spelling::{Spelling, usual_mark};
use crate::tools::tables::style::{Digits, Spelt, Style, day_of};
use crate::tools::tables::units::Units;
use crate::tools::tables::{failed, find_column, formulas, references, sheets};
use crate::tools::{Call, ToolError};
use countersign_model::plan::Args;
use countersign_model::problem::{Problem, closest};
use countersign_model::table::{Cell, Column, Table};
use countersign_model::value::number::are_one_currency;
use countersign_model::words;
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Target<'f> {
    pub(super) path: String,
    /// The step's arguments, with the answers that go without saying.
    with: Args,
    bytes: &'f [u8],
    pub(super) found: Found<'f>,
}

/// A column of the file, and what the step has for it.
pub(super) struct Written {
    pub(super) at: usize,
    pub(super) name: String,
    pub(super) old: Column,
    pub(super) given: Column,
    holds_numbers: bool,
    habits: Habits,
}

impl Written {
    /// For a row of the step's. Digits that were typed as text are a number among numbers.
    pub(super) fn value(&self, row: usize) -> Option<Cell<'_>> {
        Some(match self.given.present(row)? {
            text @ Cell::Text(digits) if self.holds_numbers && text.plain_number().is_some() => {
                Cell::Number(digits.trim())
            }
            other => other,
        })
    }

    pub(super) fn entry<'a>(&'a self, line: u32, value: Cell<'a>) -> Entry<'a> {
        Entry { line, column: self.at, name: &self.name, value }
    }
}

impl<'f> Target<'f> {
    pub(super) fn of(bytes: &'f [u8], with: Args) -> Result<Self, ToolError> {
        let path = with.text("path").into_owned();
        let target = Self { found: Found::of(bytes, &with)?, path, with, bytes };
        target.book()?;
        Ok(target)
    }

    fn refusal(&self, problem: Problem) -> ToolError {
        unreadable(&self.path, problem)
    }

    fn book(&self) -> Result<Option<Book<'_>>, ToolError> {
        let book = self.found.separator.is_none().then(|| Book::open(self.bytes));
        book.transpose().map_err(|problem| self.refusal(problem))
    }

    pub(super) fn lines(&self) -> &[Line] {
        &self.found.layout.rows
    }

    /// Its place, and its name as the file spells it.
    pub(super) fn column(&self, wanted: &str) -> Result<(usize, String), ToolError> {
        let names: Vec<String> = self.found.columns.iter().map(|(_, name)| name.clone()).collect();
        let name = find_column(&names, wanted).ok();
        self.found.columns.iter().find(|(_, it)| Some(it) == name.as_ref()).cloned().ok_or_else(|| {
            let nearest = closest(wanted, names.iter().map(String::as_str));
            let nearest = nearest.map(|name| format!(" The nearest is “{name}”.")).unwrap_or_default();
            failed(
                format!("{} has no column called “{wanted}”.{nearest}", self.path),
                format!(
                    "Its columns are {}. Under “Columns”, list only those to write.",
                    words::list(&names)
                ),
            )
        })
    }

    fn readers(&self) -> Vec<(cells::Column<'_>, Habits)> {
        columns_of(self.lines(), self.found.layout.width(), &self.with)
    }

    fn read(&self, (reader, habits): &(cells::Column, Habits), name: &str) -> Result<Column, ToolError> {
        let is_text =
            self.with.texts("text_columns").iter().any(|it| self.column(it).is_ok_and(|(_, it)| it == name));
        if is_text {
            return Ok(reader.texts());
        }
        let values = reader.values(name, *habits, self.found.separator == Some(','), &self.with);
        values.map_err(|doubt| doubt.in_file(&self.path))
    }

    /// A cell takes the currency of its column, so an amount in another would change its worth.
    fn check_currency(&self, at: usize, name: &str, given: &[Vec<&str>]) -> Result<(), ToolError> {
        let units = Units::of(&self.found.looks);
        let own: BTreeSet<&str> = self.lines().iter().filter_map(|line| units.currency(line, at)).collect();
        let is_foreign = |currency: &&&str| !own.iter().any(|own| are_one_currency(own, currency));
        let Some((own, other)) = own.first().zip(given.iter().flatten().find(is_foreign)) else {
            return Ok(());
        };
        Err(failed(
            format!("“{name}” in {} is in {own}, and the new amounts are in {other}.", self.path),
            "Nothing was changed. Convert them in an earlier step, or write them to a column of their own.",
        ))
    }

    /// Pairs the columns that the step writes with the file's.
    pub(super) fn to_write(
        &self,
        call: &Call,
        rows: &Table,
        unless_chosen: &[String],
    ) -> Result<Vec<Written>, ToolError> {
        let (given, reads) = (to_write(call, rows, unless_chosen)?, Read::all(call, "rows", |_| false));
        let has_currencies = recall::currencies_in(&reads).next().is_some();
        for (wanted, _) in given.iter().filter(|(name, _)| has_currencies && rows.names().contains(name)) {
            let (at, name) = self.column(wanted)?;
            self.check_currency(at, &name, &recall::currencies(wanted, rows, &reads))?;
        }
        let mut columns = self.paired(given)?;
        for Written { at, name, old, given, holds_numbers, habits } in &mut columns {
            let (values, currencies) = like_its_column(name, given, old, *holds_numbers, *habits)?;
            if !currencies.is_empty() {
                self.check_currency(*at, name, &[currencies])?;
            }
            *given = values;
        }
        Ok(columns)
    }

    /// Pairs each column that the step has values for with the file's.
    pub(super) fn paired(&self, given: Vec<(String, Column)>) -> Result<Vec<Written>, ToolError> {
        let (readers, mut paired) = (self.readers(), Vec::<Written>::new());
        for (wanted, given) in given {
            let (at, name) = self.column(&wanted)?;
            let old = self.read(&readers[at], &name)?;
            paired.retain(|it| it.at != at);
            let holds_numbers =
                old.iter().any(Cell::is_number) && !references::are_written(&name, &old, &given)?;
            paired.push(Written { at, name, old, given, holds_numbers, habits: readers[at].1 });
        }
        Ok(paired)
    }

    pub(super) fn check_saved(&self, columns: &[Written]) -> Result<(), ToolError> {
        let columns: Vec<_> = columns.iter().map(|it| (it.at, it.name.clone())).collect();
        let Found { layout, looks, .. } = &self.found;
        sheets::check_formulas(layout, looks, &columns, &self.with).map_err(|doubt| doubt.in_file(&self.path))
    }

    /// A row may have its value from the heading of its section, and no cell of its own for it.
    pub(super) fn check_not_heading(&self, line: &Line, column: &Written) -> Result<(), ToolError> {
        let text = &line.cell(column.at).text;
        let is_heading = |it: &&Line| it.number < line.number && it.count() == 1 && it.text() == *text;
        let Some(heading) = self.found.layout.between.iter().find(is_heading) else { return Ok(()) };
        let message = format!(
            "The column “{}” comes from the headings of sections, such as {}.",
            column.name,
            heading.quoted()
        );
        let hint = "Under “Columns”, list only the columns to write, and leave that one out.";
        Err(self.refusal(Problem::error(message, hint).on_line(heading.number)))
    }

    /// A total that is no formula would be wrong afterwards, and then no longer be known for a total.
    fn check_totals(&self, entries: &[Entry]) -> Result<(), ToolError> {
        let Found { layout, looks, .. } = &self.found;
        let columns: BTreeMap<usize, &str> = entries.iter().map(|it| (it.column, it.name)).collect();
        for line in
            layout.between.iter().filter(|line| !layout.header.iter().any(|it| it.says_the_same_as(line)))
        {
            let is_typed =
                |at: usize| line.look(at) == Look::Number && !looks.formulas.contains(&(line.number, at));
            if let Some((_, name)) = columns.iter().find(|(at, _)| is_typed(**at)) {
                let message = format!(
                    "{} has a typed total of “{name}”, which would no longer be right.",
                    line.quoted()
                );
                let hint = "Take that line out of the file or, in a workbook, make the total a formula. If it is no total, set “Doubtful totals” to “keep all”.";
                return Err(self.refusal(Problem::error(message, hint).on_line(line.number)));
            }
        }
        Ok(())
    }

    fn rows(&self) -> Rows {
        let (layout, lines) = (&self.found.layout, self.lines());
        let last = lines.last().or(layout.header.last()).map_or(1, |line| line.number);
        let first = lines.first().map_or(last + 1, |line| line.number);
        Rows { first, last, width: layout.width().try_into().unwrap_or(u32::MAX) }
    }

    /// Those that new rows go under. Formulas that were filled down in advance can look like rows, and so can
    /// totals that have lost their saved values.
    pub(super) fn rows_to_follow(&self) -> Result<Rows, ToolError> {
        let (rows, Some(mut book)) = (self.rows(), self.book()?) else { return Ok(self.rows()) };
        let formulas = &self.found.looks.formulas;
        let is_typed = |line: &&Line| line.filled().any(|(at, _)| !formulas.contains(&(line.number, at)));
        let last = self.lines().iter().rfind(is_typed).map_or(rows.last, |line| line.number);
        let merged = self.found.looks.merged.iter().filter(|it| it.lines.contains(&last));
        let last = merged.map(|it| *it.lines.end()).max().unwrap_or(last);
        let is_totals = book.has_totals_in(&self.found.sheet, last).map_err(|it| self.refusal(it))?;
        Ok(Rows { last: last - u32::from(is_totals && last > 1), ..rows })
    }

    pub(super) fn updated(&self, entries: &[Entry]) -> Result<Vec<u8>, ToolError> {
        self.with_entries(self.rows(), entries)
    }

    /// Each entry as its column of the CSV file writes values. A column without dates writes them as another does.
    fn spelt(&self, entries: &[Entry], separator: char) -> Vec<csv::Field> {
        let (Found { layout, looks, columns, .. }, readers) = (&self.found, self.readers());
        let spelling = Spelling { separator: Some(separator), ..Spelling::default() };
        let style = |(at, name): &(usize, String)| {
            let values = self.read(&readers[*at], name).ok()?;
            let style = spelling.column(name, *at, &values, layout, looks, readers[*at].1.decimal_mark).style;
            Some((*at, (style, values.iter().any(|it| day_of(it).is_some()))))
        };
        let styles: BTreeMap<usize, (Style, bool)> = columns.iter().filter_map(style).collect();
        let field = |entry: &Entry| {
            let (own, mark) = (styles.get(&entry.column), readers[entry.column].1.decimal_mark);
            let digits = Style::Number(Digits::plain(mark.unwrap_or(usual_mark(Some(separator)))));
            let style = match own {
                Some((style @ Style::Number(_), _)) if entry.value.is_number() => style,
                _ if entry.value.is_number() => &digits,
                _ => own
                    .into_iter()
                    .chain(styles.values())
                    .find(|(_, has_dates)| *has_dates)
                    .map_or(&digits, |(it, _)| it),
            };
            let (Spelt::Text(text) | Spelt::Format(text)) = style.spell(entry.value);
            let text = if entry.value.plain_number().is_some() { text } else { formulas::guarded(text) };
            csv::Field { line: entry.line, column: entry.column, text }
        };
        entries.iter().map(field).collect()
    }

    /// The file with these values. Those below the last row are new rows.
    pub(super) fn with_entries(&self, rows: Rows, entries: &[Entry]) -> Result<Vec<u8>, ToolError> {
        let Some(first) = entries.first() else { return Ok(self.bytes.to_vec()) };
        self.check_totals(entries)?;
        let (sheet, separator) = (&self.found.sheet, self.found.separator.unwrap_or(','));
        let content = match self.book()? {
            Some(book) if first.line > rows.last => book.append(sheet, rows, entries),
            Some(book) => book.update(sheet, rows, entries),
            None => csv::changed(self.bytes, separator, rows, &self.spelt(entries, separator)),
        };
        content.map_err(|problem| self.refusal(problem))
    }
}
