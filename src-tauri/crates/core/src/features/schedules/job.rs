//! Whether a time goes on with an earlier run's job, or begins a new one.
//!
//! Only a person knows: the same payment may be last month's, which must not be made again, or this month's, which must.

use super::{Event, Fate, Log, Schedules};
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::plans::PlanHistory;
use crate::record::{Db, Tx, run_rows, streams};
use crate::runs::{OwnedRun, Reading, RunLog};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::plan::{Args, Outline, resolve_inputs};
use countersign_model::run::{Earlier, RunStatus};
use countersign_model::schedule::IfFailed;
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

const MOST_SHOWN: usize = 5;

/// An earlier run has done things that the schedule's next run would do too.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct JobQuestion {
    pub run: RunId,
    pub message: String,
    /// The first few things that it did.
    pub done: Vec<String>,
    pub done_count: u32,
    /// Whether it left work undone.
    pub is_unfinished: bool,
    /// The time has come, so its run starts with the answer.
    pub is_due: bool,
    /// The answer, once there is one.
    pub continues: Option<bool>,
}

/// What a time can do.
pub(super) enum Job {
    /// Whether it continues the last run's job.
    Runs(bool),
    /// It waits, or has nothing left to do.
    Passes(Fate),
}

fn answer_key(schedule: &ScheduleId, run: &RunId) -> String {
    format!("job/{schedule}/{run}")
}

impl Schedules {
    /// Says whether the schedule's next run continues the job of `run`, and so skips what that did, or does
    /// everything anew. A time that waited for the answer starts now: drive the result.
    pub fn answer_job(
        &self,
        signer: &Signer,
        schedule: &ScheduleId,
        run: &RunId,
        continues: bool,
    ) -> Result<Option<OwnedRun>> {
        self.write(schedule, |tx, log, _| {
            if question(tx, log)?.is_none_or(|question| question.run != *run) {
                let message = "The schedule does not ask about that run.";
                return Err(Error::bad_input(Code::NotAsked, message, "Look at the schedule again."));
            }
            settings::put(tx, signer, &answer_key(schedule, run), Some(&continues))?;
            let history = PlanHistory::load(tx, &log.plan)?;
            if log.waiting().is_some() && !history.archived {
                self.fire(tx, log, &history, true)
            } else {
                Ok(None)
            }
        })
    }
}

pub(super) fn at(conn: &Db, log: &Log, due: Timestamp) -> Result<Job> {
    if run_rows::open_run_of(conn, &log.plan)?.is_some() {
        return Ok(Job::Passes(Fate::Queued));
    }
    let Some(earlier) = earlier_job(conn, log, due)? else { return Ok(Job::Runs(false)) };
    Ok(match earlier.answer_in_advance(log).or(earlier.answer) {
        None => Job::Passes(Fate::Undecided),
        Some(false) => Job::Runs(false),
        Some(true) if earlier.is_unfinished => Job::Runs(true),
        Some(true) => Job::Passes(Fate::DoneByHand { run: earlier.run }),
    })
}

/// What is asked about the time that waits, or else about the next.
pub(super) fn question(conn: &Db, log: &Log) -> Result<Option<JobQuestion>> {
    let is_requested = log.recurrence.asks_each_time && log.asked().is_some();
    if log.is_proposal || log.is_removed || is_requested || run_rows::open_run_of(conn, &log.plan)?.is_some()
    {
        return Ok(None);
    }
    let Some(due) = log.waiting().or(log.asked()).or_else(|| log.next()) else { return Ok(None) };
    let Some(earlier) = earlier_job(conn, log, due)?.filter(|it| it.answer_in_advance(log).is_none()) else {
        return Ok(None);
    };
    let timing = &log.recurrence.timing;
    let news = match (earlier.is_by_hand, timing.show(earlier.time)) {
        (true, time) => format!("It was run by hand on {time}."),
        (false, time) => format!("The run of {time} did not complete."),
    };
    Ok(Some(JobQuestion {
        message: format!("{news} Is the run of {} the same job, or a new one?", timing.show(due)),
        done_count: earlier.done.len().try_into().unwrap_or(u32::MAX),
        done: earlier.done.into_iter().take(MOST_SHOWN).map(|work| work.sentence).collect(),
        is_unfinished: earlier.is_unfinished,
        is_due: log.waiting().is_some(),
        continues: earlier.answer,
        run: earlier.run,
    }))
}

/// Records what the run that is about to start, or to be approved, makes of the job's last run.
pub(super) fn choose(tx: &Tx, log: &mut Log, due: Timestamp, continues: bool) -> Result<()> {
    let (inputs, folder) = job_of(tx, log, due)?;
    match last_incomplete(tx, &log.plan, &inputs, &folder)? {
        Some(run) => log.append(tx, Event::JobChosen { run, continues }),
        None => Ok(()),
    }
}

