//! Brings a database to this program's format.

use super::connect_for_pool;
use crate::{Code, Error, Result};
use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};
use std::path::Path;
use std::time::Duration;

const MIGRATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));

/// How long a process that is only looking, or just ending, may keep the database from being updated.
const PATIENCE: Duration = Duration::from_secs(3);

/// Gives a connection to the database, in this program's format.
pub(super) fn open_latest(path: &Path, home: &Path, now: jiff::Timestamp) -> Result<Connection> {
    let connection = connect_for_pool(path)?;
    if format_of(&connection)? == MIGRATIONS.len() {
        return Ok(connection);
    }
    drop(connection);
    // Processes that start together take turns, and the later ones find the work done.
    let _lock = super::files::lock(&home.join("migration.lock"))?;
    let mut connection = connect_for_pool(path)?;
    let format = format_of(&connection)?;
    if (1..MIGRATIONS.len()).contains(&format) {
        require_no_other_user(&connection)?;
        let backup = home.join(format!("{}{format}-{}.db", super::BEFORE_UPDATE, now.as_millisecond()));
        connection.execute("VACUUM INTO ?1", [backup.to_string_lossy()])?;
        // Copying can take minutes.
        require_no_other_user(&connection)?;
    }
    to_latest(&mut connection).map(|()| connection)
}

/// An earlier release that is running looks at the format no more. It would go on paying, and keep no register.
fn require_no_other_user(connection: &Connection) -> Result<()> {
    connection.busy_timeout(PATIENCE)?;
    // Each open connection holds a shared lock on the file, which only this mode conflicts with.
    match connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;") {
        Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Err(Error::failed(
            Code::Migration,
            "The data folder must be updated, but an earlier Countersign or another program still has it open.",
            "Nothing was changed. Quit its window, also in the tray, stop its worker and any agent that uses it, and try again.",
        )),
        alone => Ok(alone?),
    }?;
    connection.busy_timeout(super::PATIENCE)?;
    // The lock goes with the next read.
    connection.pragma_update(None, "locking_mode", "NORMAL")?;
    format_of(connection).map(drop)
}

fn to_latest(connection: &mut Connection) -> Result<()> {
    connection.pragma_update(None, "journal_mode", "WAL")?;
    let migrations = Migrations::new(MIGRATIONS.iter().map(|(_, sql)| M::up(sql)).collect());
    migrations.to_latest(connection).map_err(|cause| match cause {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => Error::failed(
            Code::Migration,
            format!("The database could not be updated: {other}."),
            "It was left as it is. Keep using the earlier Countersign, and report this.",
        ),
    })
}

fn format_of(connection: &Connection) -> Result<usize> {
    let format = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if format > MIGRATIONS.len() {
        return Err(Error::failed(
            Code::DatabaseNewer,
            "A newer Countersign wrote this database. It was left as it is.",
            "Update Countersign.",
        ));
    }
    Ok(format)
}
