//! The runs that ended with failures which nobody has dealt with.

use super::RunLog;
use crate::record::{Db, Store, Tx, run_rows};
use crate::{ErrorKind, Result};
use countersign_model::id::RunId;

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

/// Those for the inbox. A plan that only reads leaves nothing undone, so only its last run of a job counts.
pub(crate) fn ids(conn: &Db) -> Result<Vec<RunId>> {
    let mut ids = Vec::new();
    for run in conn.column("SELECT run FROM failed_runs", [])? {
        // One whose record cannot be read stays, and is shown as damaged.
        let only_reads = || RunLog::start(conn, &run).is_ok_and(|start| start.approval.is_none());
        if !run_rows::is_open(conn, &run)? && (run_rows::is_last_of_job(conn, &run)? || !only_reads()) {
            ids.push(run);
        }
    }
    Ok(ids)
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
                match RunLog::load(tx, &run) {
                    // A run that was tampered with is for `verify` to report.
                    Err(error) if error.kind != ErrorKind::Failed => {}
                    log => log?.update_rows(tx)?,
                }
                tx.execute("DELETE FROM stale_runs WHERE run = ?1", [run])?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
