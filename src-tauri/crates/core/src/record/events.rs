//! The append-only, hash-chained record.
//!
//! A stream holds the events of one thing, such as `run:ID`. One chain runs through all streams.

use super::{Db, Tx, random, time};
use crate::{Error, Result};
use countersign_model::digest::sha256;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};

/// Before a stream's name, it names the stream that records the erasure of that one's bodies.
pub(crate) const ERASED: &str = "erased:";

/// What is read in place of erased bodies, by the numbers of their events.
pub(crate) type StandIns = BTreeMap<i64, Value>;

#[derive(Clone)]
pub(crate) struct Recorded<T> {
    pub seq: i64,
    pub at: Timestamp,
    pub event: T,
}

pub(crate) fn append(tx: &Tx, stream: &str, event: &impl Serialize) -> Result<i64> {
    append_at(tx, stream, tx.now(), event)
}

pub(crate) fn append_at(tx: &Tx, stream: &str, at: Timestamp, event: &impl Serialize) -> Result<i64> {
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

pub(crate) fn hash_body(salt: &str, body: &str) -> String {
    sha256(&[salt.as_bytes(), b"\n", body.as_bytes()])
}

pub(crate) fn hash_link(previous: &str, seq: i64, stream: &str, at: i64, body_hash: &str) -> String {
    sha256(&[format!("{previous}\n{seq}\n{at}\n{body_hash}\n{stream}").as_bytes()])
}

const WITH_PREVIOUS: &str = "SELECT e.seq, e.stream, e.at, e.body, e.salt, e.body_hash, e.hash, p.hash
    FROM events e LEFT JOIN events p ON p.seq = e.seq - 1";

/// The row's body, if its hashes hold. The inner `None` is a body that is gone.
fn checked_body<'a>(row: &'a Row) -> Option<Option<&'a str>> {
    let text = |column| row.get_ref(column).ok()?.as_str().ok();
    let link = hash_link(text(7).unwrap_or(""), row.get(0).ok()?, text(1)?, row.get(2).ok()?, text(5)?);
    let is_own = text(3).is_none() || hash_body(text(4)?, text(3)?) == text(5)?;
    (is_own && link == text(6)?).then_some(text(3))
}

/// What stands in for the stream's erased bodies, if any erasure is recorded.
pub(crate) fn erasure(conn: &Db, stream: &str) -> Result<Option<StandIns>> {
    #[derive(Deserialize)]
    struct Erasure {
        stand_ins: StandIns,
    }
    let erasures = read::<Erasure>(conn, &format!("{ERASED}{stream}"), 0)?;
    Ok((!erasures.is_empty()).then(|| erasures.into_iter().flat_map(|it| it.event.stand_ins).collect()))
}

/// Without its salt, a body's hash says nothing about the body.
pub(crate) fn erase_bodies<'a>(tx: &Tx, seqs: impl IntoIterator<Item = &'a i64>) -> Result<()> {
    let mut erase = tx.prepare_cached("UPDATE events SET body = NULL, salt = NULL WHERE seq = ?1")?;
    seqs.into_iter().try_for_each(|seq| Ok(erase.execute([seq]).map(drop)?))
}

/// A stream's events after `after`. An event whose hashes do not hold is an error,
/// and for one that was erased its stand-in is given.
pub(crate) fn read<T: DeserializeOwned>(conn: &Db, stream: &str, after: i64) -> Result<Vec<Recorded<T>>> {
    read_some(conn, stream, after, usize::MAX)
}

/// The same, but no more than `most`.
pub(crate) fn read_some<T: DeserializeOwned>(
    conn: &Db,
    stream: &str,
    after: i64,
    most: usize,
) -> Result<Vec<Recorded<T>>> {
    let mut query =
        conn.prepare_cached(&format!("{WITH_PREVIOUS} WHERE e.stream = ?1 AND e.seq > ?2 ORDER BY e.seq"))?;
    let mut stand_ins = StandIns::new();
    let rows = query.query_and_then(params![stream, after], |row| {
        let seq = row.get(0)?;
        let altered = || Error::altered(format!("Event {seq} ({stream})"));
        let event = match checked_body(row).ok_or_else(altered)? {
            Some(body) => serde_json::from_str(body)?,
            None => {
                if stand_ins.is_empty() {
                    stand_ins = erasure(conn, stream)?.unwrap_or_default();
                }
                serde_json::from_value(stand_ins.remove(&seq).ok_or_else(altered)?)?
            }
        };
        Ok(Recorded { seq, at: time(row.get(2)?), event })
    })?;
    rows.take(most).collect()
}

/// What a stream's events add up to: `begin` takes the first, and `apply` each later one. `None` if it has none.
pub(crate) fn fold<E: DeserializeOwned, S>(
    conn: &Db,
    stream: &str,
    begin: impl FnOnce(Recorded<E>) -> Result<S>,
    mut apply: impl FnMut(&mut S, Recorded<E>) -> Result<()>,
) -> Result<Option<S>> {
    let Some(first) = read_some(conn, stream, 0, 1)?.pop() else { return Ok(None) };
    let (after, mut state) = (first.seq, begin(first)?);
    follow(conn, stream, after, |recorded| apply(&mut state, recorded))?;
    Ok(Some(state))
}

/// Hands over the events after `after`, a page at a time, so that a long stream is never in memory.
pub(crate) fn follow<E: DeserializeOwned>(
    conn: &Db,
    stream: &str,
    mut after: i64,
    mut apply: impl FnMut(Recorded<E>) -> Result<()>,
) -> Result<()> {
    const PAGE: usize = 256;
    loop {
        let page = read_some(conn, stream, after, PAGE)?;
        let next = page.get(PAGE - 1).map(|last| last.seq);
        page.into_iter().try_for_each(&mut apply)?;
        let Some(next) = next else { return Ok(()) };
        after = next;
    }
}

/// Empty where there is no such event.
pub(crate) fn hash_at(conn: &Db, seq: i64) -> Result<String> {
    let mut query = conn.prepare_cached("SELECT hash FROM events WHERE seq = ?1")?;
    Ok(query.query_row([seq], |row| row.get(0)).optional()?.unwrap_or_default())
}

pub(crate) fn last_seq(conn: &Db) -> Result<i64> {
    Ok(conn.prepare_cached("SELECT coalesce(max(seq), 0) FROM events")?.query_row([], |row| row.get(0))?)
}

/// Walks the whole chain, and names each event that was changed or removed.
pub(crate) fn broken_links(conn: &Db) -> Result<Vec<String>> {
    let mut query = conn.prepare(&format!("{WITH_PREVIOUS} ORDER BY e.seq"))?;
    let mut rows = query.query([])?;
    let (mut problems, mut expected) = (Vec::new(), 1);
    let mut erased: HashMap<String, Vec<i64>> = HashMap::new();
    let mut is_erased = |stream: &str, seq| {
        let recorded = || erasure(conn, stream).ok().flatten().unwrap_or_default().into_keys().collect();
        erased.entry(stream.into()).or_insert_with(recorded).binary_search(&seq).is_ok()
    };
    while let Some(row) = rows.next()? {
        let (seq, stream): (i64, String) = (row.get(0)?, row.get(1)?);
        if seq != expected {
            problems
                .push(format!("Event {expected} is missing from the record, which goes on at event {seq}."));
        } else if !checked_body(row).is_some_and(|body| body.is_some() || is_erased(&stream, seq)) {
            problems.push(format!("Event {seq} ({stream}) was changed outside Countersign."));
        }
        expected = seq.saturating_add(1);
    }
    Ok(problems)
}
