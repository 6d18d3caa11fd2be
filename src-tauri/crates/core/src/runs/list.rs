//! The list of runs.

use super::{RunSummary, Runs};
use crate::Result;
use crate::plans::PlanHistory;
use crate::record::{ownership, run_rows};
use countersign_model::id::PlanId;
use serde::Deserialize;
use specta::Type;

#[derive(Debug, Clone, Default, Deserialize, Type)]
#[non_exhaustive]
pub struct RunFilter {
    pub plan: Option<PlanId>,
    /// At most this many, or all.
    pub limit: Option<u32>,
}

impl Runs {
    /// Newest first.
    pub fn list(&self, filter: &RunFilter) -> Result<Vec<RunSummary>> {
        let mut runs: Vec<RunSummary> = self.store.read(|conn| {
            filter.plan.iter().try_for_each(|plan| PlanHistory::load(conn, plan).map(drop))?;
            run_rows::list(conn, filter.plan.as_ref(), filter.limit)
        })?;
        for run in runs
            .iter_mut()
            .filter(|it| ownership::true_status(&self.data_folder, &it.run, it.status) != it.status)
        {
            // The owner may have finished, and not died, since the list was read.
            let now = self.store.read(|conn| run_rows::status(conn, &run.run))?.unwrap_or(run.status);
            run.status = ownership::true_status(&self.data_folder, &run.run, now);
        }
        Ok(runs)
    }
}
