//! Tells an open window what to read again.

use super::{Db, Store, Tx, events, streams};
use crate::Result;
use serde::Serialize;
use specta::Type;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// Plans, versions and requests.
    Plans,
    Approvals,
    Runs,
    /// The person, working folders and connections.
    Settings,
    Drafts,
    Comments,
    Folders,
    Goals,
    Schedules,
    /// Tasks that are exchanged with other agents.
    Tasks,
    Planning,
}

/// How far a window has read. The default is the very beginning.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cursor {
    event: i64,
    change: i64,
}

/// Notes a change that leaves no event. Events announce themselves, which keeps a step to one row.
pub(crate) fn touch(tx: &Tx, topic: Topic) -> Result<()> {
    let next = "INSERT OR REPLACE INTO changes VALUES (?1, (SELECT coalesce(max(seq), 0) + 1 FROM changes))";
    tx.prepare_cached(next)?.execute([super::word(topic)?])?;
    Ok(())
}

pub(crate) fn cursor(conn: &Db) -> Result<Cursor> {
    let mut last = conn.prepare_cached("SELECT coalesce(max(seq), 0) FROM changes")?;
    Ok(Cursor { event: events::last_seq(conn)?, change: last.query_row([], |row| row.get(0))? })
}

pub(crate) fn since(conn: &Db, cursor: Cursor) -> Result<Vec<Topic>> {
    let of_stream = |stream: String| match stream.split(':').next() {
        Some("plan" | "refusal" | "read" | "sample" | "calls") => Topic::Plans,
        Some("planning") => Topic::Planning,
        Some("approval") => Topic::Approvals,
        Some("goal") => Topic::Goals,
        Some("schedule") => Topic::Schedules,
        Some("task") => Topic::Tasks,
        Some("run" | "rehearsal") => Topic::Runs,
        _ => Topic::Settings,
    };
    let mut topics: BTreeSet<Topic> =
        streams::since(conn, cursor.event)?.into_iter().map(of_stream).collect();
    let mut touched = conn.prepare_cached("SELECT topic FROM changes WHERE seq > ?1")?;
    for topic in touched.query_map([cursor.change], |row| row.get(0))? {
        topics.insert(super::from_word(topic?)?);
    }
    Ok(topics.into_iter().collect())
}

impl Cursor {
    /// What any process has changed since the cursor, which is moved to the present.
    pub(crate) fn advance(&mut self, store: &Store) -> Result<Vec<Topic>> {
        let (topics, now) = store.read(|conn| Ok((since(conn, *self)?, cursor(conn)?)))?;
        *self = now;
        Ok(topics)
    }
}
