//! The columns that a table is matched or grouped on.

use super::{unsure_of_spelling, value_at};
use crate::tools::ToolError;
use countersign_model::table::{Cell, Column, Table};
use countersign_model::value::{Key, Matching, Origin, Value};
use std::collections::{HashMap, HashSet};

pub(super) struct Keys<'a> {
    table: &'a Table,
    columns: &'a [String],
    among_numbers: Vec<bool>,
    /// By column, the numbers that one table spells in two ways. 1000.1 and 1000.10 may then be two accounts.
    doubtful: Vec<HashSet<String>>,
}

/// A row's exact key and its loose one, by their numbers.
#[derive(Clone, Copy)]
pub(super) struct Numbered {
    pub(super) exact: usize,
    pub(super) loose: usize,
}

/// Gives equal keys one number, from 0, so that rows are compared without their texts.
#[derive(Default)]
pub(super) struct Numbering {
    texts: HashMap<String, usize>,
    pairs: HashMap<(usize, usize), usize>,
}

impl Numbering {
    /// All numbers are below it.
    pub(super) fn count(&self) -> usize {
        self.texts.len() + self.pairs.len()
    }

    fn of_key(&mut self, key: Key) -> Numbered {
        let is_alike = key.exact == key.loose;
        let mut number = |text: String| {
            let next = self.count();
            *self.texts.entry(text).or_insert(next)
        };
        let exact = number(key.exact);
        Numbered { exact, loose: if is_alike { exact } else { number(key.loose) } }
    }

    fn of_pair(&mut self, first: Numbered, second: Numbered) -> Numbered {
        let mut number = |pair| {
            let next = self.count();
            *self.pairs.entry(pair).or_insert(next)
        };
        Numbered { exact: number((first.exact, second.exact)), loose: number((first.loose, second.loose)) }
    }
}

fn spelt_in_two_ways(column: &Column) -> HashSet<String> {
    // Only a number with places can be written in a second way.
    if !column.all_text().contains(['.', 'e', 'E']) {
        return HashSet::new();
    }
    let mut places = HashMap::new();
    let numbers = column.iter().filter_map(Cell::plain_number);
    let again = numbers.filter(|number| *places.entry(*number).or_insert(number.scale()) != number.scale());
    again.map(|number| number.normalize().to_string()).collect()
}

impl<'a> Keys<'a> {
    pub(super) fn new(table: &'a Table, columns: &'a [String]) -> Self {
        let has_numbers = |column: &String| table.column(column).iter().any(Cell::is_number);
        let doubtful = columns.iter().map(|column| spelt_in_two_ways(table.column(column))).collect();
        Self { table, columns, among_numbers: columns.iter().map(has_numbers).collect(), doubtful }
    }

    /// Makes the keys of two tables comparable.
    pub(super) fn agree_with(&mut self, other: &mut Self) {
        self.among_numbers.iter_mut().zip(&other.among_numbers).for_each(|(own, others)| *own |= others);
        self.doubtful
            .iter_mut()
            .zip(&other.doubtful)
            .for_each(|(own, others)| own.extend(others.iter().cloned()));
        other.among_numbers.clone_from(&self.among_numbers);
        other.doubtful.clone_from(&self.doubtful);
    }

    pub(super) fn is_doubtful(&self, at: usize) -> bool {
        self.keys(at).zip(&self.doubtful).any(|(key, doubtful)| doubtful.contains(&key.loose))
    }

    /// Whether the row has none of the values.
    pub(super) fn is_missing(&self, at: usize) -> bool {
        self.columns.iter().all(|column| Value::from(self.table.column(column).get(at)).is_missing())
    }

    pub(super) fn values(&self, at: usize) -> impl Iterator<Item = Value> {
        self.columns.iter().map(move |column| value_at(self.table, at, column))
    }

    fn key(&self, column: usize, value: &Value) -> Key {
        let key = value.key(self.among_numbers[column]);
        let is_doubtful = self.among_numbers[column] && self.doubtful[column].contains(&key.loose);
        if is_doubtful { Key { exact: value.to_string(), ..key } } else { key }
    }

    fn keys(&self, at: usize) -> impl Iterator<Item = Key> {
        self.values(at).enumerate().map(|(column, value)| self.key(column, &value))
    }

    /// The key of each row. A cell that comes again is not worked out again.
    pub(super) fn numbered(&self, numbering: &mut Numbering) -> Vec<Numbered> {
        let (mut rows, origin) = (Vec::with_capacity(self.table.len()), Origin::root("rows"));
        for (place, name) in self.columns.iter().enumerate() {
            let (column, mut known) = (self.table.column(name), HashMap::new());
            for at in 0..self.table.len() {
                let own = *known.entry(column.get(at)).or_insert_with_key(|cell| {
                    numbering.of_key(self.key(place, &Value::from(*cell).at(origin.clone())))
                });
                match rows.get_mut(at) {
                    Some(before) => *before = numbering.of_pair(*before, own),
                    None => rows.push(own),
                }
            }
        }
        rows
    }

    /// The places of the rows that share a key, in the order of their first. Without columns, all share one.
    pub(super) fn groups(&self, matching: Option<Matching>) -> Result<Vec<Vec<usize>>, ToolError> {
        if self.columns.is_empty() {
            return Ok(vec![(0..self.table.len()).collect()]);
        }
        let mut numbering = Numbering::default();
        let keys = self.numbered(&mut numbering);
        let (mut places, mut groups) = (vec![None; numbering.count()], Vec::<Vec<usize>>::new());
        for (at, key) in keys.iter().enumerate() {
            let number = if matching == Some(Matching::Exact) { key.exact } else { key.loose };
            let place = *places[number].get_or_insert(groups.len());
            match groups.get_mut(place) {
                Some(group) if matching.is_none() && keys[group[0]].exact != key.exact => {
                    return Err(self.nearly(group[0], self, at));
                }
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        Ok(groups)
    }

    /// The stop for two rows whose keys are the same only loosely.
    pub(super) fn nearly(&self, at: usize, other: &Self, other_at: usize) -> ToolError {
        let differ = self.keys(at).zip(other.keys(other_at)).position(|(own, others)| own != others);
        let pair = self.values(at).zip(other.values(other_at)).nth(differ.unwrap_or(0));
        unsure_of_spelling(pair.map(|(own, others)| format!("{}.", own.nearly(&others))).unwrap_or_default())
    }
}
