//! One process's view of a run: its log, its program and its authority, kept current together.

use super::fan_out::Sweep;
use super::foresight::Imagined;
use super::items::Items;
use super::under_way::CallsUnderWay;
use crate::authority::gate::{Authority, Need, Place, Program, Spot};
use crate::home::Home;
use crate::plans::{self, VersionInfo};
use crate::record::{Db, Tx, artifacts, events, streams};
use crate::runs::{Reading, RunLog};
use crate::tools::hiding::Vault;
use crate::{Error, Result};
use countersign_model::id::RunId;
use countersign_model::plan::Step;
use countersign_model::risk::Effect;
use countersign_model::run::{AfterFailure, Attempt, Failure, Progress, RunEvent, Track, WaitReason};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub(crate) struct Session<'a> {
    pub home: &'a Home,
    pub version: &'a VersionInfo,
    pub program: &'a Program<'a>,
    pub log: RunLog,
    pub authority: Authority,
    /// The last event of the whole record that this session has taken into account.
    pub(super) seen: i64,
    /// How many steps at the front of the order are behind us.
    pub(super) passed: usize,
    /// What a rollback has left to undo, first last.
    pub(super) undoing: Vec<Spot>,
    /// By fan-out. One can go on while another waits for a person.
    pub(super) sweeps: HashMap<usize, Sweep>,
    /// The lists of the fan-outs, once they have been read.
    pub(super) lists: RefCell<HashMap<usize, Rc<Items>>>,
    pub(super) under_way: CallsUnderWay,
    /// Present while an outcome is worked out. The gate then holds nothing up, since nothing but reads is done.
    pub(super) imagined: Option<Imagined>,
    /// A call found that its connection's sign-in has ended. The run waits for that before all else.
    pub(super) signed_out: Option<Need>,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        home: &'a Home,
        version: &'a VersionInfo,
        program: &'a Program<'a>,
        log: RunLog,
        authority: Authority,
        seen: i64,
    ) -> Self {
        Self {
            home,
            version,
            program,
            log,
            authority,
            seen,
            passed: 0,
            undoing: Vec::new(),
            sweeps: HashMap::new(),
            lists: RefCell::default(),
            under_way: CallsUnderWay::new(),
            imagined: None,
            signed_out: None,
        }
    }

    pub(crate) fn with<T>(
        home: &Home,
        run: &RunId,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        Self::reading(home, run, Reading::Whole, work)
    }

    pub(crate) fn reading<T>(
        home: &Home,
        run: &RunId,
        reading: Reading,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let (log, (version, plan), authority, seen) = home.store.read(|conn| {
            let log = RunLog::replay(conn, run, reading, &mut |_, _| Ok(()))?;
            let (version, authority) = (log.version(conn)?, log.authority(home, conn)?);
            Ok((log, version, authority, events::last_seq(conn)?))
        })?;
        let program = Program::new(&plan, log.state.start.inputs.clone(), &authority.tools);
        let follows = log.state.start.follows.as_deref();
        program.vault.open_for(
            &home.data_folder,
            run,
            follows,
            follows.is_some() || log.state.used.steps > 0,
        )?;
        let lacks_signature = |step: &&Step| {
            step.owner.is_some() && log.state.work(&step.id).settled.as_ref().is_some_and(|it| !it.signed)
        };
        if let Some(step) = program.outline.nodes.iter().map(|node| node.step).find(lacks_signature) {
            return Err(Error::altered(format!("The answer to the step “{}” of the run {run}", step.id)));
        }
        let mut session = Session::new(home, &version, &program, log, authority, seen);
        session.recall_for_rollback()?;
        work(&mut session)
    }

    /// A rollback needs the packets that a lean reading has dropped.
    pub(super) fn recall_for_rollback(&mut self) -> Result<()> {
        if self.log.state.rolling_back && self.log.state.forgets_packets {
            self.log.state = self
                .home
                .store
                .read(|conn| {
                    RunLog::replay(conn, &self.log.id, Reading::First(self.log.state.events), &mut |_, _| {
                        Ok(())
                    })
                })?
                .state;
        }
        Ok(())
    }

    pub(crate) fn place(&self, spot: Spot) -> Place<'_> {
        Place { program: self.program, state: &self.log.state, spot, reserved: self.under_way.reserved() }
    }

    pub(crate) fn track(&self, spot: Spot) -> &Track {
        self.log.state.track(&self.program.target(spot))
    }

    /// Takes in what other processes have written, and says whether any of it concerns this run.
    pub(crate) fn refresh(&mut self, conn: &Db) -> Result<bool> {
        let last = events::last_seq(conn)?;
        if last == self.seen {
            return Ok(false);
        }
        let state = &self.log.state;
        let concerns_us = |stream: &String| match stream.split_once(':') {
            Some(("run", id)) => *id == *self.log.id,
            Some(("approval", id)) => state.approvals.iter().any(|ours| **ours == *id),
            Some(("plan", _)) => *stream == plans::stream(&state.start.plan),
            Some(("refusal" | "rehearsal" | "calls", _)) => false,
            _ => true,
        };
        let has_changed = streams::since(conn, self.seen)?.iter().any(concerns_us);
        if has_changed {
            self.log.catch_up(conn)?;
            (self.sweeps, self.undoing) = Default::default();
            self.authority = self.log.authority(self.home, conn)?;
        }
        self.seen = last;
        Ok(has_changed)
    }

    /// Call [`Session::refresh`] in the same transaction first.
    pub(crate) fn append(&mut self, tx: &Tx, event: RunEvent) -> Result<()> {
        self.program.vault.save();
        let has_ended = matches!(event, RunEvent::RunEnded { .. });
        self.seen = self.log.append(tx, event)?;
        if has_ended && !self.log.state.is_unfinished() && !self.has_work_to_undo() {
            // If it stays, maintenance removes it.
            drop(Vault::discard(&self.home.data_folder, &self.log.id));
        }
        Ok(())
    }

    /// A decision is dropped, to be made again, if the run has changed since it was made.
    pub(super) fn record_unless_changed(&mut self, event: RunEvent, artifact: Option<&str>) -> Result<()> {
        let target = match &event {
            RunEvent::StepFinished(attempt) | RunEvent::StepFailed { attempt, .. } => {
                Some(attempt.target.clone())
            }
            RunEvent::StepKept { target, .. } => Some(target.clone()),
            _ => None,
        };
        self.home.store.write(|tx| {
            if self.refresh(tx)? {
                return Ok(());
            }
            artifact.iter().try_for_each(|json| artifacts::put(tx, json.as_bytes()).map(drop))?;
            self.append(tx, event)?;
            target.iter().try_for_each(|target| self.follow_up(tx, target))
        })
    }

    /// The calls that are under way come back first, and the run then decides anew.
    pub(super) fn wait_for(&mut self, needs: Vec<Need>) -> Result<()> {
        if !self.under_way.is_empty() {
            return self.sleep(super::LOOK_EVERY);
        }
        let is_about_data =
            |it: &Need| matches!(it.wait.reason, WaitReason::RunTimeValues | WaitReason::SourceChanged);
        if needs.iter().any(is_about_data) && self.check_outcome()? {
            return Ok(());
        }
        let waits = self.with_batch(needs)?.into_iter().map(|need| need.wait).collect();
        self.record_unless_changed(RunEvent::RunWaiting { waits }, None)
    }

    pub(super) fn resume(&mut self) -> Result<()> {
        self.home.store.write(|tx| {
            self.refresh(tx)?;
            self.recover(tx)
        })
    }

    pub(crate) fn recover(&mut self, tx: &Tx) -> Result<()> {
        recovery(&self.log).into_iter().try_for_each(|event| self.append(tx, event))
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
