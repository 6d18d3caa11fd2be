//! Filters that are kept under a name.

use super::{History, RunQuery};
use crate::record::changes::{self, Topic};
use crate::{Code, Error, Result};
use serde::Serialize;
use specta::Type;

const LONGEST_NAME: usize = 60;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SavedView {
    pub name: String,
    pub query: RunQuery,
}

fn unknown(name: &str) -> Error {
    let message = format!("There is no view called “{name}”.");
    Error::bad_input(Code::UnknownView, message, "Choose one from the list of views.")
}

impl History {
    /// In order of name.
    pub fn saved_views(&self) -> Result<Vec<SavedView>> {
        self.store.read(|conn| {
            let mut query = conn.prepare_cached("SELECT name, query FROM saved_views ORDER BY name")?;
            let views = query.query_and_then([], |row| {
                Ok(SavedView { name: row.get(0)?, query: serde_json::from_str(&row.get::<_, String>(1)?)? })
            })?;
            views.collect()
        })
    }

    pub fn saved_view(&self, name: &str) -> Result<RunQuery> {
        let mut views = self.saved_views()?.into_iter();
        let view = views.find(|view| view.name.eq_ignore_ascii_case(name.trim()));
        view.map(|view| view.query).ok_or_else(|| unknown(name))
    }

    /// Replaces a view of the same name.
    pub fn save_view(&self, name: &str, query: &RunQuery) -> Result<()> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            let hint = format!("Give it a name of one line and at most {LONGEST_NAME} characters.");
            return Err(Error::bad_input(Code::Name, "A view cannot have that name.", hint));
        }
        self.check_query(query)?;
        self.store.write(|tx| {
            tx.execute(
                "INSERT OR REPLACE INTO saved_views VALUES (?1, ?2)",
                [name, &serde_json::to_string(query)?],
            )?;
            changes::touch(tx, Topic::Runs)
        })
    }

    pub fn remove_view(&self, name: &str) -> Result<()> {
        self.store.write(|tx| match tx.execute("DELETE FROM saved_views WHERE name = ?1", [name.trim()])? {
            0 => Err(unknown(name)),
            _ => changes::touch(tx, Topic::Runs),
        })
    }
}
