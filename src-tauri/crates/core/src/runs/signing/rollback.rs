//! Signing a run's rollback: what it undoes, and what stays.

use super::run_approval::{AskedCall, Draft};
use crate::authority::approvals::terms;
use crate::authority::people::Signer;
use crate::runs::executor::Session;
use crate::runs::{Approvals, Choices, OwnedRun};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::risk::Effect;
use countersign_model::run::{Progress, RunEvent};
use countersign_model::signed::Grant;
use serde::Serialize;
use specta::Type;
use std::collections::HashSet;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RollbackPreview {
    /// In the order that they will be done.
    pub undo: Vec<AskedCall>,
    /// What was done, or may have been, and stays.
    pub remains: Vec<String>,
    pub seen: String,
}

impl Approvals {
    pub fn rollback_preview(&self, run: &RunId) -> Result<RollbackPreview> {
        Session::with(self, run, |session| Ok(session.rollback()?.0))
    }

    /// Signs the undo steps and begins the rollback. Drive the result to carry it out.
    pub fn roll_back(&self, signer: &Signer, run: &RunId, seen: Option<&str>) -> Result<OwnedRun> {
        let owned = OwnedRun::take(self, run)?;
        Session::with(self, run, |session| {
            let (preview, draft) = session.rollback()?;
            terms::require_seen(seen, &preview.seen)?;
            if preview.undo.is_empty() {
                let hint = "Reverse by hand whatever remains.";
                return Err(Error::bad_input(
                    Code::NothingToUndo,
                    "This run did nothing that can be undone.",
                    hint,
                ));
            }
            self.store.write(|tx| {
                // Anyone here may begin it. If their signature is not enough, the gate then waits for more.
                match session.sign(tx, signer, draft, Choices::default().expires_in, "") {
                    Err(error)
                        if !error.is_among(&[Code::OwnVersion, Code::NotApprover, Code::AlreadySigned]) =>
                    {
                        return Err(error);
                    }
                    _ => {}
                }
                session.recover(tx)?;
                session.append(
                    tx,
                    RunEvent::RollbackStarted { by: Some(signer.person().name.clone()), cause: None },
                )
            })
        })?;
        Ok(owned)
    }
}

impl Session<'_> {
    fn rollback(&self) -> Result<(RollbackPreview, Draft)> {
        if let Some(later) = &self.log.state.continued_by {
            let message = format!("The run {later} has taken over this run's work.");
            return Err(Error::bad_input(Code::RunContinued, message, "Roll that run back instead."));
        }
        let (mut undo, mut grants) = (Vec::new(), vec![Grant::Rollback]);
        for spot in self.left_to_undo() {
            let (proposal, target) = (self.known_call(spot)?, self.program.target(spot));
            grants.extend(proposal.as_ref().map(|it| Grant::Values { target, call: it.digest.clone() }));
            undo.push(self.asked_call(spot, proposal));
        }
        let draft = Draft { terms: Some(self.renewed_terms(None)), grants, stakes: self.stakes() };
        Ok((RollbackPreview { seen: draft.seen(&undo), undo, remains: self.beyond_undo() }, draft))
    }

    /// The work that a rollback leaves, as sentences.
    pub(crate) fn beyond_undo(&self) -> Vec<String> {
        let (state, to_undo) = (&self.log.state, self.left_to_undo().into_iter().collect::<HashSet<_>>());
        let mut by_hand = HashSet::new();
        let own = state.tracks().into_iter().filter_map(|(target, work)| {
            let undo = self.program.spot(&target.reversed()).filter(|_| !target.undo && target.is_work())?;
            let step = &self.program.assessment.steps[undo.index];
            let has_effect = match &work.call {
                // A step that a model carried out is told by its calls, where this run has them.
                Some(_)
                    if target.part == 0 && state.parts_in(&target.step, target.packet).next().is_some() =>
                {
                    false
                }
                Some(call) => call.effect != Effect::Read,
                // Once for all its items, and not where nobody was asked.
                None => {
                    self.program.step(undo.index).is_manual()
                        && (work.settled.is_some() || work.kept_from.is_some())
                        && by_hand.insert(undo.index)
                }
            };
            let doubt = match work.progress {
                _ if !has_effect
                    || to_undo.contains(&undo)
                    || self.track(undo).progress == Progress::Done =>
                {
                    return None;
                }
                _ if work.happened => "",
                Progress::Unknown | Progress::Running => " (outcome unknown)",
                // A service that refuses a request has done none of it, unlike a command that fails.
                _ if !work.in_doubt
                    && work.call.as_ref().is_some_and(|call| crate::tools::is_web_request(&call.tool)) =>
                {
                    return None;
                }
                _ if work.output.is_some() => " (it failed, perhaps after doing part of its work)",
                _ => return None,
            };
            let sentence = work.call.as_ref().map_or(&step.title, |call| &call.sentence);
            Some(format!("Step {}: {sentence}{doubt}", step.number))
        });
        let carried = state.earlier.left().filter(|work| !work.is_read());
        let doubt = |unknown| if unknown { " (outcome unknown)" } else { "" };
        own.chain(carried.map(|work| format!("In an earlier run: {}{}", work.sentence, doubt(work.unknown))))
            .collect()
    }
}
