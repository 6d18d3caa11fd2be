//! The table that lists runs. It repeats the record, so that runs are found without reading their events.
//!
//! It is this low because an approval must know whether a run still relies on it. Only `runs` adds rows.

use super::{Db, Tx, from_word, streams, time, word};
use crate::Result;
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::Args;
use countersign_model::run::{RunStart, RunState, RunStatus};
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use specta::Type;
use std::collections::BTreeSet;
use std::ops::Range;

/// Of a run's stream.
pub(crate) const PREFIX: &str = "run:";

/// Tries the runs of one job, newest first. Inputs that only one of two runs has do not count.
pub(crate) fn find_in_job<T>(
    conn: &Db,
    plan: &PlanId,
    inputs: &Args,
    folder: &str,
    mut find: impl FnMut(&RunId) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let mut query = conn
        .prepare_cached("SELECT id, inputs FROM runs WHERE plan = ?1 AND folder = ?2 ORDER BY rowid DESC")?;
    let mut rows = query.query((plan, folder))?;
    while let Some(row) = rows.next()? {
        let theirs: Args = serde_json::from_str(&row.get::<_, String>(1)?)?;
        if theirs.iter().all(|(name, value)| inputs.get(name).is_none_or(|ours| ours == value))
            && let Some(found) = find(&row.get(0)?)?
        {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// A run of the plan that is under way, waits, or has an outcome that nobody has settled.
pub(crate) fn open_run_of(conn: &Db, plan: &PlanId) -> Result<Option<RunId>> {
    let mut query =
        conn.prepare_cached("SELECT id FROM runs INDEXED BY open_runs WHERE open AND plan = ?1")?;
    Ok(query.query_map([plan], |row| row.get(0))?.next().transpose()?)
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunSummary {
    pub run: RunId,
    pub plan: PlanId,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    #[specta(type = String)]
    pub started_at: Timestamp,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
}

type Row = (RunId, PlanId, String, u32, String, i64, Option<i64>);

const COLUMNS: &str = "id, plan, title, version, status, started_at, ended_at";

fn summary((run, plan, title, version, status, started, ended): Row) -> Result<RunSummary> {
    let (started_at, ended_at) = (time(started), ended.map(time));
    Ok(RunSummary { run, plan, title, version, status: from_word(status)?, started_at, ended_at })
}

/// With its status as recorded.
pub(crate) fn find(conn: &Db, run: &RunId) -> Result<Option<RunSummary>> {
    conn.rows(&format!("SELECT {COLUMNS} FROM runs WHERE id = ?1"), [run])?.pop().map(summary).transpose()
}

/// Newest first.
pub(crate) fn list(conn: &Db, plan: Option<&PlanId>, most: Option<u32>) -> Result<Vec<RunSummary>> {
    let which = if plan.is_some() { "plan = ?1" } else { "?1 IS NULL" };
    let query = format!("SELECT {COLUMNS} FROM runs WHERE {which} ORDER BY rowid DESC LIMIT ?2");
    conn.rows(&query, (plan, most.map_or(-1, i64::from)))?.into_iter().map(summary).collect()
}

pub(crate) fn status(conn: &Db, run: &RunId) -> Result<Option<RunStatus>> {
    Ok(find(conn, run)?.map(|run| run.status))
}

pub(crate) fn count(conn: &rusqlite::Connection) -> Result<u32> {
    Ok(conn.query_row("SELECT count(*) FROM runs", [], |row| row.get(0))?)
}

/// Oldest first.
pub(crate) fn of_plan(conn: &Db, plan: &PlanId) -> Result<Vec<RunId>> {
    conn.column("SELECT id FROM runs WHERE plan = ?1 ORDER BY rowid", [plan])
}

/// Those that are unfinished or have an unknown outcome, oldest first.
pub(crate) fn open_ids(conn: &Db) -> Result<Vec<RunId>> {
    conn.column("SELECT id FROM runs INDEXED BY open_runs WHERE open", [])
}

/// Those of these runs that are not open.
pub(crate) fn closed_latest_first(conn: &Db, runs: &[RunId]) -> Result<Vec<RunId>> {
    let query = "SELECT runs.id FROM json_each(?1) CROSS JOIN runs ON runs.id = value WHERE NOT open
        ORDER BY ended_at DESC";
    conn.column(query, [serde_json::to_string(runs)?])
}

pub(crate) fn is_open(conn: &Db, run: &RunId) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM runs WHERE id = ?1 AND open")?.exists([run])?)
}

pub(crate) fn is_unended(conn: &Db, run: &RunId) -> Result<bool> {
    Ok(find(conn, run)?.is_some_and(|run| run.ended_at.is_none()))
}

/// The unfinished runs whose recorded status is this.
pub(crate) fn with_status(conn: &Db, status: RunStatus) -> Result<Vec<RunId>> {
    conn.column("SELECT id FROM runs INDEXED BY open_runs WHERE open AND status = ?1", [word(status)?])
}

/// The first that began in a period of milliseconds.
pub(crate) fn started_in(conn: &Db, period: Range<i64>, most: u32) -> Result<Vec<RunId>> {
    let query = "SELECT id FROM runs WHERE started_at >= ?1 AND started_at < ?2 ORDER BY rowid LIMIT ?3";
    conn.column(query, (period.start, period.end, most))
}

pub(crate) fn ended_by(conn: &Db, time: i64) -> Result<Vec<RunId>> {
    conn.column("SELECT id FROM runs WHERE NOT open AND ended_at <= ?1", [time])
}

pub(crate) fn is_last_of_job(conn: &Db, run: &RunId) -> Result<bool> {
    let mut query = conn.prepare_cached(
        "SELECT 1 FROM runs r WHERE id = ?1 AND NOT EXISTS (
             SELECT 1 FROM runs later WHERE later.plan = r.plan AND later.rowid > r.rowid
             AND (later.inputs, later.folder) = (r.inputs, r.folder))",
    )?;
    Ok(query.exists([run])?)
}

pub(crate) fn insert(tx: &Tx, run: &RunId, title: &str, start: &RunStart, at: Timestamp) -> Result<()> {
    let inputs = serde_json::to_string(&start.inputs)?;
    tx.execute(
        "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, 'running', ?7, NULL, 1)",
        params![run, start.plan, start.version, title, inputs, start.folder, at.as_millisecond()],
    )?;
    Ok(())
}

pub(crate) fn update(tx: &Tx, run: &RunId, state: &RunState) -> Result<()> {
    let ended_at = state.ended_at.map(|at| at.as_millisecond());
    tx.prepare_cached("UPDATE runs SET status = ?2, ended_at = ?3, open = ?4 WHERE id = ?1")?
        .execute(params![run, word(state.status)?, ended_at, state.is_open()])?;
    Ok(())
}

/// For an erasure, which leaves stand-ins.
pub(crate) fn replace_inputs(tx: &Tx, run: &RunId, inputs: &Args) -> Result<()> {
    tx.execute("UPDATE runs SET inputs = ?2 WHERE id = ?1", (run, serde_json::to_string(inputs)?))?;
    Ok(())
}

/// Those that the table or the record knows, so that one missing from either is noticed.
pub(crate) fn every_id(conn: &Db) -> Result<BTreeSet<RunId>> {
    Ok(conn.column("SELECT id FROM runs", [])?.into_iter().chain(streams::under(conn, PREFIX)?).collect())
}

/// Whether the run's row is what its events give.
pub(crate) fn is_as_recorded(conn: &Db, run: &RunId, title: &str, state: &RunState) -> Result<bool> {
    let (start, started, ended) =
        (&state.start, state.started_at.as_millisecond(), state.ended_at.map(|at| at.as_millisecond()));
    let (inputs, status) = (serde_json::to_string(&start.inputs)?, word(state.status)?);
    let row = params![
        run,
        start.plan,
        start.version,
        title,
        inputs,
        start.folder,
        status,
        started,
        ended,
        state.is_open()
    ];
    let query =
        "SELECT 1 FROM runs WHERE id = ?1 AND (plan, version, title, inputs, folder, status, started_at,
                 ended_at, open) IS (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)";
    Ok(conn.prepare_cached(query)?.exists(row)?)
}
