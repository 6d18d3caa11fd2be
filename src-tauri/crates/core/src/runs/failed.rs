//! The runs that ended with failures which nobody has dealt with, and those that were left without an end.

use super::{PREFIX, RunLog, register};
use crate::record::{Db, Store, Tx, events, run_rows};
use crate::{Error, ErrorKind, Result};
use countersign_model::id::RunId;
use countersign_model::run::RunEvent;

/// Whom the record names when a host that is ending pauses a run, for the next to take up.
pub(crate) const WORKER: &str = "Worker";
pub(crate) const WINDOW: &str = "Countersign";
/// A run that was taken up this often and got no further may be what ends the process.
const MOST_ATTEMPTS: u32 = 3;
/// So many failed runs are looked through for payments, at each reading of the inbox.
const LOOKED_THROUGH: usize = 1_000;

/// Why a run that nobody owns is not going on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Left {
    /// A host that was ending stopped it.
    PutDown,
    /// It last stopped for an answer or a signature.
    Waiting,
    /// It breaks off each time that it is taken up, so only a person resumes it.
    BreakingOff,
    Otherwise,
}

pub(crate) fn is_host(name: &str) -> bool {
    [WORKER, WINDOW].contains(&name)
}

/// An owner records that it takes over before it does anything, so the count survives whatever follows.
pub(crate) fn how_left(conn: &Db, run: &RunId) -> Result<Left> {
    use RunEvent::*;
    let (mut left, mut attempts) = (Left::Otherwise, 0);
    events::follow(conn, &format!("{PREFIX}{run}"), 0, |recorded| {
        match recorded.event {
            RunResumed => attempts += 1,
            StopRequested { by, .. } => left = if is_host(&by) { Left::PutDown } else { Left::Otherwise },
            RunWaiting { .. } => (left, attempts) = (Left::Waiting, 0),
            // A run that breaks off records these anew at each attempt.
            StepStarted { .. } | StepFailed { .. } | PlanChecked { .. } => {}
            _ => attempts = 0,
        }
        Ok(())
    })?;
    Ok(if attempts >= MOST_ATTEMPTS { Left::BreakingOff } else { left })
}

pub(super) fn list(tx: &Tx, run: &RunId, needs_attention: bool) -> Result<()> {
    let change = match needs_attention {
        true => "INSERT OR IGNORE INTO failed_runs VALUES (?1)",
        false => "DELETE FROM failed_runs WHERE run = ?1",
    };
    tx.prepare_cached(change)?.execute([run])?;
    Ok(())
}

pub(crate) fn is_listed(conn: &Db, run: &RunId) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM failed_runs WHERE run = ?1")?.exists([run])?)
}

#[derive(Default)]
pub(crate) struct Latest {
    pub runs: Vec<RunId>,
    /// Earlier ones that were to pay. Failed reports must not push a declined payment out of sight.
    pub paying: Vec<RunId>,
    pub has_more: bool,
}

/// The latest of those for the inbox. A plan that only reads leaves nothing undone, so only its last run of a job
/// counts.
pub(crate) fn latest(conn: &Db, most: usize) -> Result<Latest> {
    let all = run_rows::closed_latest_first(conn, &conn.column("SELECT run FROM failed_runs", [])?)?;
    let mut latest = Latest::default();
    for (place, run) in all.into_iter().enumerate() {
        // One whose record cannot be read stays, and is shown as damaged.
        let only_reads = || RunLog::start(conn, &run).is_ok_and(|start| start.approval.is_none());
        let counts = || Ok::<_, Error>(run_rows::is_last_of_job(conn, &run)? || !only_reads());
        if latest.runs.len() < most {
            latest.runs.extend(counts()?.then_some(run));
        } else if latest.paying.len() < most && place < LOOKED_THROUGH && register::has_payment(conn, &run)? {
            latest.paying.push(run);
        } else {
            latest.has_more = latest.has_more || counts()?;
        }
    }
    Ok(latest)
}

/// Works out again the rows of the runs that an update of the format has marked.
pub(crate) fn retell_stale(store: &Store) -> Result<()> {
    const RUNS_AT_ONCE: u32 = 100;
    let some = |conn: &Db| -> Result<Vec<RunId>> {
        let mut query = conn.prepare("SELECT run FROM stale_runs LIMIT ?1")?;
        Ok(query.query_map([RUNS_AT_ONCE], |row| row.get(0))?.collect::<Result<_, _>>()?)
    };
    while !store.read(some)?.is_empty() {
        store.write(|tx| {
            for run in some(tx)? {
                let retold = RunLog::load(tx, &run).and_then(|log| log.update_rows(tx));
                match retold.and_then(|()| register::retell(tx, &run)) {
                    // A run that was tampered with is for `verify` to report.
                    Err(error) if error.kind != ErrorKind::Failed => {}
                    retold => retold?,
                }
                tx.execute("DELETE FROM stale_runs WHERE run = ?1", [run])?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
