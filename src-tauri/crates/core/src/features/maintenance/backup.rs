//! Backups. Each is a folder with a checked copy of the database, the locked keys, and a note about itself.

use super::Maintenance;
use super::chores::Chore;
use super::settings::{DEFAULT_FOLDER, KEY, MaintenanceSettings};
use crate::authority::settings;
use crate::record::written::{self, Kind};
use crate::record::{self, Db, FILE_NAME, events, files, run_rows};
use crate::{Error, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const NOTE: &str = "backup.json";
const KEYS: &str = "keys";
/// Names the folder that backups last went to, for when the database can no longer say.
const POINTER: &str = "backup-folder.txt";
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Backup {
    pub folder: PathBuf,
    #[specta(type = String)]
    pub made_at: Timestamp,
    pub reason: BackupReason,
    pub runs: u32,
    #[specta(type = Number)]
    pub bytes: u64,
    /// The hash of the record's first event, which tells whose backup it is.
    pub origin: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BackupReason {
    /// Only these are removed as newer ones are made.
    Daily,
    ByHand,
    BeforeRestore,
}

/// The backups that a data folder knows of, newest first. It does not open the database.
pub fn backups_of(home: &Path) -> Vec<Backup> {
    let elsewhere = fs::read_to_string(home.join(POINTER)).ok().map(PathBuf::from);
    found_in([home.join(DEFAULT_FOLDER)].into_iter().chain(elsewhere))
}

fn found_in(places: impl IntoIterator<Item = PathBuf>) -> Vec<Backup> {
    let read = |entry: fs::DirEntry| {
        let note = serde_json::from_slice(&fs::read(entry.path().join(NOTE)).ok()?).ok()?;
        let is_whole = !entry.file_name().to_string_lossy().starts_with('.');
        is_whole.then(|| Backup { folder: entry.path(), ..note })
    };
    let entries = places.into_iter().filter_map(|place| fs::read_dir(place).ok()).flatten().flatten();
    let mut backups: Vec<Backup> = entries.filter_map(read).collect();
    backups.sort_by_key(|backup| (Reverse(backup.made_at), backup.folder.clone()));
    backups.dedup_by(|a, b| a.folder == b.folder);
    backups
}

pub(super) fn origin(conn: &Db) -> Result<String> {
    events::hash_at(conn, 1)
}

impl Maintenance {
    /// Every folder that was ever chosen for backups.
    pub(super) fn chosen_backup_places(&self) -> BTreeSet<PathBuf> {
        let chosen =
            self.store.read(|conn| settings::history::<MaintenanceSettings>(conn, KEY)).unwrap_or_default();
        let used = written::all(&self.data_folder, Kind::BackupFolder).into_iter().map(|it| it.path);
        chosen.into_iter().filter_map(|it| it.backup_folder).chain(used).collect()
    }

    /// This installation's, newest first, in the present backup folder and in all earlier ones.
    pub fn backups(&self) -> Result<Vec<Backup>> {
        let places = self.chosen_backup_places().into_iter().chain([self.data_folder.join(DEFAULT_FOLDER)]);
        let (mut backups, ours) = (found_in(places), self.store.read(origin)?);
        backups.retain(|backup| backup.origin == ours);
        Ok(backups)
    }

    /// Makes a backup now. Runs go on meanwhile.
    pub fn back_up(&self) -> Result<Backup> {
        let _turn = super::take_turn(&self.data_folder)?;
        let backup = self.make_backup(BackupReason::ByHand)?;
        Chore::Backup.note_outcome(&self.store, None).map(|()| backup)
    }

    pub(super) fn back_up_if_due(&self) -> Result<Option<Backup>> {
        let (_turn, kept) = (super::take_turn(&self.data_folder)?, self.settings()?.backups_kept as usize);
        let mut daily = self.backups()?;
        daily.retain(|backup| backup.reason == BackupReason::Daily);
        // One from the future, made under a wrong clock, must not put off all others.
        let is_fresh =
            |it: &Backup| (SignedDuration::ZERO..DAY).contains(&self.now().duration_since(it.made_at));
        if kept == 0 || daily.iter().any(is_fresh) || self.store.read(events::last_seq)? == 0 {
            return Ok(None);
        }
        let backup = self.make_backup(BackupReason::Daily)?;
        // Nor must it outlast those that are really newer.
        daily.sort_by_key(|it| it.made_at > backup.made_at);
        daily.iter().skip(kept - 1).try_for_each(|old| remove(&old.folder))?;
        Ok(Some(backup))
    }

    /// Leaves a fresh backup as the only one, so that none holds what has been erased since.
    pub(super) fn replace_backups(&self) -> Result<()> {
        let older = self.backups()?;
        self.make_backup(BackupReason::Daily)?;
        // One that cannot be removed keeps no other from going.
        let removed: Vec<Result<()>> = older.iter().map(|old| remove(&old.folder)).collect();
        let entries = fs::read_dir(&self.data_folder)
            .map_err(|cause| Error::file("read", &self.data_folder, &cause))?;
        for copy in
            entries.flatten().filter(|it| it.file_name().to_string_lossy().starts_with(record::BEFORE_UPDATE))
        {
            fs::remove_file(copy.path()).map_err(|cause| Error::file("remove", &copy.path(), &cause))?;
        }
        removed.into_iter().collect()
    }

    /// The folder gets its name only when all of it is on disk, so a backup that is listed is whole.
    pub(super) fn make_backup(&self, reason: BackupReason) -> Result<Backup> {
        let settings = self.settings().unwrap_or_default();
        // A restore must work also when the chosen disk is away.
        let is_local = settings.backup_folder.is_none() || reason == BackupReason::BeforeRestore;
        let place =
            if is_local { self.data_folder.join(DEFAULT_FOLDER) } else { settings.folder(&self.data_folder) };
        let failed = |cause: io::Error| Error::file("write a backup to", &place, &cause);
        // A chosen folder that is missing is a disk that is not there, and is not made on the wrong one.
        if is_local { fs::create_dir_all(&place) } else { fs::metadata(&place).map(drop) }.map_err(failed)?;
        let (made_at, origin) = (self.now(), self.store.read(origin)?);
        let partial = place.join(format!(".partial-{origin:.8}"));
        fresh_folder(&partial).map_err(failed)?;
        let folder =
            place.join(format!("countersign-{}-{origin:.8}", made_at.strftime("%Y-%m-%d-%H%M%S%.3f")));
        let copied = self.copy_into(&partial).and_then(|(runs, bytes)| {
            let backup = Backup { folder, made_at, reason, runs, bytes, origin };
            fs::write(partial.join(NOTE), serde_json::to_vec_pretty(&backup)?).map_err(failed)?;
            [NOTE, FILE_NAME].iter().try_for_each(|name| sync(&partial.join(name))).map_err(failed)?;
            crate::platform::once_free(|| fs::rename(&partial, &backup.folder)).map_err(failed)?;
            Ok(backup)
        });
        let backup = copied.inspect_err(|_| drop(fs::remove_dir_all(&partial)))?;
        // Not every system can sync a folder, and those that cannot do not need it.
        let _ = File::open(&place).and_then(|folder| folder.sync_all());
        if !is_local {
            written::note(&self.data_folder, Kind::BackupFolder, &place, Vec::new());
            fs::write(self.data_folder.join(POINTER), place.to_string_lossy().as_bytes()).map_err(failed)?;
        }
        self.store.write(|tx| Chore::Backup.reach(tx, made_at.as_millisecond()))?;
        Ok(backup)
    }

    /// Gives the number of runs in the copy, and its size.
    fn copy_into(&self, folder: &Path) -> Result<(u32, u64)> {
        let file = folder.join(FILE_NAME);
        self.store.alone(|conn| Ok(conn.execute("VACUUM INTO ?1", [file.to_string_lossy()])?))?;
        let copy = files::connect(&file)?;
        files::check(&copy)?;
        let runs = run_rows::count(&copy)?;
        let size = copy_keys(&self.data_folder, folder).and_then(|()| fs::metadata(&file));
        Ok((runs, size.map_err(|cause| Error::file("write a backup to", folder, &cause))?.len()))
    }
}

/// Adds the key files that `to` lacks. They are locked with their passphrases.
pub(super) fn copy_keys(from: &Path, to: &Path) -> io::Result<()> {
    for key in fs::read_dir(from.join(KEYS)).into_iter().flatten() {
        let key = key?;
        let copy = to.join(KEYS).join(key.file_name());
        if !copy.exists() {
            fs::create_dir_all(to.join(KEYS))?;
            copy_contents(&key.path(), &copy)?;
        }
    }
    Ok(())
}

/// Not its permissions, since a backup may be read-only.
pub(super) fn copy_contents(from: &Path, to: &Path) -> io::Result<()> {
    let (mut source, mut copy) = (File::open(from)?, crate::platform::create_private(to)?);
    io::copy(&mut source, &mut copy).and_then(|_| copy.sync_all())
}

/// An empty folder that only this user can read. What a crash left under the name is removed.
pub(super) fn fresh_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    files::private_folder(folder)
}

fn sync(file: &Path) -> io::Result<()> {
    File::options().write(true).open(file)?.sync_all()
}

pub(super) fn remove(folder: &Path) -> Result<()> {
    fs::remove_dir_all(folder).map_err(|cause| Error::file("remove the old backup", folder, &cause))
}
