//! Clears erased contents out of the files: artifacts, the search index, free pages and the write-ahead log.

use super::chores::Chore;
use super::erase::erasure_of;
use super::{Maintenance, backup, restore};
use crate::Result;
use crate::authority::approvals::{self, Held};
use crate::features::history::History;
use crate::record::{Db, Tx, artifacts, events, files, links, ownership, run_rows};
use crate::runs::register;
use crate::tools::hiding::Vault;
use countersign_model::id::{PlanId, RunId};
use countersign_model::run::RunStatus;
use std::collections::HashSet;

const SECRETS_KEPT_MS: i64 = 7 * 86_400_000;

/// The strings in an event's JSON that could be an artifact's name, in whichever field.
fn hashes(body: &str) -> impl Iterator<Item = &str> {
    body.split('"').filter(|text| text.len() == 64)
}

/// Notes the artifacts that an event names before it is erased.
pub(super) fn note_artifacts(tx: &Tx, body: &str) -> Result<()> {
    for hash in hashes(body) {
        if artifacts::exists(tx, hash)? {
            tx.execute("INSERT OR IGNORE INTO erased_artifacts VALUES (?1)", [hash])?;
        }
    }
    Ok(())
}

/// Takes out of `unused` what an event after `after` names, and gives the last event that was read.
fn spare_used(conn: &Db, unused: &mut HashSet<String>, after: i64) -> Result<i64> {
    links::visit_bodies(conn, after, |stream, body| {
        // What is left of an erased request still names its outcome, and has no more use for it.
        if !["erased:sent:", "erased:received:"].iter().any(|remains| stream.starts_with(remains)) {
            hashes(body).for_each(|hash| _ = unused.remove(hash));
        }
        !unused.is_empty()
    })?;
    events::last_seq(conn)
}

/// Notes the outcomes that were signed for the plan. [`spare_signed`] says which of them stay.
pub(super) fn note_signed(tx: &Tx, plan: &PlanId) -> Result<()> {
    approvals::rows::statements_of(tx, plan)?.iter().try_for_each(|statement| note_artifacts(tx, statement))
}

/// Takes out of `unused` the signed outcomes of runs that are not erased, and of a first run that can still start.
fn spare_signed(conn: &Db, unused: &mut HashSet<String>) -> Result<()> {
    let is_named = |statement: &str| hashes(statement).any(|hash| unused.contains(hash));
    for id in approvals::rows::whose_statement(conn, is_named)? {
        let held = Held::load(conn, &id)?;
        let runs: Vec<&RunId> = held.runs.iter().chain(&held.approval.run).collect();
        let mut is_needed = runs.is_empty() && !held.withdrawn && conn.now() < held.approval.expires;
        for run in runs {
            is_needed = is_needed || erasure_of(conn, run)?.is_none();
        }
        if let Some(signed) = held.approval.outcome().filter(|_| is_needed) {
            unused.remove(&*signed.outcome);
        }
    }
    Ok(())
}

impl Maintenance {
    pub(super) fn has_run_under_way(&self, conn: &Db) -> Result<bool> {
        let running = run_rows::with_status(conn, RunStatus::Running)?;
        Ok(running.iter().any(|run| ownership::is_owned(&self.data_folder, run)))
    }

    /// Has the next pass of [`Maintenance::do_chores`] clear the files of what was overwritten.
    pub(crate) fn wipe_soon(&self) -> Result<()> {
        self.store.write(|tx| Chore::Wipe.reach(tx, 1))
    }

    /// Whether nothing is left to wipe. It waits for a moment when no run is under way: rewriting a large
    /// database would hold the run up, and a step stores an artifact before the event that names it.
    pub(super) fn wipe_if_due(&self) -> Result<bool> {
        let is_due = |chore: Chore| Ok::<_, crate::Error>(self.store.read(|conn| chore.reached(conn))? != 0);
        self.discard_vaults()?;
        if is_due(Chore::Wipe)? {
            let of_broken_restore = Some(self.data_folder.join(restore::STAGING)).filter(|it| it.exists());
            of_broken_restore.map_or(Ok(()), |folder| backup::remove(&folder))?;
            if !(self.remove_leftovers()?
                && self.store.alone(|conn| files::compact(conn))?
                && History::of(self).wipe_index()?)
            {
                return Ok(false);
            }
            self.store.write(|tx| Chore::Wipe.reach(tx, 0))?;
        }
        if is_due(Chore::ReplaceBackups)? {
            self.replace_backups()?;
            self.store.write(|tx| Chore::ReplaceBackups.reach(tx, 0))?;
        }
        Ok(true)
    }

    /// A run that has ended keeps its secrets for a week, in which it may be carried on or rolled back.
    fn discard_vaults(&self) -> Result<()> {
        let since = self.now().as_millisecond() - SECRETS_KEPT_MS;
        for run in Vault::runs(&self.data_folder) {
            let is_needed = |conn: &Db| {
                let run = &run.as_str().into();
                let ended = run_rows::find(conn, run)?.and_then(|it| it.ended_at);
                let is_recent =
                    run_rows::is_open(conn, run)? || ended.is_some_and(|at| at.as_millisecond() > since);
                Ok(is_recent && erasure_of(conn, run)?.is_none())
            };
            if !self.store.read(is_needed)? {
                Vault::discard(&self.data_folder, &run)?;
            }
        }
        Ok(())
    }

    fn remove_leftovers(&self) -> Result<bool> {
        if self.store.read(|conn| self.has_run_under_way(conn))? {
            return Ok(false);
        }
        let (mut unused, seen) = self.store.read(|conn| {
            let mut noted = conn.prepare("SELECT hash FROM erased_artifacts")?;
            let mut unused = noted.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            spare_used(conn, &mut unused, 0).map(|seen| (unused, seen))
        })?;
        self.store.write(|tx| {
            if self.has_run_under_way(tx)? {
                return Ok(false);
            }
            spare_used(tx, &mut unused, seen)?;
            spare_signed(tx, &mut unused)?;
            for hash in &unused {
                artifacts::remove(tx, hash)?;
            }
            tx.execute("DELETE FROM erased_artifacts", [])?;
            register::forget_removed_words(tx)?;
            Ok(true)
        })
    }
}
