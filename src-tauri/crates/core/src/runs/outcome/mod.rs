//! Working out what a run would do, and reading and unticking that.

mod drafts;
mod open;
pub(crate) mod rehearsal;

pub(crate) use drafts::{headline, keep, note_reads, note_used, time_of};
pub use open::OpenOutcome;

use super::again::{Inheritance, inheritance, is_closed, run_before};
use super::executor::Session;
use super::executor::foresight::{Depth, Foreseeing, Foreseen, Spend, foresee};
use super::executor::start::bad_inputs;
use super::signing::approve::whole_scope;
use super::{Reading, Rehearsal, RunLog, Runs, register};
use crate::authority::approvals::signatures::partly_signed;
use crate::authority::approvals::{Held, terms};
use crate::authority::gate::{Authority, Program};
use crate::authority::{outcomes, people, settings};
use crate::plans::PlanHistory;
use crate::record::Db;
use crate::{Code, Error, Result};
use countersign_model::id::{OutcomeId, PlanId, RunId};
use countersign_model::outcome::view::{NewRun, OutcomeOf, OutcomeProgress, OutcomeRef};
use countersign_model::outcome::{Concern, Indexed, Outcome, concerns, difference};
use countersign_model::plan::resolve_inputs;
use countersign_model::run::{RunEvent, RunStart};
use countersign_model::signed::Carry;
use countersign_model::template::References;
use countersign_model::value::Now;
use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// Lets another thread follow the working out of an outcome, and cancel it.
#[derive(Default)]
pub struct OutcomeWork {
    is_cancelled: AtomicBool,
    progress: Mutex<OutcomeProgress>,
}

