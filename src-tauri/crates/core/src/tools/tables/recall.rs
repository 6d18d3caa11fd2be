//! Finds, for each cell to be written, how the file that it came from wrote it.

use super::failed;
use super::spelling::{self, Column, Spelling};
use super::style::{Spelt, Style};
use super::units::two_currencies;
use crate::tools::{Call, ToolError};
use countersign_model::table::{self, Cell, ROWS, Table, Tabled};
use countersign_model::tool::Answer;
use countersign_model::value::folded;
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

/// How many values are enough to tell two columns apart, and how many rows a changed row is compared with.
const SAMPLE: usize = 200;

/// A table that an earlier step read, and that the rows come from.
pub(super) struct Read {
    pub(super) spelling: Spelling,
    pub(super) table: Table,
    /// Whether it is the file that is being written.
    pub(super) is_target: bool,
}

impl Read {
    /// Those behind one argument. The nearest come first.
    pub(super) fn all(call: &Call, argument: &str, is_target: impl Fn(&str) -> bool) -> Vec<Self> {
        let reads =
            call.sources.iter().filter(|source| source.tool == super::READ && source.argument == argument);
        let read = |output: &Tabled| {
            let spelling = Spelling::deserialize(output.json.get(spelling::KEY)?).ok()?;
            let listed =
                || Some(Table::of_rows(output.json["rows"].as_array()?.iter().filter_map(Value::as_object)));
            let table = output.table(ROWS).cloned().or_else(listed)?;
            Some(Self { is_target: is_target(&spelling.path), spelling, table })
        };
        reads.filter_map(|source| read(&source.output)).collect()
    }

    /// How many of the values the column has.
    fn has(&self, column: &Column, values: &[Cell]) -> usize {
        let mut lacking: HashSet<Cell> = values.iter().copied().collect();
        for cell in self.table.column(&column.name).iter() {
            if lacking.remove(&cell) && lacking.is_empty() {
                break;
            }
        }
        values.iter().filter(|value| !lacking.contains(*value)).count()
    }

    /// For each row, the one here that it is most like. `pairs` are the names of their columns there and here.
    fn origins(&self, table: &Table, pairs: &[(&str, &str)]) -> Vec<Option<usize>> {
        let (there, here): (Vec<_>, Vec<_>) =
            pairs.iter().map(|(there, here)| (table.column(there), self.table.column(here))).unzip();
        if there == here && table.len() == self.table.len() {
            return (0..table.len()).map(Some).collect();
        }
        let mut equal = HashMap::<Vec<Cell>, VecDeque<usize>>::new();
        for at in 0..self.table.len() {
            equal.entry(here.iter().map(|column| column.get(at)).collect()).or_default().push_back(at);
        }
        let by_cell = LazyCell::new(|| {
            let mut by_cell = HashMap::<_, Vec<usize>>::new();
            for (place, column) in here.iter().enumerate() {
                column
                    .iter()
                    .enumerate()
                    .for_each(|(at, it)| by_cell.entry((place, it)).or_default().push(at));
            }
            by_cell
        });
        let origin = |row: usize| {
            let key: Vec<Cell> = there.iter().map(|column| column.get(row)).collect();
            if let Some(twins) = equal.get_mut(&key) {
                let first = twins.front().copied();
                twins.rotate_left(1);
                return first;
            }
            let mut sharing: Vec<&Vec<usize>> =
                key.iter().copied().enumerate().filter_map(|value| by_cell.get(&value)).collect();
            sharing.sort_by_key(|rows| rows.len());
            let likeness = |at: &usize| {
                let shared = here.iter().zip(&key).filter(|(column, value)| column.get(*at) == **value);
                (shared.count(), Reverse(at.abs_diff(row)))
            };
            sharing.into_iter().flatten().copied().take(SAMPLE).max_by_key(likeness)
        };
        (0..table.len()).map(origin).collect()
    }
}

/// A column of a table that was read.
type Source<'a> = (&'a Read, &'a Column);

