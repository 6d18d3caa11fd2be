//! The copies of erased contents outside the database. Request files are deleted, and all others are named.

use super::copies::{self, Copies};
use super::settings::MaintenanceSettings;
use super::{Backup, Maintenance, settings as maintenance_settings};
use crate::authority::people::{Roster, Signer};
use crate::authority::settings;
use crate::features::remote_approval::{self, Notice};
use crate::record::written::{self, Kind};
use crate::record::{self, FILE_NAME, files};
use crate::runs::RunLog;
use crate::{Error, Result};
use countersign_model::id::{RequestId, RunId};
use rusqlite::TransactionBehavior;
use serde::Serialize;
use specta::Type;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// A copy that an erasure did not reach.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[non_exhaustive]
pub struct Unreached {
    /// What it is, and what to do about it.
    pub what: String,
    pub path: Option<PathBuf>,
}

impl Unreached {
    pub(super) fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), path: None }
    }

    fn at(what: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { what: what.into(), path: Some(path.into()) }
    }
}

impl fmt::Display for Unreached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        self.path.iter().try_for_each(|path| write!(f, " ({})", path.display()))
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_named(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
}

impl Maintenance {
    /// Deletes the files of erased requests wherever they were put or opened, and gives what is left.
    pub(super) fn remove_request_files(&self) -> Result<Vec<Unreached>> {
        self.store.read(|conn| {
            let mut left = Vec::new();
            if !remote_approval::has_erased_requests(conn)? {
                return Ok(left);
            }
            let known = written::all(&self.data_folder, Kind::Request).into_iter().map(|it| it.path);
            let mut found: BTreeSet<PathBuf> = known.collect();
            for folder in BTreeSet::from_iter(settings::history::<PathBuf>(
                conn,
                crate::features::letters::SHARED_FOLDER,
            )?) {
                if fs::read_dir(&folder).is_err() {
                    let what = "A shared folder cannot be reached, and may hold a request.";
                    left.push(Unreached::at(what, &folder));
                }
                found.extend(entries(&folder).filter(|it| it.to_string_lossy().contains(".countersign")));
            }
            for file in found {
                if remote_approval::is_erased_request(conn, &file)? && fs::remove_file(&file).is_err() {
                    left.push(Unreached::at("The file of a request could not be deleted.", file));
                }
            }
            Ok(left)
        })
    }

    /// Erases the requests that other computers' notices name, and gives the copies that were not reached.
    pub(crate) fn follow_notices(&self) -> Result<Vec<String>> {
        let _turn = super::take_turn(&self.data_folder)?;
        let notices = self.store.read(Notice::all)?;
        self.store.write(|tx| copies::follow_notices(tx, &notices))?;
        let left = [self.remove_request_files()?, self.follow_in_backups(&notices)?].concat();
        self.wipe_if_due()?;
        Ok(left.into_iter().map(|it| it.to_string()).collect())
    }

    /// Nobody here chose to give up backups, so what other computers erased is taken out of each in place.
    fn follow_in_backups(&self, notices: &[Notice]) -> Result<Vec<Unreached>> {
        let follow = |backup: &Backup| -> Result<()> {
            let conn = self.store.with_clock(files::connect(&backup.folder.join(FILE_NAME))?);
            if conn.transact(TransactionBehavior::Deferred, |tx| copies::follow_notices(tx, notices))? > 0 {
                files::compact(&conn)?;
            }
            Ok(())
        };
        let failed = self.backups()?.into_iter().filter(|backup| follow(backup).is_err());
        let failed = failed.map(|backup| Unreached::at("A backup could not be changed.", backup.folder));
        Ok(failed.chain(self.backup_places_away()).collect())
    }

    fn backup_places_away(&self) -> impl Iterator<Item = Unreached> {
        let away = self.chosen_backup_places().into_iter().filter(|place| fs::read_dir(place).is_err());
        let what = "A backup folder cannot be reached. If it still exists, its backups may hold them.";
        away.map(move |place| Unreached::at(what, place))
    }

