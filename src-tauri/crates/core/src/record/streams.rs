//! What can be told of streams without reading their events. No hash is checked here.

use super::{Db, time};
use crate::Result;
use jiff::Timestamp;
use rusqlite::OptionalExtension;
use rusqlite::types::FromSql;

const UNDER: &str = "stream >= ?1 AND stream < ?1 || char(1114111)";

pub(crate) struct Extent {
    /// What follows the prefix.
    pub name: String,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    pub has_erased_bodies: bool,
}

/// The streams that got an event after `after`.
pub(crate) fn since(conn: &Db, after: i64) -> Result<Vec<String>> {
    conn.column("SELECT DISTINCT stream FROM events NOT INDEXED WHERE seq > ?1", [after])
}

/// The same, each with the number and the time of its first such event.
pub(crate) fn first_since(conn: &Db, after: i64) -> Result<Vec<(String, i64, i64)>> {
    conn.rows("SELECT stream, min(seq), min(at) FROM events NOT INDEXED WHERE seq > ?1 GROUP BY 1", [after])
}

/// What follows `prefix` in the name of each stream that starts with it.
pub(crate) fn under<Id: FromSql>(conn: &Db, prefix: &str) -> Result<Vec<Id>> {
    conn.column(
        &format!("SELECT DISTINCT substr(stream, length(?1) + 1) FROM events WHERE {UNDER}"),
        [prefix],
    )
}

/// Those of them with an event that has this value at this JSON path.
pub(crate) fn under_with<Id: FromSql>(conn: &Db, prefix: &str, path: &str, value: &str) -> Result<Vec<Id>> {
    let query = format!(
        "SELECT DISTINCT substr(stream, length(?1) + 1) FROM events WHERE {UNDER} AND body ->> ?2 = ?3"
    );
    conn.column(&query, (prefix, path, value))
}

/// Those of them with an event that holds this text, or that was erased.
pub(crate) fn under_that_may_hold<Id: FromSql>(conn: &Db, prefix: &str, text: &str) -> Result<Vec<Id>> {
    let query = format!(
        "SELECT DISTINCT substr(stream, length(?1) + 1) FROM events WHERE {UNDER} AND (body IS NULL OR instr(body, ?2))"
    );
    conn.column(&query, (prefix, text))
}

/// The streams that start with `prefix`, oldest first.
pub(crate) fn extents(conn: &Db, prefix: &str) -> Result<Vec<Extent>> {
    let query = format!(
        "SELECT substr(stream, length(?1) + 1), min(at), max(at), count(body) != count(*) FROM events
         WHERE {UNDER} GROUP BY stream ORDER BY min(seq)"
    );
    let extent = |(name, first, last, has_erased_bodies)| Extent {
        name,
        first_at: time(first),
        last_at: time(last),
        has_erased_bodies,
    };
    Ok(conn.rows(&query, [prefix])?.into_iter().map(extent).collect())
}

/// 0 for a stream that has no events.
pub(crate) fn first_seq(conn: &Db, stream: &str) -> Result<i64> {
    conn.value("SELECT coalesce(min(seq), 0) FROM events WHERE stream = ?1", [stream])
}

/// The number of the last event before that one in any stream that starts with `prefix`, or 0.
pub(crate) fn last_before(conn: &Db, prefix: &str, before: i64) -> Result<i64> {
    let query = format!(
        "SELECT coalesce(max(seq), 0) FROM events INDEXED BY events_by_stream WHERE {UNDER} AND seq < ?2"
    );
    conn.value(&query, (prefix, before))
}

/// The number of its last event and that event's name.
pub(crate) fn last(conn: &Db, stream: &str) -> Result<(i64, Option<String>)> {
    let query = "SELECT seq, body ->> 'event' FROM events WHERE stream = ?1 ORDER BY seq DESC LIMIT 1";
    Ok(conn.rows(query, [stream])?.pop().unwrap_or_default())
}

pub(crate) fn exists(conn: &Db, stream: &str) -> Result<bool> {
    Ok(first_seq(conn, stream)? > 0)
}

/// Whether it has an event after the one with that number, and not before that time.
pub(crate) fn goes_on(conn: &Db, stream: &str, after: i64, from: Timestamp) -> Result<bool> {
    let mut query =
        conn.prepare_cached("SELECT 1 FROM events WHERE stream = ?1 AND seq > ?2 AND at >= ?3")?;
    Ok(query.exists((stream, after, from.as_millisecond()))?)
}

pub(crate) fn bytes(conn: &Db, stream: &str) -> Result<f64> {
    conn.value("SELECT total(octet_length(body)) FROM events WHERE stream = ?1", [stream])
}

/// When a stream that starts with either prefix last got an event.
pub(crate) fn last_time(conn: &Db, prefixes: [&str; 2]) -> Result<Option<Timestamp>> {
    let query =
        "SELECT at FROM events WHERE stream GLOB ?1 || '*' OR stream GLOB ?2 || '*' ORDER BY seq DESC";
    Ok(conn.query_row(query, prefixes, |row| row.get(0)).optional()?.map(time))
}

/// The next events of this name after `after`: what follows the prefix in their streams, their numbers and their times.
pub(crate) fn next_named<Id: FromSql>(
    conn: &Db,
    prefix: &str,
    name: &str,
    after: i64,
    most: u32,
) -> Result<Vec<(Id, i64, i64)>> {
    let query = r#"SELECT substr(stream, length(?1) + 1), seq, at FROM events NOT INDEXED
        WHERE seq > ?3 AND stream GLOB ?1 || '*' AND body GLOB '{"event":"' || ?2 || '"*' ORDER BY seq LIMIT ?4"#;
    conn.rows(query, (prefix, name, after, most))
}
