//! Comparing, restoring and exporting versions.

use super::Reviews;
use crate::Result;
use crate::authority::approvals::{self, ApprovalState};
use crate::authority::people;
use crate::plans::{self, NewVersion, PlanHistory, Saved, VersionInfo};
use crate::record::changes::{self, Topic};
use crate::record::{Db, Tx};
use crate::runs::{ApprovalView, Approvals};
use countersign_model::changes::{Comparison, compare, merged, page};
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;
use specta::Type;

/// The version that another is compared with, unless the reader picks one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Type)]
#[non_exhaustive]
pub struct Baseline {
    pub version: u32,
    /// False when no earlier version was reviewed, and this is simply the one before.
    pub reviewed: bool,
    /// This is the last version that was reviewed at all, so the changes since are news.
    pub unseen: bool,
}

/// The last version below `before` that was looked through, answered or signed.
fn last_reviewed(conn: &Db, history: &PlanHistory, before: u32) -> Result<Option<u32>> {
    let query = "SELECT max(version) FROM reviewed WHERE plan = ?1 AND version < ?2";
    let looked_through: Option<u32> = conn.value(query, (&history.plan, before))?;
    let stored = looked_through.max(approvals::rows::signed_before(conn, &history.plan, before)?);
    let answered =
        history.decisions.iter().map(|decision| decision.version).filter(|number| *number < before);
    Ok(answered.chain(stored).max())
}

fn note_reviewed(tx: &Tx, history: &PlanHistory, version: u32) -> Result<()> {
    history.version(Some(version))?;
    match tx.execute("INSERT OR IGNORE INTO reviewed VALUES (?1, ?2)", params![history.plan, version])? {
        0 => Ok(()),
        _ => changes::touch(tx, Topic::Comments),
    }
}

fn moment(at: Timestamp) -> String {
    at.strftime("%-d %B %Y at %H:%M UTC").to_string()
}

fn signed_by(approval: &ApprovalView) -> String {
    let ApprovalView { by, version, signed_at, state, .. } = approval;
    let standing = match state {
        ApprovalState::Withdrawn => ", and later withdrawn",
        ApprovalState::Voided => ", and voided by a later version",
        _ => "",
    };
    format!("Version {version}, by {by} on {}{standing}", moment(*signed_at))
}

fn saved_by(version: &VersionInfo) -> String {
    let VersionInfo { number, author, saved_at, note, .. } = version;
    let saved = format!("{number}, saved by {author} on {}", moment(*saved_at));
    if note.is_empty() { saved } else { format!("{saved}\n“{note}”") }
}

impl Reviews {
    /// What changed from one version to another. `old` may also be the later one.
    pub fn compare(&self, plan: &PlanId, old: u32, new: u32) -> Result<Comparison> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            Ok(compare(&history.content(conn, old)?, &history.content(conn, new)?, &self.toolbox(conn)?))
        })
    }

    /// Both versions as one plan, to draw the changes on a graph.
    pub fn overlay(&self, plan: &PlanId, old: u32, new: u32) -> Result<Plan> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            Ok(merged(&history.content(conn, old)?, &history.content(conn, new)?))
        })
    }

    /// What to compare a version with. A first version has nothing.
    pub fn baseline(&self, plan: &PlanId, version: u32) -> Result<Option<Baseline>> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let reviewed = last_reviewed(conn, &history, history.version(Some(version))?.number)?;
            let unseen = reviewed.is_some() && reviewed == last_reviewed(conn, &history, u32::MAX)?;
            Ok((version > 1).then(|| Baseline {
                version: reviewed.unwrap_or(version - 1),
                reviewed: reviewed.is_some(),
                unseen,
            }))
        })
    }

    /// Notes that a version was opened. Only the first one that a person reads counts as reviewed:
    /// a glance at a later one does not show them what changed.
    pub fn mark_opened(&self, plan: &PlanId, version: u32) -> Result<()> {
        self.store.write(|tx| {
            let history = PlanHistory::load(tx, plan)?;
            match last_reviewed(tx, &history, u32::MAX)? {
                None => note_reviewed(tx, &history, version),
                Some(_) => Ok(()),
            }
        })
    }

    /// Notes that the changes from `old` to `new` were shown. `new` counts as reviewed if they leave no gap.
    pub fn mark_compared(&self, plan: &PlanId, old: u32, new: u32) -> Result<()> {
        self.store.write(|tx| {
            let history = PlanHistory::load(tx, plan)?;
            match old < new && last_reviewed(tx, &history, new)?.is_none_or(|last| old <= last) {
                true => note_reviewed(tx, &history, new),
                false => Ok(()),
            }
        })
    }

    /// Saves an old version's content as the newest. `latest` is the newest that the person has seen.
    pub fn restore_version(&self, plan: &PlanId, version: u32, latest: u32) -> Result<Saved> {
        self.store.write(|tx| {
            let content = &plans::editable(tx, plan)?.content(tx, version)?;
            let note = &format!("Restored version {version}");
            let new = NewVersion {
                plan: Some(plan),
                content,
                base: Some(latest),
                author: &people::author(tx)?,
                note,
                source: None,
            };
            plans::save(tx, &self.toolbox(tx)?, new)
        })
    }

    /// A version, or the latest, as one HTML page; with `since`, the changes from that version to it.
    pub fn export_page(&self, plan: &PlanId, version: Option<u32>, since: Option<u32>) -> Result<String> {
        let approvals = Approvals::of(self).of_plan(plan)?;
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let version = history.version(version)?;
            let mut facts = vec![("Version".to_owned(), saved_by(version))];
            if since.is_some() {
                facts.push(("Compared with version".into(), saved_by(history.version(since)?)));
            }
            let covers = |signed: u32| {
                signed <= version.number
                    && history.replaced_by(signed).is_none_or(|later| later > version.number)
            };
            let signed =
                approvals.iter().filter(|approval| approval.run.is_none() && covers(approval.version));
            facts.extend(signed.map(|approval| ("Approved".into(), signed_by(approval))));
            let old = since.map(|number| history.content(conn, number)).transpose()?;
            Ok(page(old.as_ref(), &history.content(conn, version.number)?, &facts, &self.toolbox(conn)?))
        })
    }
}
