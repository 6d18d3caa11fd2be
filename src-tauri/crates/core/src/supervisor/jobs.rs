//! The jobs under way, and the work that has failed: who has heard of it, and when it is tried again.

use crate::features::contract::{Job, Line, News};
use crate::home::Home;
use crate::inbox::problems;
use crate::record::changes::Topic;
use crate::{Code, Error, Result};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// It doubles with each failure in a row: a backup that does not fit must not fill the disk twice a minute.
const FIRST_REST: Duration = Duration::from_secs(10);
const LONGEST_REST: Duration = Duration::from_mins(15);
/// Work that is not due again this long after its rest has been dealt with in some other way.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Jobs {
    home: Home,
    line: Line,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Each job's name, and whether it is a run. A run that is resumed at once can be here twice for a moment.
    under_way: Vec<(String, bool)>,
    failing: HashMap<String, Failing>,
}

struct Failing {
    message: String,
    rest: Duration,
    at: Instant,
}

impl State {
    fn has(&self, name: &str) -> bool {
        self.under_way.iter().any(|(other, _)| other == name)
    }
}

impl Jobs {
    pub(super) fn new(home: &Home, line: &Line) -> Self {
        Self { home: home.clone(), line: line.clone(), state: Arc::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn any_under_way(&self, fits: impl Fn(bool) -> bool) -> bool {
        self.state().under_way.iter().any(|(_, is_run)| fits(*is_run))
    }

    pub(super) fn start_unless_busy(&self, job: Job) {
        let state = self.state();
        let is_resting = state.failing.get(&job.name).is_some_and(|it| it.at.elapsed() < it.rest);
        if !is_resting && !state.has(&job.name) {
            self.spawn(state, job);
        }
    }

    /// A person who tries again hears of the same error again.
    pub(super) fn start_now(&self, job: Job) {
        let mut state = self.state();
        state.failing.remove(&job.name);
        self.spawn(state, job);
    }

    fn spawn(&self, mut state: MutexGuard<State>, job: Job) {
        let (this, Job { name, trouble, shows_own_failure, is_run, work }) = (self.clone(), job);
        state.under_way.push((name.clone(), is_run));
        thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&this.line))).unwrap_or_else(|_| {
                let hint = "If it keeps happening, report it with the log from the data folder.";
                Err(Error::failed(Code::Internal, "Countersign ran into a fault of its own.", hint))
            });
            this.conclude(&name, &trouble, &outcome, !shows_own_failure);
            let mut state = this.state();
            if let Some(at) = state.under_way.iter().position(|(other, _)| *other == name) {
                state.under_way.remove(at);
            }
            drop(state);
            // Letting go of a lock writes nothing.
            this.line.tell(News::Changed(is_run.then_some(Topic::Runs).into_iter().collect()));
        });
    }

    /// Takes the outcome of work that the supervisor did itself.
    pub(super) fn note(&self, name: &str, trouble: &str, outcome: &Result<()>) {
        self.conclude(name, trouble, outcome, true);
    }

    fn conclude(&self, name: &str, trouble: &str, outcome: &Result<()>, is_for_inbox: bool) {
        let before = self.state().failing.remove(name);
        let Err(error) = outcome else {
            return before.iter().for_each(|_| self.show(name, None));
        };
        let rest = before.as_ref().map_or(FIRST_REST, |before| LONGEST_REST.min(before.rest * 2));
        let failing = Failing { message: error.message.clone(), rest, at: Instant::now() };
        self.state().failing.insert(name.into(), failing);
        if is_for_inbox {
            self.show(name, Some((trouble, error)));
        }
        if before.is_none_or(|before| before.message != error.message) {
            tracing::error!(work = name, code = error.code, "background work failed");
            self.line.tell(News::Problem { heading: trouble.into(), error: error.clone() });
        }
    }

    /// A database that takes no note is itself the problem, and the host hears of that.
    fn show(&self, name: &str, problem: Option<(&str, &Error)>) {
        if let Err(error) = problems::set(&self.home, name, problem) {
            tracing::warn!(code = error.code, "a problem was not noted in the inbox");
        }
    }

    pub(super) fn forget_what_is_no_longer_due(&self) {
        let state = self.state();
        let is_over = |(name, it): &(&String, &Failing)| {
            it.at.elapsed() > it.rest + FORGOTTEN_AFTER && !state.has(name)
        };
        let over: Vec<String> = state.failing.iter().filter(is_over).map(|(name, _)| name.clone()).collect();
        drop(state);
        over.iter().for_each(|name| self.note(name, "", &Ok(())));
    }
}
