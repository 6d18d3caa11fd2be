//! Deals with the times that have come.
//!
//! A time is recorded in the transaction that starts its run, so it fires once however many processes see it.

use super::job::{self, Job};
use super::{Event, Fate, Log, Passed, Schedules};
use crate::authority::approvals::{self, ApprovalState, clock};
use crate::features::contract::{SIGNERS_TURN, is_signers_turn};
use crate::plans::PlanHistory;
use crate::plans::requests::{self, RequestState};
use crate::record::Tx;
use crate::runs::{OwnedRun, Runs, StartOptions};
use crate::{Code, Error, ErrorKind, Result};
use countersign_model::id::{ApprovalId, ScheduleId};
use countersign_model::schedule::{IfMissed, Slot};
use jiff::{SignedDuration, Timestamp};

/// Whom the record names as asking for a scheduled run.
pub(super) const NAME: &str = "Schedule";
/// A time that is seen later than this was missed.
const GRACE: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default)]
pub(super) struct Tick {
    pub runs: Vec<OwnedRun>,
    /// The next moment at which a tick could find something to do.
    pub waking: Option<Timestamp>,
    /// Of the first schedule that could not be kept.
    pub problem: Option<Error>,
}

impl Schedules {
    /// Starts what is due, and records every other time that has passed. Drive the results.
    pub fn tick(&self) -> Result<Vec<OwnedRun>> {
        Ok(self.tick_and_look_ahead()?.runs)
    }

    pub(super) fn tick_and_look_ahead(&self) -> Result<Tick> {
        let mut tick = Tick::default();
        for id in self.home.store.read(Log::ids)? {
            let ticked = self.home.store.write(|tx| {
                let mut log = Log::load(tx, &id)?;
                let history = PlanHistory::load(tx, &log.plan)?;
                if !log.is_ticking() || history.archived {
                    return Ok((None, None));
                }
                self.rewind(tx, &mut log, None)?;
                let answered = self.follow_request(tx, &mut log, &history)?;
                let run = answered.or(self.fire(tx, &mut log, &history, false)?);
                let is_asking = log.recurrence.asks_each_time && log.asked().is_some();
                let soon = self.now.checked_add(SIGNERS_TURN).ok().filter(|_| is_asking);
                Ok((run, log.next().into_iter().chain(soon).min()))
            });
            match ticked {
                Ok((run, waking)) => {
                    tick.runs.extend(run);
                    tick.waking = tick.waking.into_iter().chain(waking).min();
                }
                // One damaged schedule must not stop the others.
                Err(error) => {
                    tracing::error!(schedule = %id, code = error.code, "a schedule could not be kept");
                    tick.problem.get_or_insert(error);
                }
            }
        }
        Ok(tick)
    }

    /// Answers the question whether a missed time is to be run now, or skips a time that waits. Drive the result.
    pub fn answer(&self, schedule: &ScheduleId, runs: bool) -> Result<Option<OwnedRun>> {
        self.write(schedule, |tx, log, _| {
            let due = log.asked().filter(|_| !log.recurrence.asks_each_time).or(log.waiting()).ok_or_else(
                || {
                    Error::bad_input(
                        Code::NotAsked,
                        "No missed time waits for an answer.",
                        "Look at the schedule again.",
                    )
                },
            )?;
            if !runs {
                return pass(tx, log, due, Fate::Declined).map(|()| None);
            }
            let continues = match job::at(tx, log, due)? {
                Job::Runs(continues) => continues,
                Job::Passes(Fate::Queued) => {
                    let message = "An earlier run of the plan has not finished.";
                    return Err(Error::refused(
                        Code::RunUnfinished,
                        message,
                        "Let it finish or cancel it, then try again.",
                    ));
                }
                Job::Passes(Fate::Undecided) => {
                    let message = "An earlier run has done things that this one would do too.";
                    return Err(Error::refused(
                        Code::JobUndecided,
                        message,
                        "Say first whether it is the same job or a new one.",
                    ));
                }
                Job::Passes(fate) => return pass(tx, log, due, fate).map(|()| None),
            };
            let standing = self.standing(tx, log, &PlanHistory::load(tx, &log.plan)?)?;
            let held =
                standing.map_err(|why| Error::refused(Code::ApprovalMissing, why, "Sign the schedule."))?;
            let run = self.start_under(tx, log, due, held.approval.id, continues)??;
            pass(tx, log, due, Fate::Started { run: run.id().into() }).map(|()| Some(run))
        })
    }

