//! One process's view of a run: its log, its program and its authority, kept current together.

use super::program::Outputs;
use super::{Program, Spot};
use crate::api::Desk;
use crate::gate::{Authority, Need, Place};
use crate::plans::{self, VersionInfo};
use crate::runs::{RunLog, values};
use crate::store::events;
use crate::{Error, Result};
use countersign_model::plan::Step;
use countersign_model::risk::Effect;
use countersign_model::run::{AfterFailure, Attempt, Failure, Progress, RunEvent, Track};
use rusqlite::{Connection, Transaction};
use std::collections::BTreeSet;

pub(crate) struct Session<'a> {
    pub desk: &'a Desk,
    pub version: &'a VersionInfo,
    pub program: &'a Program<'a>,
    pub log: RunLog,
    pub authority: Authority,
    /// The last event of the whole record that this session has taken into account.
    pub(super) seen: i64,
    /// How many steps at the front of the order are behind us.
    pub(super) passed: usize,
}

impl<'a> Session<'a> {
    pub(crate) fn with<T>(desk: &Desk, run: &str, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let (log, (version, plan), authority, seen) = desk.store.read(|conn| {
            let log = RunLog::load(conn, run)?;
            let (version, authority) = (log.version(conn)?, Authority::load(desk, conn, &log)?);
            Ok((log, version, authority, events::last_seq(conn)?))
        })?;
        let program = Program::new(&plan, log.state.start.inputs.clone(), &authority.tools);
        let lacks_signature = |step: &&Step| {
            step.owner.is_some() && log.state.work(&step.id).settled.as_ref().is_some_and(|it| !it.signed)
        };
        if let Some(step) = program.outline.nodes.iter().map(|node| node.step).find(lacks_signature) {
            return Err(Error::altered(format!("The answer to the step “{}” of the run {run}", step.id)));
        }
        work(&mut Session { desk, version: &version, program: &program, log, authority, seen, passed: 0 })
    }

    pub(crate) fn place(&self, spot: Spot) -> Place<'_> {
        Place { program: self.program, state: &self.log.state, spot }
    }

    pub(crate) fn track(&self, spot: Spot) -> &Track {
        self.log.state.track(&self.program.target(spot))
    }

    /// Takes in what other processes have written, and says whether any of it concerns this run.
    pub(crate) fn refresh(&mut self, conn: &Connection) -> Result<bool> {
        let last = events::last_seq(conn)?;
        if last == self.seen {
            return Ok(false);
        }
        let state = &self.log.state;
        let concerns_us = |stream: &String| match stream.split_once(':') {
            Some(("run", id)) => id == self.log.id,
            Some(("approval", id)) => state.approvals.iter().any(|ours| ours == id),
            Some(("plan", _)) => *stream == plans::stream(&state.start.plan),
            Some(("refusal" | "rehearsal", _)) => false,
            _ => true,
        };
        let has_changed = events::streams_since(conn, self.seen)?.iter().any(concerns_us);
        if has_changed {
            self.log.catch_up(conn)?;
            self.authority = Authority::load(self.desk, conn, &self.log)?;
        }
        self.seen = last;
        Ok(has_changed)
    }

    /// Call [`Session::refresh`] in the same transaction first.
    pub(crate) fn append(&mut self, tx: &Transaction, event: RunEvent) -> Result<()> {
        self.seen = self.log.append(tx, event)?;
        Ok(())
    }

    /// A decision is dropped, to be made again, if the run has changed since it was made.
    pub(super) fn record_unless_changed(&mut self, event: RunEvent) -> Result<()> {
        self.desk.store.write(|tx| if self.refresh(tx)? { Ok(()) } else { self.append(tx, event) })
    }

    pub(super) fn wait_for(&mut self, needs: Vec<Need>) -> Result<()> {
        let waits = self.with_batch(needs)?.into_iter().map(|need| need.wait).collect();
        self.record_unless_changed(RunEvent::RunWaiting { waits })
    }

    pub(super) fn resume(&mut self) -> Result<()> {
        self.desk.store.write(|tx| {
            self.refresh(tx)?;
            self.recover(tx)
        })
    }

    pub(crate) fn recover(&mut self, tx: &Transaction) -> Result<()> {
        recovery(&self.log).into_iter().try_for_each(|event| self.append(tx, event))
    }

    /// The outputs of these steps, or the id of the first that has none to give.
    pub(crate) fn outputs(&self, steps: &BTreeSet<String>) -> Result<Result<Outputs, String>> {
        let mut outputs = Vec::new();
        for id in steps {
            let track = self.log.state.work(id);
            match track.output.as_ref().filter(|_| track.progress == Progress::Done) {
                Some(output) => outputs.push((id.clone(), values::get(&self.desk.store, output)?)),
                None => return Ok(Err(id.clone())),
            }
        }
        Ok(Ok(outputs))
    }
}

/// What a new owner records first: that it took over, and what became of a call that was under way.
pub(crate) fn recovery(log: &RunLog) -> Vec<RunEvent> {
    if log.state.status.has_ended() {
        return Vec::new();
    }
    let under_way = log.state.tracks().into_iter().filter(|(_, track)| track.progress == Progress::Running);
    let outcomes = under_way.map(|(target, track)| {
        let is_read = track.call.as_ref().is_some_and(|call| call.effect == Effect::Read);
        let is_repeatable = track.call.as_ref().is_some_and(|call| call.repeatable);
        let hint = track.call.as_ref().map_or("", |call| &call.how_to_check);
        RunEvent::StepFailed {
            attempt: Attempt::bare(target.clone()),
            failure: Failure::new("Countersign was stopped while this step was under way.", hint),
            next: if is_read || is_repeatable { AfterFailure::Again } else { AfterFailure::Unknown },
            in_doubt: !is_read,
        }
    });
    std::iter::once(RunEvent::RunResumed).chain(outcomes).collect()
}
