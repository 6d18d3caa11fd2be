//! Runs a version step by step. It calls a tool only with the gate's permit, and stores the intent first.

mod attempt;
mod by_model;
mod conditions;
mod consider;
mod fan_out;
pub(crate) mod foresight;
mod gather;
mod guarded;
mod host;
mod items;
mod lost_result;
mod needs;
mod next;
mod outcome_check;
mod planning;
mod questions;
mod retry;
mod rollback;
mod session;
pub(crate) mod start;
pub(crate) mod trial;
mod under_way;
mod verification;

pub(crate) use host::as_kept;
pub(crate) use lost_result::Lacking;
pub(crate) use next::{Next, cancelled};
pub(crate) use planning::READS;
pub(crate) use questions::Matter;
pub(crate) use session::{Session, recovery};
pub(crate) use trial::SAMPLES;

use super::{PREFIX, Reading, RunLog};
use crate::home::Home;
use crate::record::ownership::{self, Ownership};
use crate::record::{events, run_rows};
use crate::{Error, Result};
use countersign_model::id::RunId;
use countersign_model::run::{RunEvent, RunStatus};
use guarded::Offer;
use jiff::Timestamp;
use serde::Serialize;
use std::cell::RefCell;
use std::time::Duration;

/// How often a sleeping or busy run looks for a request to stop.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// A run that this process owns. Dropping it hands the run back.
pub struct OwnedRun {
    pub(crate) home: Home,
    id: RunId,
    /// Whether its first events are still to be reported.
    is_new: bool,
    _ownership: Ownership,
}

/// One event of a run, after it was committed.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub run: RunId,
    pub seq: i64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub event: RunEvent,
}

impl OwnedRun {
    /// Takes over a run that no live process owns.
    pub(crate) fn take(home: &Home, id: &RunId) -> Result<Self> {
        if home.store.read(|conn| run_rows::find(conn, id))?.is_none() {
            home.store.read(|conn| RunLog::load(conn, id))?;
            return Err(Error::altered(format!("The run {id}")));
        }
        Ok(Self {
            home: home.clone(),
            id: id.into(),
            is_new: false,
            _ownership: ownership::take(&home.data_folder, id)?,
        })
    }

    pub fn id(&self) -> &RunId {
        &self.id
    }

    /// Works until the run ends, is paused, or needs a person. An error leaves it interrupted, with nothing lost.
    pub fn drive(self, observer: impl FnMut(Report)) -> Result<RunStatus> {
        self.drive_for(None, observer)
    }

    /// With an offer, the run makes that one effect and pauses before any other.
    fn drive_for(
        self,
        offer: Option<&RefCell<Offer>>,
        mut observer: impl FnMut(Report),
    ) -> Result<RunStatus> {
        let mut report = |recorded: events::Recorded<RunEvent>| {
            observer(Report {
                run: self.id.clone(),
                seq: recorded.seq,
                at: recorded.at,
                event: recorded.event,
            });
        };
        if self.is_new {
            let stream = format!("{PREFIX}{}", self.id);
            self.home.store.read(|conn| events::read(conn, &stream, 0))?.into_iter().for_each(&mut report);
        }
        let driven = Session::reading(&self.home, &self.id, Reading::Lean, |session| {
            session.log.observe();
            if !self.is_new {
                session.resume()?;
            }
            loop {
                session.log.observe().into_iter().for_each(&mut report);
                if session.log.state.status != RunStatus::Running {
                    return Ok(session.log.state.status);
                }
                session.advance(offer, &mut report)?;
            }
        });
        match &driven {
            Ok(status) => tracing::info!(run = %self.id, status = status.label(), "run stopped"),
            Err(error) => tracing::error!(run = %self.id, code = error.code, "run interrupted"),
        }
        driven
    }
}

impl Session<'_> {
    fn advance(
        &mut self,
        offer: Option<&RefCell<Offer>>,
        report: &mut dyn FnMut(events::Recorded<RunEvent>),
    ) -> Result<()> {
        if self.record_returned(Duration::ZERO)? {
            return Ok(());
        }
        match self.next_for(offer)? {
            Next::Record(event) => self.record_unless_changed(event, None),
            Next::RecordWith(event, artifact) => self.record_unless_changed(event, Some(&artifact)),
            Next::AwaitCalls => self.sleep(LOOK_EVERY),
            Next::Call(spot, proposal) => self.attempt(spot, &proposal, offer.is_none(), report),
            Next::Wait(needs) => self.wait_for(needs),
            Next::Sleep(until) => {
                self.sleep(until.duration_since(self.home.now()).try_into().unwrap_or_default())
            }
        }
    }

    /// Records the calls that come back within this time, and says whether there were any.
    fn record_returned(&mut self, patience: Duration) -> Result<bool> {
        let returned = self.under_way.take_returned(patience);
        if returned.is_empty() { Ok(false) } else { self.record_results(returned).map(|()| true) }
    }

    /// Sleeps a slice of the time, so that a request to stop is soon seen. A call that comes back wakes it.
    fn sleep(&mut self, time: Duration) -> Result<()> {
        if !self.record_returned(time.min(LOOK_EVERY))? {
            self.home.store.read(|conn| self.refresh(conn))?;
        }
        Ok(())
    }
}