/// For each row, the places among `sources` and the rows there that its cell may come from. A changed cell has none.
fn owners(name: &str, table: &Table, sources: &[Source]) -> Vec<Vec<(usize, usize)>> {
    let mut best = vec![(usize::MAX, Vec::new()); table.len()];
    for (place, (read, column)) in sources.iter().enumerate() {
        let others = read.spelling.columns.iter().map(|it| &it.name);
        let shared = others.filter(|it| **it != column.name && *it != name && table.names().contains(it));
        let pairs: Vec<(&str, &str)> =
            shared.map(|it| (it.as_str(), it.as_str())).chain([(name, column.name.as_str())]).collect();
        for (at, origin) in read.origins(table, &pairs).into_iter().enumerate() {
            let Some(origin) = origin else { continue };
            let differs =
                |there: &str, here: &str| table.column(there).get(at) != read.table.column(here).get(origin);
            let distance = pairs.iter().filter(|(there, here)| differs(there, here)).count();
            if distance < best[at].0 {
                best[at] = (distance, Vec::new());
            }
            if distance == best[at].0 {
                best[at].1.push((!differs(name, &column.name)).then_some((place, origin)));
            }
        }
    }
    best.into_iter()
        .map(|(_, nearest)| nearest.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default())
        .collect()
}

pub(super) fn currencies_in(reads: &[Read]) -> impl Iterator<Item = &str> {
    reads.iter().flat_map(|read| &read.spelling.columns).filter_map(|column| column.currency.as_deref())
}

/// For each row, the currency that its file gave the cell: none, one, or several if equal rows had different ones.
pub(super) fn currencies<'a>(name: &str, table: &Table, reads: &'a [Read]) -> Vec<Vec<&'a str>> {
    let sources = sources_of(name, table, reads);
    let of_row = |owners: Vec<(usize, usize)>| -> Vec<&'a str> {
        owners.into_iter().filter_map(|(place, _)| sources[place].1.currency.as_deref()).collect()
    };
    owners(name, table, &sources).into_iter().map(of_row).collect()
}

/// A column to be written.
pub(super) struct Recalled<'a> {
    pub(super) name: &'a str,
    pub(super) cells: &'a table::Column,
    pub(super) source: Option<Source<'a>>,
    /// By row, the unchanged cells that differ from the column's style.
    odd: HashMap<usize, &'a Spelt>,
    /// If its files differ in currency or side: each row's own style, and one without either for new numbers.
    mixed: Option<(HashMap<usize, &'a Style>, Style)>,
}

impl<'a> Recalled<'a> {
    pub(super) fn all(table: &'a Table, reads: &'a [Read]) -> Result<Vec<Self>, ToolError> {
        let sources: Vec<Vec<Source>> =
            table.names().iter().map(|name| sources_of(name, table, reads)).collect();
        let mut columns = Self::unread(table);
        for (column, sources) in columns.iter_mut().zip(&sources) {
            column.source = sources.first().copied();
        }
        for read in reads {
            let own = |it: &Self| {
                it.source.filter(|(other, _)| std::ptr::eq(*other, read)).map(|(_, column)| column)
            };
            if columns.iter().filter_map(own).all(|column| column.odd.is_empty()) {
                continue;
            }
            let pairs: Vec<(&str, &str)> =
                columns.iter().filter_map(|it| Some((it.name, own(it)?.name.as_str()))).collect();
            let origins = read.origins(table, &pairs);
            for it in &mut columns {
                let (name, Some(column)) = (it.name, own(it)) else { continue };
                let odd = |(row, origin): (usize, &Option<usize>)| {
                    let origin = origin.filter(|at| {
                        read.table.column(&column.name).get(*at) == table.column(name).get(row)
                    })?;
                    Some((row, column.odd.get(&origin)?))
                };
                it.odd = origins.iter().enumerate().filter_map(odd).collect();
            }
        }
        for (column, sources) in columns.iter_mut().zip(&sources) {
            column.keep_units_apart(table, sources)?;
        }
        Ok(columns)
    }

    /// The columns of a table that comes from no file.
    pub(super) fn unread(table: &'a Table) -> Vec<Self> {
        table
            .columns()
            .map(|(name, cells)| Self { name, cells, source: None, odd: HashMap::new(), mixed: None })
            .collect()
    }

