//! A run as it is stored: its events, and its row.

use super::failed;
use super::register::{Clerk, Movement};
use crate::authority::gate::Authority;
use crate::authority::people::Roster;
use crate::home::Home;
use crate::plans::{PlanHistory, VersionInfo};
use crate::record::events::{self, Recorded};
use crate::record::run_rows::{self, PREFIX};
use crate::record::{self, Db, Tx};
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::id::{PlanId, RunId};
use countersign_model::plan::{Args, Plan};
use countersign_model::risk::Effect;
use countersign_model::run::{Answered, HandOver, RunEvent, RunStart, RunState, Stored};
use countersign_model::signed::{Answer, Subject};
use jiff::Timestamp;

/// How much of a run is kept in memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Whole,
    /// Without the tracks of packets that have ended well.
    Lean,
    /// The run as it was after this many events.
    First(u32),
}

/// Sees an event, and the state before it.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&RunState, &RunEvent) -> Result<()>;

/// A run's events, read up to some point, and the state that they give.
pub(crate) struct RunLog {
    pub id: RunId,
    pub state: RunState,
    stream: String,
    last_seq: i64,
    /// Events that no observer has been given yet, once [`RunLog::observe`] asked for them.
    unseen: Option<Vec<Recorded<RunEvent>>>,
    clerk: Clerk,
}

impl RunLog {
    pub(crate) fn create(tx: &Tx, id: &RunId, title: &str, start: RunStart) -> Result<Self> {
        let (stream, at) = (format!("{PREFIX}{id}"), tx.now());
        run_rows::insert(tx, id, title, &start, at)?;
        let last_seq = events::append_at(tx, &stream, at, &RunEvent::RunStarted(start.clone()))?;
        Ok(Self {
            id: id.into(),
            state: RunState::new(at, start),
            stream,
            last_seq,
            unseen: None,
            clerk: Clerk::default(),
        })
    }

    /// The log of a run that is only imagined. It has no id, and is never stored.
    pub(crate) fn unstarted(at: Timestamp, mut start: RunStart) -> Self {
        start.now.get_or_insert_with(|| record::here(at));
        Self {
            id: RunId::default(),
            state: RunState::new(at, start),
            stream: String::new(),
            last_seq: 0,
            unseen: None,
            clerk: Clerk::default(),
        }
    }

    /// To imagine how the run goes on.
    pub(crate) fn copy(&self) -> Self {
        Self {
            id: self.id.clone(),
            state: self.state.clone(),
            stream: String::new(),
            last_seq: 0,
            unseen: None,
            clerk: Clerk::default(),
        }
    }

    pub(crate) fn load(conn: &Db, id: &RunId) -> Result<Self> {
        Self::replay(conn, id, Reading::Whole, &mut |_, _| Ok(()))
    }

    pub(crate) fn replay(conn: &Db, id: &RunId, reading: Reading, visit: Visitor) -> Result<Self> {
        let stream = format!("{PREFIX}{id}");
        let begin = |Recorded { seq, at, event }| {
            let RunEvent::RunStarted(start) = event else {
                return Err(Error::altered(format!("The run {id}")));
            };
            let mut state = RunState::new(at, start);
            state.forgets_packets = reading == Reading::Lean;
            Ok(Self {
                id: id.into(),
                state,
                stream: stream.clone(),
                last_seq: seq,
                unseen: None,
                clerk: Clerk::default(),
            })
        };
        let log = events::fold(conn, &stream, begin, |log, recorded| {
            if matches!(reading, Reading::First(most) if log.state.events >= most) {
                return Ok(());
            }
            visit(&log.state, &recorded.event)?;
            log.take_in(conn, recorded)
        })?;
        log.ok_or_else(|| {
            Error::bad_input(
                Code::UnknownRun,
                format!("There is no run “{id}”."),
                "Choose one from the list of runs.",
            )
        })
    }

    /// How the run began, which takes one event to read.
    pub(crate) fn start(conn: &Db, id: &RunId) -> Result<RunStart> {
        match events::read_some(conn, &format!("{PREFIX}{id}"), 0, 1)?.pop() {
            Some(Recorded { event: RunEvent::RunStarted(start), .. }) => Ok(start),
            _ => Err(Error::altered(format!("The run {id}"))),
        }
    }

    /// The version that is run.
    pub(crate) fn version(&self, conn: &Db) -> Result<(VersionInfo, Plan)> {
        let (history, number) = (PlanHistory::load(conn, &self.state.start.plan)?, self.state.start.version);
        Ok((history.version(Some(number))?.clone(), history.content(conn, number)?))
    }

    /// What has been signed for the run, and what its goal allows.
    pub(crate) fn authority(&self, home: &Home, conn: &Db) -> Result<Authority> {
        let (start, tools) = (&self.state.start, home.toolbox(conn)?);
        let bounds_of = |goal| (home.hooks.goal_bounds)(conn, goal, Some((&start.plan, &self.id)), &tools);
        let goal = start.goal.as_ref().map(bounds_of).transpose()?;
        let mut authority =
            Authority::load(conn, &self.id, &self.state, tools, goal, home.data_folder.clone())?;
        let pays = authority.held.iter().any(|it| it.approval.stakes.effects.contains(&Effect::Payment));
        if pays && !self.state.status.has_ended() {
            super::register::tell_of_payments(conn, &self.id, self.state.started_at, &mut authority)?;
        }
        Ok(authority)
    }

