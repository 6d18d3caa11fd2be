//! The one loop that starts due work and owns it until it ends. The window and the worker both host it, and
//! any number of them may share a data folder.
//!
//! Each pass, the first included, goes in this order:
//!
//! 1. Every feature takes in what has arrived. So nothing starts on a signature whose withdrawal is in the
//!    shared folder.
//! 2. Every feature says what is due, in the order of `features::all`, and then those that the host plugged in.
//! 3. A worker takes up the runs that were left. They come last, since one of them may be what ended the last worker.
//! 4. A window hears what is new in the inbox.

mod jobs;
mod notices;
mod stranded;

pub use crate::features::contract::{Feature, Host, News};

use crate::authority::{approvals, people};
use crate::features::contract::{Job, Line, Pass, is_signers_turn};
use crate::features::planner::OwnedPlanning;
use crate::home::Home;
use crate::inbox::problems;
use crate::inbox::telling::Teller;
use crate::record::changes::{self, Cursor};
use crate::record::{ownership, run_rows, streams};
use crate::runs::{OwnedRun, RunLog, failed};
use crate::{ErrorKind, Result, features};
use countersign_model::id::{PlanningId, RunId};
use countersign_model::run::{RunEvent, RunStatus, Stop};
use jobs::Jobs;
use notices::Notices;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{thread, time::Duration};
use stranded::Stranded;

const BETWEEN_PASSES: Duration = Duration::from_secs(1);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Supervisor {
    home: Home,
    line: Line,
    jobs: Jobs,
    /// Held while due work is started, so that a host that ends misses none of it.
    starting: Arc<Mutex<()>>,
}

/// What one pass leaves for the next.
struct Passes {
    features: Vec<Box<dyn Feature>>,
    cursor: Option<Cursor>,
    notices: Option<Notices>,
}

impl Supervisor {
    pub(crate) fn new(home: &Home, host: Host, listener: impl Fn(News) + Send + Sync + 'static) -> Self {
        let line = Line::new(host, listener);
        Self { home: home.clone(), jobs: Jobs::new(home, &line), line, starting: Arc::default() }
    }

    /// Returns at once, and makes passes for as long as the program runs.
    pub fn start(&self, plugged_in: Vec<Box<dyn Feature>>) -> Result<()> {
        if self.line.host == Host::Window {
            self.follow_changes()?;
        }
        let this = self.clone();
        thread::spawn(move || {
            let mut passes = this.begin(plugged_in);
            loop {
                // The host has been told of every error.
                let _ = this.pass(&mut passes);
                thread::sleep(BETWEEN_PASSES);
            }
        });
        Ok(())
    }

    /// Makes a single pass. The host is told of every error, and gets back the first that is a fault of the computer.
    pub fn pass_once(&self) -> Result<()> {
        // There is no later pass to take up what has only just been signed.
        let signed = self.home.store.read(|conn| streams::last_time(conn, [approvals::PREFIX; 2]))?;
        while signed.is_some_and(|at| is_signers_turn(at, self.home.now() - BETWEEN_LOOKS)) {
            thread::sleep(BETWEEN_LOOKS);
        }
        self.pass(&mut self.begin(Vec::new()))
    }

    pub fn is_idle(&self) -> bool {
        !self.jobs.any_under_way(|_| true)
    }

    /// Drives a run that a person has started, and returns its id at once.
    pub fn drive(&self, run: OwnedRun) -> RunId {
        let id = run.id().clone();
        self.jobs.start_now(Job::drive(run));
        id
    }

    /// The same for a planning.
    pub fn plan(&self, planning: OwnedPlanning) -> PlanningId {
        let id = planning.id().clone();
        let job = Job::new(&id, "A planning was interrupted", |_| planning.drive(|_| {}).map(drop));
        self.jobs.start_now(job.showing_own_failure());
        id
    }

    /// The runs that this process drives, whoever started them. None can be driven without its lock, so that is asked.
    pub fn runs_under_way(&self) -> Result<Vec<RunId>> {
        let mut runs = self.home.store.read(|conn| run_rows::with_status(conn, RunStatus::Running))?;
        runs.retain(|run| ownership::is_ours(&self.home.data_folder, run));
        Ok(runs)
    }

