//! A schedule's events, and the state that they give.

use crate::authority::approvals::{self, Held};
use crate::record::{self, Db, Tx, events, streams};
use crate::{Code, Error, Result};
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::schedule::{Recurrence, Timing};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;

const PREFIX: &str = "schedule:";

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    #[serde(rename = "schedule_added")]
    Added { plan: PlanId, recurrence: Recurrence, by: String, since: Timestamp, is_proposal: bool },
    /// With `since`, only times after it count.
    #[serde(rename = "schedule_changed")]
    Changed { recurrence: Recurrence, by: String, since: Option<Timestamp> },

    #[serde(rename = "schedule_paused")]
    Paused { by: String },
    #[serde(rename = "schedule_resumed")]
    Resumed { by: String, since: Timestamp },
    #[serde(rename = "schedule_removed")]
    Removed { by: String },
    #[serde(rename = "failure_dismissed")]
    Dismissed { run: RunId, by: String },
    #[serde(rename = "time_passed")]
    Passed(Passed),
    /// The run that is about to start continues this one's job, or leaves it behind.
    #[serde(rename = "job_chosen")]
    JobChosen { run: RunId, continues: bool },
    /// The times after `to` had been passed by a clock that was ahead. Those that were not run count again.
    #[serde(rename = "schedule_rewound")]
    Rewound { to: Timestamp, by: Option<String> },
}

/// One time, or several in a row, and what became of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Passed {
    #[specta(type = String)]
    pub first: Timestamp,
    /// The last of them.
    #[specta(type = String)]
    pub due: Timestamp,
    pub times: u32,
    pub fate: Fate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fate {
    Started {
        run: RunId,
    },
    /// Neither the window nor a worker was running.
    Missed,
    /// An earlier run of the plan had not finished.
    Overlapped,
    NotApproved {
        reason: String,
    },
    /// A person is being asked. One of the other fates follows.
    Asked,
    Declined,
    /// The next time came first, or the schedule was changed.
    Unanswered,
    /// It waits for an earlier run of the plan to finish. One of the other fates follows.
    Queued,
    /// It waits to hear whether it continues an earlier run's job. One of the other fates follows.
    Undecided,
    /// A person said that their own run was this time's job.
    DoneByHand {
        run: RunId,
    },
}

impl Fate {
    fn is_done(&self) -> bool {
        matches!(self, Self::Started { .. } | Self::DoneByHand { .. })
    }
}

#[derive(Default)]
pub(super) struct Log {
    pub id: ScheduleId,
    pub plan: PlanId,
    pub recurrence: Recurrence,
    pub added_by: String,
    /// Every time up to this one has been dealt with.
    pub cursor: Timestamp,
    /// The last time at which a run or a person moved it on. It goes back past this only on a person's word.
    pub floor: Timestamp,
    /// The event that did so. A run by hand after it may be the next time's job.
    pub settled_seq: i64,
    /// It waits to be accepted.
    pub is_proposal: bool,
    /// The times that were proposed, and those that were then accepted.
    pub proposed: Option<(Timing, Option<Timing>)>,
    pub is_paused: bool,
    pub is_removed: bool,
    /// When and why a time was last refused, unless there has been a run since.
    pub refusal: Option<(Timestamp, String)>,
    pub dismissed: Option<RunId>,
    /// Oldest first, as they were recorded.
    passed: Vec<Passed>,
    /// When the last question was recorded, by the real clock.
    pub asked_at: Timestamp,
}

impl Log {
    /// Gives the id.
    pub(super) fn create(
        tx: &Tx,
        plan: &PlanId,
        recurrence: Recurrence,
        by: String,
        since: Timestamp,
        is_proposal: bool,
    ) -> Result<ScheduleId> {
        let mut log = Self { id: record::new_id("schedule")?, ..Self::default() };
        log.append(tx, Event::Added { plan: plan.into(), recurrence, by, since, is_proposal })?;
        Ok(log.id)
    }

    pub(super) fn ids(conn: &Db) -> Result<Vec<ScheduleId>> {
        streams::under(conn, PREFIX)
    }

    pub(super) fn load(conn: &Db, id: &ScheduleId) -> Result<Self> {
        let mut log = Self { id: id.into(), ..Self::default() };
        events::follow(conn, &format!("{PREFIX}{id}"), 0, |it| {
            log.apply(it.seq, it.at, it.event);
            Ok(())
        })?;
        if log.plan.is_empty() {
            let hint = "Choose one from the list of schedules.";
            return Err(Error::bad_input(
                Code::UnknownSchedule,
                format!("There is no schedule “{id}”."),
                hint,
            ));
        }
        Ok(log)
    }

    pub(super) fn last_event(conn: &Db, id: &ScheduleId) -> Result<Option<Event>> {
        let stream = format!("{PREFIX}{id}");
        let (last, _) = streams::last(conn, &stream)?;
        Ok(events::read(conn, &stream, last - 1)?.pop().map(|it| it.event))
    }

    pub(super) fn append(&mut self, tx: &Tx, event: Event) -> Result<()> {
        let at = tx.now();
        let seq = events::append_at(tx, &format!("{PREFIX}{}", self.id), at, &event)?;
        self.apply(seq, at, event);
        Ok(())
    }

