//! Bytes that are stored once, under their hash.

use super::{Db, Tx};
use crate::{Error, Result};
use countersign_model::digest::sha256;
use rusqlite::{OptionalExtension, params};

pub(crate) fn put(tx: &Tx, bytes: &[u8]) -> Result<String> {
    let hash = sha256(&[bytes]);
    put_named(tx, &hash, bytes).map(|()| hash)
}

/// For bytes whose hash is known.
pub(super) fn put_named(tx: &Tx, hash: &str, bytes: &[u8]) -> Result<()> {
    tx.prepare_cached("INSERT OR IGNORE INTO artifacts VALUES (?1, ?2)")?.execute(params![hash, bytes])?;
    Ok(())
}

pub(crate) fn get(conn: &Db, hash: &str) -> Result<Vec<u8>> {
    let mut query = conn.prepare_cached("SELECT bytes FROM artifacts WHERE hash = ?1")?;
    let bytes: Option<Vec<u8>> = query.query_row([hash], |row| row.get(0)).optional()?;
    bytes.filter(|bytes| sha256(&[bytes]) == hash).ok_or_else(|| Error::altered(format!("Artifact {hash}")))
}

pub(crate) fn names(conn: &Db) -> Result<Vec<String>> {
    conn.column("SELECT hash FROM artifacts", [])
}

/// The name that starts with these hexadecimal digits.
pub(crate) fn first_from(conn: &Db, start: &str) -> Result<Option<String>> {
    let query = "SELECT hash FROM artifacts WHERE hash >= ?1 AND hash < ?1 || 'g' LIMIT 1";
    Ok(conn.prepare_cached(query)?.query_row([start], |row| row.get(0)).optional()?)
}

pub(crate) fn exists(conn: &Db, name: &str) -> Result<bool> {
    Ok(conn.prepare_cached("SELECT 1 FROM artifacts WHERE hash = ?1")?.exists([name])?)
}

pub(crate) fn remove(tx: &Tx, name: &str) -> Result<()> {
    Ok(tx.execute("DELETE FROM artifacts WHERE hash = ?1", [name]).map(drop)?)
}
