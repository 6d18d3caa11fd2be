//! Plans that run at set times, under a standing approval or by asking each time.
//!
//! A schedule is its events and nothing else. It decides when to ask the gate, and never what may run.

mod job;
mod log;
mod propose;
mod sign;
mod tick;
mod timetable;
mod view;

pub use job::JobQuestion;
pub(crate) use job::chosen_job;
pub use log::{Fate, Passed};
pub use propose::Outcome;
pub(crate) use propose::{outcome, propose};
pub use sign::{Allowance, ScheduleRequest};
pub(crate) use timetable::Timetable;
pub use view::{Attention, AttentionKind, NextTime, PastTime, ScheduleState, ScheduleView, TimingPreview};

use crate::authority::people;
use crate::home::Home;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx};
use crate::runs::executor::start::{bad_inputs, require_runnable};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::plan::resolve_inputs;
use countersign_model::problem::Problem;
use countersign_model::schedule::{Recurrence, Timing};
use jiff::Timestamp;
use log::{Event, Log};

/// A data folder's schedules, at one moment.
pub struct Schedules {
    home: Home,
    now: Timestamp,
}

/// This computer's time zone.
pub fn local_zone() -> String {
    jiff::tz::TimeZone::system().iana_name().unwrap_or("UTC").into()
}

/// A problem with the times, as an error.
pub fn bad_timing(problem: Problem) -> Error {
    Error::bad_input(Code::Timing, problem.message, problem.hint)
}

impl Schedules {
    pub(crate) fn of(home: &Home) -> Self {
        Self { home: home.clone(), now: home.now() }
    }

    /// The same at another moment. The gate keeps its own clock, so this runs nothing early or after its approval.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Gives the new schedule's id. Unless it asks each time, nothing runs until it is [signed](Self::sign).
    pub fn add(&self, plan: &PlanId, recurrence: &Recurrence) -> Result<ScheduleId> {
        self.home.store.write(|tx| {
            let recurrence = self.checked(tx, plan, recurrence)?;
            Log::create(tx, plan, recurrence, people::author(tx)?, self.now, false)
        })
    }

    /// Changes a schedule, or accepts a proposed one. What its approval does not cover needs a new signature.
    pub fn change(&self, schedule: &ScheduleId, recurrence: &Recurrence) -> Result<()> {
        self.write(schedule, |tx, log, by| {
            let recurrence = self.checked(tx, &log.plan, recurrence)?;
            let was = &log.recurrence;
            let starts_afresh = log.is_proposal
                || was.timing != recurrence.timing
                || was.asks_each_time != recurrence.asks_each_time;
            if starts_afresh {
                self.let_pass(tx, log, Fate::Missed)?;
            }
            if recurrence.asks_each_time {
                log.withdraw_approval(tx, &by)?;
            }
            log.append(tx, Event::Changed { recurrence, by, since: starts_afresh.then_some(self.now) })
        })
    }

    /// Times that pass while it is paused are not made up.
    pub fn set_paused(&self, schedule: &ScheduleId, paused: bool) -> Result<()> {
        self.write(schedule, |tx, log, by| match (log.is_paused, paused) {
            (false, true) => {
                self.let_pass(tx, log, Fate::Missed).and_then(|()| log.append(tx, Event::Paused { by }))
            }
            (true, false) => log.append(tx, Event::Resumed { by, since: self.now }),
            _ => Ok(()),
        })
    }

    /// Ends a schedule and withdraws its approval, or declines a proposed one.
    pub fn remove(&self, schedule: &ScheduleId) -> Result<()> {
        self.write(schedule, |tx, log, by| {
            self.let_pass(tx, log, Fate::Missed)?;
            log.withdraw_approval(tx, &by)?;
            log.append(tx, Event::Removed { by })
        })
    }

    /// Takes the news that this run failed out of the inbox.
    pub fn dismiss(&self, schedule: &ScheduleId, run: &RunId) -> Result<()> {
        self.write(schedule, |tx, log, by| log.append(tx, Event::Dismissed { run: run.into(), by }))
    }

    fn write<T>(
        &self,
        schedule: &ScheduleId,
        work: impl FnOnce(&Tx, &mut Log, String) -> Result<T>,
    ) -> Result<T> {
        self.home.store.write(|tx| {
            let mut log = Log::load(tx, schedule)?;
            if log.is_removed {
                return Err(Error::bad_input(
                    Code::ScheduleRemoved,
                    "The schedule was removed.",
                    "Add a new one.",
                ));
            }
            self.rewind(tx, &mut log, None)?;
            work(tx, &mut log, people::author(tx)?)
        })
    }

    fn checked(&self, conn: &Db, plan: &PlanId, recurrence: &Recurrence) -> Result<Recurrence> {
        let history = PlanHistory::load(conn, plan)?;
        let content = history.content(conn, history.latest().number)?;
        require_runnable(&history, &content)?;
        let recurrence =
            Recurrence { timing: recurrence.timing.checked().map_err(bad_timing)?, ..recurrence.clone() };
        let next = next_time(&recurrence.timing, self.now)?;
        for (name, rule) in &recurrence.inputs {
            let input = content.inputs.iter().find(|input| input.name == *name);
            input.iter().try_for_each(|input| rule.check(input)).map_err(bad_inputs)?;
        }
        resolve_inputs(&content.inputs, &recurrence.typed_inputs(next)).map_err(bad_inputs)?;
        Ok(recurrence)
    }
}

fn next_time(timing: &Timing, now: Timestamp) -> Result<Timestamp> {
    let has_passed =
        || Error::bad_input(Code::Timing, "That time has passed.", "Choose one that is still to come.");
    timing.times_after(now).next().ok_or_else(has_passed)
}
