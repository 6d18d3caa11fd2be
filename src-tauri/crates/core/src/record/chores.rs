//! How far each recurring piece of work has come, and why it last failed.
//!
//! None of it is in the chain, so nothing that is allowed may depend on it.

use super::changes::{self, Topic};
use super::{Db, Store, Tx};
use crate::Result;
use rusqlite::OptionalExtension;

/// 0 for one that has not begun.
pub(crate) fn reached(conn: &Db, chore: &str) -> Result<i64> {
    let mut query = conn.prepare_cached("SELECT reached FROM chores WHERE name = ?1")?;
    Ok(query.query_row([chore], |row| row.get(0)).optional()?.unwrap_or(0))
}

pub(crate) fn reach(tx: &Tx, chore: &str, point: i64) -> Result<()> {
    let put = "INSERT INTO chores (name, reached) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET reached = ?2";
    Ok(tx.execute(put, (chore, point)).map(drop)?)
}

pub(crate) fn problem(conn: &Db, chore: &str) -> Result<Option<String>> {
    let mut query = conn.prepare_cached("SELECT problem FROM chores WHERE name = ?1")?;
    Ok(query.query_row([chore], |row| row.get(0)).optional()?.flatten())
}

/// Writes only when it is another than last time.
pub(crate) fn note_problem(store: &Store, chore: &str, now: Option<&str>) -> Result<()> {
    if store.read(|conn| problem(conn, chore))?.as_deref() == now {
        return Ok(());
    }
    store.write(|tx| {
        let put = "INSERT INTO chores (name, problem) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET problem = ?2";
        tx.execute(put, (chore, now))?;
        changes::touch(tx, Topic::Settings)
    })
}

/// The problems of those whose names start with `prefix`, under the rest of their names.
pub(crate) fn problems_under(conn: &Db, prefix: &str) -> Result<Vec<(String, String)>> {
    let query = "SELECT substr(name, length(?1) + 1), problem FROM chores
                 WHERE substr(name, 1, length(?1)) = ?1 AND problem NOT NULL";
    conn.rows(query, [prefix])
}

/// The names that start with `prefix`.
pub(crate) fn names_under(conn: &Db, prefix: &str) -> Result<Vec<String>> {
    conn.column("SELECT name FROM chores WHERE substr(name, 1, length(?1)) = ?1", [prefix])
}

pub(crate) fn forget(tx: &Tx, chore: &str) -> Result<()> {
    Ok(tx.execute("DELETE FROM chores WHERE name = ?1", [chore]).map(drop)?)
}
