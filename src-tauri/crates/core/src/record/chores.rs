//! How far each recurring piece of work has come, and why it last failed.

use super::{Db, Tx};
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

pub(crate) fn note_problem(tx: &Tx, chore: &str, problem: Option<&str>) -> Result<()> {
    let put = "INSERT INTO chores (name, problem) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET problem = ?2";
    Ok(tx.execute(put, (chore, problem)).map(drop)?)
}
