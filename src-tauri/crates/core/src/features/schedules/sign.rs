//! A schedule's standing approval.

use super::{Fate, Log, Schedules, next_time};
use crate::authority::approvals::{self, ApprovalState, Held, terms};
use crate::authority::people::Signer;
use crate::features::remote_approval::{Posted, RemoteApproval, Sending};
use crate::plans::requests::{self, RequestState};
use crate::plans::{COMMAND_LINE, PlanHistory};
use crate::record::{Db, run_rows};
use crate::runs::{ApprovalView, Approvals, Choices, Request};
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::id::ScheduleId;
use countersign_model::plan::Budget;
use countersign_model::schedule::{Recurrence, Timing};
use countersign_model::signed::{Approval, Terms};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use std::collections::BTreeMap;

const MOST_RUNS: u32 = 10_000;
const USUAL_MONTHS: i64 = 3;
/// A clock that is set back by less soon catches up.
const CLOCK_SLIP: SignedDuration = SignedDuration::from_hours(2);

/// All that the signer of a standing approval is shown.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ScheduleRequest {
    /// The latest version, with `inputs`.
    pub request: Request,
    /// Those of the next run, with each range at its top.
    pub inputs: BTreeMap<String, String>,
    /// When it runs, and which inputs vary, as sentences.
    pub terms: Vec<String>,
    /// An end date to start from.
    pub until: String,
    /// Pass this to [`Schedules::sign`], which then signs nothing if any of the above has changed.
    pub seen: String,
}

/// How far a standing approval goes.
#[derive(Debug, Clone, Default, Deserialize, Type)]
#[non_exhaustive]
pub struct Allowance {
    /// Its last day, such as `2027-03-31`.
    pub until: String,
    /// For each run. It cannot loosen the plan's own.
    pub budget: Budget,
    /// Only their scope, runs, limits, binding and note are used.
    pub choices: Choices,
}

impl Schedules {
    pub fn request(&self, schedule: &ScheduleId) -> Result<ScheduleRequest> {
        self.home.store.read(|conn| self.draft(conn, &Log::load(conn, schedule)?))
    }

    fn draft(&self, conn: &Db, log: &Log) -> Result<ScheduleRequest> {
        if log.is_proposal || log.recurrence.asks_each_time {
            let hint = "Accept it or change it first, so that it runs by itself.";
            return Err(Error::bad_input(
                Code::NothingToSign,
                "This schedule takes no standing approval.",
                hint,
            ));
        }
        let standing = log.recurrence.standing_terms(&log.id);
        let next = next_time(&standing.timing, self.now)?;
        let inputs =
            Recurrence { inputs: standing.inputs.clone(), ..log.recurrence.clone() }.typed_inputs(next);
        let (mut request, ..) = Approvals::of(&self.home).draft_request(
            conn,
            &PlanHistory::load(conn, &log.plan)?,
            None,
            &inputs,
            None,
        )?;
        // What becomes of an unfinished run is the schedule's own question.
        request.earlier = None;
        let lasts = if standing.timing.once.is_some() { 1.day() } else { USUAL_MONTHS.months() };
        Ok(ScheduleRequest {
            seen: of_value(&json!([request.seen, standing])),
            until: standing.timing.date_of(next).saturating_add(lasts).to_string(),
            terms: standing.in_words(),
            request,
            inputs,
        })
    }

    /// How many of its times come until the end of that day, up to the most that one approval allows.
    pub fn times_until(&self, schedule: &ScheduleId, until: &str) -> Result<u32> {
        let timing = self.home.store.read(|conn| Log::load(conn, schedule))?.recurrence.timing;
        let end = self.end(&timing, until)?;
        let times = timing.times_after(self.now).take_while(|time| *time < end);
        Ok(times.zip(1..=MOST_RUNS).last().map_or(0, |(_, count)| count))
    }

    fn end(&self, timing: &Timing, until: &str) -> Result<Timestamp> {
        let unfit =
            |message: String| Error::bad_input(Code::Until, message, "Give a day such as 2027-03-31.");
        let end = until.trim().parse().ok().and_then(|day| timing.end_of(day));
        match end.ok_or_else(|| unfit(format!("“{until}” is not a date.")))? {
            end if end > next_time(timing, self.now)? => Ok(end),
            _ => Err(unfit(format!("No run is due until the end of {until}."))),
        }
    }

