//! The types that an SQLite database declares for the columns that a statement uses.

use super::columns::{Column, Columns, Role, Use};
use rusqlite::Connection;
use std::collections::BTreeSet;

struct Declaration {
    table: String,
    position: usize,
    name: String,
    /// In upper case: `DECIMAL(10, 2)`.
    kind: String,
}

pub(super) struct Declared<'a> {
    columns: &'a Columns,
    all: Vec<Declaration>,
}

impl<'a> Declared<'a> {
    pub(super) fn load(database: &Connection, columns: &'a Columns) -> rusqlite::Result<Self> {
        let (mut all, mut query) =
            (Vec::new(), database.prepare("SELECT name, upper(type) FROM pragma_table_info(?1)")?);
        for table in &columns.tables {
            for (position, row) in query.query_map([table], |row| Ok((row.get(0)?, row.get(1)?)))?.enumerate()
            {
                let (name, kind) = row?;
                all.push(Declaration { table: table.clone(), position, name, kind });
            }
        }
        Ok(Self { columns, all })
    }

    /// What `read` makes of the column's type, if all columns that it could be agree.
    fn agreed<T: PartialEq>(&self, column: &Column, read: impl Fn(&str) -> T) -> Option<T> {
        let is_meant = |it: &&Declaration| match column {
            Column::Named(name) => it.name.eq_ignore_ascii_case(name),
            Column::At(table, position) => it.table == *table && it.position == *position,
            Column::Unknown => false,
        };
        let mut readings = self.all.iter().filter(is_meant).map(|it| read(&it.kind));
        readings.next().filter(|first| readings.all(|other| other == *first))
    }

    /// `amount` for the `total` of `sum(amount) AS total`, and any other name as it is.
    pub(super) fn behind(&self, name: &str) -> String {
        let alias = self.columns.aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name));
        let column = alias.and_then(|(_, column)| column.clone());
        column.filter(|_| self.tables_with(name).is_empty()).unwrap_or_else(|| name.into())
    }

    /// The statement's tables that have a column of this name.
    pub(super) fn tables_with(&self, column: &str) -> BTreeSet<&str> {
        self.all
            .iter()
            .filter(|it| it.name.eq_ignore_ascii_case(column))
            .map(|it| it.table.as_str())
            .collect()
    }

    fn uses(&self, place: usize) -> impl Iterator<Item = &Use> {
        self.columns.uses.iter().filter(move |it| it.place == place)
    }

    /// Whether the value only meets text columns, for which SQLite would turn 1200.50 into `1200.5`.
    pub(super) fn is_text(&self, place: usize) -> bool {
        let is_text =
            |kind: &str| !kind.contains("INT") && ["CHAR", "CLOB", "TEXT"].iter().any(|it| kind.contains(it));
        self.uses(place).all(|it| it.role != Role::Operand && self.agreed(&it.column, is_text) == Some(true))
    }

    /// The places of the result with this name: 2 for a column of `DECIMAL(10, 2)`, or for its sum.
    pub(super) fn places(&self, result: &str) -> u32 {
        let alias = self.columns.aliases.iter().find(|(alias, _)| alias == result);
        let column = alias.map_or(Some(result.into()), |(_, column)| column.clone());
        let places = |kind: &str| kind.strip_suffix(')')?.split_once(',')?.1.trim().parse::<u32>().ok();
        column.and_then(|name| self.agreed(&Column::Named(name), places)).flatten().unwrap_or(0)
    }
}
