//! Starts a run: finds its approval, spends it, and links it to the unfinished run before it.

use super::{OwnedRun, recovery};
use crate::authority::approvals::Held;
use crate::authority::gate::start::{WantedRun, find_approval};
use crate::authority::{people, settings};
use crate::home::Home;
use crate::plans::{PlanHistory, requests};
use crate::record::{self, Tx, events, ownership};
use crate::runs::again::{Inheritance, inheritance, run_before};
use crate::runs::{RunLog, Runs, outcome};
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::plan::{Args, Plan, resolve_inputs};
use countersign_model::problem::Problem;
use countersign_model::run::{Earlier, Failure, RunEvent, RunStart, RunStatus};
use countersign_model::schedule::Slot;
use countersign_model::signed::{Again, Carry, Terms};
use countersign_model::value::Now;
use serde::Deserialize;
use serde_json::json;
use specta::Type;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize, Type)]
#[non_exhaustive]
pub struct StartOptions {
    /// The latest, if absent.
    pub version: Option<u32>,
    /// As typed. Those left out take their defaults.
    pub inputs: BTreeMap<String, String>,
    /// Use this approval, with the inputs that it was signed for.
    pub approval: Option<ApprovalId>,
    /// The run to do again in part. Where the plan needs an approval, that says which, and what to carry over.
    #[serde(default)]
    pub again: Option<Again>,
    #[serde(default)]
    pub carry: Carry,
    /// The agent that asks, if it is not the person at this computer.
    #[serde(skip)]
    pub(crate) by: Option<String>,
    /// The MCP connection whose effects that agent makes itself.
    #[serde(skip)]
    pub(crate) guard: Option<String>,
    /// The time of a schedule that it is for.
    #[serde(skip)]
    pub(crate) slot: Option<Slot>,
}

pub(crate) fn bad_inputs(problem: Problem) -> Error {
    Error::bad_input(Code::Inputs, problem.message, problem.hint)
}

/// The inputs that an approval was signed for. Under a schedule, some depend on the time.
fn signed_inputs(terms: Terms, options: &StartOptions) -> Args {
    let scheduled = terms.standing.as_ref().zip(options.slot.as_ref());
    scheduled
        .and_then(|(it, slot)| it.inputs_at(&terms.inputs, slot.due, &options.inputs))
        .unwrap_or(terms.inputs)
}

/// Refuses a plan that there is no point in approving or running.
pub(crate) fn require_runnable(history: &PlanHistory, content: &Plan) -> Result<()> {
    if history.archived {
        return Err(Error::refused(Code::Archived, "The plan is archived.", "Restore it first."));
    }
    if content.steps.is_empty() {
        return Err(Error::bad_input(Code::NoSteps, "The plan has no steps.", "Edit it and add some."));
    }
    Ok(())
}

impl Runs {
    /// Starts a run and spends one run of its approval. A refusal is recorded, and asks for approval in the inbox.
    pub fn start(&self, plan: &PlanId, options: &StartOptions) -> Result<OwnedRun> {
        (self.hooks.take_in_arrivals)(self);
        self.store.write(|tx| self.start_in(tx, plan, options))?
    }

