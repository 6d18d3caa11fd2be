//! A step's input or result, with its large tables beside it.

use super::Table;
use serde_json::Value as Json;
use std::sync::Arc;

/// Where a result has its table.
pub const ROWS: &str = "/rows";

/// In `json`, a [`Table::reference`] stands in the place of each table. Only `tables` makes it one, so no data can pass
/// for a reference. A clone shares all of it.
#[derive(Debug, Clone, Default)]
pub struct Tabled {
    pub json: Arc<Json>,
    /// By JSON pointer.
    pub tables: Vec<(String, Table)>,
}

impl From<Json> for Tabled {
    fn from(json: Json) -> Self {
        Self { json: Arc::new(json), tables: Vec::new() }
    }
}

impl Tabled {
    pub fn table(&self, pointer: &str) -> Option<&Table> {
        self.tables.iter().find(|(at, _)| at == pointer).map(|(_, table)| table)
    }

    /// With each table as the list of its rows.
    pub fn into_json(self) -> Json {
        let mut json = Arc::unwrap_or_clone(self.json);
        for (pointer, table) in self.tables {
            json.pointer_mut(&pointer).into_iter().for_each(|place| *place = table.to_json());
        }
        json
    }
}