    fn apply(&mut self, seq: i64, at: Timestamp, event: Event) {
        match event {
            Event::Added { plan, recurrence, by, since, is_proposal } => {
                self.proposed = is_proposal.then(|| (recurrence.timing.clone(), None));
                (self.plan, self.recurrence, self.added_by) = (plan, recurrence, by);
                (self.cursor, self.floor, self.settled_seq, self.is_proposal) =
                    (since, since, seq, is_proposal);
            }
            Event::Changed { recurrence, since, .. } => {
                if let Some((_, accepted)) = &mut self.proposed {
                    accepted.get_or_insert(recurrence.timing.clone());
                }
                (self.recurrence, self.is_proposal) = (recurrence, false);
                since.into_iter().for_each(|since| self.move_on(since));
            }

            Event::Paused { .. } => self.is_paused = true,
            Event::Resumed { since, .. } => {
                self.is_paused = false;
                self.move_on(since);
            }
            Event::Removed { .. } => self.is_removed = true,
            Event::Dismissed { run, .. } => self.dismissed = Some(run),
            Event::Passed(passed) => self.pass(seq, at, passed),
            Event::JobChosen { .. } => {}
            Event::Rewound { to, .. } => {
                self.passed.retain(|passed| passed.due <= to || passed.fate.is_done());
                (self.cursor, self.floor, self.refusal) = (to, self.floor.min(to), None);
            }
        }
    }

    fn move_on(&mut self, to: Timestamp) {
        (self.cursor, self.floor) = (self.cursor.max(to), self.floor.max(to));
    }

    fn pass(&mut self, seq: i64, at: Timestamp, passed: Passed) {
        if passed.fate.is_done() || passed.fate == Fate::Declined {
            (self.floor, self.settled_seq) = (self.floor.max(passed.due), seq);
        }
        self.cursor = self.cursor.max(passed.due);
        self.passed.pop_if(|asked| asked.due == passed.due);
        match &passed.fate {
            Fate::Asked => self.asked_at = at,
            Fate::NotApproved { reason } => self.refusal = Some((at, reason.clone())),
            Fate::Started { .. } => self.refusal = None,
            _ => {}
        }
        self.passed.push(passed);
    }

    /// Newest first. Times in a row that met one fate are one entry.
    pub(super) fn past(&self) -> impl Iterator<Item = Passed> {
        self.passed.chunk_by(|a, b| a.fate == b.fate).rev().map(|row| Passed {
            first: row[0].first,
            times: row.iter().fold(0, |times: u32, passed| times.saturating_add(passed.times)),
            ..row[row.len() - 1].clone()
        })
    }

    /// Where the schedule stood before it went past `now`.
    pub(super) fn cursor_before(&self, now: Timestamp) -> Timestamp {
        let kept = self.passed.iter().rposition(|passed| passed.due <= now).map_or(0, |last| last + 1);
        let (before, ahead) = self.passed.split_at(kept);
        // The leap also put an end to a time that was still waiting.
        let cut_short = before.last().filter(|it| matches!(it.fate, Fate::Unanswered | Fate::Overlapped));
        let first = ahead.first().map(|first| cut_short.unwrap_or(first).first);
        first
            .and_then(|first| first.checked_sub(SignedDuration::from_secs(1)).ok())
            .map_or(now, |it| it.min(now))
    }

    /// The time that this run was started for.
    pub(super) fn time_of(&self, run: &RunId) -> Option<Timestamp> {
        let is_its = |passed: &&Passed| matches!(&passed.fate, Fate::Started { run: its } if its == run);
        self.passed.iter().rfind(is_its).map(|passed| passed.due)
    }

    /// Whether its times count.
    pub(super) fn is_ticking(&self) -> bool {
        !(self.is_proposal || self.is_paused || self.is_removed)
    }

    /// The time that a person is being asked about.
    pub(super) fn asked(&self) -> Option<Timestamp> {
        self.passed.last().filter(|last| last.fate == Fate::Asked).map(|last| last.due)
    }

    /// The time that has come, and cannot start yet.
    pub(super) fn waiting(&self) -> Option<Timestamp> {
        self.passed
            .last()
            .filter(|last| matches!(last.fate, Fate::Queued | Fate::Undecided))
            .map(|last| last.due)
    }

    pub(super) fn last_fate(&self) -> Option<&Fate> {
        self.passed.last().map(|last| &last.fate)
    }

    /// Its times after `after`, without any that was run early by a clock that was ahead.
    pub(super) fn times_after(&self, after: Timestamp) -> impl Iterator<Item = Timestamp> + use<> {
        let early = self.passed.iter().filter(|passed| passed.due > self.cursor && passed.fate.is_done());
        let early: Vec<Timestamp> = early.map(|passed| passed.due).collect();
        self.recurrence.timing.times_after(after).filter(move |time| !early.contains(time))
    }

    /// The next time that has not been dealt with. It may have passed.
    pub(super) fn next(&self) -> Option<Timestamp> {
        self.times_after(self.cursor).next()
    }

    /// The newest approval that names it, wherever that was signed.
    pub(super) fn held(&self, conn: &Db) -> Result<Option<Held>> {
        for id in approvals::rows::mentioning(conn, &self.plan, &self.id)? {
            let held = Held::load(conn, &id)?;
            let standing = held.approval.terms.as_ref().and_then(|terms| terms.standing.as_ref());
            if standing.is_some_and(|standing| standing.schedule == self.id) {
                return Ok(Some(held));
            }
        }
        Ok(None)
    }

    pub(super) fn withdraw_approval(&self, tx: &Tx, by: &str) -> Result<()> {
        self.held(tx)?.iter().try_for_each(|held| held.withdraw(tx, by))
    }
}
