//! Calls that are under way on threads of their own. Only the run's own thread decides and records.

use super::host::{HomeHost, StopWatcher};
use crate::authority::gate::{Permit, Proposal, Site, Spot};
use crate::home::Home;
use crate::tools::{Output, ToolError, Toolbox};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::plan::Span;
use countersign_model::run::{FileUse, Handling, Usage};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// All that a call needs besides its permit.
pub(super) struct OwnedTask {
    pub home: Home,
    pub tools: Arc<Toolbox>,
    pub run: RunId,
    /// The last event that the run had seen.
    pub seen: i64,
    pub folder: PathBuf,
    pub idempotency_key: String,
    pub timeout: Duration,
    /// The run's budget for time, if that is what the time-out comes from.
    pub budget: Option<Span>,
    pub spot: Spot,
    pub has_intent: bool,
    /// The files to look at before and after the call.
    pub files: Vec<(String, Handling)>,
}

/// A call that has come back, and is not recorded yet.
pub(super) struct Returned {
    pub spot: Spot,
    pub proposal: Proposal,
    pub has_intent: bool,
    pub result: Result<Output, ToolError>,
    pub took: Duration,
    /// A person or the budget broke it off.
    pub was_stopped: bool,
    pub files: Vec<FileUse>,
}

impl Returned {
    /// A read that need not be made, since its result was signed.
    pub(super) fn known(spot: Spot, proposal: Proposal, output: Output) -> Self {
        Self {
            spot,
            proposal,
            has_intent: false,
            result: Ok(output),
            took: Duration::ZERO,
            was_stopped: false,
            files: Vec::new(),
        }
    }
}

impl OwnedTask {
    /// Also says whether a person asked to break the work off meanwhile.
    pub(super) fn on_site<T>(&self, work: impl FnOnce(&Site) -> T) -> (T, bool) {
        let watcher = StopWatcher::new(&self.home, &self.run, self.seen);
        let result = work(&Site {
            tools: &self.tools,
            folder: &self.folder,
            data_folder: &self.home.data_folder,
            idempotency_key: &self.idempotency_key,
            timeout: self.timeout,
            holds_tables: self.spot.holds_tables(),
            host: &HomeHost { home: &self.home, is_cancelled: &|| watcher.look() },
        });
        (result, watcher.has_seen_stop())
    }

    pub(super) fn run(self, permit: Result<Permit, ToolError>, proposal: Proposal) -> Returned {
        let began = Instant::now();
        let watch = self.tools.watch(&self.folder, &self.home.data_folder);
        let before: Vec<_> = self.files.iter().map(|(path, _)| watch.digest(path)).collect();
        let (mut result, mut was_stopped) = self.on_site(|site| permit?.perform(site));
        if let (Err(error), Some(budget)) =
            (&mut result, self.budget.filter(|_| began.elapsed() >= self.timeout))
        {
            error.message = format!("The budget for time ({}) ran out. {}", budget.in_words(), error.message);
            error.hint = "Check how far the step came. A signature gives the run more time.".into();
            was_stopped = true;
        }
        let files = self.files.iter().cloned().zip(before).map(|((path, how), before)| {
            // What changes during a read is someone else's doing.
            let after = if proposal.action.is_read() { before.clone() } else { watch.digest(&path) };
            FileUse { path, how, before, after }
        });
        Returned {
            files: files.collect(),
            spot: self.spot,
            proposal,
            has_intent: self.has_intent,
            result,
            took: began.elapsed(),
            was_stopped,
        }
    }
}

struct CallUnderWay {
    spot: Spot,
    /// What it may yet take of the budget.
    reserved: Usage,
    thread: JoinHandle<()>,
}

pub(super) struct CallsUnderWay {
    under_way: Vec<CallUnderWay>,
    landings: (Sender<Returned>, Receiver<Returned>),
}

impl CallsUnderWay {
    pub(super) fn new() -> Self {
        Self { under_way: Vec::new(), landings: channel() }
    }

    pub(super) fn len(&self) -> usize {
        self.under_way.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.under_way.is_empty()
    }

    /// Whether the step, or a part of it, is under way in this packet.
    pub(super) fn has(&self, spot: Spot) -> bool {
        self.under_way.iter().any(|it| (it.spot.index, it.spot.packet) == (spot.index, spot.packet))
    }

    /// Whether steps are under way that belong to no packet.
    pub(super) fn has_plain_steps(&self) -> bool {
        self.under_way.first().is_some_and(|call| call.spot.packet == 0)
    }

    pub(super) fn reserved(&self) -> Usage {
        self.under_way.iter().fold(Usage::default(), |all, CallUnderWay { reserved, .. }| Usage {
            steps: all.steps + reserved.steps,
            cost: all.cost + reserved.cost,
            ..all
        })
    }

    pub(super) fn launch(
        &mut self,
        owned: OwnedTask,
        permit: Permit<'static>,
        proposal: Proposal,
    ) -> Result<()> {
        let (spot, sender) = (owned.spot, self.landings.0.clone());
        // An intent has been counted as a step already.
        let reserved =
            Usage { steps: u32::from(!owned.has_intent), cost: proposal.most_cost, ..Usage::default() };
        let thread = thread::Builder::new().spawn(move || drop(sender.send(owned.run(Ok(permit), proposal))));
        let thread = thread.map_err(|cause| {
            Error::failed(
                Code::NoThread,
                format!("The computer is out of resources: {cause}."),
                "Close some programs.",
            )
        })?;
        self.under_way.push(CallUnderWay { spot, reserved, thread });
        Ok(())
    }

    /// All the calls that have come back, after waiting at most this long for the first.
    pub(super) fn take_returned(&mut self, patience: Duration) -> Vec<Returned> {
        let first = self.landings.1.recv_timeout(patience).ok();
        let returned: Vec<Returned> = first.into_iter().chain(self.landings.1.try_iter()).collect();
        self.under_way.retain(|call| returned.iter().all(|it| it.spot != call.spot));
        returned
    }
}

impl Drop for CallsUnderWay {
    // The run must not pass to another owner while one of its calls is still being made.
    fn drop(&mut self) {
        self.under_way.drain(..).for_each(|call| drop(call.thread.join()));
    }
}
