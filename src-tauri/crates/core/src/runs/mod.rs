//! Runs: starting, executing, steering and reading them, and the approvals that they wait for.

pub(crate) mod again;
pub(crate) mod agent_calls;
mod answering;
mod control;
pub(crate) mod executor;
pub(crate) mod failed;
mod finish;
mod list;
mod log;
pub(crate) mod outcome;
pub(crate) mod owners;
pub mod register;
pub(crate) mod signing;
mod supply;
mod views;

pub use crate::authority::outcomes::unacknowledged;
pub(crate) use crate::record::run_rows::PREFIX;
pub use crate::record::run_rows::RunSummary;
pub use again::Rerun;
pub use agent_calls::AgentCall;
pub(crate) use answering::{RepliedForm, Reply};
pub use answering::{StepForm, refuse_faults};
pub use executor::foresight::Spend;
pub use executor::start::StartOptions;
pub use executor::trial::{
    ColumnFix, ColumnValue, ColumnValues, EarlierResults, MissingColumn, Sampled, SampledKind, StepTrial,
    TableAt, Trial, Trials, TriedTable,
};
pub use executor::{OwnedRun, Report};
pub use finish::StepReport;
pub use list::RunFilter;
pub(crate) use log::{Reading, RunLog, unfinished_before};
pub use outcome::rehearsal::{Binding, Rehearsal, Rehearsed, RehearsedStep};
pub use outcome::{OpenOutcome, OutcomeWork};
pub use signing::Approvals;
pub use signing::approve::{ApprovalView, Choices, Objection};
pub use signing::batch::{Batch, BatchRow, BatchTable, BatchTotal, add_up};
pub use signing::readiness::{Readiness, ReadinessTopic};
pub use signing::request::{DoneBefore, EarlierRun, Request};
pub use signing::rollback::RollbackPreview;
pub use signing::run_approval::{AskedCall, RunRequest, Ticks};
pub use supply::ResultField;
pub use views::answers::FilledForm;
pub use views::audit::Audit;
pub use views::packets::{PacketPage, PacketQuery, PacketRow, PacketStatus};
pub use views::replay::{Replay, ReplayMoment};
pub use views::report::{FanReport, Remark};
pub use views::run_view::{RunView, WaitView};
pub use views::step_view::{ArtifactRef, StepStatus, StepView};
pub(crate) use views::step_view::{Values, shown};

use crate::home::{Home, Hooks, handle};
use crate::platform::RealPath;
use crate::record::{Clock, Store, artifacts, files, tables};
use crate::{Error, Result};
use std::path::Path;
use views::step_view::WITH_TABLES;

handle! {
    /// Starting, steering and reading runs.
    Runs
}

impl Runs {
    /// A stored file, or a large input or output as JSON.
    pub fn artifact(&self, name: &str) -> Result<Vec<u8>> {
        if name.starts_with(WITH_TABLES) {
            return Ok(serde_json::to_vec(&self.large_value(name)?)?);
        }
        self.store.read(|conn| artifacts::get(conn, name))
    }

    fn large_value(&self, name: &str) -> Result<serde_json::Value> {
        self.store.read(|conn| match name.strip_prefix(WITH_TABLES) {
            Some(name) => Ok(tables::read(conn, name)?.into_json()),
            None => Ok(serde_json::from_slice(&artifacts::get(conn, name)?)?),
        })
    }
}

/// Opens the data folder, and makes it if it is new.
pub(crate) fn open_home(data_folder: &Path, clock: Clock, hooks: &'static Hooks) -> Result<Home> {
    let made = files::private_folder(data_folder).and_then(|()| data_folder.real());
    let data_folder = made.map_err(|cause| Error::file("use the data folder", data_folder, &cause))?;
    let store = Store::open(&data_folder, clock)?;
    failed::retell_stale(&store)?;
    Ok(Home::new(store, hooks))
}
