//! Finding and reading plans.

use crate::Result;
use crate::authority::{people, settings};
use crate::home::handle;
use crate::plans::requests::{self, OpenRequest};
use crate::plans::{Decision, PlanHistory, PlanSummary, VersionInfo, rows};
use crate::runs::executor::start::bad_inputs;
use crate::runs::{AgentCall, agent_calls};
use countersign_model::assess::{Assessment, assess};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan};
use countersign_model::problem::Problem;
use countersign_model::tool::{Catalog, ToolSpec};
use countersign_model::validate::validate;
use serde::Serialize;
use specta::Type;
use std::path::PathBuf;

handle! {
    /// The plans and their versions.
    Library
}

/// One version, with all that its page shows.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PlanView {
    pub plan: PlanId,
    pub version: VersionInfo,
    pub content: Plan,
    pub assessment: Assessment,
    pub problems: Vec<Problem>,
    /// Oldest first.
    pub versions: Vec<VersionInfo>,
    /// Rejections and requests for changes, oldest first.
    pub decisions: Vec<Decision>,
    pub request: Option<OpenRequest>,
    pub archived: bool,
    pub folder: Option<PathBuf>,
    pub has_own_folder: bool,
    /// What agents did with their own tools under its approvals, oldest first.
    pub agent_calls: Vec<AgentCall>,
}

/// Whether any text in the value holds the lower-case word.
fn mentions(value: &serde_json::Value, word: &str) -> bool {
    match value {
        serde_json::Value::String(text) => text.to_lowercase().contains(word),
        serde_json::Value::Array(items) => items.iter().any(|item| mentions(item, word)),
        serde_json::Value::Object(fields) => fields.values().any(|field| mentions(field, word)),
        _ => false,
    }
}

impl Library {
    /// The plans whose latest version holds every word of `search`, last changed first.
    pub fn list(&self, search: &str, archived: bool) -> Result<Vec<PlanSummary>> {
        let search = search.to_lowercase();
        let words: Vec<&str> = search.split_whitespace().collect();
        self.store.read(|conn| {
            let mut found = Vec::new();
            for plan in rows::list(conn, archived)? {
                let content = || -> Result<serde_json::Value> {
                    Ok(serde_json::from_str(&rows::stored_form(conn, &plan.plan, plan.version)?)?)
                };
                if words.is_empty()
                    || content().map(|content| words.iter().all(|word| mentions(&content, word)))?
                {
                    found.push(plan);
                }
            }
            Ok(found)
        })
    }

    /// The version with that number, or the latest.
    pub fn get(&self, plan: &PlanId, version: Option<u32>) -> Result<PlanView> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let version = history.version(version)?.clone();
            let (content, tools) = (history.content(conn, version.number)?, self.toolbox(conn)?);
            Ok(PlanView {
                plan: plan.into(),
                version,
                assessment: assess(&content, &Args::new(), &tools),
                problems: validate(&content, &tools),
                content,
                versions: history.versions,
                decisions: history.decisions,
                request: requests::find_open(conn, plan)?,
                agent_calls: agent_calls::of_plan(conn, plan)?,
                archived: history.archived,
                folder: settings::folder_of(conn, plan)?,
                has_own_folder: settings::get::<PathBuf>(conn, &settings::plan_folder_key(plan))?.is_some(),
            })
        })
    }

    /// Refuses a number among the inputs that a person typed, if it can be read in two ways.
    pub fn check_typed_inputs<'a>(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        typed: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) -> Result<()> {
        let content = self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            history.content(conn, history.version(version)?.number)
        })?;
        for (name, text) in typed {
            let mut named = content.inputs.iter().filter(|input| input.name == *name);
            named.try_for_each(|input| input.check_typed(text)).map_err(bad_inputs)?;
        }
        Ok(())
    }

    /// An archived plan leaves the lists, starts no run and cannot be edited. Nothing is deleted.
    pub fn set_archived(&self, plan: &PlanId, archived: bool) -> Result<()> {
        self.store.write(|tx| rows::set_archived(tx, plan, archived, people::author(tx)?))
    }

    /// Every tool that a step can use.
    pub fn tools(&self) -> Result<Vec<ToolSpec>> {
        Ok(self.store.read(|conn| self.toolbox(conn))?.specs().into_iter().cloned().collect())
    }
}
