//! Work that goes on with nobody watching.

use crate::record::changes::Topic;
use crate::runs::OwnedRun;
use crate::{Error, Result};
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;
use jiff::{SignedDuration, Timestamp};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whoever signs usually starts the run themselves a moment later, and must not find it taken. So no
/// background work acts on a signature that is younger than this.
pub(crate) const SIGNERS_TURN: SignedDuration = SignedDuration::from_secs(2);

pub(crate) fn is_signers_turn(signed_at: Timestamp, now: Timestamp) -> bool {
    now.duration_since(signed_at).abs() <= SIGNERS_TURN
}

/// The program that a supervisor works in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Host {
    /// A person is there: it shows changes and notifications, and leaves interrupted runs to them.
    Window,
    Worker,
}

/// What a supervisor tells its host.
#[derive(Debug, Clone)]
pub enum News {
    /// What any process has changed. A window hears it five times a second, also when that is nothing.
    Changed(Vec<Topic>),
    /// How many items of the inbox count.
    Waiting(u32),
    /// For a notification. Only its title may hold a plan's text.
    Notice {
        title: String,
        line: String,
    },
    RunBegan(RunId),
    RunStopped(RunId, RunStatus),
    /// Told once, however often the same work fails in the same way.
    Problem {
        heading: String,
        error: Error,
    },
}

/// The way from any work to its host.
#[derive(Clone)]
pub struct Line {
    pub host: Host,
    listener: Arc<dyn Fn(News) + Send + Sync>,
    is_ending: Arc<AtomicBool>,
}

impl Line {
    pub(crate) fn new(host: Host, listener: impl Fn(News) + Send + Sync + 'static) -> Self {
        Self { host, listener: Arc::new(listener), is_ending: Arc::default() }
    }

    pub(crate) fn tell(&self, news: News) {
        (self.listener)(news);
    }

    pub(crate) fn notify(&self, title: impl Into<String>, line: impl Into<String>) {
        self.tell(News::Notice { title: title.into(), line: line.into() });
    }

    /// The host is about to end, so nothing new should be begun.
    pub(crate) fn is_ending(&self) -> bool {
        self.is_ending.load(Ordering::SeqCst)
    }

    pub(crate) fn set_ending(&self, is_ending: bool) {
        self.is_ending.store(is_ending, Ordering::SeqCst);
    }
}

/// One look at what is due.
pub struct Pass<'a> {
    pub line: &'a Line,
    pub now: Timestamp,
    /// Since the last pass. `None` if that is not known, as at the first.
    pub(crate) changed: Option<&'a [Topic]>,
    pub(crate) jobs: Vec<Job>,
}

impl Pass<'_> {
    pub fn has_changed(&self, topic: Topic) -> bool {
        self.changed.is_none_or(|topics| topics.contains(&topic))
    }

    /// The job gets a thread, unless one of its name is under way, or is resting after a failure.
    pub fn start(&mut self, job: Job) {
        self.jobs.push(job);
    }
}

type Work = Box<dyn FnOnce(&Line) -> Result<()> + Send>;

pub struct Job {
    pub(crate) name: String,
    /// The heading under which a person hears of its error.
    pub(crate) trouble: String,
    /// A failure leaves an item in the inbox anyway, so the supervisor adds none.
    pub(crate) shows_own_failure: bool,
    /// A host that is ending waits for it.
    pub(crate) is_run: bool,
    pub(crate) work: Work,
}

impl Job {
    pub fn new(
        name: &str,
        trouble: impl Into<String>,
        work: impl FnOnce(&Line) -> Result<()> + Send + 'static,
    ) -> Self {
        let (name, trouble, work) = (name.into(), trouble.into(), Box::new(work));
        Self { name, trouble, shows_own_failure: false, is_run: false, work }
    }

    pub(crate) fn showing_own_failure(self) -> Self {
        Self { shows_own_failure: true, ..self }
    }

    pub(crate) fn drive(run: OwnedRun) -> Self {
        Self::take_and_drive(&run.id().clone(), || Ok(Some(run)))
    }

    /// `take` gives nothing if the run turns out to need no driving.
    pub(crate) fn take_and_drive(
        id: &RunId,
        take: impl FnOnce() -> Result<Option<OwnedRun>> + Send + 'static,
    ) -> Self {
        let work = |line: &Line| {
            let Some(run) = take()? else { return Ok(()) };
            let id = run.id().clone();
            line.tell(News::RunBegan(id.clone()));
            run.drive(drop).map(|status| line.tell(News::RunStopped(id, status)))
        };
        Self { is_run: true, ..Self::new(id, format!("{id}: interrupted"), work).showing_own_failure() }
    }
}
