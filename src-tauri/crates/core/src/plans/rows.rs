//! The tables that list plans and hold their versions. They repeat the record, in a form that is quick to read.

use super::requests::{self, RequestState};
use super::{PlanEvent, PlanHistory};
use crate::record::{self, Db, Tx, artifacts, events, streams, word};
use crate::{Code, Error, Result};
use countersign_model::id::PlanId;
use countersign_model::risk::Risk;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use specta::Type;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PlanSummary {
    pub plan: PlanId,
    pub title: String,
    pub version: u32,
    pub risk: Risk,
    pub archived: bool,
    #[specta(type = String)]
    pub updated_at: Timestamp,
}

type Row = (PlanId, String, u32, String, bool, i64);

const COLUMNS: &str = "id, title, latest, risk, archived, updated_at";

fn summary((plan, title, version, risk, archived, updated): Row) -> Result<PlanSummary> {
    Ok(PlanSummary {
        plan,
        title,
        version,
        risk: record::from_word(risk)?,
        archived,
        updated_at: record::time(updated),
    })
}

pub(crate) fn find(conn: &Db, plan: &PlanId) -> Result<Option<PlanSummary>> {
    conn.rows(&format!("SELECT {COLUMNS} FROM plans WHERE id = ?1"), [plan])?.pop().map(summary).transpose()
}

/// Last changed first.
pub(crate) fn list(conn: &Db, archived: bool) -> Result<Vec<PlanSummary>> {
    let query = format!("SELECT {COLUMNS} FROM plans WHERE archived = ?1 ORDER BY updated_at DESC");
    conn.rows(&query, [archived])?.into_iter().map(summary).collect()
}

/// A version's stored form, whose hash an approval names.
pub(crate) fn stored_form(conn: &Db, plan: &PlanId, number: u32) -> Result<String> {
    conn.value("SELECT content FROM versions WHERE plan = ?1 AND number = ?2", (plan, number))
}

pub(crate) fn set_archived(tx: &Tx, plan: &PlanId, archived: bool, by: String) -> Result<()> {
    if PlanHistory::load(tx, plan)?.archived != archived {
        requests::close(tx, plan, RequestState::Replaced, &by, "")?;
        tx.execute("UPDATE plans SET archived = ?2 WHERE id = ?1", params![plan, archived])?;
        events::append(tx, &super::stream(plan), &PlanEvent::Archived { archived, by })?;
    }
    Ok(())
}

/// Those that a table or the record knows, so that one missing from either is noticed.
pub(crate) fn every_id(conn: &Db) -> Result<BTreeSet<PlanId>> {
    let listed = conn
        .column("SELECT id FROM plans UNION SELECT plan FROM versions UNION SELECT plan FROM requests", [])?;
    Ok(listed.into_iter().chain(streams::under(conn, &super::stream(&PlanId::default()))?).collect())
}

/// Checks the plan's rows against the record.
pub(crate) fn verify(conn: &Db, id: &PlanId) -> Result<()> {
    let altered = || Error::altered(format!("The plan “{id}”"));
    let history = PlanHistory::load(conn, id)
        .map_err(|error| if error.is(Code::UnknownPlan) { altered() } else { error })?;
    for version in &history.versions {
        history.content(conn, version.number)?;
        version.source.iter().try_for_each(|source| artifacts::get(conn, &source.artifact).map(drop))?;
    }
    let latest = history.latest();
    let saved_at = latest.saved_at.as_millisecond();
    let row = params![
        id,
        latest.title,
        latest.number,
        latest.content,
        word(latest.risk)?,
        history.archived,
        saved_at
    ];
    let query = "SELECT 1 FROM plans WHERE id = ?1
                 AND (title, latest, content_hash, risk, archived, updated_at) IS (?2, ?3, ?4, ?5, ?6, ?7)";
    conn.prepare_cached(query)?.exists(row)?.then_some(()).ok_or_else(altered)?;

    let mut recorded = BTreeMap::new();
    for it in events::read(conn, &super::stream(id), 0)? {
        match it.event {
            PlanEvent::Requested { request, version, by, inputs } => {
                let asked = (
                    version,
                    by,
                    serde_json::to_string(&inputs)?,
                    it.at.as_millisecond(),
                    "open".to_string(),
                );
                recorded.insert(request, asked);
            }
            PlanEvent::RequestClosed { request, state, .. } => {
                recorded.get_mut(&request).ok_or_else(altered)?.4 = word(state)?
            }
            PlanEvent::VersionSaved(_) | PlanEvent::Archived { .. } => {}
        }
    }
    let mut query = conn.prepare_cached(
        "SELECT version, asked_by, inputs, asked_at, state, id FROM requests WHERE plan = ?1",
    )?;
    let listed = query
        .query_map([id], |row| Ok((row.get(5)?, row.try_into()?)))?
        .collect::<Result<BTreeMap<_, _>, _>>()?;
    (listed == recorded).then_some(()).ok_or_else(|| Error::altered(format!("A request of the plan “{id}”")))
}
