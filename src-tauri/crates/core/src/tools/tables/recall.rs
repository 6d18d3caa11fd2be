//! Finds, for each cell to be written, how the file that it came from wrote it.

use super::spelling::{self, Column, Spelling};
use super::style::{Spelt, Style};
use super::{Row, Table, cell};
use crate::tools::Call;
use crate::tools::args::as_text;
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

/// How many values are enough to tell two columns apart, and how many rows a changed row is compared with.
const SAMPLE: usize = 200;

/// A table that an earlier step read, and that the rows come from.
pub(super) struct Read<'a> {
    pub(super) spelling: Spelling,
    pub(super) rows: Vec<&'a Row>,
    /// Whether it is the file that is being written.
    pub(super) is_target: bool,
}

impl<'a> Read<'a> {
    /// The nearest come first.
    pub(super) fn all(call: &Call<'a>, is_target: impl Fn(&str) -> bool) -> Vec<Self> {
        let reads = call.sources.iter().filter(|source| source.tool == super::READ);
        let read = |output: &'a Value| {
            let spelling = Spelling::deserialize(output.get(spelling::KEY)?).ok()?;
            let rows = output["rows"].as_array()?.iter().filter_map(Value::as_object).collect();
            Some(Self { is_target: is_target(&spelling.path), spelling, rows })
        };
        reads.filter_map(|source| read(&source.output)).collect()
    }

    /// How many of the values the column has.
    fn has(&self, column: &Column, values: &[&Value]) -> usize {
        let own: HashSet<&Value> = self.rows.iter().map(|row| cell(row, &column.name)).collect();
        values.iter().filter(|value| own.contains(**value)).count()
    }

    /// For each row, the one here that it is most like. `pairs` are the names of their columns there and here.
    fn origins(&self, rows: &[&Row], pairs: &[(&str, &str)]) -> Vec<Option<usize>> {
        let (mut equal, mut by_cell) =
            (HashMap::<_, VecDeque<usize>>::new(), HashMap::<_, Vec<usize>>::new());
        for (at, row) in self.rows.iter().enumerate() {
            let key: Vec<&Value> = pairs.iter().map(|(_, here)| cell(row, here)).collect();
            key.iter().copied().enumerate().for_each(|value| by_cell.entry(value).or_default().push(at));
            equal.entry(key).or_default().push_back(at);
        }
        let mut origins = Vec::new();
        for row in rows {
            let key: Vec<&Value> = pairs.iter().map(|(there, _)| cell(row, there)).collect();
            if let Some(twins) = equal.get_mut(&key) {
                origins.push(twins.front().copied());
                twins.rotate_left(1);
                continue;
            }
            let mut sharing: Vec<&Vec<usize>> =
                key.iter().copied().enumerate().filter_map(|value| by_cell.get(&value)).collect();
            sharing.sort_by_key(|rows| rows.len());
            let likeness = |at: &usize| {
                let shared =
                    pairs.iter().zip(&key).filter(|((_, here), value)| cell(self.rows[*at], here) == **value);
                (shared.count(), Reverse(at.abs_diff(origins.len())))
            };
            let best = sharing.into_iter().flatten().copied().take(SAMPLE).max_by_key(likeness);
            origins.push(best);
        }
        origins
    }
}

/// A column to be written.
pub(super) struct Recalled<'a> {
    pub(super) name: &'a str,
    pub(super) source: Option<(&'a Read<'a>, &'a Column)>,
    /// By row, the unchanged cells that differ from the column's style.
    odd: HashMap<usize, &'a Spelt>,
}

impl<'a> Recalled<'a> {
    pub(super) fn all(table: &'a Table<'a>, reads: &'a [Read<'a>]) -> Vec<Self> {
        let column =
            |name: &'a String| Self { name, source: source_of(name, table, reads), odd: HashMap::new() };
        let mut columns: Vec<Self> = table.columns.iter().map(column).collect();
        for read in reads {
            let own = |it: &Self| {
                it.source.filter(|(other, _)| std::ptr::eq(*other, read)).map(|(_, column)| column)
            };
            if columns.iter().filter_map(own).all(|column| column.odd.is_empty()) {
                continue;
            }
            let pairs: Vec<(&str, &str)> =
                columns.iter().filter_map(|it| Some((it.name, own(it)?.name.as_str()))).collect();
            let origins = read.origins(&table.rows, &pairs);
            for it in &mut columns {
                let (name, Some(column)) = (it.name, own(it)) else { continue };
                let odd = |(row, origin): (usize, &Option<usize>)| {
                    let origin = origin
                        .filter(|at| cell(read.rows[*at], &column.name) == cell(table.rows[row], name))?;
                    Some((row, column.odd.get(&origin)?))
                };
                it.odd = origins.iter().enumerate().filter_map(odd).collect();
            }
        }
        columns
    }

    pub(super) fn style(&self) -> &'a Style {
        static PLAIN: Style = Style::Plain;
        self.source.map_or(&PLAIN, |(_, column)| &column.style)
    }

    pub(super) fn spelt(&self, row: usize, value: &Value) -> Spelt {
        self.odd.get(&row).map_or_else(|| self.style().spell(value), |odd| (*odd).clone())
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

/// The column of that name that has most of its values, or else one that was renamed and has them all.
fn source_of<'a>(name: &str, table: &Table, reads: &'a [Read<'a>]) -> Option<(&'a Read<'a>, &'a Column)> {
    let values = table.rows.iter().map(|row| cell(row, name)).filter(|value| !as_text(value).is_empty());
    let values: Vec<&Value> = values.take(SAMPLE).collect();
    let columns =
        reads.iter().flat_map(|read| read.spelling.columns.iter().map(move |column| (read, column)));
    let named = columns.clone().filter(|(_, column)| column.name == name);
    let scored = named.map(|(read, column)| (read.has(column, &values), read, column)).rev();
    // A column whose values are all new may be in another currency.
    let best =
        scored.filter(|(shared, read, _)| *shared > 0 || read.is_target).max_by_key(|(shared, ..)| *shared);
    // Small whole numbers are in many columns by chance.
    let is_telling = values.iter().any(|value| value.as_i64().is_none_or(|whole| whole.unsigned_abs() > 99));
    let is_renamed = |(read, column): &(&Read, &Column)| {
        let is_numbered =
            name.strip_prefix(&column.name).is_some_and(|rest| rest.trim_start().parse::<u8>().is_ok());
        let is_summary = name.strip_suffix(&column.name).is_some_and(|start| start.ends_with('_'));
        let is_free = !table.columns.contains(&column.name) && !is_summary && is_telling;
        (is_numbered || is_free) && !values.is_empty() && read.has(column, &values) == values.len()
    };
    best.map(|(_, read, column)| (read, column)).or_else(|| columns.clone().find(is_renamed))
}
