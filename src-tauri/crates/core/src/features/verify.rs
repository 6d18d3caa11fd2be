//! Checks the chain, every signature, and every table against the record.

use crate::authority::approvals::{self, Held};
use crate::authority::people::Roster;
use crate::authority::settings;
use crate::features::{a2a, goals};
use crate::home::Home;
use crate::plans::{self, PlanHistory};
use crate::record::{Db, artifacts, events, links, run_rows, streams};
use crate::runs::{self, RunLog, register};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::signed::Signed;
use serde::Serialize;
use specta::Type;
use std::collections::BTreeSet;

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
        plans::rows::every_id(conn)?.iter().for_each(|id| check(plans::rows::verify(conn, id)));
        approvals::rows::every_id(conn)?.iter().for_each(|id| check(Held::load(conn, id).map(drop)));
        let mut runs = run_rows::every_id(conn)?;
        runs.extend(register::runs(conn)?);
        runs.iter().for_each(|id| check(verify_run(home, conn, id)));
        goals::every_id(conn)?.iter().for_each(|id| check(goals::verify(conn, id)));
        a2a::every_id(conn)?.iter().for_each(|id| check(a2a::verify(conn, id)));
        streams::under::<String>(conn, settings::PREFIX)?.iter().for_each(|key| check(setting(conn, key)));
        artifacts::names(conn)?.iter().for_each(|name| check(artifacts::get(conn, name).map(drop)));
        let mut seen = BTreeSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        let events = links::count(conn)?;
        let head = Some(events::hash_at(conn, events::last_seq(conn)?)?).filter(|hash| !hash.is_empty());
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
    run_rows::is_as_recorded(conn, id, &title, state)?.then_some(()).ok_or_else(altered)?;
    (runs::failed::is_listed(conn, id)? == state.needs_attention()).then_some(()).ok_or_else(altered)?;
    for (target, track) in state.tracks() {
        let list = state.fan(&target.step).filter(|_| target.packet == 0).map(|fan| &fan.items);
        for stored in track.call.iter().map(|call| &call.input).chain(&track.output).chain(list) {
            stored.artifacts().try_for_each(|name| artifacts::get(conn, name).map(drop))?;
        }
    }
    state
        .forms
        .iter()
        .flat_map(|(_, form)| &form.files)
        .try_for_each(|name| artifacts::get(conn, name).map(drop))?;
    register::verify(conn, id)
}

fn database(conn: &Db) -> Result<()> {
    match conn.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?.as_str() {
        "ok" => Ok(()),
        damage => {
            Err(Error::failed(Code::DatabaseDamaged, format!("The database is damaged: {damage}."), ""))
        }
    }
}

fn setting(conn: &Db, key: &str) -> Result<()> {
    let roster = Roster::load(conn)?;
    for recorded in events::read::<Signed>(conn, &format!("{}{key}", settings::PREFIX), 0)? {
        roster.check(&recorded.event, &format!("The setting “{key}”"))?;
    }
    Ok(())
}
