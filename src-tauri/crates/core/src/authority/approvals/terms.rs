//! The parts of an approval that come from the world as it is when it is signed.

use crate::plans::VersionInfo;
use crate::tools::{self, Toolbox};
use crate::{Code, Error, Result, record};
use countersign_model::assess::StepAssessment;
use countersign_model::digest::of_value;
use countersign_model::id::PlanId;
use countersign_model::plan::Span;
use countersign_model::signed::{Approval, CodeDigests, SignedStep, Terms};
use std::path::Path;

const MOST_NAMED: usize = 10;

/// The digest of the configuration behind a step's call and its undo.
pub(crate) fn configuration(step: &StepAssessment, tools: &Toolbox) -> String {
    of_value(&step.calls().map(|call| tools.configuration(&call.tool, &call.with)).collect())
}

/// Writes into the terms how these steps' tools are configured, and the files that they run or attach.
pub(crate) fn bind<'a>(
    terms: &mut Terms,
    steps: impl IntoIterator<Item = &'a StepAssessment>,
    tools: &Toolbox,
    data_folder: &Path,
) {
    (terms.steps, terms.files) = Default::default();
    for step in steps.into_iter().filter(|step| step.calls().next().is_some()) {
        terms.steps.insert(
            step.id.clone(),
            SignedStep { configuration: configuration(step, tools), risk: step.risk },
        );
        let code = code_in(step, terms, tools, data_folder);
        terms.files.extend(code);
        for path in step.calls().flat_map(|call| &call.action.bound_files) {
            if !terms.files.contains_key(path) {
                let hash = tools::hash_file(Path::new(&terms.folder), data_folder, path);
                terms.files.extend(hash.map(|hash| (path.clone(), hash)));
            }
        }
    }
}

/// The code that the step's calls can load now.
pub(crate) fn code_in(
    step: &StepAssessment,
    terms: &Terms,
    tools: &Toolbox,
    data_folder: &Path,
) -> CodeDigests {
    let folder = Path::new(&terms.folder);
    step.calls()
        .flat_map(|call| tools.code_of(&call.tool, &call.with, &call.action, folder, data_folder))
        .collect()
}

/// The part of the code that is new, or other than it was signed.
pub(crate) fn unsigned(terms: &Terms, mut code: CodeDigests) -> CodeDigests {
    code.retain(|path, digest| terms.files.get(path) != Some(&*digest));
    code
}

/// What an approver is told of such code, if there is any.
pub(crate) fn about_unsigned(terms: &Terms, step: &StepAssessment, code: &CodeDigests) -> Option<String> {
    let told = code.keys().take(MOST_NAMED).map(|path| {
        let what = if path.ends_with('/') { "Code in the folder" } else { "The file" };
        let why = match terms.files.contains_key(path) {
            true => "was changed after the approval",
            false => "is not among the files that were signed",
        };
        format!("{what} {path}, which step {} can run, {why}.", step.number)
    });
    let more = (code.len() > MOST_NAMED).then(|| format!("So it is with {} more.", code.len() - MOST_NAMED));
    told.chain(more).reduce(|text, sentence| format!("{text} {sentence}"))
}

/// What is no longer as it was signed for this step, as a sentence. `files` are those that it would use now.
pub(crate) fn difference(
    terms: &Terms,
    step: &StepAssessment,
    files: &[String],
    tools: &Toolbox,
    data_folder: &Path,
) -> Option<String> {
    if terms.steps.get(&step.id).is_none_or(|signed| signed.configuration != configuration(step, tools)) {
        return Some(format!(
            "The connection or tool of step {} was changed after the approval.",
            step.number
        ));
    }
    let has_changed = |path: &&String| {
        let signed = terms.files.get(*path);
        signed.is_some() && signed != tools::hash_file(Path::new(&terms.folder), data_folder, path).as_ref()
    };
    let path = files.iter().find(has_changed)?;
    Some(format!("The file {path}, which step {} uses, was changed after the approval.", step.number))
}

/// An approval of this version that allows nothing yet.
pub(crate) fn blank(
    now: jiff::Timestamp,
    plan: &PlanId,
    version: &VersionInfo,
    lasts: Span,
    note: &str,
) -> Result<Approval> {
    let expires = now.checked_add(lasts.duration()).ok().filter(|_| lasts.millis() > 0);
    let expires = expires.ok_or_else(|| {
        Error::bad_input(
            Code::Expiry,
            "An approval cannot last that long or that short.",
            "Choose a time such as 24h.",
        )
    })?;
    Ok(Approval {
        id: record::new_id("approval")?,
        request: None,
        plan: plan.into(),
        version: version.number,
        digest: version.digest.clone(),
        content: version.content.clone(),
        expires,
        run: None,
        terms: None,
        grants: Vec::new(),
        stakes: Default::default(),
        note: note.into(),
        deputy_for: None,
    })
}

/// Refuses to sign when what would be signed is not what the person was shown.
pub(crate) fn require_seen(seen: Option<&str>, now: &str) -> Result<()> {
    if seen.is_some_and(|seen| seen != now) { Err(stale()) } else { Ok(()) }
}

pub(crate) fn stale() -> Error {
    let message = "Something changed while you were reading, so nothing was decided.";
    Error::refused(Code::Stale, message, "Read the request again.")
}
