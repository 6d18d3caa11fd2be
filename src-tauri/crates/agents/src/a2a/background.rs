//! Keeps work going for each open task, and wakes it when any process changes something.

use countersign_core::api::AgentDesk;
use countersign_core::{Code, Error, Result};
use countersign_model::id::TaskId;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::{JoinHandle, block_in_place};
use tokio::time::{sleep, timeout};

/// Changes come in bursts. In between, the looks grow rarer, so that an idle window costs little.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Time also passes without a change: an approval runs out, or another process dies.
const LONGEST_SLEEP: Duration = Duration::from_millis(500);
const LONGEST_FINISH: Duration = Duration::from_secs(30);
/// It doubles with each failure in a row.
const FIRST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_mins(5);

/// Dropping it breaks its work off. Whatever was recorded stays.
pub(super) struct Background {
    runtime: Option<Runtime>,
    pulse: Pulse,
    failures: Failures,
}

/// The last error of each task that cannot go on, and how long it rests.
#[derive(Clone, Default)]
struct Failures(Arc<Mutex<BTreeMap<TaskId, (Error, Duration)>>>);

impl Failures {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<TaskId, (Error, Duration)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does the work, and after a failure rests, so that it is not started again at once.
    async fn attend(self, task: TaskId, work: impl Future<Output = Result<()>>) {
        let mut work = std::pin::pin!(work);
        let outcome = match timeout(FIRST_REST, &mut work).await {
            Ok(outcome) => outcome,
            // It got past what stopped it last time.
            Err(_) => {
                self.lock().remove(&task);
                work.await
            }
        };
        let before = self.lock().remove(&task);
        if let Err(error) = outcome {
            tracing::error!(%task, code = error.code, "a task could not go on");
            let rest = before.map_or(FIRST_REST, |(_, rest)| LONGEST_REST.min(rest * 2));
            self.lock().insert(task, (error, rest));
            sleep(rest).await;
        }
    }
}

#[derive(Clone)]
pub(super) struct Pulse(watch::Receiver<()>);

impl Pulse {
    /// Returns after a change, and at the latest after half a second.
    pub(super) async fn next(&mut self) {
        if let Ok(Err(_)) = timeout(LONGEST_SLEEP, self.0.changed()).await {
            sleep(LONGEST_SLEEP).await;
        }
    }
}

pub(super) fn no_resources(cause: std::io::Error) -> Error {
    Error::failed(
        Code::Resources,
        format!("The computer is out of resources: {cause}."),
        "Close some programs.",
    )
}

impl Background {
    pub(super) fn start(desk: AgentDesk) -> Result<Self> {
        let runtime =
            Builder::new_multi_thread().worker_threads(2).enable_all().build().map_err(no_resources)?;
        let (beat, pulse) = watch::channel(());
        runtime.spawn(async move {
            let (mut cursor, mut pause) = (None, FIRST_PAUSE);
            loop {
                if block_in_place(|| desk.has_changed(&mut cursor)).unwrap_or(false) {
                    beat.send_replace(());
                    pause = FIRST_PAUSE;
                }
                sleep(pause).await;
                pause = LONGEST_SLEEP.min(pause * 2);
            }
        });
        Ok(Self { runtime: Some(runtime), pulse: Pulse(pulse), failures: Failures::default() })
    }

    /// The error of a task that cannot go on, if there is one.
    pub(super) fn health(&self) -> Result<()> {
        self.failures.lock().values().next().map_or(Ok(()), |(error, _)| Err(error.clone()))
    }

    /// Lets work that is between two records reach the second.
    pub(super) fn finish(mut self) {
        self.runtime.take().into_iter().for_each(|runtime| runtime.shutdown_timeout(LONGEST_FINISH));
    }

    pub(super) fn pulse(&self) -> Pulse {
        self.pulse.clone()
    }

    pub(super) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.runtime.as_ref().map(|runtime| runtime.spawn(work));
    }

    /// Starts `work` for each id that `open` lists, and again if it returns while the id is still listed.
    pub(super) fn tend<Work: Future<Output = Result<()>> + Send + 'static>(
        &self,
        open: impl Fn() -> Result<Vec<TaskId>> + Send + 'static,
        work: impl Fn(TaskId, Pulse) -> Work + Send + 'static,
    ) {
        let (mut pulse, failures) = (self.pulse(), self.failures.clone());
        self.spawn(async move {
            let mut under_way: HashMap<TaskId, JoinHandle<()>> = HashMap::new();
            loop {
                under_way.retain(|_, handle| !handle.is_finished());
                // A database that cannot be read is reported by whoever hosts this.
                let open = block_in_place(&open).unwrap_or_default();
                failures.lock().retain(|task, _| open.contains(task));
                for task in open {
                    under_way.entry(task.clone()).or_insert_with(|| {
                        tokio::spawn(failures.clone().attend(task.clone(), work(task, pulse.clone())))
                    });
                }
                pulse.next().await;
            }
        });
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
