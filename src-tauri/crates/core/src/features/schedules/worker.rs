//! Finds the work that goes on with nobody watching.

use super::Schedules;
use crate::Result;
use crate::home::Home;
use crate::record::changes::{self, Cursor, Topic};
use crate::record::{events, ownership, run_rows};
use crate::runs::{self, OwnedRun, RunLog, Runs};
use countersign_model::id::RunId;
use countersign_model::run::{RunEvent, RunStatus, Stop};
use jiff::{SignedDuration, Timestamp};

/// Whom the record names when a worker that is ending pauses a run.
const NAME: &str = "Worker";
/// A tick that failed is tried again within this time.
const LONGEST_SLEEP: SignedDuration = SignedDuration::from_secs(30);
/// Whoever signs for a run may be about to resume it themselves.
const HEAD_START: SignedDuration = SignedDuration::from_secs(2);

/// Ask it about once a second, and drive the runs that it gives. Any number of them may share a data folder.
pub struct Worker {
    home: Home,
    cursor: Cursor,
    wake_at: Timestamp,
}

impl Worker {
    pub fn new(home: &Home) -> Result<Self> {
        Ok(Self { home: home.clone(), cursor: home.store.read(changes::cursor)?, wake_at: Timestamp::MIN })
    }

    /// Starts the scheduled runs that are due.
    pub fn due_runs(&mut self) -> Result<Vec<OwnedRun>> {
        let (topics, now) = (self.cursor.advance(&self.home.store)?, self.home.now());
        // A waking that is further off was set by a clock that has since been put back.
        let sleeps = now < self.wake_at && self.wake_at.duration_since(now) <= LONGEST_SLEEP;
        if sleeps && !topics.contains(&Topic::Schedules) && !topics.contains(&Topic::Plans) {
            return Ok(Vec::new());
        }
        let (runs, waking) = Schedules::of(&self.home).at(now).tick_and_look_ahead()?;
        let latest = now.checked_add(LONGEST_SLEEP).unwrap_or(now);
        self.wake_at = waking.map_or(latest, |waking| waking.min(latest));
        Ok(runs)
    }

    /// Takes over the runs that need no person: those that were interrupted, that a worker [put down](Self::put_down),
    /// or that have just been signed for. It passes over those that `is_wanted` does not want.
    pub fn stranded_runs(&self, is_wanted: impl Fn(&RunId) -> bool) -> Result<Vec<OwnedRun>> {
        let mut taken = Vec::new();
        for status in [RunStatus::Running, RunStatus::Paused] {
            let runs = self.home.store.read(|conn| run_rows::with_status(conn, status))?;
            let is_stranded = |run: &RunId| self.is_stranded(run).unwrap_or(false);
            for run in
                runs.iter().filter(|run| is_wanted(run) && !ownership::is_owned(&self.home.data_folder, run))
            {
                // Asked again as its owner, since someone may have moved it on in between.
                let owned = is_stranded(run).then(|| Runs::of(&self.home).resume(run).ok()).flatten();
                taken.extend(owned.filter(|_| is_stranded(run)));
            }
        }
        Ok(taken)
    }

    fn is_stranded(&self, run: &RunId) -> Result<bool> {
        let state = self.home.store.read(|conn| RunLog::load(conn, run))?.state;
        if state.status != RunStatus::Paused {
            return Ok(state.status == RunStatus::Running && state.stop.is_none_or(|(_, by)| by == NAME));
        }
        let stream = format!("{}{run}", runs::PREFIX);
        let recorded = self.home.store.read(|conn| events::read::<RunEvent>(conn, &stream, 0))?;
        let is_settled =
            recorded.last().is_some_and(|last| self.home.now().duration_since(last.at).abs() > HEAD_START);
        let cause = recorded.iter().rev().find_map(|it| match &it.event {
            RunEvent::StopRequested { by, .. } => Some(by == NAME),
            // What it waited for has been answered.
            RunEvent::RunWaiting { .. } => Some(is_settled),
            _ => None,
        });
        Ok(cause.unwrap_or(false))
    }

    /// Asks each run that this process drives to pause after its step, for the next worker to take up. Call it
    /// until it says that none is under way.
    pub fn put_down(&self) -> Result<bool> {
        self.home.store.write(|tx| {
            let mut ours = run_rows::with_status(tx, RunStatus::Running)?;
            ours.retain(|run| ownership::is_ours(&self.home.data_folder, run));
            for run in &ours {
                let mut log = RunLog::load(tx, run)?;
                // A pause would stop its goal until a person came, so a goal's run is waited for.
                if log.state.stop.is_none() && log.state.start.goal.is_none() {
                    log.append(tx, RunEvent::StopRequested { stop: Stop::Pause, by: NAME.into() })?;
                }
            }
            Ok(!ours.is_empty())
        })
    }
}