    /// The inner error is the gate's refusal, whose record is to be committed.
    pub(crate) fn start_in(
        &self,
        tx: &Tx,
        plan: &PlanId,
        options: &StartOptions,
    ) -> Result<Result<OwnedRun>> {
        let history = PlanHistory::load(tx, plan)?;
        let version = history.version(options.version)?;
        let (content, tools) = (history.content(tx, version.number)?, self.toolbox(tx)?);
        require_runnable(&history, &content)?;
        let named = options.approval.as_ref().map(|id| Held::load(tx, id)).transpose()?;
        let inputs: Args = match named.and_then(|held| held.approval.terms) {
            Some(terms) => signed_inputs(terms, options),
            None => resolve_inputs(&content.inputs, &options.inputs).map_err(bad_inputs)?,
        };
        let folder = settings::folder_of(tx, plan)?.ok_or_else(people::setup_needed)?;
        let (folder, assessment) = (folder.to_string_lossy(), assess(&content, &inputs, &tools));
        let job = WantedRun {
            history: &history,
            version: version.number,
            inputs: &inputs,
            slot: options.slot.as_ref(),
            folder: &folder,
            assessment: &assessment,
            tools: &tools,
            data_folder: &self.data_folder,
            slot_of: &|run| Ok(RunLog::start(tx, run)?.slot),
        };
        let by = options.by.clone().map_or_else(|| people::author(tx), Ok)?;
        let held = match find_approval(tx, &job, options.approval.as_ref())? {
            Ok(held) => Some(held),
            Err(_) if !assessment.needs_approval() && options.slot.is_none() => None,
            Err(refusal) => {
                let Error { code, message, .. } = &refusal;
                let event = json!({"event": "start_refused", "version": version.number, "code": code, "message": message});
                events::append(tx, &format!("refusal:{plan}"), &event)?;
                // A schedule asks for itself.
                if history.replaced_by(version.number).is_none() && options.slot.is_none() {
                    requests::open(tx, plan, history.latest().number, &by, &options.inputs)?;
                }
                return Ok(Err(refusal));
            }
        };
        let id: RunId = record::new_id("run")?;
        let terms = held.as_ref().and_then(|held| held.approval.terms.as_ref());
        let start = RunStart {
            plan: plan.into(),
            version: version.number,
            inputs,
            folder: folder.into(),
            by,
            approval: held.as_ref().map(|held| held.approval.id.clone()),
            follows: None,
            key: id.to_string(),
            guard: options.guard.clone(),
            slot: options.slot.clone(),
            goal: (self.hooks.goal_of_plan)(tx, plan)?,
            now: terms.and_then(|terms| terms.now.clone()),
        };
        let ownership = ownership::take(&self.data_folder, &id)?;
        let (mut start, work) = self.take_over(tx, &id, start, held.as_ref(), options)?;
        start.now.get_or_insert_with(|| match terms.and_then(|terms| terms.standing.as_ref()) {
            Some(standing) => Now::at(tx.now(), &standing.timing.time_zone()),
            None => record::here(tx.now()),
        });
        let mut log = RunLog::create(tx, &id, &version.title, start)?;
        work.into_iter().try_for_each(|work| log.append(tx, RunEvent::WorkCarried(work)).map(drop))?;
        held.iter().try_for_each(|held| held.spend(tx, &id))?;
        if held.is_some_and(|held| held.approval.outcome().is_some()) {
            outcome::note_used(tx, plan)?;
        }
        Ok(Ok(OwnedRun { home: Home::clone(self), id, is_new: true, _ownership: ownership }))
    }

    /// Ends the unfinished run of the same job, if there is one, and gives the work to carry over from it.
    fn take_over(
        &self,
        tx: &Tx,
        id: &RunId,
        mut start: RunStart,
        held: Option<&Held>,
        options: &StartOptions,
    ) -> Result<(RunStart, Vec<Earlier>)> {
        let terms = held.and_then(|held| held.approval.terms.as_ref());
        let again = terms.map_or(&options.again, |terms| &terms.again).as_ref();
        if options.again.as_ref().is_some_and(|asked| Some(asked) != again) {
            let message = "The approval is not for doing that run again.";
            return Err(Error::refused(Code::ApprovalMissing, message, "Approve the retry itself."));
        }
        // A run that needs no approval has no effects to repeat.
        if terms.is_none() && again.is_none() {
            return Ok((start, Vec::new()));
        }
        let Some(mut before) = run_before(self, tx, &start.plan, &start.inputs, &start.folder, again)? else {
            return Ok((start, Vec::new()));
        };
        let is_live =
            before.state.status == RunStatus::Running && ownership::is_owned(&self.data_folder, &before.id);
        if is_live && before.state.start.approval == start.approval {
            // One approval for several runs: they may overlap.
            return Ok((start, Vec::new()));
        }
        let _ownership = is_live.then(|| ownership::take(&self.data_folder, &before.id)).transpose()?;
        if !before.state.status.has_ended() {
            let failure = Some(Failure::new("A later run took this one over.", ""));
            let ending = RunEvent::RunEnded { status: RunStatus::Cancelled, failure };
            recovery(&before)
                .into_iter()
                .chain([ending])
                .try_for_each(|event| before.append(tx, event).map(drop))?;
        }
        let carry = match terms.map(|terms| &terms.earlier) {
            Some(Some((run, carry))) if *run == before.id => *carry,
            // Yesterday's data is not what today's scheduled run is about.
            Some(_) if start.slot.is_some() => Carry::ReadAgain,
            Some(_) => Carry::Keep,
            None => options.carry,
        };
        if carry == Carry::StartOver && again.is_none() {
            return Ok((start, Vec::new()));
        }
        let Inheritance { kept: mut work, repeated, now, .. } = inheritance(self, tx, &before, again, carry)?;
        start.now = start.now.or(now);
        // What was undone, or is to be repeated, must really happen again, so the service must not see its old key.
        if !before.state.rolling_back && repeated.is_empty() {
            start.key.clone_from(&before.state.start.key);
        } else {
            work.iter_mut().for_each(|work| work.tried_at = None);
        }
        before.append(tx, RunEvent::RunContinued { by_run: id.into() })?;
        start.follows = Some(before.id);
        Ok((start, work))
    }
}
