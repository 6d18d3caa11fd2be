//! What is kept, for how long, and where copies go. A change is signed: each can lose data or let it out.

use super::Maintenance;
use super::chores::Chore;
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::platform::RealPath;
use crate::record::{events, files};
use crate::tools::parse_url;
use crate::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) const KEY: &str = "care";
pub(super) const DEFAULT_FOLDER: &str = "backups";
const MOST_BACKUPS: u32 = 365;
const LONGEST_RETENTION: u32 = 36_500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MaintenanceSettings {
    /// How many daily backups are kept. With 0 none is made.
    pub backups_kept: u32,
    /// Absent for the one in the data folder.
    pub backup_folder: Option<PathBuf>,
    /// A run's contents are erased this many days after it ended, or never.
    pub erase_after_days: Option<u32>,
    /// The base address of an OTLP collector. Without one, nothing is sent anywhere.
    pub collector: Option<String>,
    /// Whether traces hold the steps' inputs, outputs and errors.
    pub send_contents: bool,
}

impl Default for MaintenanceSettings {
    fn default() -> Self {
        Self {
            backups_kept: 7,
            backup_folder: None,
            erase_after_days: None,
            collector: None,
            send_contents: false,
        }
    }
}

impl MaintenanceSettings {
    pub(super) fn folder(&self, home: &Path) -> PathBuf {
        self.backup_folder.clone().unwrap_or_else(|| home.join(DEFAULT_FOLDER))
    }
}

impl Maintenance {
    pub fn settings(&self) -> Result<MaintenanceSettings> {
        Ok(self.store.read(|conn| settings::get(conn, KEY))?.unwrap_or_default())
    }

    /// A new collector is told of the runs that end from now on.
    pub fn set_settings(&self, signer: &Signer, mut chosen: MaintenanceSettings) -> Result<()> {
        if chosen.backups_kept > MOST_BACKUPS {
            let message = format!("At most {MOST_BACKUPS} daily backups can be kept.");
            return Err(Error::bad_input(Code::Backups, message, "Choose fewer."));
        }
        if chosen.erase_after_days.is_some_and(|days| !(1..=LONGEST_RETENTION).contains(&days)) {
            let hint = format!("Choose from 1 to {LONGEST_RETENTION} days.");
            return Err(Error::bad_input(Code::Retention, "Contents cannot be kept for that time.", hint));
        }
        let before = self.settings().unwrap_or_default();
        if chosen.backup_folder != before.backup_folder {
            chosen.backup_folder = chosen.backup_folder.map(|it| self.usable_for_backups(&it)).transpose()?;
        }
        chosen.collector = chosen.collector.as_deref().map(base_address).transpose()?;
        chosen.send_contents &= chosen.collector.is_some();
        self.store.write(|tx| {
            settings::put(tx, signer, KEY, Some(&chosen))?;
            if chosen.collector != before.collector {
                Chore::Telemetry.reach(tx, events::last_seq(tx)?)?;
            }
            Chore::Retention.reach(tx, 0)
        })
    }

    fn usable_for_backups(&self, folder: &Path) -> Result<PathBuf> {
        let folder = files::full_path(folder)?;
        let real = fs::create_dir_all(&folder).and_then(|()| folder.real());
        let real = real.map_err(|cause| Error::file("use the folder", &folder, &cause))?;
        let working: Vec<PathBuf> = self.store.read(|conn| settings::all(conn, settings::FOLDER))?;
        if !real.starts_with(&self.data_folder) && working.iter().any(|working| real.starts_with(working)) {
            let message =
                format!("{} is in a working folder, where plans could read and change it.", real.display());
            return Err(Error::bad_input(
                Code::Folder,
                message,
                "Choose another folder, best on another disk.",
            ));
        }
        Ok(real)
    }
}

/// People paste the address for traces as often as the base.
fn base_address(typed: &str) -> Result<String> {
    let unfit = |why: String| {
        Error::bad_input(Code::Collector, why, "Give an address such as http://localhost:4318.")
    };
    let url = parse_url(typed.trim()).map_err(unfit)?;
    if url.query().is_some() || url.fragment().is_some() || url.password().is_some() {
        return Err(unfit("The collector's address cannot hold a password, a “?” or a “#”.".into()));
    }
    Ok(url.as_str().trim_end_matches('/').trim_end_matches("/v1/traces").into())
}
