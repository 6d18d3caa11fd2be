//! A list in a result, as the rows of text that an outcome holds.

use countersign_model::outcome::{DataTable, cell_text};
use countersign_model::table::{Cell, Table, Tabled};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

pub(super) enum Listed {
    Items(Vec<Value>),
    Table(Table),
}

impl Listed {
    /// The list at the JSON pointer, if one is there.
    pub(super) fn within(result: &Tabled, pointer: &str) -> Option<Self> {
        let items = || result.json.pointer(pointer)?.as_array().cloned().map(Self::Items);
        result.table(pointer).cloned().map(Self::Table).or_else(items)
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Items(items) => items.len(),
            Self::Table(table) => table.len(),
        }
    }

    fn columns(&self) -> Vec<String> {
        let names: Vec<String> = match self {
            Self::Items(items) => {
                let mut seen = HashSet::new();
                let names = items.iter().filter_map(Value::as_object).flat_map(|row| row.keys());
                names.filter(|name| seen.insert(*name)).cloned().collect()
            }
            Self::Table(table) => table.names().to_vec(),
        };
        if names.is_empty() { vec!["item".into()] } else { names }
    }

    fn cells(&self, at: usize, columns: &[String]) -> Vec<Cow<'_, str>> {
        match self {
            Self::Items(items) if !items[at].is_object() => vec![cell_text(&items[at]).into()],
            Self::Items(items) => columns.iter().map(|name| cell_text(&items[at][name]).into()).collect(),
            Self::Table(table) => {
                let text = |name: &String| match table.column(name).get(at) {
                    nested @ Cell::Nested(_) => cell_text(&nested.to_json()).into(),
                    single => single.text().into(),
                };
                columns.iter().map(text).collect()
            }
        }
    }

    /// Its columns, and these of its rows.
    pub(super) fn rows(&self, places: impl Iterator<Item = usize>) -> DataTable {
        let columns = self.columns();
        let row = |at| self.cells(at, &columns).into_iter().map(Cow::into_owned).collect();
        DataTable { rows: places.map(row).collect(), columns }
    }

    /// Its rows that are not among those after, which may have gained columns.
    pub(super) fn dropped(&self, after: &Self) -> DataTable {
        if let (Self::Table(before), Self::Table(after)) = (self, after)
            && before.columns().all(|(name, column)| after.column(name) == column)
        {
            return self.rows(0..0);
        }
        // By their hashes, which take a fiftieth of the memory.
        let (columns, hasher, mut left) = (self.columns(), RandomState::new(), HashMap::<_, u32>::new());
        (0..after.len())
            .for_each(|at| *left.entry(hasher.hash_one(after.cells(at, &columns))).or_default() += 1);
        self.rows((0..self.len()).filter(|at| {
            let count = left.get_mut(&hasher.hash_one(self.cells(*at, &columns)));
            count.filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        }))
    }
}
