//! The recurring work of keeping the data.

use crate::features::contract::in_words;
use crate::record::changes::{self, Topic};
use crate::record::{Db, Store, Tx, chores, word};
use crate::{Error, Result};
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
        chores::reached(conn, &word(self)?)
    }

    pub(super) fn reach(self, tx: &Tx, point: i64) -> Result<()> {
        chores::reach(tx, &word(self)?, point)?;
        changes::touch(tx, Topic::Settings)
    }

    pub(super) fn problem(self, conn: &Db) -> Result<Option<String>> {
        chores::problem(conn, &word(self)?)
    }

    pub(super) fn note_outcome(self, store: &Store, failure: Option<&Error>) -> Result<()> {
        chores::note_problem(store, &word(self)?, failure.map(in_words).as_deref())
    }
}
