//! Editing a plan. An edit lives in a draft, which may have problems, until it is saved as a version.

mod check;
mod create;
mod files;
mod positions;
mod save;
#[cfg(test)]
mod tests;

pub use check::{DraftCheck, SourceReading};
pub use create::Start;
pub use files::Placement;
pub use positions::Positions;
pub use save::{Resolution, SaveOutcome};

use crate::home::handle;
use crate::plans::{self, PlanHistory};
use crate::record::changes::{self, Topic};
use crate::record::{Db, Tx};
use crate::{Code, Error, Result};
use countersign_model::edit::{keep_order_of_needs, keep_places};
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use specta::Type;

handle! {
    /// Plans while they are edited.
    Drafts
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Draft {
    pub plan: PlanId,
    /// A save names the revision that it started from, and is refused if the draft has moved on.
    pub revision: u32,
    /// The version that the edit started from.
    pub base: u32,
    pub content: Plan,
    /// Markdown from the source view that cannot be read as a plan yet.
    pub source: Option<String>,
}

impl Drafts {
    /// The plan's draft. While nothing is edited, that is its latest version.
    pub fn get(&self, plan: &PlanId) -> Result<Draft> {
        self.store.read(|conn| load(conn, &plans::editable(conn, plan)?))
    }

    /// The plans that have edits which are not saved as a version.
    pub fn drafted_plans(&self) -> Result<Vec<String>> {
        self.store.read(|conn| {
            let mut query = conn.prepare_cached("SELECT plan FROM drafts WHERE content IS NOT NULL")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
    }

    /// Keeps the draft, whatever its problems, and gives its next revision.
    pub fn save(&self, draft: &Draft) -> Result<u32> {
        self.store.write(|tx| {
            let base = plans::editable(tx, &draft.plan)?.content(tx, draft.base)?;
            let mut draft = draft.clone();
            keep_order_of_needs(&mut draft.content, &base);
            keep_places(&mut draft.content, &base);
            write(tx, &draft, draft.content != base || draft.source.is_some())
        })
    }
}

fn load(conn: &Db, history: &PlanHistory) -> Result<Draft> {
    let mut query =
        conn.prepare_cached("SELECT revision, base, content, source FROM drafts WHERE plan = ?1")?;
    let row: Option<(u32, u32, Option<String>, Option<String>)> =
        query.query_row([&history.plan], |row| row.try_into()).optional()?;
    let (revision, base, content, source) = row.unwrap_or_default();
    let latest = history.latest().number;
    let (base, content) = match content {
        Some(json) => (base, serde_json::from_str(&json)?),
        None => (latest, history.content(conn, latest)?),
    };
    Ok(Draft { plan: history.plan.clone(), revision, base, content, source })
}

/// Starts an edit of a version with this content, unless someone's unsaved edit is in the way.
pub(crate) fn begin(tx: &Tx, plan: &PlanId, base: u32, content: &Plan) -> Result<()> {
    let history = plans::editable(tx, plan)?;
    let draft = load(tx, &history)?;
    if draft.source.is_some() || draft.content != history.content(tx, draft.base)? {
        let message = "The new draft has problems, and the editor already holds unsaved changes.";
        return Err(Error::refused(Code::DraftExists, message, "Save or discard those, then try again."));
    }
    write(tx, &Draft { base, content: content.clone(), ..draft }, true).map(drop)
}

fn write(tx: &Tx, draft: &Draft, is_edited: bool) -> Result<u32> {
    let mut query = tx.prepare_cached("SELECT revision, content IS NOT NULL FROM drafts WHERE plan = ?1")?;
    let stored: Option<(u32, bool)> = query.query_row([&draft.plan], |row| row.try_into()).optional()?;
    let (revision, was_edited) = stored.unwrap_or_default();
    if revision != draft.revision {
        return Err(stale());
    }
    let content = is_edited.then(|| serde_json::to_string(&draft.content)).transpose()?;
    tx.prepare_cached("INSERT OR REPLACE INTO drafts VALUES (?1, ?2, ?3, ?4, ?5)")?.execute(params![
        draft.plan,
        revision + 1,
        draft.base,
        content,
        draft.source
    ])?;
    // Other pages show only whether there is a draft, so typing refreshes none of them.
    if is_edited != was_edited {
        changes::touch(tx, Topic::Drafts)?;
    }
    Ok(revision + 1)
}

fn stale() -> Error {
    Error::refused(
        Code::DraftStale,
        "This draft was changed in another window.",
        "Choose which of the two to keep. Neither was overwritten.",
    )
}
