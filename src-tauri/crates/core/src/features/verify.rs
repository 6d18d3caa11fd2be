//! Checks the chain, every signature, and every table against the record.

use crate::authority::approvals::{self, Held};
use crate::authority::people::Roster;
use crate::authority::settings;
use crate::features::{a2a, goals};
use crate::home::Home;
use crate::plans::{self, PlanEvent, PlanHistory};
use crate::record::{Db, artifacts, events, word};
use crate::runs::{self, RunLog};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId};
use countersign_model::run::Stored;
use countersign_model::signed::Signed;
use rusqlite::params;
use rusqlite::types::FromSql;
use serde::Serialize;
use specta::Type;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Verification {
    pub ok: bool,
    /// Sentences that each name what was changed.
    pub problems: Vec<String>,
    pub events: u32,
    /// The hash of the last event. Kept elsewhere, it exposes a record that is later cut short.
    pub head: Option<String>,
}

pub(crate) fn verify(home: &Home) -> Result<Verification> {
    home.store.read(|conn| {
        let mut problems = events::broken_links(conn)?;
        let mut check = |outcome: Result<()>| problems.extend(outcome.err().map(|error| error.message));
        check(database(conn));
        crate::features::maintenance::check_erasures(conn)?.into_iter().for_each(&mut check);
        names(
            conn,
            "SELECT id FROM plans UNION SELECT plan FROM versions UNION SELECT plan FROM requests",
            "plan:",
        )?
        .iter()
        .for_each(|id| check(plan(conn, id)));
        for id in names(conn, "SELECT id FROM approvals", approvals::PREFIX)? {
            check(Held::load(conn, &id).map(drop));
        }
        names(conn, "SELECT id FROM runs", runs::PREFIX)?
            .iter()
            .for_each(|id| check(verify_run(home, conn, id)));
        names(conn, "SELECT id FROM goals UNION SELECT goal FROM goal_plans", goals::PREFIX)?
            .iter()
            .for_each(|id| check(goals::verify(conn, id)));
        names(conn, "SELECT id FROM tasks", a2a::PREFIX)?.iter().for_each(|id| check(a2a::verify(conn, id)));
        events::streams_under::<String>(conn, settings::PREFIX)?
            .iter()
            .for_each(|key| check(setting(conn, key)));
        for hash in
            conn.prepare("SELECT hash FROM artifacts")?.query_map([], |row| row.get::<_, String>(0))?
        {
            check(artifacts::get(conn, &hash?).map(drop));
        }
        let mut seen = BTreeSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        let query = "SELECT count(*), (SELECT hash FROM events ORDER BY seq DESC LIMIT 1) FROM events";
        let (events, head) = conn.query_row(query, [], |row| row.try_into())?;
        Ok(Verification { ok: problems.is_empty(), problems, events, head })
    })
}

fn verify_run(home: &Home, conn: &Db, id: &RunId) -> Result<()> {
    let altered = || Error::altered(format!("The run {id}"));
    let log =
        RunLog::load(conn, id).map_err(|error| if error.is(Code::UnknownRun) { altered() } else { error })?;
    log.authority(home, conn)?;
    let (state, start) = (&log.state, &log.state.start);
    let title = PlanHistory::load(conn, &start.plan)?.version(Some(start.version))?.title.clone();
    let (started, ended) = (state.started_at.as_millisecond(), state.ended_at.map(|at| at.as_millisecond()));
    let (inputs, status) = (serde_json::to_string(&start.inputs)?, word(state.status)?);
    let row = params![
        id,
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
    conn.prepare_cached(query)?.exists(row)?.then_some(()).ok_or_else(altered)?;
    (runs::failed::is_listed(conn, id)? == state.needs_attention()).then_some(()).ok_or_else(altered)?;
    for (target, track) in state.tracks() {
        let list = state.fan(&target.step).filter(|_| target.packet == 0).map(|fan| &fan.items);
        for stored in track.call.iter().map(|call| &call.input).chain(&track.output).chain(list) {
            if let Stored::Artifact { name, .. } = stored {
                artifacts::get(conn, name)?;
            }
        }
    }
    Ok(())
}

/// The ids that a table or the record knows, so that a row missing from either is noticed.
fn names<Id: FromSql + Ord>(conn: &Db, query: &str, prefix: &str) -> Result<BTreeSet<Id>> {
    let mut names: BTreeSet<Id> =
        conn.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    names.extend(events::streams_under(conn, prefix)?);
    Ok(names)
}

fn database(conn: &Db) -> Result<()> {
    match conn.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?.as_str() {
        "ok" => Ok(()),
        damage => {
            Err(Error::failed(Code::DatabaseDamaged, format!("The database is damaged: {damage}."), ""))
        }
    }
}

fn plan(conn: &Db, id: &PlanId) -> Result<()> {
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
    for it in events::read(conn, &plans::stream(id), 0)? {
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

fn setting(conn: &Db, key: &str) -> Result<()> {
    let roster = Roster::load(conn)?;
    for recorded in events::read::<Signed>(conn, &format!("{}{key}", settings::PREFIX), 0)? {
        roster.check(&recorded.event, &format!("The setting “{key}”"))?;
    }
    Ok(())
}
