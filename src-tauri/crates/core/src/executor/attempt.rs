//! One try at one call: intent, effect, result.

use super::host::{DeskHost, StopWatcher};
use super::retry::Failed;
use super::{Session, Spot};
use crate::Result;
use crate::gate::{self, Mode, Proposal, Site};
use crate::runs::values;
use crate::store::events;
use crate::tools::{Output, ToolError, Verdict};
use countersign_model::digest::sha256;
use countersign_model::run::{AfterFailure, Attempt, CallRecord, Failure, LimitUse, RunEvent};
use countersign_model::template::References;
use rusqlite::Transaction;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Instant;

/// The result of an effect is worth waiting for: this many times the store's usual patience.
const RESULT_PATIENCE: u32 = 8;

type Setback = (Failure, AfterFailure);

impl Session<'_> {
    pub(super) fn attempt(
        &mut self,
        spot: Spot,
        proposal: &Proposal,
        report: &mut dyn FnMut(events::Recorded<RunEvent>),
    ) -> Result<()> {
        let Spot { index, undo, part } = spot;
        let (desk, program, target) = (self.desk, self.program, self.place(spot).target());
        let mut permit = match gate::admit(Mode::Run(&self.authority, self.place(spot)), proposal) {
            Ok(permit) => permit,
            Err(needs) => return self.wait_for(needs),
        };
        // A rate limit is waited out before the intent, so that a crash meanwhile leaves nothing in doubt.
        let delay = self.authority.tools.delay(&proposal.tool, &proposal.with);
        if !delay.is_zero() {
            return self.sleep(delay);
        }
        let (start, tools) = (&self.log.state.start, self.authority.tools.clone());
        let key = sha256(&[
            format!("{}\n{undo}\n{part}\n{}\n{}", start.key, proposal.digest, target.step).as_bytes()
        ]);
        let (folder, watcher) =
            (PathBuf::from(&start.folder), StopWatcher::new(desk, &self.log.id, self.seen));
        let is_cancelled = || watcher.look();
        let site = Site {
            tools: &tools,
            folder: &folder,
            data_folder: &desk.home,
            idempotency_key: &key[..32],
            timeout: program.timeout(index, &proposal.tool, &tools),
            host: &DeskHost { desk, is_cancelled: &is_cancelled },
        };

        let wants_undo = !undo && proposal.action.undoable && program.step(index).undo.is_none();
        let prepared = match folder.canonicalize() {
            Ok(real) if real == folder && wants_undo => permit.prepare_undo(&site),
            Ok(real) if real == folder => Ok(None),
            _ => Err(ToolError::not_done(
                format!("The working folder {} is gone, or now leads somewhere else.", folder.display()),
                "Put the folder back.",
            )),
        };
        // A quick read on this computer has no intent worth a commit of its own.
        let is_local_read =
            proposal.action.is_read() && tools.connection(&proposal.tool, &proposal.with).is_none();
        let mut has_intent = false;
        if let (false, Ok(note)) = (is_local_read && !undo, &prepared) {
            // The gate is asked again under the write lock, so no withdrawal can slip in before the intent.
            let admitted = desk.store.write(|tx| {
                if self.refresh(tx)? {
                    return Ok(None);
                }
                let mode = Mode::Run(&self.authority, self.place(spot));
                let Ok(permit) = gate::admit(mode, proposal) else { return Ok(None) };
                let call = self.call_record(tx, index, proposal, note.clone(), permit.within_limits)?;
                self.append(tx, RunEvent::StepStarted { target: target.clone(), call })?;
                Ok(Some(permit))
            })?;
            let Some(admitted) = admitted else { return Ok(()) };
            (permit, has_intent) = (admitted, true);
            self.log.observe().into_iter().for_each(report);
        }

        let began = Instant::now();
        let result = prepared.and_then(|_| permit.perform(&site));
        let took = began.elapsed().into();
        let in_doubt = result.as_ref().is_err_and(|error| error.verdict == Verdict::Unknown)
            && !proposal.action.is_read();
        let (output, failure) = self.judge(spot, proposal, result, watcher.has_seen_stop())?;
        let record = |session: &mut Self, tx: &Transaction| {
            session.refresh(tx)?;
            let attempt = Attempt {
                target: target.clone(),
                call: (!has_intent)
                    .then(|| session.call_record(tx, index, proposal, None, None))
                    .transpose()?,
                output: output.as_ref().map(|output| values::put(tx, &output.value)).transpose()?,
                cost: output.as_ref().map(|output| output.cost).unwrap_or_default(),
                took,
            };
            session.append(
                tx,
                match failure.clone() {
                    Some((failure, next)) => RunEvent::StepFailed { attempt, failure, next, in_doubt },
                    None => RunEvent::StepFinished(attempt),
                },
            )
        };
        for _ in 1..RESULT_PATIENCE {
            match desk.store.write(|tx| record(self, tx)) {
                Err(error) if has_intent && error.code == "database_locked" => {}
                outcome => return outcome,
            }
        }
        desk.store.write(|tx| record(self, tx))
    }

    fn call_record(
        &self,
        tx: &Transaction,
        index: usize,
        proposal: &Proposal,
        undo_note: Option<Value>,
        within_limits: Option<LimitUse>,
    ) -> Result<CallRecord> {
        let Proposal { tool, with, action, digest, reversing } = proposal.clone();
        let is_undo = self.log.state.rolling_back;
        Ok(CallRecord {
            tool,
            input: values::put(tx, &Value::Object(with))?,
            digest,
            sentence: action.sentence,
            effect: action.effect,
            // `repeatable` speaks of the step and not of its undo. A tool's own undo is safe by contract.
            repeatable: action.idempotent
                || reversing.is_some()
                || (!is_undo && self.program.policy(index).repeatable),
            how_to_check: action.how_to_check,
            undo_note,
            within_limits,
        })
    }

    /// The output to keep and, if the try failed, what follows.
    fn judge(
        &self,
        spot: Spot,
        proposal: &Proposal,
        result: Result<Output, ToolError>,
        was_stopped: bool,
    ) -> Result<(Option<Output>, Option<Setback>)> {
        let Spot { index, undo, part } = spot;
        let step = self.program.step(index);
        match result {
            Ok(output) if !values::is_storable(&output.value) => {
                let failure =
                    Failure::new("The result is nested more than 100 deep.", "Ask the service for less.");
                Ok((None, Some((failure, AfterFailure::CheckFailed))))
            }
            Ok(output) if undo || part > 0 || step.check.is_none() => Ok((Some(output), None)),
            Ok(output) => {
                let outputs = self.outputs(&References::in_step(step).steps)?.unwrap_or_default();
                let failure = self.program.check(index, outputs, &output.value).err();
                Ok((Some(output), failure.map(|failure| (failure, AfterFailure::CheckFailed))))
            }
            Err(error) => {
                let mut policy = self.program.policy(index);
                policy.repeatable &= !undo;
                let failed = Failed {
                    error: &error,
                    policy,
                    earlier_failures: self.track(spot).failures,
                    was_in_doubt: self.track(spot).in_doubt,
                    is_read: proposal.action.is_read(),
                    is_idempotent: proposal.action.idempotent,
                    was_stopped: was_stopped && error.verdict != Verdict::Failed,
                };
                let next = failed.next();
                let output =
                    error.output.map(|output| *output).filter(|output| values::is_storable(&output.value));
                Ok((output, Some((Failure::new(error.message, error.hint), next))))
            }
        }
    }
}
