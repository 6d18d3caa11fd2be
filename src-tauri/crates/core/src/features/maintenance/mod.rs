//! Backups, restoring, retention, erasing and telemetry.
//!
//! All of it works from the record after the fact, and none of it is on a step's path.

mod backup;
mod chores;
mod copies;
mod erase;
mod outside;
mod restore;
mod routine;
mod settings;
mod telemetry;
mod unknown;
mod wipe;

pub use backup::{Backup, BackupReason, backups_of};
pub(crate) use erase::check_erasures;
pub use erase::{Erased, Erasure};
pub use outside::Unreached;
pub use restore::Restored;
pub(crate) use restore::restore;
pub(crate) use routine::Routine;
pub use settings::MaintenanceSettings;

use crate::authority::approvals::{clock, expiry};
use crate::features::history::History;
use crate::home::handle;
use crate::record::files;
use crate::{Error, Result};
use chores::Chore;
use serde::Serialize;
use specta::Type;
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

handle! {
    /// Backups, erasing and telemetry.
    Maintenance
}

/// What one pass of [`Maintenance::do_chores`] did.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct ChoresDone {
    pub backup: Option<Backup>,
    /// The runs whose contents were old enough to be erased.
    pub erased: u32,
    /// The runs whose traces the collector took.
    pub traces: u32,
    pub problems: Vec<Error>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct MaintenanceStatus {
    pub settings: MaintenanceSettings,
    pub backup_folder: PathBuf,
    /// Newest first.
    pub backups: Vec<Backup>,
    /// Erased contents are still in the database's files, because a run was under way.
    pub wipe_pending: bool,
    /// Why each chore last failed, until it next succeeds.
    pub backup_problem: Option<String>,
    pub erasing_problem: Option<String>,
    pub telemetry_problem: Option<String>,
}

impl Maintenance {
    /// Does whatever is due. It is quick when nothing is, and any number of processes may call it.
    pub fn do_chores(&self) -> ChoresDone {
        let mut problems = Vec::new();
        problems.extend(self.note_the_time().err());
        let traces = self.attend(Chore::Telemetry, &mut problems, || self.send_telemetry());
        let erased = self.attend(Chore::Retention, &mut problems, || self.apply_retention());
        let backup = self.attend(Chore::Backup, &mut problems, || self.back_up_if_due());
        problems.extend(History::of(self).prepare_history(Duration::MAX).err());
        ChoresDone { backup, erased, traces, problems }
    }

    fn note_the_time(&self) -> Result<()> {
        if clock::look(&self.store)? { self.store.write(expiry::note_unused) } else { Ok(()) }
    }

    /// One chore that fails keeps no other from being done.
    fn attend<T: Default>(&self, chore: Chore, problems: &mut Vec<Error>, work: impl Fn() -> Result<T>) -> T {
        let outcome = work();
        let noted = chore.note_outcome(&self.store, outcome.as_ref().err());
        let value = outcome.and_then(|value| noted.map(|()| value));
        value.map_err(|error| problems.push(error)).unwrap_or_default()
    }

    pub fn status(&self) -> Result<MaintenanceStatus> {
        let settings = self.settings()?;
        let (backup_folder, backups) = (settings.folder(&self.data_folder), self.backups()?);
        self.store.read(|conn| {
            Ok(MaintenanceStatus {
                settings,
                backup_folder,
                backups,
                wipe_pending: Chore::Wipe.reached(conn)? != 0,
                backup_problem: Chore::Backup.problem(conn)?,
                erasing_problem: Chore::Retention.problem(conn)?,
                telemetry_problem: Chore::Telemetry.problem(conn)?,
            })
        })
    }
}

/// Backing up, erasing and restoring take turns, across processes.
fn take_turn(data_folder: &std::path::Path) -> Result<File> {
    files::lock(&data_folder.join("care.lock"))
}
