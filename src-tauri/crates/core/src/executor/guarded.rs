//! An outside agent's own call, made as the approved step that matches it.

use super::planning::bad_call;
use super::start::StartOptions;
use super::{OwnedRun, Session};
use crate::api::Desk;
use crate::gate::Proposal;
use crate::plans::History;
use crate::runs::{self, values};
use crate::tools::Output;
use crate::{Error, Result, approvals, store};
use countersign_model::assess::{StepAssessment, assess};
use countersign_model::plan::Args;
use countersign_model::run::{Progress, Target};
use countersign_model::validate::ArgumentChecker;
use serde_json::Value;
use std::cell::RefCell;

/// The one effect that a run may make for now.
pub(super) struct Offer {
    digest: String,
    taken_by: Option<Target>,
}

impl Offer {
    pub(super) fn admits(&mut self, target: Target, call: &Proposal) -> bool {
        if call.digest == self.digest && *self.taken_by.get_or_insert(target.clone()) == target {
            return true;
        }
        call.action.is_read()
    }
}

/// Whether the step is this call, as far as can be told before its run-time values are filled in.
fn could_be(step: &StepAssessment, call: &Proposal) -> bool {
    step.call.as_ref().filter(|planned| planned.tool == call.tool).is_some_and(|planned| {
        let mut both = [Value::Object(planned.with.clone()), Value::Object(call.with.clone())];
        for pointer in &planned.open {
            both.iter_mut().filter_map(|with| with.pointer_mut(pointer)).for_each(|open| *open = Value::Null);
        }
        both[0] == both[1]
    })
}

impl Desk {
    /// Makes the call as a step of an approved run, which spends the step. The run makes no other effect.
    pub(crate) fn call_as_approved_step(&self, who: &str, tool: &str, with: Args) -> Result<Output> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let call =
            Proposal::checked(tool, with, &tools, &mut ArgumentChecker::default()).map_err(bad_call)?;
        let refuse = |code, why: &str| {
            let message = format!("{why} Refused: {}", call.action.sentence);
            let hint =
                "Submit a plan that has this call as a step, wait for its approval, and keep to its order.";
            self.refuse_call(who, &call, Error::refused(code, message, hint))
        };
        let Some(owned) = self.run_with_step(who, &call)? else {
            return refuse("planning_mode", "No approved step that is still unspent matches this call.");
        };
        let (run, offer) =
            (owned.id().to_string(), RefCell::new(Offer { digest: call.digest.clone(), taken_by: None }));
        owned.drive_for(Some(&offer), drop)?;
        let state = self.store.read(|conn| runs::RunLog::load(conn, &run))?.state;
        let track =
            offer.into_inner().taken_by.map(|target| state.track(&target).clone()).unwrap_or_default();
        match (track.progress, track.output, track.failure) {
            (Progress::Done, Some(output), _) => Ok(values::get(&self.store, &output)?.into()),
            (Progress::Unknown, _, Some(failure)) => Err(Error::failed(
                "outcome_unknown",
                failure.message,
                "Do not call it again: a person will settle it.",
            )),
            (_, _, Some(failure)) => Err(Error::failed("tool_failed", failure.message, failure.hint)),
            _ => match state.waits.first() {
                Some(wait) => {
                    refuse("run_waits", &format!("The run {run} waits for a person. {}", wait.message))
                }
                None => {
                    refuse("not_this_step", &format!("This call is not what comes next in the run {run}."))
                }
            },
        }
    }

    /// The unfinished run that still has such a step, or else a new run under an approval that has one.
    fn run_with_step(&self, who: &str, call: &Proposal) -> Result<Option<OwnedRun>> {
        for run in self.store.read(runs::open_ids)? {
            let has_step = Session::with(self, &run, |session| {
                let mut steps = session.program.assessment.steps.iter().enumerate();
                let is_to_come = |(index, step): (usize, &StepAssessment)| {
                    could_be(step, call)
                        && !session.is_behind_us(index)
                        && session.authority.is_in_scope(&step.id)
                };
                Ok(!session.log.state.status.has_ended()
                    && !session.authority.is_void()
                    && steps.any(is_to_come))
            });
            if has_step? {
                return OwnedRun::take(self, &run).map(Some);
            }
        }
        let approved = self.store.read(|conn| {
            let mut query = conn.prepare_cached(
                "SELECT DISTINCT plan FROM approvals JOIN plans ON plans.id = plan
                 WHERE NOT withdrawn AND NOT archived AND expires_at > ?1",
            )?;
            for plan in query.query_map([store::now().as_millisecond()], |row| row.get::<_, String>(0))? {
                let history = History::load(conn, &plan?)?;
                let (content, tools) = (history.content(conn, history.latest().number)?, self.toolbox(conn)?);
                for held in approvals::live(conn, &history)?.into_iter().filter(|held| held.runs_left() > 0) {
                    let has_step = held.approval.terms.as_ref().is_some_and(|terms| {
                        let is_in_scope = |step: &&StepAssessment| {
                            terms.scope.as_ref().is_none_or(|ids| ids.contains(&step.id))
                        };
                        assess(&content, &terms.inputs, &tools)
                            .steps
                            .iter()
                            .filter(is_in_scope)
                            .any(|it| could_be(it, call))
                    });
                    if has_step {
                        return Ok(Some(held.approval));
                    }
                }
            }
            Ok(None)
        })?;
        let start = |approval: countersign_model::signed::Approval| {
            let options =
                StartOptions { approval: Some(approval.id), by: Some(who.into()), ..StartOptions::default() };
            self.start(&approval.plan, &options)
        };
        approved.map(start).transpose()
    }
}
