//! Reading comments, each followed from the version that it was written on.

use super::{CommentTarget, Reviews};
use crate::Result;
use crate::plans::PlanHistory;
use crate::record::{self, Db};
use countersign_model::changes::{Comparison, PartStatus, Place, compare};
use countersign_model::id::PlanId;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use specta::Type;
use std::collections::hash_map::{Entry, HashMap};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Discussion {
    /// In the order of the plan.
    pub threads: Vec<Thread>,
    pub unsent: Vec<Unsent>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Thread {
    pub id: u32,
    /// The version that it began on.
    pub version: u32,
    pub about: CommentSubject,
    pub quote: Option<String>,
    pub resolved_by: Option<String>,
    /// Oldest first.
    pub comments: Vec<Comment>,
}

/// What a comment is about, as it stands in the version that is being read.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct CommentSubject {
    pub place: Place,
    /// "Step 4: Tell Sales".
    pub label: String,
    /// What happened to it since the comment: the same, changed or removed.
    pub since: PartStatus,
    #[serde(skip)]
    position: usize,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Comment {
    pub author: String,
    pub text: String,
    #[specta(type = String)]
    pub written_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Unsent {
    pub target: CommentTarget,
    pub text: String,
}

impl Reviews {
    /// The comments on a version, or the latest, and on those before it.
    pub fn discussion(&self, plan: &PlanId, version: Option<u32>) -> Result<Discussion> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let threads = self.threads(conn, &history, history.version(version)?.number)?;
            let mut query = conn
                .prepare_cached("SELECT target, text FROM unsent_comments WHERE plan = ?1 ORDER BY rowid")?;
            let unsent = query.query_and_then([plan], |row| {
                Ok(Unsent { target: serde_json::from_str(&row.get::<_, String>(0)?)?, text: row.get(1)? })
            })?;
            Ok(Discussion { threads, unsent: unsent.collect::<Result<_>>()? })
        })
    }

    pub(super) fn threads(&self, conn: &Db, history: &PlanHistory, shown: u32) -> Result<Vec<Thread>> {
        let mut query = conn.prepare_cached(
            "SELECT id, version, place, quote, resolved_by FROM threads WHERE plan = ?1 AND version <= ?2",
        )?;
        let mut rows = query.query(params![history.plan, shown])?;
        let mut comparisons = HashMap::new();
        let mut threads = Vec::new();
        while let Some(row) = rows.next()? {
            let (id, version) = (row.get(0)?, row.get(1)?);
            let comparison = match comparisons.entry(version) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(free) => {
                    let (old, new) = (history.content(conn, version)?, history.content(conn, shown)?);
                    free.insert(compare(&old, &new, &self.toolbox(conn)?))
                }
            };
            let about = follow(serde_json::from_str(&row.get::<_, String>(2)?)?, comparison);
            let comments = comments(conn, id)?;
            threads.push(Thread {
                id,
                version,
                about,
                quote: row.get(3)?,
                resolved_by: row.get(4)?,
                comments,
            });
        }
        threads.sort_by_key(|thread| (thread.about.position, thread.id));
        Ok(threads)
    }
}

fn follow(place: Place, comparison: &Comparison) -> CommentSubject {
    let Some(position) = comparison.follow(&place) else {
        let since = if comparison.changes.is_empty() { PartStatus::Same } else { PartStatus::Changed };
        return CommentSubject { place: Place::Plan, label: "The whole plan".into(), since, position: 0 };
    };
    let part = &comparison.parts[position];
    let title = Some(part.title.text()).filter(|title| !title.is_empty()).unwrap_or("Untitled".into());
    let label =
        part.new_number.as_ref().map_or_else(|| title.clone(), |number| format!("Step {number}: {title}"));
    CommentSubject { place: part.place.clone(), label, since: part.status, position }
}

fn comments(conn: &Db, thread: u32) -> Result<Vec<Comment>> {
    conn.prepare_cached("SELECT author, text, written_at FROM comments WHERE thread = ?1 ORDER BY id")?
        .query_and_then([thread], |row| {
            Ok(Comment { author: row.get(0)?, text: row.get(1)?, written_at: record::time(row.get(2)?) })
        })?
        .collect()
}