/// The job's last run and whether the next continues it, from that choice until the schedule's next event.
pub(crate) fn chosen_job(
    conn: &Db,
    plan: &PlanId,
    inputs: &Args,
    folder: &str,
) -> Result<Option<(RunId, bool)>> {
    let Some(last) = last_incomplete(conn, plan, inputs, folder)? else { return Ok(None) };
    for id in Log::ids(conn)? {
        if let Some(Event::JobChosen { run, continues }) = Log::last_event(conn, &id)?
            && run == last
        {
            return Ok(Some((run, continues)));
        }
    }
    Ok(None)
}

fn last_incomplete(conn: &Db, plan: &PlanId, inputs: &Args, folder: &str) -> Result<Option<RunId>> {
    let last = |run: &RunId| {
        Ok(Some((run_rows::status(conn, run)? != Some(RunStatus::Completed)).then(|| run.to_owned())))
    };
    run_rows::find_in_job(conn, plan, inputs, folder, last).map(Option::flatten)
}

/// The inputs and the working folder of the run at `due`.
fn job_of(conn: &Db, log: &Log, due: Timestamp) -> Result<(Args, String)> {
    let history = PlanHistory::load(conn, &log.plan)?;
    let inputs = history.content(conn, history.latest().number)?.inputs;
    let inputs = resolve_inputs(&inputs, &log.recurrence.typed_inputs(due)).unwrap_or_default();
    Ok((inputs, settings::folder_of(conn, &log.plan)?.unwrap_or_default().to_string_lossy().into()))
}

struct EarlierJob {
    run: RunId,
    time: Timestamp,
    is_by_hand: bool,
    is_unfinished: bool,
    /// The effects that still stand. Never empty.
    done: Vec<Earlier>,
    answer: Option<bool>,
}

impl EarlierJob {
    /// It is a part of the standing approval, which cannot have foreseen a run by hand.
    fn answer_in_advance(&self, log: &Log) -> Option<bool> {
        match log.recurrence.if_failed {
            _ if self.is_by_hand || log.recurrence.asks_each_time => None,
            IfFailed::Ask => None,
            IfFailed::Continue => Some(true),
            IfFailed::NewJob => Some(false),
        }
    }
}

/// With the inputs of `due`: the last run if it is unfinished, or one that was made by hand since the last time.
fn earlier_job(conn: &Db, log: &Log, due: Timestamp) -> Result<Option<EarlierJob>> {
    let (inputs, folder) = job_of(conn, log, due)?;
    let mut is_last = true;
    run_rows::find_in_job(conn, &log.plan, &inputs, &folder, |run| {
        let is_last = std::mem::take(&mut is_last);
        let is_new = streams::first_seq(conn, &format!("{}{run}", run_rows::PREFIX))? > log.settled_seq;
        if !is_last && !is_new {
            return Ok(Some(None));
        }
        let slot = scheduled_time(conn, log, run)?;
        let is_new_by_hand = is_new && slot.is_none();
        if !is_new_by_hand && (!is_last || run_rows::status(conn, run)? == Some(RunStatus::Completed)) {
            return Ok(None);
        }
        let earlier = RunLog::load(conn, run)?;
        let is_unfinished = is_last && earlier.state.status != RunStatus::Completed;
        if !is_unfinished && !is_new_by_hand {
            return Ok(None);
        }
        let mut done = Earlier::left_by(run, &earlier.state, &Outline::new(&earlier.version(conn)?.1));
        done.retain(|work| !work.is_read());
        let answer = settings::get(conn, &answer_key(&log.id, run))?;
        let (time, is_by_hand) = (slot.unwrap_or(earlier.state.started_at), slot.is_none());
        let job = EarlierJob { run: run.into(), time, is_by_hand, is_unfinished, done, answer };
        Ok((!job.done.is_empty()).then_some(Some(job)))
    })
    .map(Option::flatten)
}

/// The time of a schedule that the run was for. A retry is for the time of the run that it follows.
fn scheduled_time(conn: &Db, log: &Log, run: &RunId) -> Result<Option<Timestamp>> {
    let mut next = Some(run.to_owned());
    while let Some(run) = next {
        let start = RunLog::replay(conn, &run, Reading::First(1), &mut |_, _| Ok(()))?.state.start;
        if let Some(due) = start.slot.map(|slot| slot.due).or_else(|| log.time_of(&run)) {
            return Ok(Some(due));
        }
        next = start.follows;
    }
    Ok(None)
}
