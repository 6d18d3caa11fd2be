//! The list of runs.

use super::Runs;
use crate::Result;
use crate::plans::PlanHistory;
use crate::record::{self, ownership};
use countersign_model::id::{PlanId, RunId};
use countersign_model::run::RunStatus;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Default, Deserialize, Type)]
#[non_exhaustive]
pub struct RunFilter {
    pub plan: Option<PlanId>,
    /// At most this many, or all.
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunSummary {
    pub run: RunId,
    pub plan: PlanId,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    #[specta(type = String)]
    pub started_at: Timestamp,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
}

impl Runs {
    /// Newest first.
    pub fn list(&self, filter: &RunFilter) -> Result<Vec<RunSummary>> {
        let mut runs: Vec<RunSummary> = self.store.read(|conn| {
            filter.plan.iter().try_for_each(|plan| PlanHistory::load(conn, plan).map(drop))?;
            let which = if filter.plan.is_some() { "plan = ?1" } else { "?1 IS NULL" };
            let mut query = conn.prepare_cached(&format!(
                "SELECT id, plan, title, version, status, started_at, ended_at FROM runs
                 WHERE {which} ORDER BY rowid DESC LIMIT ?2"
            ))?;
            let rows = query.query_and_then((&filter.plan, filter.limit.map_or(-1, i64::from)), |row| {
                Ok(RunSummary {
                    run: row.get(0)?,
                    plan: row.get(1)?,
                    title: row.get(2)?,
                    version: row.get(3)?,
                    status: record::from_word(row.get(4)?)?,
                    started_at: record::time(row.get(5)?),
                    ended_at: row.get::<_, Option<i64>>(6)?.map(record::time),
                })
            })?;
            rows.collect()
        })?;
        for run in runs
            .iter_mut()
            .filter(|it| ownership::true_status(&self.data_folder, &it.run, it.status) != it.status)
        {
            // The owner may have finished, and not died, since the list was read.
            let query = "SELECT status FROM runs WHERE id = ?1";
            let now = self
                .store
                .read(|conn| record::from_word(conn.query_row(query, [&run.run], |row| row.get(0))?))?;
            run.status = ownership::true_status(&self.data_folder, &run.run, now);
        }
        Ok(runs)
    }
}