    /// Where the files differ in currency or side, each amount follows its own.
    fn keep_units_apart(&mut self, table: &Table, sources: &[Source<'a>]) -> Result<(), ToolError> {
        let units: Vec<_> =
            sources.iter().map(|(_, it)| (it.currency.as_deref(), it.style.sides())).collect();
        if units.windows(2).all(|pair| pair[0] == pair[1]) {
            return Ok(());
        }
        let mut styles = HashMap::new();
        for (row, owners) in owners(self.name, table, sources).into_iter().enumerate() {
            let value = self.cells.get(row).text();
            let Some(number) = self.cells.get(row).number() else { continue };
            let currencies = owners.iter().filter_map(|(place, _)| units[*place].0);
            let sides = owners
                .iter()
                .filter_map(|(place, _)| units[*place].1[usize::from(number.is_sign_negative())]);
            let has_two_sides = (sides.collect::<HashSet<_>>().len() > 1).then_some(("CR", "DR"));
            if let Some((one, other)) = two_currencies(currencies).or(has_two_sides) {
                let message = format!(
                    "{value} in row {} of “{}” could be {one} or {other}, because two files have that same row.",
                    row + 1,
                    self.name
                );
                let hint = "Keep a column that tells the rows apart, or set the step's “Numbers and dates” to plain.";
                return Err(failed(message, hint).offering([Answer::new(
                    "Write plain numbers",
                    "cells",
                    "plain",
                )]));
            }
            self.odd.remove(&row);
            if let Some(&(place, origin)) = owners.first() {
                let (_, column) = sources[place];
                styles.insert(row, &column.style);
                self.odd.extend(column.odd.get(&origin).map(|odd| (row, odd)));
            }
        }
        self.mixed = Some((styles, self.style().bare()));
        Ok(())
    }

    pub(super) fn is_mixed(&self) -> bool {
        self.mixed.is_some()
    }

    pub(super) fn style_at(&self, row: usize) -> &Style {
        self.mixed.as_ref().map_or(self.style(), |(own, bare)| own.get(&row).copied().unwrap_or(bare))
    }

    pub(super) fn style(&self) -> &'a Style {
        static PLAIN: Style = Style::Plain;
        self.source.map_or(&PLAIN, |(_, column)| &column.style)
    }

    pub(super) fn spelt(&self, row: usize) -> Spelt {
        self.odd.get(&row).map_or_else(|| self.style_at(row).spell(self.cells.get(row)), |odd| (*odd).clone())
    }

    pub(super) fn is_as_read(&self, row: usize) -> bool {
        self.odd.contains_key(&row)
    }

    /// The header's cell. A file that is written back keeps its own.
    pub(super) fn heading(&self) -> Cow<'a, str> {
        let own = self.source.filter(|(read, column)| read.is_target && column.name == self.name);
        own.and_then(|(_, column)| column.heading.as_deref()).unwrap_or(self.name).into()
    }
}

/// The columns of that name, first the one that has most of its values. Or else those that were renamed and have all.
fn sources_of<'a>(name: &str, table: &Table, reads: &'a [Read]) -> Vec<Source<'a>> {
    let values = table.column(name).iter().filter(|value| !value.text().is_empty());
    let values: Vec<Cell> = values.take(SAMPLE).collect();
    let columns =
        reads.iter().flat_map(|read| read.spelling.columns.iter().map(move |column| (read, column)));
    let is_named = |column: &Column| {
        column.name == name
            || (folded(&column.name, " ") == folded(name, " ") && !table.names().contains(&column.name))
    };
    let named = columns.clone().filter(|(_, column)| is_named(column));
    let mut scored: Vec<_> =
        named.map(|(read, column)| (read.has(column, &values), (read, column))).collect();
    scored.sort_by_key(|(shared, (read, _))| Reverse((*shared, *shared == 0 && read.is_target)));
    // A column whose values are all new may be in another currency.
    if scored.first().is_some_and(|(shared, (read, _))| *shared > 0 || read.is_target) {
        return scored.into_iter().map(|(_, source)| source).collect();
    }
    // Small whole numbers are in many columns by chance.
    let is_small = |digits: &str| digits.parse::<i8>().is_ok_and(|whole| whole.unsigned_abs() <= 99);
    let is_telling = values.iter().any(|value| !(value.is_number() && is_small(value.text())));
    let is_renamed = |(read, column): &(&Read, &Column)| {
        let is_numbered =
            name.strip_prefix(&column.name).is_some_and(|rest| rest.trim_start().parse::<u8>().is_ok());
        let is_summary = name.strip_suffix(&column.name).is_some_and(|start| start.ends_with('_'));
        let is_free = !table.names().contains(&column.name) && !is_summary && is_telling;
        (is_numbered || is_free) && !values.is_empty() && read.has(column, &values) == values.len()
    };
    columns.filter(is_renamed).collect()
}
