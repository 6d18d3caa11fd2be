//! What an approver is shown before signing a version.

use crate::authority::approvals::{self, terms};
use crate::authority::settings;
use crate::plans::requests::{self, OpenRequest};
use crate::plans::{PlanHistory, VersionInfo};
use crate::record::{Db, ownership};
use crate::runs::Approvals;
use crate::runs::again::{Inheritance, inheritance, is_closed, run_before};
use crate::runs::executor::start::{bad_inputs, require_runnable};
use crate::{Code, Error, Result};
use countersign_model::assess::{Assessment, assess};
use countersign_model::digest::of_value;
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::{Args, Budget, Input, Outline, Plan, SectionKind, resolve_inputs};
use countersign_model::run::{Earlier, RunStatus};
use countersign_model::signed::{Again, Carry, Terms};
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use std::collections::BTreeMap;

/// All that an approver is shown.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Request {
    pub plan: PlanId,
    pub version: VersionInfo,
    pub latest_version: u32,
    /// The last version before this one that was approved.
    pub approved_before: Option<u32>,
    pub asked: Option<OpenRequest>,
    /// This and the next two are Markdown from the plan.
    pub summary: Option<String>,
    pub expected_outcome: Option<String>,
    pub rollback: Option<String>,
    pub inputs: Vec<Input>,
    pub assessment: Assessment,
    pub budget: Budget,
    pub folder: Option<String>,
    /// The scripts and attachments whose content the signature binds.
    pub files: Vec<String>,
    pub earlier: Option<EarlierRun>,
    /// Why it cannot be signed as it stands, such as an input without a value.
    pub obstacle: Option<Error>,
    /// Pass this to [`Approvals::approve`], which then signs nothing if any of the above has changed.
    pub seen: String,
}

/// An unfinished run whose work the next run takes over.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct EarlierRun {
    pub run: RunId,
    pub version: u32,
    pub status: RunStatus,
    pub done: Vec<DoneBefore>,
    /// What else to know, such as that a file has changed since it was read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Its failures were dismissed, so the next run starts over.
    #[serde(skip)]
    pub(crate) is_closed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct DoneBefore {
    pub step: String,
    pub sentence: String,
    /// The step is written as it was, so it is skipped. A changed step runs, unless it comes to the very same call.
    pub unchanged: bool,
    /// Nobody knows whether it happened. The run will ask.
    pub unknown: bool,
    /// The run is to be done again from an earlier step, so this will happen a second time.
    pub repeated: bool,
}

impl Approvals {
    /// What approving the version with these inputs would allow. It needs no setup.
    pub fn request(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Request> {
        self.request_again(plan, version, inputs, None)
    }

    /// The same, for a run that does another again. See [`Runs::rerun`].
    pub fn request_again(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
        again: Option<&Again>,
    ) -> Result<Request> {
        self.store.read(|conn| {
            Ok(self.draft_request(conn, &PlanHistory::load(conn, plan)?, version, inputs, again)?.0)
        })
    }

    pub(crate) fn draft_request(
        &self,
        conn: &Db,
        history: &PlanHistory,
        version: Option<u32>,
        typed: &BTreeMap<String, String>,
        again: Option<&Again>,
    ) -> Result<(Request, Plan, Terms)> {
        let (plan, version) = (&history.plan, history.version(version)?.clone());
        let (content, tools) = (history.content(conn, version.number)?, self.toolbox(conn)?);
        let inputs = resolve_inputs(&content.inputs, typed).map_err(bad_inputs);
        let assessment = assess(&content, inputs.as_ref().unwrap_or(&Args::new()), &tools);
        let folder = settings::folder_of(conn, plan)?.map(|folder| folder.to_string_lossy().into_owned());
        let obstacle =
            find_obstacle(history, version.number, &content, &assessment).and(inputs.clone()).err();
        let mut terms = Terms {
            inputs: inputs.unwrap_or_default(),
            folder: folder.clone().unwrap_or_default(),
            budget: content.budget,
            again: again.cloned(),
            ..Terms::default()
        };
        terms::bind(&mut terms, &assessment.steps, &tools, &self.data_folder);
        let earlier = self.earlier_run(conn, plan, &content, &terms)?;
        let section = |kind| content.section(kind).map(String::from);
        let request = Request {
            seen: of_value(&json!([version.content, history.latest().number, terms, earlier])),
            plan: plan.clone(),
            latest_version: history.latest().number,
            approved_before: approvals::rows::signed_before(conn, plan, version.number)?,
            version,
            asked: requests::find_open(conn, plan)?,
            summary: section(SectionKind::Objective)
                .or(Some(content.intro.clone()).filter(|it| !it.is_empty())),
            expected_outcome: section(SectionKind::DoneCondition)
                .or_else(|| section(SectionKind::Validation)),
            rollback: section(SectionKind::Rollback),
            inputs: content.inputs.clone(),
            assessment,
            budget: content.budget,
            folder,
            files: terms.files.keys().cloned().collect(),
            earlier,
            obstacle,
        };
        Ok((request, content, terms))
    }

    fn earlier_run(
        &self,
        conn: &Db,
        plan: &PlanId,
        content: &Plan,
        terms: &Terms,
    ) -> Result<Option<EarlierRun>> {
        let again = terms.again.as_ref();
        let Some(log) = run_before(self, conn, plan, &terms.inputs, &terms.folder, again)? else {
            return Ok(None);
        };
        let outline = Outline::new(content);
        let is_closed = again.is_none() && is_closed(self, conn, &log)?;
        let carry = if is_closed { Carry::StartOver } else { Carry::Keep };
        let Inheritance { kept, repeated, mut notes, .. } = inheritance(self, conn, &log, again, carry)?;
        if is_closed {
            let note =
                "Its failures were dismissed, so this is a new job. To finish that one, retry it instead.";
            notes.insert(note.into());
        }
        let kept = kept.into_iter().filter(|work| !work.is_read()).map(|work| (work, false));
        let done =
            kept.chain(repeated.into_iter().map(|work| (work, true))).map(|(work, repeated)| DoneBefore {
                repeated,
                // An item is not done again without asking, however its step was edited.
                unchanged: outline.node(&work.step).is_some_and(|it| {
                    work.item().is_some() || Earlier::definition_of(it.step) == work.definition
                }),
                step: work.step,
                sentence: work.sentence,
                unknown: work.unknown,
            });
        let earlier = EarlierRun {
            status: ownership::true_status(&self.data_folder, &log.id, log.state.status),
            version: log.state.start.version,
            done: done.collect(),
            notes: notes.into_iter().collect(),
            is_closed,
            run: log.id,
        };
        Ok((again.is_some() || !earlier.done.is_empty()).then_some(earlier))
    }
}

fn find_obstacle(history: &PlanHistory, version: u32, content: &Plan, assessment: &Assessment) -> Result<()> {
    if let Some(later) = history.replaced_by(version) {
        let message =
            format!("Version {later} changed the plan, so version {version} can no longer be approved.");
        return Err(Error::refused(
            Code::VersionReplaced,
            message,
            format!("Review version {}.", history.latest().number),
        ));
    }
    require_runnable(history, content)?;
    let mut blocked =
        assessment.steps.iter().flat_map(|step| step.calls().map(move |call| (step, &call.obstacle)));
    match blocked.find_map(|(step, obstacle)| Some((step, obstacle.as_ref()?))) {
        Some((step, why)) => {
            let message = format!("Step {} cannot run. {why}", step.number);
            Err(Error::bad_input(Code::StepCannotRun, message, "Put that right, or edit the step."))
        }
        None => Ok(()),
    }
}