    /// Deals with the times that have come, or else with the one that waits. With `is_wanted` it is never too late.
    pub(super) fn fire(
        &self,
        tx: &Tx,
        log: &mut Log,
        history: &PlanHistory,
        is_wanted: bool,
    ) -> Result<Option<OwnedRun>> {
        let mut times = self.times_passed(log);
        let waiting = log.waiting().filter(|_| times.is_empty());
        times.extend(waiting);
        let Some((&due, earlier)) = times.split_last() else { return Ok(None) };
        if waiting.is_none() {
            self.stop_asking(tx, log)?;
        }
        let job = job::at(tx, log, due)?;
        if waiting.is_some() && matches!(&job, Job::Passes(fate) if Some(fate) == log.last_fate()) {
            return Ok(None);
        }
        let standing =
            (!log.recurrence.asks_each_time).then(|| self.standing(tx, log, history)).transpose()?;
        let standing = match standing.transpose() {
            Ok(standing) => standing,
            Err(reason) => {
                log.held(tx)?.iter().try_for_each(|held| held.note_expiry(tx))?;
                return pass_all(tx, log, &times, Fate::NotApproved { reason }).map(|()| None);
            }
        };
        pass_all(tx, log, earlier, Fate::Missed)?;
        let is_late = self.now.duration_since(due) > GRACE && !is_wanted;
        let if_missed = match Some(log.recurrence.if_missed).filter(|_| is_late) {
            // That choice is about a computer that was off.
            Some(IfMissed::Skip) if waiting.is_some() => Some(IfMissed::Ask),
            Some(IfMissed::Skip) => Some(IfMissed::Skip),
            _ if due.duration_since(times[0]) > clock::LONGEST_ABSENCE => Some(IfMissed::Ask),
            chosen => chosen,
        };
        let fate = match (if_missed, job, standing) {
            (Some(IfMissed::Skip), ..) => Fate::Missed,
            (_, Job::Passes(fate), _) => fate,
            (Some(IfMissed::Ask), _, Some(_)) => Fate::Asked,
            (_, Job::Runs(continues), Some(held)) => {
                return self.start(tx, log, due, held.approval.id, continues);
            }
            (_, Job::Runs(continues), None) => {
                requests::open(
                    tx,
                    &log.plan,
                    history.latest().number,
                    NAME,
                    &log.recurrence.typed_inputs(due),
                )?;
                pass(tx, log, due, Fate::Asked)?;
                return job::choose(tx, log, due, continues).map(|()| None);
            }
        };
        pass(tx, log, due, fate).map(|()| None)
    }

    /// For a schedule that asks each time: acts on the answer to its request, if there is one by now.
    fn follow_request(&self, tx: &Tx, log: &mut Log, history: &PlanHistory) -> Result<Option<OwnedRun>> {
        let Some(due) = log.asked().filter(|_| log.recurrence.asks_each_time) else { return Ok(None) };
        let answer = approvals::newest_single(tx, &log.plan)?.filter(|held| held.signed_at >= log.asked_at);
        let fate = match answer.map(|held| (held.runs.first().cloned(), held.state(history, tx.now()), held))
        {
            Some((Some(run), ..)) => Fate::Started { run },
            Some((None, ApprovalState::Live, held)) => {
                let is_ready = held.signatures.iter().all(|it| !is_signers_turn(it.signed_at, tx.now()));
                return match job::at(tx, log, due)? {
                    Job::Runs(continues) if is_ready => self.start(tx, log, due, held.approval.id, continues),
                    Job::Runs(_) | Job::Passes(Fate::Queued) => Ok(None),
                    Job::Passes(fate) => pass(tx, log, due, fate).map(|()| None),
                };
            }
            _ if requests::find_open(tx, &log.plan)?.is_some() => return Ok(None),
            _ => Fate::Declined,
        };
        pass(tx, log, due, fate).map(|()| None)
    }

