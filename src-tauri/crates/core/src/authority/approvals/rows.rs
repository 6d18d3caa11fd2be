//! Finds approvals in their table. What one allows is only ever read from the record, by [`super::Held::load`].

use super::PREFIX;
use crate::Result;
use crate::record::{Db, streams};
use countersign_model::id::{ApprovalId, PlanId, RunId};
use jiff::Timestamp;
use std::collections::BTreeSet;

/// Those that a table or the record knows, so that one missing from either is noticed.
pub(crate) fn every_id(conn: &Db) -> Result<BTreeSet<ApprovalId>> {
    Ok(conn
        .column("SELECT id FROM approvals", [])?
        .into_iter()
        .chain(streams::under(conn, PREFIX)?)
        .collect())
}

pub(crate) fn all_of(conn: &Db, plan: &PlanId) -> Result<Vec<ApprovalId>> {
    conn.column("SELECT id FROM approvals WHERE plan = ?1", [plan])
}

/// Those for one run, or else those that start runs, which outlast the time. Oldest first.
pub(crate) fn lasting(
    conn: &Db,
    plan: &PlanId,
    run: Option<&RunId>,
    past: Timestamp,
) -> Result<Vec<ApprovalId>> {
    let query = "SELECT id FROM approvals WHERE plan = ?1 AND run IS ?2 AND expires_at > ?3 ORDER BY rowid";
    conn.column(query, (plan, run, past.as_millisecond()))
}

/// Those that start runs and whose statement holds the text, newest first.
pub(crate) fn mentioning(conn: &Db, plan: &PlanId, text: &str) -> Result<Vec<ApprovalId>> {
    let query = "SELECT id FROM approvals WHERE plan = ?1 AND run IS NULL AND instr(statement, ?2) ORDER BY rowid DESC";
    conn.column(query, (plan, text))
}

/// Those that are neither withdrawn nor expired, soonest to expire first.
pub(crate) fn unended(conn: &Db) -> Result<Vec<ApprovalId>> {
    conn.column(
        "SELECT id FROM approvals WHERE NOT withdrawn AND expires_at > ?1 ORDER BY expires_at",
        [conn.now().as_millisecond()],
    )
}

/// The plans that have such a one.
pub(crate) fn plans_with_unended(conn: &Db) -> Result<Vec<PlanId>> {
    let query = "SELECT DISTINCT plan FROM approvals WHERE NOT withdrawn AND expires_at > ?1";
    conn.column(query, [conn.now().as_millisecond()])
}

/// The last version below `before` that was signed.
pub(crate) fn signed_before(conn: &Db, plan: &PlanId, before: u32) -> Result<Option<u32>> {
    conn.value("SELECT max(version) FROM approvals WHERE plan = ?1 AND version < ?2", (plan, before))
}

pub(crate) fn statements_of(conn: &Db, plan: &PlanId) -> Result<Vec<String>> {
    conn.column("SELECT statement FROM approvals WHERE plan = ?1", [plan])
}

pub(crate) fn whose_statement(conn: &Db, fits: impl Fn(&str) -> bool) -> Result<Vec<ApprovalId>> {
    let mut query = conn.prepare("SELECT id, statement FROM approvals")?;
    let ids = query.query_map([], |row| fits(&row.get::<_, String>(1)?).then(|| row.get(0)).transpose())?;
    Ok(ids.filter_map(rusqlite::Result::transpose).collect::<Result<_, _>>()?)
}
