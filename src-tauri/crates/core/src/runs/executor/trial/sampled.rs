//! A value of a trial in the forms that the window gets: its shape, a page of its rows, and a column's values.

use countersign_model::outcome::cell_text;
use countersign_model::table::{Cell, Column, ROWS, Table, Tabled};
use countersign_model::template::column_key;
use countersign_model::value::{self, Kind};
use countersign_model::words;
use serde::Serialize;
use serde_json::{Map, Value};
use specta::Type;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

const CELLS_LOOKED_AT: usize = 50;
const SAMPLES: usize = 3;
const DEEPEST: usize = 5;
const MOST_VALUES: usize = 200;
const CELL_CHARACTERS: usize = 200;

/// A `Table` is a list of rows, and a `List` one of single values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SampledKind {
    Blank,
    YesNo,
    Number,
    Date,
    Text,
    List,
    Record,
    Table,
}

/// A result, an item or a column, as it is now.
#[derive(Debug, Clone, Serialize, Type)]
pub struct Sampled {
    pub name: String,
    pub kind: SampledKind,
    /// A few different values, as text.
    pub samples: Vec<String>,
    /// How many rows or entries a table or a list has.
    pub count: Option<u32>,
    /// The columns of a table, or the named values of a record.
    pub columns: Vec<Sampled>,
}

impl Sampled {
    pub(super) fn of_no_values(name: &str) -> Self {
        Self {
            name: name.into(),
            kind: SampledKind::Blank,
            samples: Vec::new(),
            count: None,
            columns: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct ColumnValue {
    /// As a plan writes it.
    #[specta(type = specta_typescript::Unknown)]
    pub value: Value,
    pub text: String,
    pub count: u32,
}

#[derive(Debug, Clone, Default, Serialize, Type)]
pub struct ColumnValues {
    /// The most frequent first, and no blank.
    pub values: Vec<ColumnValue>,
    /// How many rarer ones are left off.
    pub more: u32,
}

/// A step's result, and its `rows` if they are a large table.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub json: &'a Value,
    pub table: Option<&'a Table>,
}

impl<'a> From<&'a Tabled> for Given<'a> {
    fn from(result: &'a Tabled) -> Self {
        Self { json: &result.json, table: result.table(ROWS) }
    }
}

impl Given<'_> {
    pub(super) fn owned(self) -> Tabled {
        let tables = self.table.map(|table| (ROWS.into(), table.clone()));
        Tabled { json: self.json.clone().into(), tables: tables.into_iter().collect() }
    }
}

/// A value, with stand-ins for its secrets.
pub(super) struct Found<'a> {
    value: Cow<'a, Value>,
    /// A large one, in place of the value.
    table: Option<&'a Table>,
    /// What its step says that they are, which is all that a table without rows has.
    columns: Vec<String>,
}

impl<'a> Found<'a> {
    pub(super) fn of(value: Value) -> Self {
        Self { value: Cow::Owned(value), table: None, columns: Vec::new() }
    }

    /// A part of a step's result. In the path, digits are a place in a list.
    pub(super) fn inside(Given { json: result, table }: Given<'a>, path: &[String]) -> Option<Self> {
        match (table, path) {
            (Some(table), [rows]) if rows == "rows" => {
                return Some(Self {
                    table: Some(table),
                    columns: table.names().to_vec(),
                    ..Self::of(Value::Null)
                });
            }
            (Some(table), [rows, at, rest @ ..]) if rows == "rows" => {
                let row = Value::from(table.row(at.parse().ok().filter(|at| *at < table.len())?));
                return Some(Self::of(
                    Found::inside(Given { json: &row, table: None }, rest)?.value.into_owned(),
                ));
            }
            _ => {}
        }
        let value = path.iter().try_fold(result, |whole, part| match whole {
            Value::Array(items) => items.get(part.parse::<usize>().ok()?),
            _ => whole.get(part),
        })?;
        let named = result["columns"].as_array().filter(|_| path == ["rows"]);
        Some(Self {
            value: Cow::Borrowed(value),
            table: None,
            columns: named.into_iter().flatten().map(cell_text).collect(),
        })
    }

    pub(super) fn is_table(&self) -> bool {
        self.table.is_some()
            || self
                .value
                .as_array()
                .is_some_and(|it| it.first().map_or(!self.columns.is_empty(), Value::is_object))
    }

    pub(super) fn text(&self, characters: usize) -> String {
        self.table.map_or_else(|| in_words(&self.value, characters), |table| words::count(table.len(), "row"))
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        self.value.as_str()
    }

    /// A record's values as text, or else the value under no name.
    pub(super) fn fields(&self) -> Vec<(String, String)> {
        match &*self.value {
            Value::Object(fields) => {
                fields.iter().map(|(name, it)| (name.clone(), in_words(it, CELL_CHARACTERS))).collect()
            }
            single => vec![(String::new(), in_words(single, CELL_CHARACTERS))],
        }
    }

    fn entries(&self) -> &[Value] {
        self.value.as_array().map_or(&[], Vec::as_slice)
    }

    fn names(&self) -> Vec<&String> {
        match self.columns.is_empty() {
            true => names_in(&self.entries().iter().filter_map(Value::as_object).collect::<Vec<_>>()),
            false => self.columns.iter().collect(),
        }
    }

