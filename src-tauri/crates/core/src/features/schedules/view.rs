//! Schedules as people see them.

use super::{Fate, JobQuestion, Log, Passed, Schedules, bad_timing, job, next_time};
use crate::Result;
use crate::authority::approvals::Held;
use crate::plans::PlanHistory;
use crate::record::{Db, ownership, run_rows};
use crate::runs::ApprovalView;
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::plan::Budget;
use countersign_model::risk::Risk;
use countersign_model::run::RunStatus;
use countersign_model::schedule::{Recurrence, Timing};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use specta::Type;

const NEXT_TIMES: usize = 5;
const PAST_TIMES: usize = 100;
const WARNING: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ScheduleView {
    pub schedule: ScheduleId,
    pub plan: PlanId,
    pub title: String,
    pub risk: Risk,
    pub added_by: String,
    pub recurrence: Recurrence,
    /// "Every weekday at 09:00".
    pub words: String,
    pub state: ScheduleState,
    /// What a person has to do or should know. It shows in the inbox.
    pub attention: Option<Attention>,
    /// What is asked about the next run, also once it has been answered.
    pub question: Option<JobQuestion>,
    /// Up to five.
    pub next: Vec<NextTime>,
    pub approval: Option<ApprovalView>,
    /// What that approval allows each run.
    pub budget: Option<Budget>,
    /// The last hundred, newest first.
    pub past: Vec<PastTime>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScheduleState {
    /// An agent suggests it.
    Proposed,
    Active,
    /// It runs nothing until it is signed, or signed again.
    NeedsSignature,
    /// A person paused it, or archived its plan.
    Paused,
    /// It has no more times.
    Finished,
    Removed,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Attention {
    pub kind: AttentionKind,
    pub message: String,
    /// The run that it is about.
    pub run: Option<RunId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AttentionKind {
    Proposed,
    NeedsSignature,
    Missed,
    RunFailed,
    RunningOut,
    /// A time waits for an earlier run, which waits for a person.
    HeldUp,
    /// See [`ScheduleView::question`].
    WhichJob,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct NextTime {
    #[specta(type = String)]
    pub at: Timestamp,
    /// On the schedule's own clocks.
    pub local: String,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct PastTime {
    pub passed: Passed,
    /// When, on the schedule's own clocks.
    pub local: String,
    /// What became of it, as a sentence.
    pub message: String,
    /// Of its run.
    pub status: Option<RunStatus>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TimingPreview {
    pub words: String,
    pub next: Vec<NextTime>,
}

impl Schedules {
    /// All that have not been removed, the next to run first.
    pub fn list(&self) -> Result<Vec<ScheduleView>> {
        let mut views = self.home.store.read(|conn| {
            let logs = Log::ids(conn)?.iter().map(|id| Log::load(conn, id)).collect::<Result<Vec<_>>>()?;
            logs.into_iter()
                .filter(|log| !log.is_removed)
                .map(|log| self.view(conn, log))
                .collect::<Result<Vec<_>>>()
        })?;
        views.sort_by_key(|view| view.next.first().map_or(Timestamp::MAX, |next| next.at));
        Ok(views)
    }

    pub fn get(&self, schedule: &ScheduleId) -> Result<ScheduleView> {
        self.home.store.read(|conn| self.view(conn, Log::load(conn, schedule)?))
    }

    /// The times in words and the next five of them, or what is wrong with them.
    pub fn preview(&self, timing: &Timing) -> Result<TimingPreview> {
        let timing = timing.checked().map_err(bad_timing)?;
        next_time(&timing, self.now)?;
        Ok(TimingPreview { words: timing.in_words(), next: shown(&timing, timing.times_after(self.now)) })
    }

    fn view(&self, conn: &Db, log: Log) -> Result<ScheduleView> {
        let (history, timing) = (PlanHistory::load(conn, &log.plan)?, &log.recurrence.timing);
        let standing =
            (!log.recurrence.asks_each_time).then(|| self.standing(conn, &log, &history)).transpose()?;
        let held = log.held(conn)?.filter(|_| standing.is_some());
        let is_unmended = |held: &Held, at: Timestamp| held.signatures.iter().all(|it| it.signed_at < at);
        let lacks = standing.and_then(|standing| match standing {
            Ok(held) => log.refusal.clone().filter(|(at, _)| is_unmended(&held, *at)).map(|(_, why)| why),
            Err(why) => Some(why),
        });
        let state = match () {
            _ if log.is_removed => ScheduleState::Removed,
            _ if log.is_proposal => ScheduleState::Proposed,
            _ if log.next().is_none() && log.asked().or(log.waiting()).is_none() => ScheduleState::Finished,
            _ if log.is_paused || history.archived => ScheduleState::Paused,
            _ if lacks.is_some() => ScheduleState::NeedsSignature,
            _ => ScheduleState::Active,
        };
        let past = log.past().take(PAST_TIMES).map(|passed| self.past_time(conn, timing, &passed));
        let past = past.collect::<Result<Vec<_>>>()?;
        let note = |kind, message| Attention { kind, message, run: None };
        let missed = log.asked().filter(|_| !log.recurrence.asks_each_time);
        // A damaged run is for the inbox to report, and must not hide the schedules.
        let (question, held_up) = (job::question(conn, &log).unwrap_or_default(), self.held_up(conn, &log)?);
        let which_job = question.as_ref().filter(|it| it.continues.is_none()).map(|it| Attention {
            kind: AttentionKind::WhichJob,
            message: it.message.clone(),
            run: Some(it.run.clone()),
        });
        let attention = match state {
            ScheduleState::Proposed => {
                Some(note(AttentionKind::Proposed, format!("{} proposes it.", log.added_by)))
            }
            ScheduleState::NeedsSignature => lacks.map(|why| note(AttentionKind::NeedsSignature, why)),
            ScheduleState::Finished | ScheduleState::Paused => failure(&log, &past),
            ScheduleState::Active => held_up
                .or(which_job)
                .or(missed.map(|due| {
                    note(AttentionKind::Missed, format!("The run of {} was missed.", timing.show(due)))
                }))
                .or_else(|| failure(&log, &past).filter(|_| question.is_none()))
                .or_else(|| Some(note(AttentionKind::RunningOut, self.running_out(timing, held.as_ref()?)?))),
            _ => None,
        };
        Ok(ScheduleView {
            title: history.latest().title.clone(),
            risk: history.latest().risk,
            words: timing.in_words(),
            next: shown(timing, log.times_after(self.now)),
            budget: held.as_ref().and_then(|held| Some(held.approval.terms.as_ref()?.budget)),
            approval: held.map(|held| ApprovalView::new(&held, &history, conn.now())),
            state,
            attention,
            question,
            past,
            schedule: log.id,
            plan: log.plan,
            added_by: log.added_by,
            recurrence: log.recurrence,
        })
    }

    /// A run that is under way needs nobody, so a time that waits for it is no news.
    fn held_up(&self, conn: &Db, log: &Log) -> Result<Option<Attention>> {
        let Some(due) = log.waiting() else { return Ok(None) };
        let run = run_rows::open_run_of(conn, &log.plan)?
            .filter(|run| !ownership::is_owned(&self.home.data_folder, run));
        let time = log.recurrence.timing.show(due);
        Ok(run.map(|run| Attention {
            kind: AttentionKind::HeldUp,
            message: format!("The run of {time} cannot start until an earlier run is finished or settled."),
            run: Some(run),
        }))
    }

    /// Warns a week before the first time that the approval does not cover, or one run before if that is sooner.
    fn running_out(&self, timing: &Timing, held: &Held) -> Option<String> {
        let is_near =
            |(covered, time): &(u32, Timestamp)| *covered <= 1 || time.duration_since(self.now) <= WARNING;
        let mut near = (0..).zip(timing.times_after(self.now)).take_while(is_near);
        let (_, first) =
            near.find(|(covered, time)| *covered >= held.runs_left() || *time >= held.approval.expires)?;
        Some(format!("Its approval runs out before the run of {}.", timing.show(first)))
    }

    fn past_time(&self, conn: &Db, timing: &Timing, passed: &Passed) -> Result<PastTime> {
        let mut status = None;
        let message = match &passed.fate {
            Fate::Started { run } => {
                let recorded = run_rows::status(conn, run)?;
                status =
                    recorded.map(|recorded| ownership::true_status(&self.home.data_folder, run, recorded));
                "A run was started.".into()
            }
            Fate::Missed => "Missed: Countersign was not running.".into(),
            Fate::Overlapped => "Skipped: an earlier run of the plan had not finished.".into(),
            Fate::NotApproved { reason } => format!("Not run. {reason}"),
            Fate::Queued => "It waits for an earlier run of the plan to finish.".into(),
            Fate::DoneByHand { .. } => "Not run again: it had been done by hand.".into(),
            Fate::Asked | Fate::Undecided => "It waits for an answer in the inbox.".into(),
            Fate::Declined => "Not run: the answer was no.".into(),
            Fate::Unanswered => "Not run: nobody answered in time.".into(),
        };
        let local = match passed.times {
            1 => timing.show(passed.due),
            times => format!("{times} times, {} to {}", timing.show(passed.first), timing.show(passed.due)),
        };
        Ok(PastTime { passed: passed.clone(), local, message, status })
    }
}

fn shown(timing: &Timing, times: impl Iterator<Item = Timestamp>) -> Vec<NextTime> {
    times.take(NEXT_TIMES).map(|at| NextTime { at, local: timing.show(at) }).collect()
}

/// Nobody watched the last run, so its failure is news until someone dismisses it.
fn failure(log: &Log, past: &[PastTime]) -> Option<Attention> {
    let last = past.iter().find(|time| time.status.is_some())?;
    let Fate::Started { run } = &last.passed.fate else { return None };
    let has_failed = matches!(last.status, Some(RunStatus::Failed | RunStatus::RolledBack));
    (has_failed && log.dismissed.as_ref() != Some(run)).then(|| Attention {
        kind: AttentionKind::RunFailed,
        message: format!("The run of {} did not complete.", last.local),
        run: Some(run.clone()),
    })
}