    /// Deletes and sends what it can, and names every other copy but the backups in the data folder.
    pub(super) fn reach_outside(
        &self,
        signer: &Signer,
        runs: &[RunId],
        copies: &Copies,
        backups: &[Backup],
    ) -> Result<Vec<Unreached>> {
        let mut left = Vec::from_iter(self.tell_other_computers(signer, copies)?);
        left.extend(self.remove_request_files()?);
        let packs = written::all(&self.data_folder, Kind::Pack).into_iter();
        for pack in packs.filter(|pack| pack.runs.iter().any(|run| runs.contains(run))) {
            let what = match pack.path.exists() {
                true => "An evidence pack holds them. Delete it, and any copy that was passed on.",
                false => "An evidence pack was made here, and has been moved or deleted since.",
            };
            left.push(Unreached::at(what, pack.path));
        }
        let places: BTreeSet<&Path> = backups.iter().filter_map(|backup| backup.folder.parent()).collect();
        let elsewhere = places.into_iter().filter(|place| !place.starts_with(&self.data_folder));
        left.extend(elsewhere.map(|place| Unreached::at("The backups in this folder may hold them.", place)));
        left.extend(self.backup_places_away());
        for path in entries(&self.data_folder) {
            if is_named(&path, "damaged-") {
                left.push(Unreached::at("A damaged database that was set aside may hold them.", path));
            } else if is_named(&path, record::BEFORE_UPDATE) {
                left.push(Unreached::at("A copy from before Countersign was updated may hold them.", path));
            }
        }
        let what = "Another agent's task is unfinished and keeps what it was asked. End it, and erase again.";
        left.extend((!copies.open_tasks.is_empty()).then(|| Unreached::new(what)));
        self.store.read(|conn| {
            let told = settings::history::<MaintenanceSettings>(conn, maintenance_settings::KEY)?.into_iter();
            let told: BTreeSet<String> =
                told.filter(|it| it.send_contents).filter_map(|it| it.collector).collect();
            let what = |address| format!("The monitoring service at {address} may have been sent them.");
            left.extend(told.into_iter().map(what).map(Unreached::new));
            let mut signed = BTreeSet::new();
            for run in runs {
                let start = RunLog::load(conn, run)?.state.start;
                signed.extend(start.inputs.into_iter().map(|it| it.0).filter(|_| start.approval.is_some()));
            }
            let names = Vec::from_iter(signed).join(", ");
            let what = format!("These inputs were signed, and stay with the signature: {names}.");
            left.extend((!names.is_empty()).then(|| Unreached::new(what)));
            Ok(())
        })?;
        Ok(left)
    }

    fn tell_other_computers(&self, signer: &Signer, copies: &Copies) -> Result<Option<Unreached>> {
        let requests: BTreeSet<RequestId> = copies.requests.iter().map(|it| it.request.clone()).collect();
        if requests.is_empty() {
            return Ok(None);
        }
        self.store.read(|conn| {
            let roster = Roster::load(conn)?;
            let to = copies.requests.iter().flat_map(|it| &it.to);
            let names: BTreeSet<&str> = to.filter_map(|id| Some(roster.key(id)?.0.name.as_str())).collect();
            let post = |folder: Option<&Path>| {
                remote_approval::post_notice(conn, signer, requests.iter().cloned().collect(), folder)
            };
            let (file, how) = match post(None) {
                Ok(file) => (file, "It is in the shared folder."),
                Err(_) => {
                    let folder = self.data_folder.join(crate::features::letters::TO_SEND);
                    files::private_folder(&folder).map_err(|cause| Error::file("write", &folder, &cause))?;
                    (
                        post(Some(&folder))?,
                        "Send it to them, and delete the mail or message that carried the request.",
                    )
                }
            };
            let names = Vec::from_iter(names).join(", ");
            let what = format!(
                "A request went to {names}. Their copy goes when Countersign opens this notice there. {how}"
            );
            Ok(Some(Unreached::at(what, file)))
        })
    }
}