    /// Signs the latest version for this schedule, in place of its earlier approval. The policy may ask for more
    /// signatures, or end it sooner.
    pub fn sign(
        &self,
        signer: &Signer,
        schedule: &ScheduleId,
        allowance: &Allowance,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        self.write(schedule, |tx, log, by| {
            let (request, approval) = self.draft_approval(tx, log, allowance, seen)?;
            self.rewind(tx, log, Some(by.clone()))?;
            let (history, before) = (PlanHistory::load(tx, &log.plan)?, log.held(tx)?);
            // Times that passed without an approval are not made up under this one.
            if let Err(reason) = self.standing(tx, log, &history)? {
                self.let_pass(tx, log, Fate::NotApproved { reason })?;
            }
            let held = approvals::sign(tx, signer, approval)?;
            // A run may still rely on the earlier approval. The schedule uses it no more either way.
            if let Some(before) = before.filter(|before| before.approval.id != held.approval.id)
                && run_rows::open_run_of(tx, &log.plan)?.is_none()
            {
                before.withdraw(tx, &by)?;
            }
            // An agent that asks for one run still waits for an answer of its own.
            let is_own =
                request.asked.is_some_and(|asked| asked.asked_by == by || asked.asked_by == COMMAND_LINE);
            if held.verdict.is_met() && is_own {
                requests::close(tx, &log.plan, RequestState::Approved, &held.by, &allowance.choices.note)?;
            }
            Ok(ApprovalView::new(&held, &history, tx.now()))
        })
    }

    /// Asks people at other computers to sign it. Sending approves nothing.
    pub fn send(
        &self,
        signer: &Signer,
        schedule: &ScheduleId,
        allowance: &Allowance,
        seen: Option<&str>,
        sending: &Sending,
    ) -> Result<Posted> {
        if allowance.choices.binding.is_some() {
            let message = "A schedule that is bound to rehearsed data cannot be sent.";
            return Err(Error::bad_input(Code::Binding, message, "Untick “Sign for exactly this data”."));
        }
        let posted = self.write(schedule, |tx, log, by| {
            self.rewind(tx, log, Some(by))?;
            RemoteApproval::of(&self.home).post_standing(
                tx,
                signer,
                self.draft_approval(tx, log, allowance, seen)?.1,
                sending,
            )
        })?;
        RemoteApproval::of(&self.home).mail(posted, sending)
    }

    fn draft_approval(
        &self,
        conn: &Db,
        log: &Log,
        allowance: &Allowance,
        seen: Option<&str>,
    ) -> Result<(Request, Approval)> {
        if allowance.choices.runs > MOST_RUNS {
            return Err(Error::bad_input(
                Code::Runs,
                "One approval allows at most 10,000 runs.",
                "Allow fewer.",
            ));
        }
        let ScheduleRequest { request, inputs, seen: shown, .. } = self.draft(conn, log)?;
        terms::require_seen(seen, &shown)?;
        let choices = Choices { inputs, again: None, ..allowance.choices.clone() };
        let (_, mut approval) = Approvals::of(&self.home).draft_approval(
            conn,
            &log.plan,
            request.version.number,
            &choices,
            None,
        )?;
        approval.expires = self.end(&log.recurrence.timing, &allowance.until)?;
        approval.terms = approval.terms.map(|terms| Terms {
            standing: Some(log.recurrence.standing_terms(&log.id)),
            budget: terms.budget.tightest(allowance.budget),
            earlier: None,
            // Each of several firings has a day of its own.
            now: terms.now.clone().filter(|_| log.recurrence.timing.once.is_some()),
            ..terms
        });
        Ok((request, approval))
    }

    /// The approval that the schedule runs under, or why it has none.
    pub(super) fn standing(
        &self,
        conn: &Db,
        log: &Log,
        history: &PlanHistory,
    ) -> Result<Result<Held, String>> {
        let Some(held) = log.held(conn)? else { return Ok(Err("It has not been signed yet.".into())) };
        let signed = held.approval.terms.as_ref().and_then(|terms| terms.standing.as_ref());
        let is_as_signed = signed == Some(&log.recurrence.standing_terms(&log.id));
        let now = self.now.max(conn.now());
        Ok(Err(match held.state(history, now) {
            _ if log.floor.duration_since(now) > CLOCK_SLIP => format!(
                "It got as far as {}, which by this computer's clock is still to come. If the clock is right, sign it again.",
                log.recurrence.timing.show(log.floor)
            ),
            ApprovalState::Voided => {
                format!("The plan has changed since version {} was signed.", held.approval.version)
            }
            ApprovalState::Withdrawn => "Its approval was withdrawn.".into(),
            ApprovalState::Expired => "Its approval has ended.".into(),
            ApprovalState::Spent => "Its approval has no runs left.".into(),
            _ if !is_as_signed => "Its times, inputs or rules have changed since it was signed.".into(),
            ApprovalState::Incomplete => held.verdict.shortfall().unwrap_or_default(),
            ApprovalState::Live => return Ok(Ok(held)),
        }))
    }
}
