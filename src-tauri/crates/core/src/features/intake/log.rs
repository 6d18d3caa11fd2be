//! What is remembered of each file in a watched folder.

use super::linked::FileState;
use crate::Result;
use crate::plans::Saved;
use crate::record::changes::{self, Topic};
use crate::record::{self, Db, Tx};
use countersign_model::digest::sha256;
use countersign_model::id::PlanId;
use countersign_model::problem::Problem;
use jiff::Timestamp;
use rusqlite::{Params, Row, params};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Record {
    pub path: String,
    pub plan: Option<PlanId>,
    /// The last version that the file held, or 0.
    pub version: u32,
    pub is_guess: bool,
    pub state: FileState,
    pub hash: String,
    pub stamp: String,
    pub identity: Option<String>,
    pub problem: Option<Problem>,
    pub seen_at: Timestamp,
}

fn from_row(row: &Row) -> Result<Record> {
    Ok(Record {
        path: row.get(0)?,
        plan: row.get(1)?,
        version: row.get(2)?,
        is_guess: row.get(3)?,
        state: record::from_word(row.get(4)?)?,
        hash: row.get(5)?,
        stamp: row.get(6)?,
        identity: row.get(7)?,
        problem: row.get::<_, Option<String>>(8)?.as_deref().map(serde_json::from_str).transpose()?,
        seen_at: record::time(row.get(9)?),
    })
}

fn select(conn: &Db, condition: &str, values: impl Params) -> Result<Vec<Record>> {
    let columns = "path, plan, version, is_guess, state, hash, stamp, identity, problem, seen_at";
    let mut query =
        conn.prepare_cached(&format!("SELECT {columns} FROM watched_files WHERE {condition} ORDER BY path"))?;
    query.query_and_then(values, from_row)?.collect()
}

pub(super) fn all(conn: &Db) -> Result<Vec<Record>> {
    select(conn, "true", [])
}

pub(super) fn at(conn: &Db, path: &str) -> Result<Option<Record>> {
    Ok(select(conn, "path = ?1", [path])?.pop())
}

pub(super) fn of_plan(conn: &Db, plan: &PlanId) -> Result<Option<Record>> {
    Ok(select(conn, "plan = ?1", [plan])?.pop())
}

pub(super) fn draft(conn: &Db, path: &str) -> Result<Vec<u8>> {
    let draft: Option<Vec<u8>> =
        conn.query_row("SELECT draft FROM watched_files WHERE path = ?1", [path], |row| row.get(0))?;
    Ok(draft.unwrap_or_default())
}

/// Replaces whatever is remembered of this path, and of this plan under another name.
pub(super) fn put(tx: &Tx, record: &Record, content: &[u8]) -> Result<()> {
    let Record { path, plan, version, is_guess, state, hash, stamp, identity, problem, seen_at } = record;
    let problem = problem.as_ref().map(serde_json::to_string).transpose()?;
    let draft = matches!(state, FileState::Waiting | FileState::Declined).then_some(content);
    tx.execute(
        "INSERT OR REPLACE INTO watched_files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        params![
            path,
            plan,
            version,
            is_guess,
            record::word(state)?,
            hash,
            stamp,
            identity,
            problem,
            seen_at.as_millisecond(),
            draft
        ],
    )?;
    changes::touch(tx, Topic::Folders)
}

/// A person imported these bytes. If they are a watched file's, that settles what became of it.
pub(super) fn note_import(tx: &Tx, saved: &Saved, bytes: &[u8], is_guess: bool) -> Result<()> {
    let (hash, linked) = (sha256(&[bytes]), of_plan(tx, &saved.plan)?);
    let record = match linked {
        Some(linked) => Some(linked).filter(|linked| linked.hash == hash),
        None => select(tx, "hash = ?1 AND plan IS NULL", [&hash])?.pop(),
    };
    let Some(record) = record else { return Ok(()) };
    let (plan, version) = (Some(saved.plan.clone()), saved.version);
    put(tx, &Record { plan, version, is_guess, state: FileState::Taken, problem: None, ..record }, bytes)
}