    /// Starts nothing more, stops every run of this process, and returns when they have stopped. After an
    /// error it works on as before.
    pub fn wind_down(&self, stop: Stop) -> Result<()> {
        self.line.set_ending(true);
        drop(self.turn_to_start());
        loop {
            let runs = self
                .runs_under_way()
                .and_then(|runs| runs.iter().try_for_each(|run| self.put_down(run, stop)).map(|()| runs));
            if runs.inspect_err(|_| self.line.set_ending(false))?.is_empty()
                && !self.jobs.any_under_way(|is_run| is_run)
            {
                return Ok(());
            }
            thread::sleep(BETWEEN_LOOKS);
        }
    }

    fn put_down(&self, run: &RunId, stop: Stop) -> Result<()> {
        self.home.store.write(|tx| {
            let mut log = RunLog::load(tx, run)?;
            let is_asked = log
                .state
                .stop
                .as_ref()
                .is_some_and(|(asked, _)| *asked != Stop::Pause || stop == Stop::Pause);
            if is_asked || log.state.status != RunStatus::Running {
                return Ok(());
            }
            let by = match self.line.host {
                Host::Worker => failed::WORKER.into(),
                // A person's pause would stop the goal too, until they came back to it.
                Host::Window if log.state.start.goal.is_some() => failed::WINDOW.into(),
                Host::Window => people::author(tx)?,
            };
            log.append(tx, RunEvent::StopRequested { stop, by }).map(drop)
        })
    }

    fn turn_to_start(&self) -> MutexGuard<'_, ()> {
        self.starting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self, plugged_in: Vec<Box<dyn Feature>>) -> Passes {
        // What still fails is soon noted again.
        self.jobs.note("problems", "Earlier problems could not be cleared", &problems::clear(&self.home));
        let mut features = features::all(&self.home);
        features.push(Box::new(Teller::of(&self.home)));
        features.extend(plugged_in);
        let is_window = self.line.host == Host::Window;
        features.extend((!is_window).then(|| Box::new(Stranded(self.home.clone())) as Box<dyn Feature>));
        Passes { features, cursor: None, notices: is_window.then(|| Notices::new(&self.home)) }
    }

    fn pass(&self, Passes { features, cursor, notices }: &mut Passes) -> Result<()> {
        let taken_in: Vec<_> = features.iter_mut().map(|feature| feature.take_in(&self.line)).collect();
        let turn = self.turn_to_start();
        if self.line.is_ending() {
            return Ok(());
        }
        // Without an answer, everything counts as changed.
        let changed = cursor.as_mut().and_then(|cursor| cursor.advance(&self.home.store).ok());
        if cursor.is_none() {
            *cursor = self.home.store.read(changes::cursor).ok();
        }
        let mut pass =
            Pass { line: &self.line, now: self.home.now(), changed: changed.as_deref(), jobs: Vec::new() };
        let mut fault = None;
        for (feature, taken_in) in features.iter_mut().zip(taken_in) {
            let outcome = taken_in.and(feature.due(&mut pass));
            pass.jobs.drain(..).for_each(|job| self.jobs.start_unless_busy(job));
            self.jobs.note(feature.trouble(), feature.trouble(), &outcome);
            fault = fault.or(outcome.err().filter(|error| error.kind == ErrorKind::Failed));
        }
        drop(turn);
        self.jobs.forget_what_is_no_longer_due();
        if let Some(notices) = notices {
            let outcome = notices.announce(&self.line, changed.is_none_or(|topics| !topics.is_empty()));
            self.jobs.note("inbox", "The inbox could not be read", &outcome);
        }
        fault.map_or(Ok(()), Err)
    }

    /// On a thread of its own, since a pass can wait for a network drive.
    fn follow_changes(&self) -> Result<()> {
        let (this, mut cursor) = (self.clone(), self.home.store.read(changes::cursor)?);
        thread::spawn(move || {
            loop {
                thread::sleep(BETWEEN_LOOKS);
                // A read that fails leaves the cursor alone, so the next one makes up for it.
                this.line.tell(News::Changed(cursor.advance(&this.home.store).unwrap_or_default()));
            }
        });
        Ok(())
    }
}