    /// Starts the run, or records why the gate would not.
    fn start(
        &self,
        tx: &Tx,
        log: &mut Log,
        due: Timestamp,
        approval: ApprovalId,
        continues: bool,
    ) -> Result<Option<OwnedRun>> {
        match self.start_under(tx, log, due, approval, continues).flatten() {
            Ok(run) => pass(tx, log, due, Fate::Started { run: run.id().into() }).map(|()| Some(run)),
            Err(error) if error.kind == ErrorKind::Failed => Err(error),
            Err(refusal) => pass(tx, log, due, Fate::NotApproved { reason: refusal.message }).map(|()| None),
        }
    }

    fn start_under(
        &self,
        tx: &Tx,
        log: &mut Log,
        due: Timestamp,
        approval: ApprovalId,
        continues: bool,
    ) -> Result<Result<OwnedRun>> {
        job::choose(tx, log, due, continues)?;
        let options = StartOptions {
            approval: Some(approval),
            inputs: log.recurrence.typed_inputs(due),
            by: Some(NAME.into()),
            slot: Some(Slot { schedule: log.id.clone(), due }),
            ..StartOptions::default()
        };
        Runs::of(&self.home).start_in(tx, &log.plan, &options)
    }

    fn times_passed(&self, log: &Log) -> Vec<Timestamp> {
        log.times_after(log.cursor).take_while(|time| *time <= self.now).collect()
    }

    /// Takes back the times that were passed while the clock was ahead. If a run or a person was among them, the
    /// clock may as well be behind now, so that takes the word of a person, `by`.
    pub(super) fn rewind(&self, tx: &Tx, log: &mut Log, by: Option<String>) -> Result<()> {
        let is_ahead = |time: Timestamp| time.duration_since(self.now) > GRACE;
        // A schedule that asks each time has a person's word for every run.
        let has_word = by.is_some() || log.recurrence.asks_each_time;
        if !is_ahead(log.cursor) || is_ahead(log.floor) && !has_word {
            return Ok(());
        }
        let to = match is_ahead(log.floor) {
            true => self.now,
            false => log.cursor_before(self.now).max(log.floor),
        };
        self.stop_asking(tx, log)?;
        log.append(tx, Event::Rewound { to, by })
    }

    /// Records the times that no tick has seen, before a change that would otherwise lose them.
    pub(super) fn let_pass(&self, tx: &Tx, log: &mut Log, fate: Fate) -> Result<()> {
        self.stop_asking(tx, log)?;
        if log.is_ticking() { pass_all(tx, log, &self.times_passed(log), fate) } else { Ok(()) }
    }

    fn stop_asking(&self, tx: &Tx, log: &mut Log) -> Result<()> {
        let Some(due) = log.asked().or(log.waiting()) else { return Ok(()) };
        if log.last_fate() == Some(&Fate::Queued) {
            return pass(tx, log, due, Fate::Overlapped);
        }
        if requests::find_open(tx, &log.plan)?.is_some_and(|open| open.asked_by == NAME) {
            requests::close(tx, &log.plan, RequestState::Replaced, NAME, "")?;
        }
        pass(tx, log, due, Fate::Unanswered)
    }
}

fn pass(tx: &Tx, log: &mut Log, due: Timestamp, fate: Fate) -> Result<()> {
    pass_all(tx, log, &[due], fate)
}

fn pass_all(tx: &Tx, log: &mut Log, times: &[Timestamp], fate: Fate) -> Result<()> {
    let (Some(&first), Some(&due)) = (times.first(), times.last()) else { return Ok(()) };
    log.append(
        tx,
        Event::Passed(Passed { first, due, times: times.len().try_into().unwrap_or(u32::MAX), fate }),
    )
}
