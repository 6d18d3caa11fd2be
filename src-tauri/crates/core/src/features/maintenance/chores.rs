//! How far each recurring piece of work has come.

use crate::record::changes::{self, Topic};
use crate::record::{Db, Store, Tx, word};
use crate::{Error, Result};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Chore {
    Backup,
    /// Reaches the time at which old runs were last looked for.
    Retention,
    /// Reaches the last event that the collector has been told of.
    Telemetry,
    /// Not 0 while erased contents may be left in the files.
    Wipe,
    /// Not 0 while older backups are to be replaced after the next wipe.
    ReplaceBackups,
}

impl Chore {
    pub(super) fn reached(self, conn: &Db) -> Result<i64> {
        let mut query = conn.prepare_cached("SELECT reached FROM chores WHERE name = ?1")?;
        Ok(query.query_row([word(self)?], |row| row.get(0)).optional()?.unwrap_or(0))
    }

    pub(super) fn reach(self, tx: &Tx, point: i64) -> Result<()> {
        let put = "INSERT INTO chores (name, reached) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET reached = ?2";
        tx.execute(put, params![word(self)?, point])?;
        changes::touch(tx, Topic::Settings)
    }

    pub(super) fn problem(self, conn: &Db) -> Result<Option<String>> {
        let mut query = conn.prepare_cached("SELECT problem FROM chores WHERE name = ?1")?;
        Ok(query.query_row([word(self)?], |row| row.get(0)).optional()?.flatten())
    }

    /// Writes only when the outcome is another than last time.
    pub(super) fn note_outcome(self, store: &Store, failure: Option<&Error>) -> Result<()> {
        let problem = failure.map(|error| format!("{} {}", error.message, error.hint));
        if store.read(|conn| self.problem(conn))? == problem {
            return Ok(());
        }
        store.write(|tx| {
            let put =
                "INSERT INTO chores (name, problem) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET problem = ?2";
            tx.execute(put, params![word(self)?, problem])?;
            changes::touch(tx, Topic::Settings)
        })
    }
}
