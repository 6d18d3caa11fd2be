//! Finds runs by their plan or their job, without reading their events.

use super::PREFIX;
use crate::Result;
use crate::record::Db;
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::Args;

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

/// The number of the event that started the run.
pub(crate) fn first_seq(conn: &Db, run: &RunId) -> Result<i64> {
    let mut query = conn.prepare_cached("SELECT coalesce(min(seq), 0) FROM events WHERE stream = ?1")?;
    Ok(query.query_row([format!("{PREFIX}{run}")], |row| row.get(0))?)
}

pub(crate) fn is_completed(conn: &Db, run: &RunId) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM runs WHERE id = ?1 AND status = 'completed'")?.exists([run])?)
}
