//! One try at one call: intent, effect, result.

use super::flights::{Errand, Landed};
use super::retry::Failed;
use super::{Next, Session, Spot};
use crate::Result;
use crate::gate::{self, Mode, Proposal};
use crate::runs::values;
use crate::store::events;
use crate::tools::{Output, ToolError, Verdict};
use countersign_model::digest::sha256;
use countersign_model::run::{
    AfterFailure, Attempt, CallRecord, Failure, LimitUse, RunEvent, Stored, Target,
};
use countersign_model::template::References;
use rusqlite::Transaction;
use serde_json::Value;
use std::path::PathBuf;

/// The result of an effect is worth waiting for: this many times the store's usual patience.
const RESULT_PATIENCE: u32 = 8;

type Setback = (Failure, AfterFailure);
/// The output to keep and, if the try failed, what follows.
type Judgement = (Option<Output>, Option<Setback>);

impl Session<'_> {
    pub(super) fn attempt(
        &mut self,
        spot: Spot,
        proposal: &Proposal,
        report: &mut dyn FnMut(events::Recorded<RunEvent>),
    ) -> Result<()> {
        let output_of = |id: &str| self.output_of(id, self.packet_for(id, spot));
        let proposal = &*self.program.with_sources(spot.index, proposal, output_of)?;
        let mut permit = match gate::admit(Mode::Run(&self.authority, self.place(spot)), proposal) {
            Ok(permit) => permit,
            Err(needs) => return self.wait_for(needs),
        };
        // A rate limit is waited out before the intent, so that a crash meanwhile leaves nothing in doubt.
        let delay = self.authority.tools.delay(&proposal.tool, proposal.real());
        if !delay.is_zero() {
            return self.sleep(delay);
        }
        let mut errand = self.errand(spot, proposal);
        let wants_undo =
            !spot.undo && proposal.action.undoable && self.program.step(spot.index).undo.is_none();
        let prepared = match errand.folder.canonicalize() {
            Ok(real) if real == errand.folder && wants_undo => {
                errand.on_site(|site| permit.prepare_undo(site)).0
            }
            Ok(real) if real == errand.folder => Ok(None),
            _ => Err(ToolError::not_done(
                format!(
                    "The working folder {} is gone, or now leads somewhere else.",
                    errand.folder.display()
                ),
                "Put the folder back.",
            )),
        };
        if let (false, Ok(note)) = (self.is_local_read(proposal) && !spot.undo, &prepared) {
            // The gate is asked again under the write lock, so no withdrawal can slip in before the intent.
            let admitted = self.desk.store.write(|tx| {
                if self.refresh(tx)? {
                    return Ok(None);
                }
                let mode = Mode::Run(&self.authority, self.place(spot));
                let Ok(permit) = gate::admit(mode, proposal) else { return Ok(None) };
                let call = self.call_record(tx, spot, proposal, note.clone(), permit.within_limits)?;
                self.append(tx, RunEvent::StepStarted { target: self.program.target(spot), call })?;
                Ok(Some(permit))
            })?;
            let Some(admitted) = admitted else { return Ok(()) };
            (permit, errand.has_intent) = (admitted, true);
            self.log.observe().into_iter().for_each(report);
        }
        if prepared.is_ok() && self.may_overlap(spot, proposal) {
            return self.flights.launch(errand, permit.into_owned(), proposal.clone());
        }
        self.record_results(vec![errand.run(prepared.map(|_| permit), proposal.clone())])
    }

    /// A quick read on this computer has no intent worth a commit of its own.
    fn is_local_read(&self, call: &Proposal) -> bool {
        call.action.is_read() && self.authority.tools.connection(&call.tool, call.real()).is_none()
    }

    /// Whether the run may go on while this call is under way.
    pub(super) fn may_overlap(&self, spot: Spot, call: &Proposal) -> bool {
        let program = self.program;
        match program.fan_of(spot.index) {
            _ if spot.undo => false,
            // A tool's own undo notes what was there before, which two changes at once would each get wrong.
            Some(fan) => {
                program.workers(fan) > 1
                    && (call.action.is_read()
                        || (program.step(fan).parallel_effects && !call.action.undoable))
            }
            None => {
                call.action.is_read()
                    && program.workers(spot.index) > 1
                    && (!self.is_local_read(call) || program.written_workers(spot.index).is_some())
                    && (!self.flights.is_empty() || !program.is_awaited_at_once(spot.index))
            }
        }
    }

    fn errand(&self, spot: Spot, proposal: &Proposal) -> Errand {
        let (start, tools) = (&self.log.state.start, self.authority.tools.clone());
        let (Spot { undo, part, .. }, step) = (spot, &self.program.step(spot.index).id);
        // The item, and not its place in the list, which the next run may find changed.
        let item = proposal.item.as_deref().unwrap_or_default();
        let mut key =
            sha256(&[
                format!("{}\n{undo}\n{part}\n{}\n{item}\n{step}", start.key, proposal.digest).as_bytes()
            ]);
        key.truncate(32);
        Errand {
            desk: self.desk.clone(),
            run: self.log.id.clone(),
            seen: self.seen,
            folder: PathBuf::from(&start.folder),
            idempotency_key: key,
            timeout: self.program.timeout(spot.index, &proposal.tool, &tools),
            tools,
            spot,
            has_intent: false,
        }
    }

    /// One commit takes all the calls that came back together.
    pub(super) fn record_results(&mut self, mut landed: Vec<Landed>) -> Result<()> {
        let judged: Vec<Judgement> = landed.iter_mut().map(|it| self.judge(it)).collect::<Result<_>>()?;
        let (store, has_intent) = (&self.desk.store, landed.iter().any(|it| it.has_intent));
        let mut record = |tx: &Transaction| {
            self.refresh(tx)?;
            landed.iter().zip(&judged).try_for_each(|(landed, judged)| self.record_result(tx, landed, judged))
        };
        for _ in 1..RESULT_PATIENCE {
            match store.write(&mut record) {
                Err(error) if has_intent && error.code == "database_locked" => {}
                outcome => return outcome,
            }
        }
        store.write(record)
    }

    fn record_result(
        &mut self,
        tx: &Transaction,
        landed: &Landed,
        (output, setback): &Judgement,
    ) -> Result<()> {
        let Landed { spot, proposal, .. } = landed;
        let attempt = Attempt {
            target: self.program.target(*spot),
            call: (!landed.has_intent)
                .then(|| self.call_record(tx, *spot, proposal, None, None))
                .transpose()?,
            output: output.as_ref().map(|output| values::put(tx, &output.value)).transpose()?,
            cost: output.as_ref().map(|output| output.cost).unwrap_or_default(),
            took: landed.took.into(),
        };
        let is_inline = !matches!(attempt.output, Some(Stored::Artifact { .. }));
        let in_doubt = landed.result.as_ref().is_err_and(|error| error.verdict == Verdict::Unknown)
            && is_deed(*spot, proposal);
        self.append(
            tx,
            match setback.clone() {
                Some((failure, next)) => RunEvent::StepFailed { attempt, failure, next, in_doubt },
                None => RunEvent::StepFinished(attempt),
            },
        )?;
        // An artifact cannot be read back before its commit.
        if is_inline { self.follow_up(tx, &self.program.target(*spot)) } else { Ok(()) }
    }

    /// Records what follows in the target's packet without a call, so that it takes no commit of its own.
    pub(super) fn follow_up(&mut self, tx: &Transaction, target: &Target) -> Result<()> {
        let fan = self.program.fan_of_step(&target.step).filter(|_| target.packet > 0 && !target.undo);
        let Some(fan) = fan else { return Ok(()) };
        // An error in deciding must not lose the result. It comes up again after the commit.
        while self.fan(fan).is_some_and(|fan| fan.end_of(target.packet).is_none())
            && let Ok(Next::Record(event)) = self.next_in_packet(fan, target.packet)
        {
            self.append(tx, event)?;
        }
        Ok(())
    }

    fn call_record(
        &self,
        tx: &Transaction,
        spot: Spot,
        proposal: &Proposal,
        undo_note: Option<Value>,
        within_limits: Option<LimitUse>,
    ) -> Result<CallRecord> {
        let Proposal { tool, action, digest, reversing, item, .. } = proposal.clone();
        Ok(CallRecord {
            tool,
            input: values::put(tx, &proposal.concealed.recorded(&proposal.with))?,
            digest,
            item,
            sentence: action.sentence,
            effect: action.effect,
            // `repeatable` speaks of the step and not of its undo. A tool's own undo is safe by contract.
            repeatable: action.idempotent
                || reversing.is_some()
                || spot.part == Target::VERIFY
                || (!spot.undo && self.program.policy(spot.index).repeatable),
            how_to_check: action.how_to_check,
            undo_note,
            within_limits,
        })
    }

    fn judge(&self, landed: &mut Landed) -> Result<Judgement> {
        let (spot, proposal) = (landed.spot, &landed.proposal);
        match &mut landed.result {
            Ok(output) if !values::is_storable(&output.value) => {
                let failure =
                    Failure::new("The result is nested more than 100 deep.", "Ask the service for less.");
                Ok((None, Some((failure, AfterFailure::CheckFailed))))
            }
            Ok(output) => {
                let failure = self.fault_in(spot, &output.value)?;
                Ok((
                    Some(std::mem::take(output)),
                    failure.map(|failure| (failure, AfterFailure::CheckFailed)),
                ))
            }
            Err(error) => {
                let mut policy = self.program.policy(spot.index);
                policy.repeatable &= !spot.undo;
                let failed = Failed {
                    error,
                    policy,
                    earlier_failures: self.track(spot).failures,
                    was_in_doubt: self.track(spot).in_doubt,
                    is_read: !is_deed(spot, proposal),
                    is_idempotent: proposal.action.idempotent,
                    was_stopped: landed.was_stopped && error.verdict != Verdict::Failed,
                };
                let setback = (Failure::from(&*error), failed.next());
                let output = error.output.take().map(|output| *output);
                Ok((output.filter(|output| values::is_storable(&output.value)), Some(setback)))
            }
        }
    }

    /// What the step's check, or its verification, finds wrong with the output of the call at this spot.
    pub(crate) fn fault_in(&self, spot: Spot, output: &Value) -> Result<Option<Failure>> {
        let step = self.program.step(spot.index);
        match (&step.check, spot.part) {
            (_, Target::VERIFY) => self.verdict(spot, output),
            (Some(check), 0) if !spot.undo => {
                let mut steps = References::in_check(check).steps;
                steps.remove(&step.id);
                let scope = self.scope_at(spot, &steps)?.unwrap_or_else(|_| self.program.scope());
                Ok(self.program.check(spot.index, scope, output).err())
            }
            _ => Ok(None),
        }
    }
}

/// Whether making the call twice could do harm. Asking a model for a second opinion again does none.
fn is_deed(spot: Spot, call: &Proposal) -> bool {
    !call.action.is_read() && spot.part != Target::VERIFY
}
