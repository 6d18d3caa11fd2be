//! The append-only, hash-chained record.
//!
//! A stream holds the events of one thing, such as `run:ID`. One chain runs through all streams.

use super::{random, time};
use crate::{Error, Result};
use countersign_model::digest::sha256;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone)]
pub(crate) struct Recorded<T> {
    pub seq: i64,
    pub at: Timestamp,
    pub event: T,
}

pub(crate) fn append(tx: &Transaction, stream: &str, at: Timestamp, event: &impl Serialize) -> Result<i64> {
    let mut head = tx.prepare_cached("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1")?;
    let head: Option<(i64, String)> = head.query_row([], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (seq, previous) = head.map_or((1, String::new()), |(seq, hash)| (seq + 1, hash));
    let (body, salt, at) = (serde_json::to_string(event)?, hex::encode(random::<16>()?), at.as_millisecond());
    let body_hash = hash_body(&salt, &body);
    let hash = hash_link(&previous, seq, stream, at, &body_hash);
    tx.prepare_cached("INSERT INTO events VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?
        .execute(params![seq, stream, at, body, salt, body_hash, hash])?;
    Ok(seq)
}

fn hash_body(salt: &str, body: &str) -> String {
    sha256(&[salt.as_bytes(), b"\n", body.as_bytes()])
}

fn hash_link(previous: &str, seq: i64, stream: &str, at: i64, body_hash: &str) -> String {
    sha256(&[format!("{previous}\n{seq}\n{at}\n{body_hash}\n{stream}").as_bytes()])
}

const WITH_PREVIOUS: &str = "SELECT e.seq, e.stream, e.at, e.body, e.salt, e.body_hash, e.hash, p.hash
    FROM events e LEFT JOIN events p ON p.seq = e.seq - 1";

/// The row's body, if its hashes hold.
fn checked_body<'a>(row: &'a Row) -> Option<&'a str> {
    let text = |column| row.get_ref(column).ok()?.as_str().ok();
    let link = hash_link(text(7).unwrap_or(""), row.get(0).ok()?, text(1)?, row.get(2).ok()?, text(5)?);
    (hash_body(text(4)?, text(3)?) == text(5)? && link == text(6)?).then_some(text(3)?)
}

/// A stream's events after `after`. An event whose hashes do not hold is an error.
pub(crate) fn read<T: DeserializeOwned>(
    conn: &Connection,
    stream: &str,
    after: i64,
) -> Result<Vec<Recorded<T>>> {
    let mut query =
        conn.prepare_cached(&format!("{WITH_PREVIOUS} WHERE e.stream = ?1 AND e.seq > ?2 ORDER BY e.seq"))?;
    let rows = query.query_and_then(params![stream, after], |row| {
        let seq = row.get(0)?;
        let body = checked_body(row).ok_or_else(|| Error::altered(format!("Event {seq} ({stream})")))?;
        Ok(Recorded { seq, at: time(row.get(2)?), event: serde_json::from_str(body)? })
    })?;
    rows.collect()
}

pub(crate) fn last_seq(conn: &Connection) -> Result<i64> {
    Ok(conn.prepare_cached("SELECT coalesce(max(seq), 0) FROM events")?.query_row([], |row| row.get(0))?)
}

/// The streams that got an event after `after`.
pub(crate) fn streams_since(conn: &Connection, after: i64) -> Result<Vec<String>> {
    let mut query = conn.prepare_cached("SELECT DISTINCT stream FROM events NOT INDEXED WHERE seq > ?1")?;
    Ok(query.query_map([after], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// What follows `prefix` in the name of each stream that starts with it.
pub(crate) fn streams_under(conn: &Connection, prefix: &str) -> Result<Vec<String>> {
    let mut query = conn.prepare_cached(
        "SELECT DISTINCT substr(stream, length(?1) + 1) FROM events WHERE stream >= ?1 AND stream < ?1 || char(1114111)",
    )?;
    Ok(query.query_map([prefix], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Walks the whole chain, and names each event that was changed or removed.
pub(crate) fn broken_links(conn: &Connection) -> Result<Vec<String>> {
    let mut query = conn.prepare(&format!("{WITH_PREVIOUS} ORDER BY e.seq"))?;
    let mut rows = query.query([])?;
    let (mut problems, mut expected) = (Vec::new(), 1);
    while let Some(row) = rows.next()? {
        let (seq, stream): (i64, String) = (row.get(0)?, row.get(1)?);
        if seq != expected {
            problems
                .push(format!("Event {expected} is missing from the record, which goes on at event {seq}."));
        } else if checked_body(row).is_none() {
            problems.push(format!("Event {seq} ({stream}) was changed outside Countersign."));
        }
        expected = seq.saturating_add(1);
    }
    Ok(problems)
}
