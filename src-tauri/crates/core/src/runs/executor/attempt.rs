//! One try at one call: intent, effect, result.

use super::retry::Failed;
use super::under_way::{OwnedTask, Returned};
use super::{Next, Session};
use crate::authority::gate::{self, Mode, Permit, Proposal, Spot};
use crate::platform::RealPath;
use crate::record::{Tx, events, values};
use crate::runs::register;
use crate::tools::{Output, ToolError, Verdict};
use crate::{Code, Result};
use countersign_model::digest::sha256;
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Effect;
use countersign_model::run::{
    AfterFailure, Attempt, CallRecord, Failure, LimitUse, RunEvent, RunStatus, Stored, Target,
};
use countersign_model::table::Tabled;
use countersign_model::template::References;
use serde::Deserialize;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;

/// The result of an effect is worth waiting for: this many times the store's usual patience.
const RESULT_PATIENCE: u32 = 8;

/// A call whose intent is on record.
type Begun = (OwnedTask, Permit<'static>, Proposal);
type Setback = (Failure, AfterFailure);
/// The output to keep with its cost and, if the try failed, what follows.
type Judgement = (Option<(Tabled, Money)>, Option<Setback>);

impl Session<'_> {
    pub(super) fn attempt(
        &mut self,
        spot: Spot,
        proposal: &Proposal,
        may_go_on: bool,
        report: &mut dyn FnMut(events::Recorded<RunEvent>),
    ) -> Result<()> {
        if let Some(failure) = self.unsafe_to_repeat(spot, proposal) {
            let attempt = Attempt::bare(self.program.target(spot));
            let unknown =
                RunEvent::StepFailed { attempt, failure, next: AfterFailure::Unknown, in_doubt: true };
            return self.record_unless_changed(unknown, None);
        }
        let output_of = |id: &str| self.result_of(id, self.packet_for(id, spot));
        let proposal = &*self.program.with_sources(spot.index, proposal, output_of)?;
        let mut permit = match gate::admit(Mode::Run(&self.authority, self.place(spot)), proposal) {
            Ok(permit) => permit,
            Err(needs) => return self.wait_for(needs),
        };
        if !proposal.action.is_read() && self.check_outcome()? {
            return Ok(());
        }
        if let Some(answer) = self.authority.signed_answer(proposal).filter(|_| proposal.action.is_read()) {
            let cost = Money::deserialize(&answer["cost"]).unwrap_or_default();
            return self.record_results(vec![Returned::known(
                spot,
                proposal.clone(),
                Output { cost, ..answer.clone().into() },
            )]);
        }
        // A rate limit is waited out before the intent, so that a crash meanwhile leaves nothing in doubt.
        let delay = self.authority.tools.delay(&proposal.tool, proposal.real());
        if !delay.is_zero() {
            return self.sleep(delay);
        }
        let mut owned = self.owned(spot, proposal);
        let wants_undo =
            !spot.undo && proposal.action.undoable && self.program.step(spot.index).undo.is_none();
        let prepared = match owned.folder.real() {
            Ok(real) if real == owned.folder && wants_undo => {
                owned.on_site(|site| permit.prepare_undo(site)).0
            }
            Ok(real) if real == owned.folder => Ok(None),
            _ => Err(ToolError::not_done(
                format!(
                    "The working folder {} is gone, or now leads somewhere else.",
                    owned.folder.display()
                ),
                "Put the folder back.",
            )),
        };
        if let (false, Ok(note)) = (self.is_local_read(proposal) && !spot.undo, &prepared) {
            // The gate is asked again under the write lock, so no withdrawal can slip in before the intent.
            let admitted = self.home.store.write(|tx| {
                if self.refresh(tx)? {
                    return Ok(None);
                }
                self.record_intent(tx, spot, proposal, note.clone())
            })?;
            let Some(admitted) = admitted else { return Ok(()) };
            (permit, owned.has_intent) = (admitted, true);
            self.log.observe().into_iter().for_each(&mut *report);
        }
        if prepared.is_ok() && self.may_overlap(spot, proposal) {
            return self.under_way.launch(owned, permit.into_owned(), proposal.clone());
        }
        let mut returned = owned.run(prepared.map(|_| permit), proposal.clone());
        while let Some((owned, permit, proposal)) = self.record_and_go_on(vec![returned], may_go_on)? {
            self.log.observe().into_iter().for_each(&mut *report);
            returned = owned.run(Ok(permit), proposal);
        }
        Ok(())
    }

    fn record_intent<'p>(
        &mut self,
        tx: &Tx,
        spot: Spot,
        proposal: &'p Proposal,
        undo_note: Option<Value>,
    ) -> Result<Option<Permit<'p>>> {
        // Under the write lock, two runs cannot each miss the other's payment.
        if proposal.action.effect == Effect::Payment {
            register::tell_of_payments(tx, &self.log.id, self.log.state.started_at, &mut self.authority)?;
        }
        let mode = Mode::Run(&self.authority, self.place(spot));
        let Ok(permit) = gate::admit(mode, proposal) else { return Ok(None) };
        let call = self.call_record(tx, spot, proposal, undo_note, permit.within_limits.clone())?;
        self.append(tx, RunEvent::StepStarted { target: self.program.target(spot), call })?;
        Ok(Some(permit))
    }

    /// Records the next effect's intent in the commit of the result at `last`, if nothing has to come between.
    fn begin_next(&mut self, tx: &Tx, last: Spot) -> Result<Option<Begun>> {
        let state = &self.log.state;
        let is_going = state.status == RunStatus::Running && state.has_acted && !state.rolling_back;
        if !is_going || !self.under_way.is_empty() || self.has_list_work_after(last) {
            return Ok(None);
        }
        // An error in deciding must not lose the result. It comes up again after the commit.
        let Ok(Next::Call(spot, call)) = self.next() else { return Ok(None) };
        let output_of = |id: &str| self.result_of(id, self.packet_for(id, spot));
        let Ok(call) = self.program.with_sources(spot.index, &call, output_of) else { return Ok(None) };
        let owned = OwnedTask { has_intent: true, ..self.owned(spot, &call) };
        let needs_nothing_first = !call.action.is_read()
            && !call.action.undoable
            && !self.may_overlap(spot, &call)
            && self.unsafe_to_repeat(spot, &call).is_none()
            && self.authority.tools.delay(&call.tool, call.real()).is_zero()
            && owned.folder.real().is_ok_and(|real| real == owned.folder);
        if !needs_nothing_first {
            return Ok(None);
        }
        let permit = self.record_intent(tx, spot, &call, None)?.map(Permit::into_owned);
        Ok(permit.map(|permit| (owned, permit, call.into_owned())))
    }

    /// Whether a list is to be made or gathered next. That can take seconds, which no result should wait for.
    fn has_list_work_after(&self, last: Spot) -> bool {
        match self.program.fan_of(last.index) {
            Some(fan) => self.fan(fan).is_none_or(|fan| fan.end_of(fan.counts.total).is_some()),
            None => (self.program.order[self.passed..].iter().find(|index| !self.is_behind_us(**index)))
                .is_none_or(|index| self.program.fan_of(*index).is_some()),
        }
    }

    /// Whether making the call twice does no harm, whatever the service remembers.
    fn is_harmless_twice(&self, spot: Spot, call: &Proposal) -> bool {
        // `repeatable` speaks of the step and not of its undo. A tool's own undo is safe by contract.
        call.reversing.is_some()
            || spot.part == Target::VERIFY
            || (!spot.undo && self.program.policy(spot.index).repeatable)
    }

    /// A call that may have happened is made again only under the same key, while the service remembers that.
    fn unsafe_to_repeat(&self, spot: Spot, call: &Proposal) -> Option<Failure> {
        let track = self.track(spot);
        if !track.in_doubt || !is_deed(spot, call) || self.is_harmless_twice(spot, call) {
            return None;
        }
        let is_same = track.call.as_ref().is_some_and(|it| it.digest == call.digest && it.item == call.item);
        let why = if call.action.idempotent && is_same {
            let lifetime = self.authority.tools.connection(&call.tool, &call.with)?.remembers_keys_for();
            // A clock that was set back gives no age. The call needs some time to get there, too.
            let age =
                track.started_at.and_then(|at| Duration::try_from(self.home.now().duration_since(at)).ok());
            if age.is_some_and(|age| age < lifetime.duration() / 100 * 99) {
                return None;
            }
            format!(
                "The service remembers a request for only {}, so it could be done twice.",
                lifetime.in_words()
            )
        } else {
            "The service would not know it for the same request, so it could be done twice.".into()
        };
        Some(Failure::new(format!("It was not tried again. {why}"), &call.action.how_to_check))
    }

    /// The run's budget for time and what is left of it. Every call gets a moment, so that none is begun in vain.
    fn time_left(&self) -> Option<(Span, Duration)> {
        let (state, most) = (&self.log.state, self.authority.budget.max_wall_time?);
        let uncounted =
            Duration::try_from(self.home.now().duration_since(state.last_event_at)).unwrap_or_default();
        let left = most.duration().saturating_sub(state.used.time.duration() + uncounted);
        Some((most, (left + Duration::from_millis(10)).max(Duration::from_secs(1))))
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
                    && (!self.under_way.is_empty() || !program.is_awaited_at_once(spot.index))
            }
        }
    }

    fn owned(&self, spot: Spot, proposal: &Proposal) -> OwnedTask {
        let (start, tools) = (&self.log.state.start, self.authority.tools.clone());
        let (Spot { undo, part, .. }, step) = (spot, &self.program.step(spot.index).id);
        // The item, and not its place in the list, which the next run may find changed.
        let mut item = proposal.item.clone().unwrap_or_default();
        // The service must not take it for the call that was made before the item changed.
        item.extend(proposal.row.as_deref().filter(|_| proposal.has_item_changed));
        let mut key =
            sha256(&[
                format!("{}\n{undo}\n{part}\n{}\n{item}\n{step}", start.key, proposal.digest).as_bytes()
            ]);
        key.truncate(32);
        let own = self.program.timeout(spot.index, &proposal.tool, &tools);
        let budget = self.time_left().filter(|(_, left)| !undo && *left < own);
        OwnedTask {
            home: self.home.clone(),
            run: self.log.id.clone(),
            seen: self.seen,
            folder: PathBuf::from(&start.folder),
            idempotency_key: key,
            timeout: budget.map_or(own, |(_, left)| left),
            budget: budget.map(|(most, _)| most),
            tools,
            spot,
            has_intent: false,
            files: self.files_to_watch(spot, proposal),
        }
    }

    /// One commit takes all the calls that came back together.
    pub(super) fn record_results(&mut self, returned: Vec<Returned>) -> Result<()> {
        self.record_and_go_on(returned, false).map(drop)
    }

    fn record_and_go_on(&mut self, mut returned: Vec<Returned>, may_go_on: bool) -> Result<Option<Begun>> {
        let signed_out =
            returned.iter().find_map(|it| self.sign_in_after(it.spot, it.result.as_ref().err()?));
        self.signed_out = self.signed_out.take().or(signed_out);
        let judged: Vec<Judgement> = returned.iter_mut().map(|it| self.judge(it)).collect::<Result<_>>()?;
        let (store, has_intent) = (&self.home.store, returned.iter().any(|it| it.has_intent));
        let mut record = |tx: &Tx| {
            self.refresh(tx)?;
            let mut last = None;
            for (returned, judged) in returned.iter().zip(&judged) {
                last = self.record_result(tx, returned, judged)?.then_some(returned.spot);
            }
            last.filter(|_| may_go_on && has_intent).map_or(Ok(None), |last| self.begin_next(tx, last))
        };
        for _ in 1..RESULT_PATIENCE {
            match store.write(&mut record) {
                Err(error) if has_intent && error.is(Code::DatabaseLocked) => {}
                outcome => return outcome,
            }
        }
        store.write(record)
    }

    /// Says whether the result can be read back before its commit, which an artifact cannot.
    fn record_result(&mut self, tx: &Tx, returned: &Returned, (output, setback): &Judgement) -> Result<bool> {
        let Returned { spot, proposal, .. } = returned;
        let attempt = Attempt {
            target: self.program.target(*spot),
            call: (!returned.has_intent)
                .then(|| self.call_record(tx, *spot, proposal, None, None))
                .transpose()?,
            output: output.as_ref().map(|(output, _)| values::put_tabled(tx, output)).transpose()?,
            cost: output.as_ref().map(|(_, cost)| *cost).unwrap_or_default(),
            took: returned.took.into(),
            files: returned.files.clone(),
        };
        let is_inline = matches!(attempt.output, None | Some(Stored::Value(_)));
        let in_doubt = returned.result.as_ref().is_err_and(|error| error.verdict == Verdict::Unknown)
            && is_deed(*spot, proposal);
        self.append(
            tx,
            match setback.clone() {
                Some((failure, next)) => RunEvent::StepFailed { attempt, failure, next, in_doubt },
                None => RunEvent::StepFinished(attempt),
            },
        )?;
        if is_inline {
            self.follow_up(tx, &self.program.target(*spot))?;
        }
        Ok(is_inline)
    }

    /// Records what follows in the target's packet without a call, so that it takes no commit of its own.
    pub(super) fn follow_up(&mut self, tx: &Tx, target: &Target) -> Result<()> {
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
        tx: &Tx,
        spot: Spot,
        proposal: &Proposal,
        undo_note: Option<Value>,
        within_limits: Option<LimitUse>,
    ) -> Result<CallRecord> {
        let Proposal { tool, action, digest, item, row, .. } = proposal.clone();
        let json = proposal.concealed.recorded(&proposal.with).into();
        Ok(CallRecord {
            tool,
            input: values::put_tabled(tx, &Tabled { json, tables: proposal.tables.clone() })?,
            digest,
            item,
            row,
            sentence: action.sentence,
            effect: action.effect,
            repeatable: action.idempotent || self.is_harmless_twice(spot, proposal),
            how_to_check: action.how_to_check,
            undo_note,
            within_limits,
        })
    }

    fn judge(&self, returned: &mut Returned) -> Result<Judgement> {
        let (spot, proposal) = (returned.spot, &returned.proposal);
        match &mut returned.result {
            Ok(output) if !values::is_storable(&output.value) => {
                let failure =
                    Failure::new("The result is nested more than 100 deep.", "Ask the service for less.");
                Ok((None, Some((failure, AfterFailure::CheckFailed))))
            }
            Ok(output) => {
                let (cost, output) = (output.cost, Tabled::from(std::mem::take(output)));
                let failure = self.fault_in(spot, &output)?;
                Ok((Some((output, cost)), failure.map(|failure| (failure, AfterFailure::CheckFailed))))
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
                    was_stopped: returned.was_stopped && error.verdict != Verdict::Failed,
                };
                let setback = (Failure::from(&*error), failed.next(self.home.now()));
                let output = error.output.take().filter(|output| values::is_storable(&output.value));
                Ok((output.map(|output| (output.value.into(), output.cost)), Some(setback)))
            }
        }
    }

    /// What the step's check, or its verification, finds wrong with the output of the call at this spot.
    pub(crate) fn fault_in(&self, spot: Spot, output: &Tabled) -> Result<Option<Failure>> {
        let step = self.program.step(spot.index);
        match (&step.check, spot.part) {
            (_, Target::VERIFY) => self.verdict(spot, &output.json),
            (Some(check), 0) if !spot.undo => {
                let mut steps = References::in_check(check).steps;
                steps.remove(&step.id);
                let scope = self.scope_at(spot, &steps)?.unwrap_or_else(|_| self.scope());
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
