//! A plan as the record tells it.

use super::requests::RequestState;
use crate::record::{Db, events};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::{PlanId, RequestId};
use countersign_model::plan::Plan;
use countersign_model::risk::Risk;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum PlanEvent {
    VersionSaved(VersionInfo),
    Requested { request: RequestId, version: u32, by: String, inputs: BTreeMap<String, String> },
    RequestClosed { request: RequestId, version: u32, state: RequestState, by: String, note: String },
    Archived { archived: bool, by: String },
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct VersionInfo {
    pub number: u32,
    /// Without Markdown marks.
    pub title: String,
    pub author: String,
    pub note: String,
    #[specta(type = String)]
    pub saved_at: Timestamp,
    /// Whether it voided the approvals of the version before.
    pub material: bool,
    /// With the inputs' defaults, and the connections of that day.
    pub risk: Risk,
    /// The hash of the stored form.
    pub content: String,
    /// The digest of the material parts.
    pub digest: String,
    pub source: Option<Source>,
}

/// The file that a version was imported from.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Source {
    pub name: String,
    pub artifact: String,
}

/// A person's answer to a request, other than a signature.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Decision {
    pub version: u32,
    pub state: RequestState,
    pub by: String,
    pub note: String,
    #[specta(type = String)]
    pub at: Timestamp,
}

pub(crate) struct PlanHistory {
    pub plan: PlanId,
    /// Oldest first, and never empty.
    pub versions: Vec<VersionInfo>,
    /// Rejections and requests for changes, oldest first.
    pub decisions: Vec<Decision>,
    pub archived: bool,
}

impl PlanHistory {
    pub(crate) fn load(conn: &Db, plan: &PlanId) -> Result<Self> {
        let mut history =
            Self { plan: plan.into(), versions: Vec::new(), decisions: Vec::new(), archived: false };
        events::follow(conn, &super::stream(plan), 0, |recorded| {
            match recorded.event {
                PlanEvent::VersionSaved(version) => {
                    history.versions.push(version);
                    history.archived = false;
                }
                PlanEvent::Archived { archived, .. } => history.archived = archived,
                PlanEvent::RequestClosed { version, state, by, note, .. } if state.is_objection() => {
                    history.decisions.push(Decision { version, state, by, note, at: recorded.at });
                }
                PlanEvent::Requested { .. } | PlanEvent::RequestClosed { .. } => {}
            }
            Ok(())
        })?;
        let mut count = conn.prepare_cached("SELECT count(*) FROM versions WHERE plan = ?1")?;
        let stored: u32 = count.query_row([plan], |row| row.get(0))?;
        if !history.versions.iter().map(|version| version.number).eq(1..=stored) {
            return Err(Error::altered(format!("The list of versions of the plan “{plan}”")));
        }
        if stored == 0 {
            let message = format!("There is no plan called “{plan}”.");
            return Err(Error::bad_input(Code::UnknownPlan, message, "Choose one from the list of plans."));
        }
        Ok(history)
    }

    pub(crate) fn latest(&self) -> &VersionInfo {
        &self.versions[self.versions.len() - 1]
    }

    /// The version with that number, or the latest.
    pub(crate) fn version(&self, number: Option<u32>) -> Result<&VersionInfo> {
        let Some(number) = number else { return Ok(self.latest()) };
        self.versions.iter().find(|version| version.number == number).ok_or_else(|| {
            let message = format!("The plan “{}” has no version {number}.", self.plan);
            Error::bad_input(
                Code::UnknownVersion,
                message,
                format!("Its latest is version {}.", self.latest().number),
            )
        })
    }

    /// The parsed form, checked against the record.
    pub(crate) fn content(&self, conn: &Db, number: u32) -> Result<Plan> {
        let recorded = &self.version(Some(number))?.content;
        let mut query =
            conn.prepare_cached("SELECT content FROM versions WHERE plan = ?1 AND number = ?2")?;
        let stored: Option<String> =
            query.query_row(params![self.plan, number], |row| row.get(0)).optional()?;
        match stored {
            Some(json) if sha256(&[json.as_bytes()]) == *recorded => Ok(serde_json::from_str(&json)?),
            _ => Err(Error::altered(format!("Version {number} of the plan “{}”", self.plan))),
        }
    }

    /// The first material version after this one, which voided its approvals for good.
    pub(crate) fn replaced_by(&self, number: u32) -> Option<u32> {
        self.versions.iter().find(|later| later.number > number && later.material).map(|later| later.number)
    }
}