    pub(crate) fn last_event(&self, conn: &Db) -> Result<Recorded<RunEvent>> {
        let last = events::read_some(conn, &self.stream, self.last_seq - 1, 1)?.pop();
        last.ok_or_else(|| Error::altered(format!("The run {}", self.id)))
    }

    /// Reads what other processes have added.
    pub(crate) fn catch_up(&mut self, conn: &Db) -> Result<()> {
        events::follow(conn, &self.stream.clone(), self.last_seq, |it| self.take_in(conn, it))
    }

    fn take_in(&mut self, conn: &Db, recorded: Recorded<RunEvent>) -> Result<()> {
        if let RunEvent::StepSettled { target, answer, note, signed, .. } = &recorded.event {
            let what = format!("Event {} ({})", recorded.seq, self.stream);
            let is_proven = match signed {
                Some(signed) => {
                    let (run, step, note) = (self.id.clone(), target.name(), note.clone());
                    match Roster::load(conn)?.check(signed, &what)?.subject {
                        ref said @ Subject::Reply { ref errand, .. } => {
                            *said == Subject::Reply { errand: errand.clone(), run, step, note, typed: None }
                                && *answer == Answer::Done
                                && self.state.track(target).call.is_none()
                        }
                        said => {
                            said == Subject::Settlement {
                                run,
                                step,
                                after: self.state.events,
                                answer: *answer,
                                note,
                            }
                        }
                    }
                }
                None => !target.undo && self.state.track(target).call.is_none(),
            };
            if !is_proven {
                return Err(Error::altered(what));
            }
        }
        if let RunEvent::ResultSupplied { target, result, signed, .. } = &recorded.event {
            let what = format!("Event {} ({})", recorded.seq, self.stream);
            let is_proven = match (Roster::load(conn)?.check(signed, &what)?.subject, result) {
                (Subject::SuppliedResult { run, step, after, digest }, Stored::Value(value)) => {
                    (run, step, after) == (self.id.clone(), target.name(), self.state.events)
                        && (result.is_erased() || digest == of_value(value))
                }
                _ => false,
            };
            if !is_proven {
                return Err(Error::altered(what));
            }
        }
        if let RunEvent::StepHandedOver(HandOver { step, person, signed, .. }) = &recorded.event {
            let what = format!("Event {} ({})", recorded.seq, self.stream);
            let expected = Subject::HandOver { run: self.id.clone(), step: step.clone(), to: person.clone() };
            if Roster::load(conn)?.check(signed, &what)?.subject != expected {
                return Err(Error::altered(what));
            }
        }
        if let RunEvent::StepAnswered(answered) = &recorded.event {
            self.prove_answers(conn, answered, format!("Event {} ({})", recorded.seq, self.stream))?;
        }
        self.apply(recorded);
        Ok(())
    }

    fn prove_answers(&self, conn: &Db, it: &Answered, what: String) -> Result<()> {
        let is_proven = match Roster::load(conn)?.check(&it.signed, &what)?.subject {
            Subject::Answers { run, step, after, digest } => {
                (&run, &step, after) == (&self.id, &it.step, self.state.events)
                    && (it.is_erased() || digest == Answered::digest_of(&it.summary, &it.results, &it.files))
            }
            Subject::Reply { run, step, typed: Some(typed), .. } => {
                (&run, &step) == (&self.id, &it.step) && (it.is_erased() || it.files.contains(&typed))
            }
            _ => false,
        };
        is_proven.then_some(()).ok_or_else(|| Error::altered(what))
    }

    fn apply(&mut self, recorded: Recorded<RunEvent>) {
        self.last_seq = recorded.seq;
        if let Some(unseen) = &mut self.unseen {
            unseen.push(recorded.clone());
        }
        self.state.apply(recorded.at, recorded.event);
    }

    /// The caller has caught up in the same transaction, and drops the log if that does not commit.
    pub(crate) fn append(&mut self, tx: &Tx, event: RunEvent) -> Result<i64> {
        let (at, before) = (tx.now(), self.state.status);
        let seq = events::append_at(tx, &self.stream, at, &event)?;
        let movement = Movement::of(&event, &self.state, seq, at);
        self.apply(Recorded { seq, at, event });
        movement.map(|it| self.clerk.enter(tx, &self.id, &self.state, &it)).transpose()?;
        if self.state.status != before || before.has_ended() {
            self.update_rows(tx)?;
        }
        Ok(seq)
    }

    pub(super) fn update_rows(&self, tx: &Tx) -> Result<()> {
        run_rows::update(tx, &self.id, &self.state)?;
        failed::list(tx, &self.id, self.state.needs_attention())
    }

    /// The events since the last call. The first call gives none.
    pub(crate) fn observe(&mut self) -> Vec<Recorded<RunEvent>> {
        self.unseen.replace(Vec::new()).unwrap_or_default()
    }
}

/// The last run of the same job, if it is unfinished.
pub(crate) fn unfinished_before(
    conn: &Db,
    plan: &PlanId,
    inputs: &Args,
    folder: &str,
) -> Result<Option<RunLog>> {
    let last = run_rows::find_in_job(conn, plan, inputs, folder, |run| RunLog::load(conn, run).map(Some))?;
    Ok(last.filter(|log| log.state.is_unfinished()))
}
