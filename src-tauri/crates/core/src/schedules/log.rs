//! A schedule's events, and the state that they give.

use crate::approvals::Held;
use crate::store::{self, events};
use crate::{Error, Result};
use countersign_model::schedule::{Recurrence, Timing};
use jiff::Timestamp;
use rusqlite::{Connection, Transaction};
use serde::{Deserialize, Serialize};
use specta::Type;

const PREFIX: &str = "schedule:";

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    #[serde(rename = "schedule_added")]
    Added { plan: String, recurrence: Recurrence, by: String, since: Timestamp, is_proposal: bool },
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
    Dismissed { run: String, by: String },
    #[serde(rename = "time_passed")]
    Passed(Passed),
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
        run: String,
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
}

#[derive(Default)]
pub(super) struct Log {
    pub id: String,
    pub plan: String,
    pub recurrence: Recurrence,
    pub added_by: String,
    /// Every time up to this one has been dealt with.
    pub cursor: Timestamp,
    /// It waits to be accepted.
    pub is_proposal: bool,
    /// The times that were proposed, and those that were then accepted.
    pub proposed: Option<(Timing, Option<Timing>)>,
    pub is_paused: bool,
    pub is_removed: bool,
    /// When and why a time was last refused, unless there has been a run since.
    pub refusal: Option<(Timestamp, String)>,
    pub dismissed: Option<String>,
    /// Oldest first.
    pub passed: Vec<Passed>,
    /// When the last question was recorded, by the real clock.
    pub asked_at: Timestamp,
}

impl Log {
    /// Gives the id.
    pub(super) fn create(
        tx: &Transaction,
        plan: &str,
        recurrence: Recurrence,
        by: String,
        since: Timestamp,
        is_proposal: bool,
    ) -> Result<String> {
        let mut log = Self { id: store::new_id("schedule")?, ..Self::default() };
        log.append(tx, Event::Added { plan: plan.into(), recurrence, by, since, is_proposal })?;
        Ok(log.id)
    }

    pub(super) fn ids(conn: &Connection) -> Result<Vec<String>> {
        events::streams_under(conn, PREFIX)
    }

    pub(super) fn load(conn: &Connection, id: &str) -> Result<Self> {
        let mut log = Self { id: id.into(), ..Self::default() };
        events::read(conn, &format!("{PREFIX}{id}"), 0)?
            .into_iter()
            .for_each(|it| log.apply(it.at, it.event));
        if log.plan.is_empty() {
            let hint = "List them with `countersign schedule list`.";
            return Err(Error::bad_input("unknown_schedule", format!("There is no schedule “{id}”."), hint));
        }
        Ok(log)
    }

    pub(super) fn append(&mut self, tx: &Transaction, event: Event) -> Result<()> {
        let at = store::now();
        events::append(tx, &format!("{PREFIX}{}", self.id), at, &event)?;
        self.apply(at, event);
        Ok(())
    }

    fn apply(&mut self, at: Timestamp, event: Event) {
        match event {
            Event::Added { plan, recurrence, by, since, is_proposal } => {
                self.proposed = is_proposal.then(|| (recurrence.timing.clone(), None));
                (self.plan, self.recurrence, self.added_by) = (plan, recurrence, by);
                (self.cursor, self.is_proposal) = (since, is_proposal);
            }
            Event::Changed { recurrence, since, .. } => {
                if let Some((_, accepted)) = &mut self.proposed {
                    accepted.get_or_insert(recurrence.timing.clone());
                }
                (self.recurrence, self.is_proposal) = (recurrence, false);
                self.cursor = self.cursor.max(since.unwrap_or(self.cursor));
            }

            Event::Paused { .. } => self.is_paused = true,
            Event::Resumed { since, .. } => (self.is_paused, self.cursor) = (false, self.cursor.max(since)),
            Event::Removed { .. } => self.is_removed = true,
            Event::Dismissed { run, .. } => self.dismissed = Some(run),
            Event::Passed(passed) => self.pass(at, passed),
        }
    }

    fn pass(&mut self, at: Timestamp, passed: Passed) {
        self.cursor = self.cursor.max(passed.due);
        self.passed.pop_if(|asked| asked.due == passed.due);
        match &passed.fate {
            Fate::Asked => self.asked_at = at,
            Fate::NotApproved { reason } => self.refusal = Some((at, reason.clone())),
            Fate::Started { .. } => self.refusal = None,
            _ => {}
        }
        match self.passed.last_mut().filter(|last| last.fate == passed.fate) {
            Some(last) => (last.due, last.times) = (passed.due, last.times.saturating_add(passed.times)),
            None => self.passed.push(passed),
        }
    }

    /// Whether its times count.
    pub(super) fn is_ticking(&self) -> bool {
        !(self.is_proposal || self.is_paused || self.is_removed)
    }

    /// The time that a person is being asked about.
    pub(super) fn asked(&self) -> Option<Timestamp> {
        self.passed.last().filter(|last| last.fate == Fate::Asked).map(|last| last.due)
    }

    /// The next time that has not been dealt with. It may have passed.
    pub(super) fn next(&self) -> Option<Timestamp> {
        self.recurrence.timing.times_after(self.cursor).next()
    }

    /// The newest approval that names it, wherever that was signed.
    pub(super) fn held(&self, conn: &Connection) -> Result<Option<Held>> {
        let mut query = conn.prepare_cached(
            "SELECT id FROM approvals WHERE plan = ?1 AND run IS NULL AND instr(statement, ?2) ORDER BY rowid DESC",
        )?;
        for id in query.query_map([&self.plan, &self.id], |row| row.get::<_, String>(0))? {
            let held = Held::load(conn, &id?)?;
            let standing = held.approval.terms.as_ref().and_then(|terms| terms.standing.as_ref());
            if standing.is_some_and(|standing| standing.schedule == self.id) {
                return Ok(Some(held));
            }
        }
        Ok(None)
    }

    pub(super) fn withdraw_approval(&self, tx: &Transaction, by: &str) -> Result<()> {
        self.held(tx)?.iter().try_for_each(|held| held.withdraw(tx, by))
    }
}
