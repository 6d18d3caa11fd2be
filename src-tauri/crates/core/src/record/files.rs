//! Databases as files, for the work that no transaction can do.

use crate::{Error, Result, platform};
use rusqlite::Connection;
use std::fs::File;
use std::path::{Path, PathBuf};

pub(crate) use super::connect;

/// Makes the folder, if it is missing, so that only this user can read it.
pub(crate) fn private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    platform::keep_private(&mut builder);
    builder.recursive(true).create(folder)
}

/// Reads every page, and fails if one is damaged.
pub(crate) fn check(conn: &Connection) -> Result<()> {
    let verdict: String = conn.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Error::damaged()) }
}

/// Those of a database's files that exist. The database comes last, so that no log outlives it.
pub(crate) fn of(database: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let with = |ending| {
        let mut name = database.as_os_str().to_owned();
        name.push(ending);
        PathBuf::from(name)
    };
    ["-wal", "-shm", ""].map(with).into_iter().filter(|file| file.exists())
}

/// Writes the database afresh and empties its log, which leaves nothing deleted in either.
/// False if a reader kept the log from being emptied.
pub(crate) fn compact(conn: &Connection) -> Result<bool> {
    conn.execute_batch("VACUUM")?;
    Ok(conn.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, i64>(0))? == 0)
}

/// Waits for a lock that processes take in turn. It is held until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let locked = File::create(path).and_then(|file| file.lock().map(|()| file));
    locked.map_err(|cause| Error::file("write", path, &cause))
}

/// A path as a person typed it, where `~` is their home folder.
pub(crate) fn expanded(typed: &Path) -> PathBuf {
    let in_home = typed.strip_prefix("~").ok().and_then(|inner| Some(dirs::home_dir()?.join(inner)));
    in_home.unwrap_or_else(|| typed.into())
}

/// For a folder that is typed where there is no current one for it to be relative to.
pub(crate) fn full_path(typed: &Path) -> Result<PathBuf> {
    let message = || format!("“{}” does not say where the folder is.", typed.display());
    let unclear =
        || Error::bad_input(crate::Code::Folder, message(), "Choose the folder, or give its whole path.");
    Some(expanded(typed)).filter(|it| it.is_absolute()).ok_or_else(unclear)
}
