//! Events as they lie in the chain, for those who pass them on or erase them.

use super::Db;
use crate::Result;

/// An event's number, stream and time, the hash before it, its body's hash, its own, its salt and its body.
pub(crate) type Link = (i64, String, i64, String, String, String, Option<String>, Option<String>);

pub(crate) fn of_stream(conn: &Db, stream: &str) -> Result<Vec<Link>> {
    let query = "SELECT e.seq, e.stream, e.at, coalesce(p.hash, ''), e.body_hash, e.hash, e.salt, e.body
        FROM events e LEFT JOIN events p ON p.seq = e.seq - 1 WHERE e.stream = ?1";
    conn.rows(query, [stream])
}

/// Without salts and bodies.
pub(crate) fn between(conn: &Db, stretch: (i64, i64)) -> Result<Vec<Link>> {
    let query = "SELECT e.seq, e.stream, e.at, coalesce(p.hash, ''), e.body_hash, e.hash, NULL, NULL
        FROM events e LEFT JOIN events p ON p.seq = e.seq - 1 WHERE e.seq BETWEEN ?1 AND ?2";
    conn.rows(query, stretch)
}

/// Empty if it was erased.
pub(crate) fn body(conn: &Db, seq: i64) -> Result<String> {
    conn.value("SELECT coalesce(body, '') FROM events WHERE seq = ?1", [seq])
}

/// 0 where there is no such event.
pub(crate) fn time_of(conn: &Db, seq: i64) -> Result<i64> {
    conn.value("SELECT coalesce(max(at), 0) FROM events WHERE seq = ?1", [seq])
}

pub(crate) fn count(conn: &Db) -> Result<u32> {
    conn.value("SELECT count(*) FROM events", [])
}

/// Shows each stream and body after `after`, for as long as `visit` asks for more.
pub(crate) fn visit_bodies(conn: &Db, after: i64, mut visit: impl FnMut(&str, &str) -> bool) -> Result<()> {
    let mut query = conn.prepare("SELECT stream, body FROM events WHERE seq > ?1 AND body IS NOT NULL")?;
    let mut rows = query.query([after])?;
    while let Some(row) = rows.next()?
        && visit(row.get_ref(0)?.as_str().unwrap_or_default(), row.get_ref(1)?.as_str().unwrap_or_default())
    {
    }
    Ok(())
}
