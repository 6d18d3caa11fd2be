//! Writing comments. They are outside the signed plan, so they void nothing.

use super::Reviews;
use crate::authority::people;
use crate::plans::PlanHistory;
use crate::record::changes::{self, Topic};
use crate::record::{Db, Tx};
use crate::{Code, Error, Result};
use countersign_model::changes::Place;
use countersign_model::id::PlanId;
use countersign_model::plan::Outline;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use specta::Type;

const LONGEST_COMMENT: usize = 20_000;

/// Where a comment goes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CommentTarget {
    /// `quote` holds the selected words, if the comment is about some.
    New {
        version: u32,
        place: Place,
        quote: Option<String>,
    },
    Reply {
        thread: u32,
    },
}

impl Reviews {
    /// Keeps what has been typed so far, through a crash too. Empty text discards it.
    pub fn keep_unsent(&self, plan: &PlanId, target: &CommentTarget, text: &str) -> Result<()> {
        self.store.write(|tx| {
            match target {
                _ if text.is_empty() => return forget_unsent(tx, plan, target),
                CommentTarget::New { version, .. } => {
                    PlanHistory::load(tx, plan)?.version(Some(*version)).map(drop)?
                }
                CommentTarget::Reply { thread } => check_thread(tx, plan, *thread)?,
            }
            let keep = "INSERT INTO unsent_comments VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET text = ?3";
            tx.execute(keep, params![plan, serde_json::to_string(target)?, text])?;
            Ok(())
        })
    }

    /// Sends a comment and gives its thread. A reply reopens a resolved thread.
    pub fn comment(&self, plan: &PlanId, target: &CommentTarget, text: &str) -> Result<u32> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Error::bad_input(
                Code::EmptyComment,
                "The comment is empty.",
                "Write something first.",
            ));
        }
        if text.chars().nth(LONGEST_COMMENT).is_some() {
            let message = "A comment can have up to 20,000 characters.";
            return Err(Error::bad_input(Code::LongComment, message, "Shorten it, or send it in parts."));
        }
        self.store.write(|tx| {
            let thread = match target {
                CommentTarget::New { version, place, quote } => {
                    start_thread(tx, plan, *version, place, quote.as_deref())?
                }
                CommentTarget::Reply { thread } => {
                    set_resolved_by(tx, plan, *thread, None).map(|()| *thread)?
                }
            };
            append(tx, thread, &people::author(tx)?, text)?;
            forget_unsent(tx, plan, target)?;
            Ok(thread)
        })
    }

    /// Resolves a thread, or opens it again.
    pub fn resolve_thread(&self, plan: &PlanId, thread: u32, resolved: bool) -> Result<()> {
        self.store.write(|tx| {
            set_resolved_by(tx, plan, thread, resolved.then(|| people::author(tx)).transpose()?)?;
            changes::touch(tx, Topic::Comments)
        })
    }
}

/// A comment from someone at another computer.
pub(crate) fn add_comment(
    tx: &Tx,
    plan: &PlanId,
    version: u32,
    place: &Place,
    author: &str,
    text: &str,
) -> Result<()> {
    append(tx, start_thread(tx, plan, version, place, None)?, author, text)
}

fn append(tx: &Tx, thread: u32, author: &str, text: &str) -> Result<()> {
    let insert = "INSERT INTO comments (thread, author, text, written_at) VALUES (?1, ?2, ?3, ?4)";
    tx.execute(insert, params![thread, author, text, tx.now().as_millisecond()])?;
    changes::touch(tx, Topic::Comments)
}

fn start_thread(tx: &Tx, plan: &PlanId, version: u32, place: &Place, quote: Option<&str>) -> Result<u32> {
    let content = PlanHistory::load(tx, plan)?.content(tx, version)?;
    let exists = match place {
        Place::Plan => true,
        Place::Section { heading } => content.sections.iter().any(|section| section.heading == *heading),
        Place::Step { id } => Outline::new(&content).index(id).is_some(),
    };
    if !exists {
        let message = format!("What you are commenting on is not in version {version}.");
        return Err(Error::bad_input(
            Code::UnknownPlace,
            message,
            "Save your edits as a version, then comment on that.",
        ));
    }
    let insert = "INSERT INTO threads (plan, version, place, quote) VALUES (?1, ?2, ?3, ?4) RETURNING id";
    Ok(tx.query_row(insert, params![plan, version, serde_json::to_string(place)?, quote], |row| row.get(0))?)
}

fn set_resolved_by(tx: &Tx, plan: &PlanId, thread: u32, person: Option<String>) -> Result<()> {
    check_thread(tx, plan, thread)?;
    tx.execute("UPDATE threads SET resolved_by = ?2 WHERE id = ?1", params![thread, person])?;
    Ok(())
}

fn check_thread(conn: &Db, plan: &PlanId, thread: u32) -> Result<()> {
    match conn
        .prepare_cached("SELECT 1 FROM threads WHERE id = ?1 AND plan = ?2")?
        .exists(params![thread, plan])?
    {
        true => Ok(()),
        false => Err(Error::bad_input(
            Code::UnknownThread,
            "This plan has no such comment.",
            "Open its comments again.",
        )),
    }
}

fn forget_unsent(tx: &Tx, plan: &PlanId, target: &CommentTarget) -> Result<()> {
    let forget = "DELETE FROM unsent_comments WHERE plan = ?1 AND target = ?2";
    tx.execute(forget, params![plan, serde_json::to_string(target)?])?;
    Ok(())
}
