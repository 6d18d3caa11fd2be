//! What the editor shows as a person types. Nothing here is stored.

use super::{Draft, Drafts, load};
use crate::Result;
use crate::plans::{PlanHistory, VersionInfo};
use countersign_model::assess::{Assessment, assess};
use countersign_model::format::{ImportOptions, import};
use countersign_model::id::PlanId;
use countersign_model::material::is_material;
use countersign_model::plan::{Args, Plan};
use countersign_model::problem::Problem;
use countersign_model::validate::validate;
use serde::Serialize;
use specta::Type;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct DraftCheck {
    pub problems: Vec<Problem>,
    pub assessment: Assessment,
    /// Whether it differs from the version that it started from.
    pub edited: bool,
    /// The edit is material, and the plan does more than read.
    pub needs_new_approval: bool,
    /// The plan's latest version, which may have arrived after the edit began.
    pub latest: VersionInfo,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SourceReading {
    /// `None` when taking the text as a plan would lose some of it, as with a malformed step.
    pub content: Option<Plan>,
    /// With their lines.
    pub problems: Vec<Problem>,
}

impl Drafts {
    /// Judges the draft as it was last saved.
    pub fn check(&self, plan: &PlanId) -> Result<DraftCheck> {
        let (content, base, latest, tools) = self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            let Draft { base, content, .. } = load(conn, &history)?;
            Ok((content, history.content(conn, base)?, history.latest().clone(), self.toolbox(conn)?))
        })?;
        let (assessment, edited) = (assess(&content, &Args::new(), &tools), base != content);
        Ok(DraftCheck {
            problems: validate(&content, &tools),
            needs_new_approval: edited && assessment.needs_approval() && is_material(&base, &content),
            assessment,
            edited,
            latest,
        })
    }

    /// Reads Markdown that was edited by hand. Steps without an id keep the one that they have in `previous`.
    pub fn read_source(&self, text: &str, previous: &Plan) -> Result<SourceReading> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let options =
            ImportOptions { file_name: Some("plan.md"), previous: Some(previous), ..Default::default() };
        let read = match import(text.as_bytes(), options, &tools) {
            Ok(read) => read,
            Err(problem) => return Ok(SourceReading { content: None, problems: vec![problem] }),
        };
        // The validator's errors stay with the plan. Any other says that text was not understood.
        let errors = |problems: &[Problem]| problems.iter().filter(|problem| problem.is_error()).count();
        let is_whole = errors(&read.problems) <= errors(&validate(&read.plan, &tools));
        Ok(SourceReading { content: is_whole.then_some(read.plan), problems: read.problems })
    }
}
