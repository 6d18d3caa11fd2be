//! The results of earlier trials. A step is not read again while all that its result comes from is the same.

use crate::authority::gate::Spot;
use crate::runs::executor::Session;
use crate::tools::hash_file;
use crate::tools::hiding::Vault;
use countersign_model::digest::sha256;
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Outline, Plan};
use countersign_model::run::{Attempt, Progress, RunEvent};
use countersign_model::template::References;
use serde_json::json;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// Ends the id of the step that reads another's file whole.
pub(super) const FILE_OF: &str = " (file)";

/// For each step by its index, a digest of all that its result comes from.
type Signatures = HashMap<usize, String>;

#[derive(Default)]
pub(super) struct Kept {
    plan: Option<PlanId>,
    /// What the stand-ins in the results stand for.
    pub vault: Arc<Vault>,
    /// By the step's id, with its signature.
    results: HashMap<String, (String, Attempt)>,
}

impl Kept {
    /// Frees what is not of this draft's steps.
    pub(super) fn narrow_to(&mut self, plan: &PlanId, draft: &Plan) {
        if self.plan.as_ref() != Some(plan) {
            *self = Self { plan: Some(plan.clone()), ..Self::default() };
        }
        let outline = Outline::new(draft);
        self.results.retain(|id, _| outline.index(id.strip_suffix(FILE_OF).unwrap_or(id)).is_some());
    }

    /// Finishes the steps up to the wanted one whose results still hold.
    pub(super) fn restore(&self, session: &mut Session, wanted: Option<usize>) -> Signatures {
        let (program, mut signatures) = (session.program, Signatures::new());
        let last = wanted.map(|wanted| program.fan_of(wanted).unwrap_or(wanted));
        for &index in
            program.order.iter().take_while(|it| last.is_none_or(|last| !program.is_before(last, **it)))
        {
            let Some(signature) = signature(session, index, &signatures) else { continue };
            if let Some((_, attempt)) =
                self.results.get(&program.step(index).id).filter(|it| it.0 == signature)
            {
                session.log.state.apply(session.home.now(), RunEvent::StepFinished(attempt.clone()));
            }
            signatures.insert(index, signature);
        }
        signatures
    }

    pub(super) fn keep(&mut self, session: &Session, signatures: Signatures) {
        for (index, signature) in signatures {
            let (id, track) = (&session.program.step(index).id, session.track(Spot::work(index)));
            let is_new = self.results.get(id).is_none_or(|(known, _)| *known != signature);
            if is_new && track.progress == Progress::Done && track.call.is_some() {
                let bare = Attempt::bare(session.program.target(Spot::work(index)));
                let attempt = Attempt { call: track.call.clone(), output: track.output.clone(), ..bare };
                self.results.insert(id.clone(), (signature, attempt));
            }
        }
    }
}

/// `None` for a step that is read each time: one that is repeated, looks through folders, or follows from such.
fn signature(session: &Session, index: usize, earlier: &Signatures) -> Option<String> {
    let (program, folder) = (session.program, &session.log.state.start.folder);
    let (step, planned) = (program.step(index), program.assessment.steps[index].call.as_ref());
    if program.fan_of(index).is_some() {
        return None;
    }
    let conditions: Vec<&String> =
        program.outline.with_phases(index).filter_map(|it| program.step(it).when.as_ref()).collect();
    let mut named = References::in_step(step).steps;
    named.extend(conditions.iter().flat_map(|when| References::in_check(when).steps));
    let sources =
        named.iter().map(|id| earlier.get(&program.outline.index(id)?)).collect::<Option<Vec<_>>>()?;
    let file =
        match (planned.filter(|call| call.action.is_read()).map(|call| &*call.tool), step.with.get("path")) {
            (Some(tool @ ("file.read" | "table.read")), Some(path)) => {
                let filled =
                    session.scope().fill(tool, &Args::from_iter([("path".into(), path.clone())])).ok()?;
                Some(hash_file(Path::new(folder), &session.home.data_folder, filled.get("path")?.as_str()?)?)
            }
            (Some(tool), _) if tool.starts_with("file.") => return None,
            _ => None,
        };
    let written = json!([step.tool, step.with, conditions]).to_string();
    // A filter can count days, and every time zone's day starts on a quarter of an hour.
    let seconds = if written.contains("now") { 60 } else { 15 * 60 };
    let time = file.is_none().then(|| session.home.now().as_second() / seconds);
    let rest =
        json!([program.inputs, folder, sources, file, time, program.issued_by(&step.with)]).to_string();
    Some(sha256(&[written.as_bytes(), rest.as_bytes()]))
}
