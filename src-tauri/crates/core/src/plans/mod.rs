//! Plans, their immutable versions, and the requests to approve them.

mod history;
pub mod requests;
pub(crate) mod rows;

pub use history::{Decision, Source, VersionInfo};
pub(crate) use history::{PlanEvent, PlanHistory};
pub use rows::PlanSummary;

use crate::record::{self, Db, Tx, artifacts, events};
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::digest::sha256;
use countersign_model::edit::keep_order_of_needs;
use countersign_model::id::PlanId;
use countersign_model::material::{is_material, material_digest, plain};
use countersign_model::plan::{Args, Plan};
use countersign_model::problem::Problem;
use countersign_model::tool::Catalog;
use countersign_model::validate::validate;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use specta::Type;

/// Whom the record names for a version that was imported on the command line.
pub const COMMAND_LINE: &str = "Command line";

pub(crate) fn stream(plan: &PlanId) -> String {
    format!("plan:{plan}")
}

pub(crate) struct NewVersion<'a> {
    /// The plan to add to, or `None` for a new one.
    pub plan: Option<&'a PlanId>,
    pub content: &'a Plan,
    /// The version that the change started from. If the plan has moved on, nothing is saved.
    pub base: Option<u32>,
    pub author: &'a str,
    pub note: &'a str,
    /// The name and bytes of the file that it came from.
    pub source: Option<(&'a str, &'a [u8])>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Saved {
    pub plan: PlanId,
    pub version: u32,
    /// False when the content was that of the latest version.
    pub added: bool,
    /// Whether the new version voids earlier approvals.
    pub material: bool,
    pub warnings: Vec<Problem>,
}

/// The only way that a version comes to be. A plan with errors is refused.
pub(crate) fn save(tx: &Tx, tools: &dyn Catalog, new: NewVersion) -> Result<Saved> {
    let warnings = validate(new.content, tools);
    if warnings.iter().any(Problem::is_error) {
        return Err(Error::invalid_content(new.content, warnings));
    }
    let (title, mut content) = (plain(&new.content.title), new.content.clone());
    let (plan, number, material) = match new.plan {
        None => (free_id(tx, &title)?, 1, true),
        Some(plan) => {
            let history = PlanHistory::load(tx, plan)?;
            let latest = history.latest().number;
            if new.base.is_some_and(|base| base != latest) {
                let message = format!("Version {latest} arrived while you were working.");
                return Err(Error::refused(Code::Stale, message, "Look at what changed, then save again."));
            }
            let previous = history.content(tx, latest)?;
            keep_order_of_needs(&mut content, &previous);
            if previous == content {
                return Ok(Saved {
                    plan: plan.into(),
                    version: latest,
                    added: false,
                    material: false,
                    warnings,
                });
            }
            (plan.into(), latest + 1, is_material(&previous, &content))
        }
    };
    let new = NewVersion { content: &content, ..new };

    let (content, now) = (serde_json::to_string(new.content)?, tx.now());
    let assessment = assess(new.content, &Args::new(), tools);
    let keep =
        |(name, bytes): (&str, &[u8])| Ok(Source { name: name.into(), artifact: artifacts::put(tx, bytes)? });
    let version = VersionInfo {
        number,
        title,
        author: new.author.into(),
        note: new.note.into(),
        saved_at: now,
        material,
        risk: assessment.risk,
        content: sha256(&[content.as_bytes()]),
        digest: material_digest(new.content),
        source: new.source.map::<Result<_>, _>(keep).transpose()?,
    };
    tx.execute(
        "INSERT INTO plans VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6) ON CONFLICT DO UPDATE
         SET title = ?2, latest = ?3, content_hash = ?4, risk = ?5, archived = 0, updated_at = ?6",
        params![
            plan,
            version.title,
            number,
            version.content,
            record::word(version.risk)?,
            now.as_millisecond()
        ],
    )?;
    tx.execute("INSERT INTO versions VALUES (?1, ?2, ?3)", params![plan, number, content])?;
    events::append_at(tx, &stream(&plan), now, &PlanEvent::VersionSaved(version.clone()))?;

    // An open request moves on to the new version, so that nobody is asked to sign a stale one.
    let was_asked =
        requests::close(tx, &plan, requests::RequestState::Replaced, &version.author, "")?.is_some();
    if (material || was_asked) && assessment.needs_approval() && !new.content.steps.is_empty() {
        requests::open(tx, &plan, number, &version.author, &Default::default())?;
    }
    Ok(Saved { plan, version: number, added: true, material, warnings })
}

/// The history of a plan that may be edited.
pub(crate) fn editable(conn: &Db, plan: &PlanId) -> Result<PlanHistory> {
    let history = PlanHistory::load(conn, plan)?;
    if history.archived {
        return Err(Error::refused(Code::Archived, "The plan is archived.", "Restore it first."));
    }
    Ok(history)
}

/// The plan in use whose latest version is exactly this.
pub(crate) fn find_same(conn: &Db, content: &Plan) -> Result<Option<PlanId>> {
    let hash = sha256(&[serde_json::to_string(content)?.as_bytes()]);
    let query = "SELECT id FROM plans WHERE content_hash = ?1 AND NOT archived";
    Ok(conn.query_row(query, [hash], |row| row.get(0)).optional()?)
}

/// A readable id made from the title, such as `publish-the-price-list`.
fn free_id(conn: &Db, title: &str) -> Result<PlanId> {
    let lower: String = title.to_lowercase().chars().take(48).collect();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).take(6).collect();
    let stem = if words.is_empty() { "plan".into() } else { words.join("-") };
    let mut taken = conn.prepare_cached("SELECT 1 FROM plans WHERE id = ?1")?;
    let (mut id, mut count) = (stem.clone(), 1);
    while taken.exists([&id])? {
        count += 1;
        id = format!("{stem}-{count}");
    }
    Ok(id.into())
}