impl OutcomeWork {
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn progress(&self) -> OutcomeProgress {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Adds what only the record can tell: the concerns, and how it differs from the outcome before.
fn judge(conn: &Db, outcome: &mut Outcome, before: Option<&Outcome>) -> Result<()> {
    outcome.concerns = concerns(outcome, &register::past(conn, outcome)?);
    outcome.difference = before.map(|before| difference(before, outcome));
    Ok(())
}

impl Runs {
    /// Does the reads for real, in planning mode, and works out every effect of every item. It is kept as a draft.
    pub fn work_out(
        &self,
        of: &OutcomeOf,
        spend: Spend,
        work: &OutcomeWork,
    ) -> Result<(OpenOutcome, Rehearsal)> {
        // Whoever signs second, the next day or in another zone, is shown what the first was.
        let first = match of {
            OutcomeOf::Plan(new) => self.store.read(|conn| time_being_signed(conn, &new.plan))?,
            OutcomeOf::Run { .. } => None,
        };
        if let Some((signed, now)) = first {
            let again = self.work_out_at(Some(now), of, spend, work)?;
            if again.0.to_sign.outcome == signed {
                return Ok(again);
            }
        }
        self.work_out_at(None, of, spend, work)
    }

    fn work_out_at(
        &self,
        now: Option<Now>,
        of: &OutcomeOf,
        spend: Spend,
        work: &OutcomeWork,
    ) -> Result<(OpenOutcome, Rehearsal)> {
        let mut how = Foreseeing {
            is_cancelled: &|| work.is_cancelled.load(Ordering::Relaxed),
            progress: &|now| *work.progress.lock().unwrap_or_else(PoisonError::into_inner) = now,
            ..Foreseeing::new(Depth::Whole, spend)
        };
        let (Foreseen { outcome, rehearsal }, before) = match of {
            OutcomeOf::Plan(new) => {
                how.answered = self.store.read(|conn| drafts::fresh(conn, &new.plan, None))?;
                let foreseen = self.foresee_at(now, new, &how)?;
                let before = self.store.read(|conn| drafts::of_earlier_version(conn, &foreseen.outcome))?;
                (foreseen, before.map(|it| it.without(&HashSet::new())))
            }
            OutcomeOf::Run { run } => self.with_waiting_run(run, |session| {
                how.answered =
                    self.store.read(|conn| drafts::fresh(conn, &session.log.state.start.plan, Some(run)))?;
                // What the run has done since would count as gone.
                let signed = session.authority.coverings().next().filter(|_| !session.log.state.has_acted);
                Ok((session.foresee(&how)?, signed.map(|it| it.outcome.without(&it.left_out))))
            })?,
        };
        let outcome = Indexed::from(outcome);
        let id = match self.store.read(|conn| awaiting_signatures(conn, &outcome))? {
            Some(id) => id,
            None => keep(self, outcome.into(), before.as_ref(), Some(&rehearsal))?.0,
        };
        let open = self.open_outcome(&OutcomeRef::Draft { id })?;
        Ok((open.ok_or_else(terms::stale)?, rehearsal))
    }

    /// The outcome of a new run of the whole plan, step by step.
    pub fn rehearse(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Rehearsal> {
        self.rehearse_at(None, plan, version, inputs)
    }

    /// The same, for the time of an earlier rehearsal.
    pub(crate) fn rehearse_at(
        &self,
        now: Option<Now>,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Rehearsal> {
        let new = NewRun { plan: plan.clone(), version, inputs: inputs.clone(), ..NewRun::default() };
        Ok(self.work_out_at(now, &OutcomeOf::Plan(new), Spend::WithinBudget, &OutcomeWork::default())?.1)
    }

    /// The concerns about what a waiting run goes on to do. Nothing is stored, and no other computer is asked.
    pub fn concerns(&self, run: &RunId) -> Result<Vec<Concern>> {
        let how = Foreseeing::new(Depth::AtHand, Spend::Nothing);
        let mut outcome = self.with_waiting_run(run, |session| session.foresee(&how))?.outcome;
        self.store.read(|conn| judge(conn, &mut outcome, None))?;
        Ok(outcome.concerns)
    }

    fn with_waiting_run<T>(&self, run: &RunId, work: impl FnOnce(&Session) -> Result<T>) -> Result<T> {
        Session::reading(self, run, Reading::Lean, |session| {
            if session.log.state.status.has_ended() || session.log.state.rolling_back {
                let message = "The run has ended or is being rolled back, so it has no outcome to come.";
                return Err(Error::bad_input(Code::NothingToApprove, message, "Look at the run."));
            }
            work(session)
        })
    }

    pub(crate) fn foresee_new(&self, new: &NewRun, how: &Foreseeing) -> Result<Foreseen> {
        self.foresee_at(None, new, how)
    }

    fn foresee_at(&self, now: Option<Now>, new: &NewRun, how: &Foreseeing) -> Result<Foreseen> {
        let (version, content, log, authority) = self.store.read(|conn| {
            let history = PlanHistory::load(conn, &new.plan)?;
            let version = history.version(new.version)?.clone();
            let content = history.content(conn, version.number)?;
            let folder = settings::folder_of(conn, &new.plan)?.ok_or_else(people::setup_needed)?;
            let start = RunStart {
                plan: new.plan.clone(),
                version: version.number,
                inputs: resolve_inputs(&content.inputs, &new.inputs).map_err(bad_inputs)?,
                folder: folder.to_string_lossy().into(),
                now,
                ..RunStart::default()
            };
            let scope = new.scope.as_ref().map(|chosen| whole_scope(&content, chosen)).transpose()?;
            let authority = Authority::unsigned(
                conn,
                self.toolbox(conn)?,
                scope,
                content.budget,
                self.data_folder.clone(),
            );
            Ok((version, content, self.unstarted(conn, start, new)?, authority))
        })?;
        let program = Program::new(&content, log.state.start.inputs.clone(), &authority.tools);
        if let Some(before) = &log.state.start.follows {
            program.vault.open_for(&self.data_folder, before, None, true)?;
        }
        let now = log.state.start.now.clone().filter(|_| References::has_time(&content));
        let mut foreseen = foresee(self, &version, program, log, authority, how)?;
        foreseen.rehearsal.binding.now = now;
        Ok(foreseen)
    }

    /// The log that a new run would begin with, with the work that it takes over.
    fn unstarted(&self, conn: &Db, start: RunStart, new: &NewRun) -> Result<RunLog> {
        let (again, now) = (new.again.as_ref(), conn.now());
        let before = run_before(self, conn, &start.plan, &start.inputs, &start.folder, again)?;
        let (asked_for, mut log) = (start.now.clone(), RunLog::unstarted(now, start));
        if let Some(before) = before
            && (again.is_some() || !(new.carry == Carry::StartOver || is_closed(self, conn, &before)?))
        {
            let Inheritance { kept, now: then, .. } = inheritance(self, conn, &before, again, new.carry)?;
            log.state.start.now = asked_for.or(then).or(log.state.start.now.take());
            kept.into_iter().for_each(|work| log.state.apply(now, RunEvent::WorkCarried(work)));
            log.state.start.follows = Some(before.id);
        }
        Ok(log)
    }
}

/// The newest outcome that more people have to sign and that looks at the time, and its time.
fn time_being_signed(conn: &Db, plan: &PlanId) -> Result<Option<(OutcomeId, Now)>> {
    let of = |held: &Held| {
        Some((held.approval.outcome()?.outcome.clone(), held.approval.terms.as_ref()?.now.clone()?))
    };
    Ok(partly_signed(conn, plan, None)?.iter().find_map(of))
}

/// Several people sign one outcome, so the later ones are given the first one's while its effects are the same.
fn awaiting_signatures(conn: &Db, now: &Indexed) -> Result<Option<OutcomeId>> {
    for held in partly_signed(conn, &now.plan, now.run.as_ref())? {
        if let Some(signed) = held.approval.outcome()
            && let Some(first) = outcomes::find(conn, &signed.outcome)?
            && (first.version, &first.inputs) == (now.version, &now.inputs)
            && first.still_holds(&HashSet::new(), now)
        {
            return Ok(Some(signed.outcome.clone()));
        }
    }
    Ok(None)
}
