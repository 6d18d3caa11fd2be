//! A table, held by column. To a plan it is a list of rows, and a row is a set of named values.

mod cell;
mod column;
mod stored;
mod tabled;

pub use cell::Cell;
pub use column::{Cells, Column};
pub use stored::reference_in_words;
pub use tabled::{ROWS, Tabled};

use serde_json::{Map, Value as Json};
use std::collections::HashSet;
use std::sync::{Arc, LazyLock, OnceLock};

pub type Row = Map<String, Json>;

/// A clone shares its columns, and so does a table that is made from some of them.
#[derive(Debug, Clone, Default)]
pub struct Table(Arc<Contents>);

#[derive(Debug, Default)]
struct Contents {
    names: Vec<String>,
    columns: Vec<Column>,
    rows: usize,
    hash: OnceLock<String>,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        (self.len(), self.names(), &self.0.columns) == (other.len(), other.names(), &other.0.columns)
    }
}

impl Table {
    /// A table of so many rows. A name that comes again replaces the earlier column, in its place.
    pub fn new(rows: usize, named: impl IntoIterator<Item = (String, Column)>) -> Self {
        let mut contents = Contents { rows, ..Contents::default() };
        for (name, column) in named {
            match contents.names.iter().position(|known| *known == name) {
                Some(at) => contents.columns[at] = column,
                None => {
                    contents.names.push(name);
                    contents.columns.push(column);
                }
            }
        }
        Self(Arc::new(contents))
    }

    /// Its columns are all the names that any row has, as they first come.
    pub fn of_rows<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let (rows, mut seen): (Vec<&Row>, _) = (rows.into_iter().collect(), HashSet::new());
        let column = |name: &String| {
            let mut cells = Cells::default();
            for row in &rows {
                match row.get(name) {
                    Some(json) => cells.push_json(json),
                    None => cells.push_present(None),
                }
            }
            (name.clone(), cells.into())
        };
        Self::new(
            rows.len(),
            rows.iter().flat_map(|row| row.keys()).filter(|it| seen.insert(*it)).map(column),
        )
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.0.rows
    }

    pub fn is_empty(&self) -> bool {
        self.0.rows == 0
    }

    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    pub fn columns(&self) -> impl Iterator<Item = (&String, &Column)> + Clone {
        self.0.names.iter().zip(&self.0.columns)
    }

    /// The column of exactly this name. One that is not there is null in every row.
    pub fn column(&self, name: &str) -> &Column {
        static NONE: LazyLock<Column> = LazyLock::new(Column::default);
        self.columns().find(|(own, _)| *own == name).map_or(&NONE, |(_, column)| column)
    }

    /// These rows, in this order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self::new(rows.len(), self.columns().map(|(name, column)| (name.clone(), column.take(rows))))
    }

    /// These columns, in this order.
    pub fn select(&self, names: &[String]) -> Self {
        Self::new(self.len(), names.iter().map(|name| (name.clone(), self.column(name).clone())))
    }

    /// The table with this column at its end, or in place of the one of that name.
    pub fn with(&self, name: &str, column: Column) -> Self {
        let own = self.columns().map(|(name, column)| (name.clone(), column.clone()));
        Self::new(self.len(), own.chain([(name.into(), column)]))
    }

    pub fn row(&self, at: usize) -> Row {
        self.columns().filter_map(|(name, it)| Some((name.clone(), it.present(at)?.to_json()))).collect()
    }

    /// About how many bytes the list of its rows takes as JSON.
    pub fn size_as_json(&self) -> usize {
        self.columns().map(|(name, column)| (name.len() + 5) * self.len() + column.all_text().len()).sum()
    }

    /// The list of its rows, which takes some twenty times the memory.
    pub fn to_json(&self) -> Json {
        (0..self.len()).map(|at| Json::Object(self.row(at))).collect()
    }
}
