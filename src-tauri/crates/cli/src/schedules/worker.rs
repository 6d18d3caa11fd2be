//! `countersign worker`: what the window does by itself, with no display.

use crate::output::{Reply, tell};
use countersign_agents::a2a::Courier;
use countersign_core::api::Desk;
use countersign_core::features::remote_approval::Mailbox;
use countersign_core::features::schedules::Worker;
use countersign_core::runs::OwnedRun;
use countersign_core::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(500);
/// A run that broke off, as on a full disk, is left alone for this long.
const REST: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Crew {
    under_way: HashMap<RunId, JoinHandle<Result<RunStatus>>>,
    broke_off: HashMap<RunId, Instant>,
    goals: Vec<JoinHandle<()>>,
    driven: u64,
    post: Post,
}

/// The team's shared folder, through which signatures and withdrawals arrive.
#[derive(Default)]
struct Post {
    mailbox: Mailbox,
    looked_at: Option<Instant>,
    problem: Option<String>,
}

impl Post {
    fn look(&mut self, desk: &Desk) {
        if self.looked_at.is_some_and(|then| then.elapsed() < Mailbox::LOOK_EVERY) {
            return;
        }
        let problem = desk.remote_approval().collect(&mut self.mailbox).err().map(|error| error.message);
        problem.iter().filter(|_| problem != self.problem).for_each(|text| tell(&format!("warning: {text}")));
        (self.looked_at, self.problem) = (Some(Instant::now()), problem);
    }
}

impl Crew {
    fn drive(&mut self, runs: Vec<OwnedRun>) {
        // A run that is given again has left its earlier thread.
        self.collect();
        for run in runs {
            tell(&format!("{}: running", run.id()));
            self.driven += 1;
            self.under_way.insert(run.id().into(), thread::spawn(move || run.drive(drop)));
        }
    }

    fn collect(&mut self) {
        self.goals.retain(|goal| !goal.is_finished());
        self.broke_off.retain(|_, since| since.elapsed() < REST);
        for (run, driver) in self.under_way.extract_if(|_, driver| driver.is_finished()) {
            match driver.join() {
                Ok(Ok(status)) => tell(&format!("{run}: {}", status.label())),
                fault => {
                    let why = fault.ok().and_then(Result::err).map(|error| error.message).unwrap_or_default();
                    tell(&format!("{run}: interrupted. {why}"));
                    self.broke_off.insert(run, Instant::now());
                }
            }
        }
    }

    fn is_idle(&self) -> bool {
        self.under_way.is_empty() && self.goals.is_empty()
    }

    fn take_on(&mut self, desk: &Desk, worker: &mut Worker) -> Result<()> {
        // First, so that nothing starts on a signature whose withdrawal has arrived.
        self.post.look(desk);
        self.goals.extend(desk.goals().carry_goals_on());
        let is_wanted = |run: &RunId| !self.broke_off.contains_key(run) && !self.under_way.contains_key(run);
        let stranded = worker.stranded_runs(is_wanted)?;
        self.drive(stranded);
        self.drive(worker.due_runs()?);
        Ok(())
    }
}

pub fn work(desk: &Desk, once: bool) -> Result<Reply> {
    let (is_ending, mut worker, mut crew) = (watch_signals()?, Worker::new(&desk.runs())?, Crew::default());
    let _courier = (!once).then(|| Courier::start(desk)).transpose()?;
    if once {
        crew.take_on(desk, &mut worker)?;
    } else {
        desk.maintenance().start_chores();
        tell(&format!("Working on {}. Press Ctrl+C to stop.", desk.home().display()));
    }
    let mut last_error = None;
    while !(is_ending.load(Ordering::SeqCst) || once && crew.is_idle()) {
        let error = (!once).then(|| crew.take_on(desk, &mut worker).err()).flatten();
        let said = error.map(|error| format!("error: {}\nhint: {}", error.message, crate::hints::of(&error)));
        said.iter().filter(|_| said != last_error).for_each(|text| tell(text));
        last_error = said;
        thread::sleep(if once { INTERVAL / 10 } else { INTERVAL });
        crew.collect();
    }
    if worker.put_down()? {
        tell("Finishing the steps that are under way. The next worker goes on from there.");
    }
    while worker.put_down()? || !crew.under_way.is_empty() {
        thread::sleep(INTERVAL);
        crew.collect();
    }
    if once {
        desk.maintenance()
            .do_chores()
            .problems
            .iter()
            .for_each(|problem| tell(&format!("warning: {}", problem.message)));
    }
    Reply::new(json!({ "runs": crew.driven }), format!("Runs carried on: {}.", crew.driven))
}

/// The first signal asks the worker to end, and a second ends it at once.
fn watch_signals() -> Result<Arc<AtomicBool>> {
    let is_ending = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_ending.clone())
            .and_then(|_| flag::register(signal, is_ending.clone()))
            .map_err(|cause| {
                Error::failed(Code::Signals, format!("The worker cannot start: {cause}."), "Try again.")
            })?;
    }
    Ok(is_ending)
}
