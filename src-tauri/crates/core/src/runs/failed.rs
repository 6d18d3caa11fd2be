//! The runs that ended with failures which nobody has dealt with.

use super::RunLog;
use crate::record::{Db, Store, Tx};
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
    let mut query = conn.prepare_cached(
        "SELECT r.id FROM failed_runs f CROSS JOIN runs r ON r.id = f.run
         WHERE NOT r.open AND NOT (
             (SELECT body ->> 'approval' FROM events WHERE stream = 'run:' || r.id ORDER BY seq LIMIT 1) IS NULL
             AND EXISTS (SELECT 1 FROM runs later WHERE later.plan = r.plan AND later.rowid > r.rowid
                         AND (later.inputs, later.folder) = (r.inputs, r.folder)))",
    )?;
    Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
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
