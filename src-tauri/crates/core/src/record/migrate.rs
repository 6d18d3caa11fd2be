//! Brings a database to this program's format.

use crate::{Code, Error, Result};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};
use std::path::Path;

const MIGRATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));

pub(super) fn to_latest(connection: &mut Connection, home: &Path, now: jiff::Timestamp) -> Result<()> {
    if format_of(connection)? == MIGRATIONS.len() {
        return Ok(());
    }
    // Processes that start together take turns, and the later ones find the work done.
    let _lock = super::files::lock(&home.join("migration.lock"))?;
    let format = format_of(connection)?;
    if (1..MIGRATIONS.len()).contains(&format) {
        let backup = home.join(format!("{}{format}-{}.db", super::BEFORE_UPDATE, now.as_millisecond()));
        connection.execute("VACUUM INTO ?1", [backup.to_string_lossy()])?;
    }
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
