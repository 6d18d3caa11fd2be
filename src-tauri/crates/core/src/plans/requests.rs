//! Requests for approval. A plan has at most one that is open.

use super::PlanEvent;
use crate::Result;
use crate::record::{self, Db, Tx, events};
use countersign_model::id::{PlanId, RequestId};
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

/// After a week a request has lapsed. It stays in the inbox, marked so, until someone answers it.
const LIFETIME_MS: i64 = 7 * 86_400_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestState {
    Open,
    Approved,
    ChangesRequested,
    Rejected,
    /// A later version or request took its place, or the plan was archived.
    Replaced,
}

impl RequestState {
    pub(crate) fn is_objection(self) -> bool {
        matches!(self, Self::ChangesRequested | Self::Rejected)
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct OpenRequest {
    pub id: RequestId,
    pub plan: PlanId,
    pub version: u32,
    pub asked_by: String,
    /// The inputs that were asked for, as typed.
    pub inputs: BTreeMap<String, String>,
    #[specta(type = String)]
    pub asked_at: Timestamp,
    #[specta(type = String)]
    pub expires_at: Timestamp,
}

const OPEN: &str =
    "SELECT id, plan, version, asked_by, inputs, asked_at, expires_at FROM requests WHERE state = 'open'";

fn from_row(row: &Row) -> Result<OpenRequest> {
    Ok(OpenRequest {
        id: row.get(0)?,
        plan: row.get(1)?,
        version: row.get(2)?,
        asked_by: row.get(3)?,
        inputs: serde_json::from_str(&row.get::<_, String>(4)?)?,
        asked_at: record::time(row.get(5)?),
        expires_at: record::time(row.get(6)?),
    })
}

pub(crate) fn all_open(conn: &Db) -> Result<Vec<OpenRequest>> {
    conn.prepare_cached(OPEN)?.query_and_then([], from_row)?.collect()
}

pub(crate) fn find_open(conn: &Db, plan: &PlanId) -> Result<Option<OpenRequest>> {
    conn.prepare_cached(&format!("{OPEN} AND plan = ?1"))?
        .query_and_then([plan], from_row)?
        .next()
        .transpose()
}

/// Asks for approval, unless the same is being asked already.
pub(crate) fn open(
    tx: &Tx,
    plan: &PlanId,
    version: u32,
    by: &str,
    inputs: &BTreeMap<String, String>,
) -> Result<()> {
    if find_open(tx, plan)?.is_some_and(|open| open.version == version && open.inputs == *inputs) {
        return Ok(());
    }
    close(tx, plan, RequestState::Replaced, by, "")?;
    let (request, now) = (record::new_id("request")?, tx.now());
    let at = now.as_millisecond();
    tx.execute(
        "INSERT INTO requests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 'open')",
        params![request, plan, version, by, serde_json::to_string(inputs)?, at, at + LIFETIME_MS],
    )?;
    let event = PlanEvent::Requested { request, version, by: by.into(), inputs: inputs.clone() };
    events::append_at(tx, &super::stream(plan), now, &event).map(drop)
}

/// Closes the open request, if there is one, and gives its id.
pub(crate) fn close(
    tx: &Tx,
    plan: &PlanId,
    state: RequestState,
    by: &str,
    note: &str,
) -> Result<Option<RequestId>> {
    let Some(OpenRequest { id, version, .. }) = find_open(tx, plan)? else { return Ok(None) };
    tx.execute("UPDATE requests SET state = ?2 WHERE id = ?1", params![id, record::word(state)?])?;
    let event =
        PlanEvent::RequestClosed { request: id.clone(), version, state, by: by.into(), note: note.into() };
    events::append(tx, &super::stream(plan), &event)?;
    Ok(Some(id))
}

pub(crate) fn asked_at(conn: &Db, request: Option<&RequestId>) -> Result<Option<i64>> {
    Ok(conn.column("SELECT asked_at FROM requests WHERE id = ?1", [request])?.pop())
}