    pub(super) fn sampled(&self, name: &str) -> Sampled {
        if let Some(table) = self.table {
            let column = |(name, column): (&String, &Column)| {
                let cells = column.iter().filter(|it| !it.text().trim().is_empty()).take(CELLS_LOOKED_AT);
                sampled(name, &cells.map(Cell::to_json).collect::<Vec<_>>().iter().collect::<Vec<_>>(), 1)
            };
            let (count, columns) = (Some(table.len() as u32), table.columns().map(column).collect());
            return Sampled { kind: SampledKind::Table, count, columns, ..Sampled::of_no_values(name) };
        }
        let mut whole = sampled(name, &[&*self.value], 0);
        if self.is_table() && whole.columns.is_empty() {
            (whole.kind, whole.columns) =
                (SampledKind::Table, self.columns.iter().map(|it| Sampled::of_no_values(it)).collect());
        }
        whole
    }

    /// What any one entry of the list is like.
    pub(super) fn sampled_entry(&self, name: &str) -> Sampled {
        match self.is_table() {
            true => Sampled { kind: SampledKind::Record, count: None, ..self.sampled(name) },
            false => sampled(name, &self.entries().iter().take(CELLS_LOOKED_AT).collect::<Vec<_>>(), 0),
        }
    }

    /// A list of single values has one column.
    pub(super) fn page(&self, from: usize, limit: usize) -> Vec<Vec<String>> {
        let (names, is_table) = (self.names(), self.is_table());
        let cells = |row: &Value| match is_table {
            true => names.iter().map(|name| in_words(&row[name], CELL_CHARACTERS)).collect(),
            false => vec![in_words(row, CELL_CHARACTERS)],
        };
        match self.table {
            Some(table) => (from..table.len()).take(limit).map(|at| cells(&table.row(at).into())).collect(),
            None => self.entries().iter().skip(from).take(limit).map(cells).collect(),
        }
    }

    pub(super) fn values(&self, column: &str) -> ColumnValues {
        let names = self.names();
        let exact = names.iter().find(|name| **name == column);
        let Some(name) = exact.or_else(|| names.iter().find(|name| column_key(name) == column_key(column)))
        else {
            return ColumnValues::default();
        };
        let mut counts = HashMap::<String, (Value, u32)>::new();
        let of_table = self.table.into_iter().flat_map(|table| table.column(name).iter()).map(Cell::to_json);
        let cells = self.entries().iter().map(|row| row[name].clone()).chain(of_table);
        for cell in cells.filter(|it| !is_blank(it) && !it.is_array()) {
            counts.entry(cell_text(&cell)).or_insert((cell, 0)).1 += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts
            .sort_unstable_by(|(one, (_, ones)), (other, (_, others))| others.cmp(ones).then(one.cmp(other)));
        let more = counts.len().saturating_sub(MOST_VALUES) as u32;
        let values = counts.into_iter().take(MOST_VALUES);
        let values = values.map(|(text, (value, count))| ColumnValue { value, text, count });
        ColumnValues { values: values.collect(), more }
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn in_words(value: &Value, characters: usize) -> String {
    match value {
        Value::Array(rows) if rows.first().is_some_and(Value::is_object) => words::count(rows.len(), "row"),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        _ => words::shortened(&cell_text(value), characters),
    }
}

fn names_in<'a>(rows: &[&'a Map<String, Value>]) -> Vec<&'a String> {
    let mut seen = HashSet::new();
    rows.iter().flat_map(|row| row.keys()).filter(|name| seen.insert(*name)).collect()
}

fn kind_of(single: &Value) -> SampledKind {
    match value::Value::from(single).kind() {
        Kind::YesNo if single.is_boolean() => SampledKind::YesNo,
        // Digits that were kept as text are a code.
        Kind::Number if single.is_number() => SampledKind::Number,
        Kind::Date => SampledKind::Date,
        _ => SampledKind::Text,
    }
}

/// `values` are the cells of one column, or one value alone.
fn sampled(name: &str, values: &[&Value], depth: usize) -> Sampled {
    let mut whole = Sampled::of_no_values(name);
    let Some(first) = values.iter().find(|it| !is_blank(it)) else { return whole };
    let entries: Vec<&Value> = match first.is_array() {
        true => values.iter().filter_map(|it| it.as_array()).flatten().collect(),
        false => values.to_vec(),
    };
    whole.count = first.as_array().filter(|_| values.len() == 1).map(|it| it.len() as u32);
    if entries.first().is_some_and(|it| it.is_object()) {
        whole.kind = if first.is_array() { SampledKind::Table } else { SampledKind::Record };
        let rows: Vec<_> =
            entries.iter().filter_map(|it| it.as_object()).filter(|_| depth < DEEPEST).collect();
        let column = |name: &String| {
            let cells = rows.iter().filter_map(|row| row.get(name)).filter(|it| !is_blank(it));
            sampled(name, &cells.take(CELLS_LOOKED_AT).collect::<Vec<_>>(), depth + 1)
        };
        whole.columns = names_in(&rows).into_iter().map(column).collect();
        return whole;
    }
    let singles = || entries.iter().filter(|it| !is_blank(it)).take(CELLS_LOOKED_AT);
    whole.kind = match first.is_array() {
        true => SampledKind::List,
        false if singles().all(|it| kind_of(it) == kind_of(first)) => kind_of(first),
        false => SampledKind::Text,
    };
    let mut seen = HashSet::new();
    whole.samples =
        singles().map(|it| in_words(it, 60)).filter(|it| seen.insert(it.clone())).take(SAMPLES).collect();
    whole
}
