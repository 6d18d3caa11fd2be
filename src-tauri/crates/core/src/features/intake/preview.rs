//! Looking at a file before it is imported, and at the original afterwards.

use super::{Intake, name_of, read_file};
use crate::authority::approvals;
use crate::features::planner::LONGEST_REQUEST;
use crate::plans::{self, PlanHistory, Saved};
use crate::runs::Runs;
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::digest::sha256;
use countersign_model::format::{Candidate, SheetPurpose, purpose_of, text, to_markdown};
use countersign_model::id::PlanId;
use countersign_model::material::{is_material, plain};
use countersign_model::plan::{Args, Outline, SectionKind};
use countersign_model::problem::Problem;
use countersign_model::risk::Risk;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::path::{Path, PathBuf};

const MOST_STEPS_SHOWN: usize = 200;
const MOST_PROBLEMS_SHOWN: usize = 50;

#[derive(Debug, Clone, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ImportSource {
    File {
        path: PathBuf,
    },
    Pasted {
        text: String,
    },
    /// The file that a version was imported from.
    Original {
        plan: PlanId,
        version: u32,
    },
}

#[derive(Debug, Clone, Deserialize, Type)]
pub struct ImportRequest {
    pub source: ImportSource,
    /// The plan to add a version to, or none for a new plan.
    pub plan: Option<PlanId>,
    /// Which of the candidates are the steps, or none for the likeliest.
    pub steps: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ImportPreview {
    /// Stands for what was shown. Importing is refused if the file is no longer that.
    pub seen: String,
    pub title: String,
    pub risk: Risk,
    /// The first ones, in reading order.
    pub steps: Vec<PreviewStep>,
    pub step_count: u32,
    /// The headings of the sections that are kept as text.
    pub sections: Vec<String>,
    pub candidates: Vec<Candidate>,
    pub is_guess: bool,
    /// The text of a file that has no steps, if a planner can take that much.
    pub prose: Option<String>,
    /// The first ones, errors first.
    pub problems: Vec<Problem>,
    pub namesake: Option<Namesake>,
    /// Importing into the requested plan would void an approval that is live.
    pub voids_approval: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PreviewStep {
    pub number: String,
    pub title: String,
    /// What its tool will do, if it has one.
    pub action: Option<String>,
    pub ticked: Option<bool>,
}

/// A plan of the same title, of which the file may be the next version.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Namesake {
    pub plan: PlanId,
    pub latest: u32,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Original {
    pub name: String,
    /// A workbook or a Word document has none.
    pub text: Option<String>,
}

impl Intake {
    /// What importing would give. Nothing is stored.
    pub fn preview_import(&self, request: &ImportRequest) -> Result<ImportPreview> {
        let (name, bytes) = self.content_of(&request.source)?;
        let reading = self.read_for(request.plan.as_ref(), &name, &bytes, request.steps)?;
        let (plan, outline) = (&reading.imported.plan, Outline::new(&reading.imported.plan));
        let (title, assessment) = (plain(&plan.title), assess(plan, &Args::new(), &reading.tools));
        let (namesake, is_approved) = self.store.read(|conn| {
            let namesake = plans::rows::list(conn, false)?.into_iter().find(|it| it.title == title);
            let namesake = namesake.map(|it| Namesake { plan: it.plan, latest: it.version });
            let live =
                request.plan.as_ref().map(|plan| approvals::live(conn, &PlanHistory::load(conn, plan)?));
            Ok((namesake, live.transpose()?.is_some_and(|live| !live.is_empty())))
        })?;
        let steps =
            assessment.steps.into_iter().zip(&outline.nodes).take(MOST_STEPS_SHOWN).map(|(step, node)| {
                PreviewStep {
                    number: step.number,
                    title: step.title,
                    action: node.step.tool.is_some().then_some(step.sentence),
                    ticked: node.step.ticked,
                }
            });
        let sections = plan
            .sections
            .iter()
            .filter(|section| section.kind != SectionKind::Steps && !section.heading.is_empty());
        Ok(ImportPreview {
            seen: sha256(&[&bytes]),
            title,
            risk: assessment.risk,
            steps: steps.collect(),
            step_count: u32::try_from(outline.nodes.len()).unwrap_or(u32::MAX),
            sections: sections.take(MOST_STEPS_SHOWN).map(|section| plain(&section.heading)).collect(),
            candidates: reading.imported.candidates.clone(),
            is_guess: reading.imported.is_guess,
            prose: reading.imported.prose.clone().filter(|text| text.chars().count() <= LONGEST_REQUEST),
            problems: reading.imported.problems.iter().take(MOST_PROBLEMS_SHOWN).cloned().collect(),
            namesake,
            voids_approval: is_approved
                && reading.previous.as_ref().is_some_and(|(_, old)| is_material(old, plan)),
        })
    }

    /// Whether a spreadsheet is a plan to import, or data for one.
    pub fn purpose_of(&self, spreadsheet: &Path) -> Result<SheetPurpose> {
        Ok(purpose_of(&read_file(spreadsheet)?))
    }

    /// Imports what a preview showed. `seen` is that preview's.
    pub fn import_previewed(&self, request: &ImportRequest, seen: &str) -> Result<Saved> {
        let (name, bytes) = self.content_as_seen(&request.source, seen)?;
        self.import_steps(request.plan.as_ref(), &name, &bytes, request.steps, None)
    }

    pub(super) fn content_as_seen(&self, source: &ImportSource, seen: &str) -> Result<(String, Vec<u8>)> {
        let (name, bytes) = self.content_of(source)?;
        if sha256(&[&bytes]) != seen {
            let hint = "Look at the preview again, then import it.";
            return Err(Error::refused(Code::Stale, "The file changed while you were looking at it.", hint));
        }
        Ok((name, bytes))
    }

    /// The file that a version was imported from.
    pub fn original(&self, plan: &PlanId, version: u32) -> Result<Original> {
        let (name, bytes) = self.original_bytes(plan, version)?;
        Ok(Original { name, text: text::decode(&bytes).ok().map(Into::into) })
    }

    /// Writes the file that a version was imported from, byte for byte.
    pub fn save_original(&self, plan: &PlanId, version: u32, file: &Path) -> Result<()> {
        write(file, &self.original_bytes(plan, version)?.1)
    }

    pub fn save_markdown(&self, plan: &PlanId, version: u32, file: &Path) -> Result<()> {
        let content = self.store.read(|conn| PlanHistory::load(conn, plan)?.content(conn, version))?;
        write(file, to_markdown(&content).as_bytes())
    }

    fn original_bytes(&self, plan: &PlanId, version: u32) -> Result<(String, Vec<u8>)> {
        let source = self
            .store
            .read(|conn| Ok(PlanHistory::load(conn, plan)?.version(Some(version))?.source.clone()))?;
        let source = source.ok_or_else(|| {
            let message =
                format!("Version {version} was written in Countersign, so it has no original file.");
            Error::bad_input(Code::NoOriginal, message, "Save it as Markdown instead.")
        })?;
        Ok((source.name, Runs::of(self).artifact(&source.artifact)?))
    }

    pub(super) fn content_of(&self, source: &ImportSource) -> Result<(String, Vec<u8>)> {
        match source {
            ImportSource::File { path } => Ok((name_of(path), read_file(path)?)),
            ImportSource::Pasted { text } => Ok(("Pasted plan.txt".into(), text.clone().into())),
            ImportSource::Original { plan, version } => self.original_bytes(plan, *version),
        }
    }
}

fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(file, bytes).map_err(|cause| Error::file("write", file, &cause))
}
