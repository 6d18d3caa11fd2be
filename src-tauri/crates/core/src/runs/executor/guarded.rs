//! An outside agent's own call, made as the approved step that matches it.

use super::planning::bad_call;
use super::start::StartOptions;
use super::{OwnedRun, Session};
use crate::authority::approvals;
use crate::authority::gate::{self, Mode, Need, Proposal, Remedy, Spot};
use crate::plans::PlanHistory;
use crate::record::{run_rows, values};
use crate::runs::{self, Runs};
use crate::tools::Output;
use crate::{Code, Error, Result};
use countersign_model::assess::{StepAssessment, assess};
use countersign_model::id::RunId;
use countersign_model::plan::Args;
use countersign_model::run::{Progress, RunStatus, Target, WaitReason};
use countersign_model::validate::ArgumentChecker;
use serde_json::Value;
use std::cell::RefCell;

/// The call that the agent is making now.
pub(super) struct Offer {
    digest: String,
    taken_by: Option<Target>,
}

impl Offer {
    fn admits(&mut self, target: Target, call: &Proposal) -> bool {
        call.digest == self.digest && *self.taken_by.get_or_insert(target.clone()) == target
    }
}

impl Session<'_> {
    /// Why the call waits, if it is an effect that the run's agent makes itself and has not asked for yet.
    pub(super) fn left_to_agent(
        &self,
        spot: Spot,
        call: &Proposal,
        offer: Option<&RefCell<Offer>>,
    ) -> Option<Need> {
        let (start, place) = (&self.log.state.start, self.place(spot));
        let is_guarded = call.tool.starts_with(&tool_prefix(start.guard.as_ref()?));
        let is_agents = is_guarded && spot.part == 0 && !call.action.is_read();
        // What the gate would deny goes on to it, so that a person is asked without waiting for the agent.
        let waits = is_agents
            && !offer.is_some_and(|it| it.borrow_mut().admits(place.target(), call))
            && gate::admit(Mode::Run(&self.authority, place), call).is_ok();
        let message = || {
            format!("{} waits for {} to make this call.", self.program.name(&place.target().step), start.by)
        };
        waits.then(|| place.need(WaitReason::AgentCall, Remedy::Settlement, message()))
    }
}

fn tool_prefix(connection: &str) -> String {
    format!("mcp.{connection}.")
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

impl Runs {
    /// Makes the call as a step of an approved run, which spends the step. The connection's other effects wait.
    pub(crate) fn call_as_approved_step(
        &self,
        who: &str,
        connection: &str,
        tool: &str,
        with: Args,
    ) -> Result<Output> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let call =
            Proposal::checked(tool, with, &tools, &mut ArgumentChecker::default()).map_err(bad_call)?;
        let refuse = |code, why: &str| {
            let message = format!("{why} Refused: {}", call.action.sentence);
            let hint =
                "Submit a plan that has this call as a step, wait for its approval, and keep to its order.";
            self.refuse_call(who, &call, Error::refused(code, message, hint))
        };
        let owned = match self.open_run_with_step(connection, &call)? {
            Some((run, RunStatus::Paused)) => {
                return refuse(Code::RunPaused, &format!("The run {run} is paused."));
            }
            Some((run, _)) => Some(OwnedRun::take(self, &run)?),
            None => self.start_run_with_step(who, connection, &call)?,
        };
        let Some(owned) = owned else {
            return refuse(Code::PlanningMode, "No approved step that is still unspent matches this call.");
        };
        let (run, offer) =
            (owned.id().clone(), RefCell::new(Offer { digest: call.digest.clone(), taken_by: None }));
        owned.drive_for(Some(&offer), drop)?;
        let state = self.store.read(|conn| runs::RunLog::load(conn, &run))?.state;
        let track =
            offer.into_inner().taken_by.map(|target| state.track(&target).clone()).unwrap_or_default();
        match (track.progress, track.output, track.failure) {
            (Progress::Done, Some(output), _) => Ok(values::get(&self.store, &output)?.into()),
            (Progress::Unknown, _, Some(failure)) => Err(Error::failed(
                Code::OutcomeUnknown,
                failure.message,
                "Do not call it again: a person will settle it.",
            )),
            (_, _, Some(failure)) => Err(Error::failed(Code::ToolFailed, failure.message, failure.hint)),
            _ => match state.waits.iter().find(|wait| wait.reason != WaitReason::AgentCall) {
                Some(wait) => refuse(Code::RunWaits, &format!("The run {run} waits. {}", wait.message)),
                None => {
                    refuse(Code::NotThisStep, &format!("This call is not what comes next in the run {run}."))
                }
            },
        }
    }

    /// The guard's unfinished run that still has such a step. Countersign makes the calls of any other run itself.
    fn open_run_with_step(&self, connection: &str, call: &Proposal) -> Result<Option<(RunId, RunStatus)>> {
        for run in self.store.read(run_rows::open_ids)? {
            let status = Session::with(self, &run, |session| {
                let (state, mut steps) =
                    (&session.log.state, session.program.assessment.steps.iter().enumerate());
                let is_to_come = |(index, step): (usize, &StepAssessment)| {
                    could_be(step, call)
                        && !session.is_behind_us(index)
                        && session.authority.is_in_scope(&step.id)
                };
                let is_ours = state.start.guard.as_deref() == Some(connection);
                let is_live = !state.status.has_ended() && !session.authority.is_void();
                Ok((is_ours && is_live && steps.any(is_to_come)).then_some(state.status))
            })?;
            if let Some(status) = status {
                return Ok(Some((run, status)));
            }
        }
        Ok(None)
    }

    /// A new run, under an approval that has such a step.
    fn start_run_with_step(&self, who: &str, connection: &str, call: &Proposal) -> Result<Option<OwnedRun>> {
        let approved = self.store.read(|conn| {
            for plan in approvals::rows::plans_with_unended(conn)? {
                let history = PlanHistory::load(conn, &plan)?;
                if history.archived {
                    continue;
                }
                let (content, tools) = (history.content(conn, history.latest().number)?, self.toolbox(conn)?);
                for held in approvals::live(conn, &history)?
                    .into_iter()
                    .filter(|held| held.runs_left() > 0 && !held.is_standing())
                {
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
            let options = StartOptions {
                approval: Some(approval.id),
                by: Some(who.into()),
                guard: Some(connection.into()),
                ..StartOptions::default()
            };
            self.start(&approval.plan, &options)
        };
        approved.map(start).transpose()
    }
}
