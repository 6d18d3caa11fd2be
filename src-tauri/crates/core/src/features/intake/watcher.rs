//! Follows the watched folders, and takes in each file once its writer has finished.
//!
//! Events only say when to look. What changed is found by comparing the folders with what is
//! remembered, so a lost event, an atomic save and a change while the app was closed are all the same.

use super::arrival::{Arrival, Outcome};
use super::walk::{self, Seen};
use super::{Intake, folders, log};
use crate::home::Home;
use crate::record::changes::{self, Topic};
use crate::{Error, Result};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(250);
/// How long a file must be still before it is read.
pub(super) const QUIET: Duration = Duration::from_millis(1_000);
/// The same, for a file that has errors or looks cut off.
pub(super) const LONG_QUIET: Duration = Duration::from_secs(5);
/// The same, for a file that its writer has not closed.
const STILL_OPEN: Duration = Duration::from_secs(60);
/// Network drives send no events, and a folder that is missing has nothing to send them.
const LOOK_ANYWAY: Duration = Duration::from_secs(10);

/// Watches until it is dropped.
pub struct Watcher {
    stop: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
    problem: Arc<Mutex<Option<Error>>>,
}

impl Watcher {
    /// The error that keeps a folder or a file from being taken in, if there is one.
    pub(super) fn health(&self) -> Result<()> {
        self.problem.lock().unwrap_or_else(PoisonError::into_inner).clone().map_or(Ok(()), Err)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.stop = None;
        self.thread.take().map(JoinHandle::join);
    }
}

impl Intake {
    /// Starts to follow the watched folders, beginning with what changed while nobody did.
    /// `announce` is given the arrivals that came together.
    pub(crate) fn start_watching(&self, announce: impl Fn(&[Arrival]) + Send + 'static) -> Watcher {
        let (home, (stop, stopped)) = (self.clone(), mpsc::channel());
        let problem = Arc::<Mutex<Option<Error>>>::default();
        let noted = problem.clone();
        let thread = thread::spawn(move || {
            let (sender, events) = mpsc::channel();
            let mut system = notify::recommended_watcher(sender)
                .inspect_err(|cause| tracing::warn!("folders are only looked at now and then: {cause}"))
                .ok();
            let (mut lookout, mut attached) = (Lookout::new(Home::clone(&home)), BTreeSet::new());
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                for event in events.try_iter().flatten() {
                    lookout.hear(&event);
                    // A folder that is put back at once is another folder, and must be watched anew.
                    if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                        event.paths.iter().for_each(|path| _ = attached.remove(path));
                    }
                }
                let arrivals = lookout.look(Instant::now());
                *noted.lock().unwrap_or_else(PoisonError::into_inner) = lookout.problem();
                if let Some(system) = system.as_mut().filter(|_| attached != lookout.folders) {
                    attach(system, &attached, &lookout.folders);
                    attached.clone_from(&lookout.folders);
                    // Something may have been saved between the look and now.
                    lookout.looked_at = None;
                }
                if !arrivals.is_empty() {
                    announce(&arrivals);
                }
            }
        });
        Watcher { stop: Some(stop), thread: Some(thread), problem }
    }
}

/// Each folder is watched by itself, so that none is spent on the likes of `node_modules`.
fn attach(system: &mut RecommendedWatcher, old: &BTreeSet<PathBuf>, new: &BTreeSet<PathBuf>) {
    old.difference(new).for_each(|folder| drop(system.unwatch(folder)));
    for folder in new.difference(old) {
        if let Err(cause) = system.watch(folder, RecursiveMode::NonRecursive) {
            tracing::warn!("a folder is only looked at now and then: {cause}");
        }
    }
}

/// A file that differs from what is remembered of it.
struct Changing {
    seen: Seen,
    still_since: Instant,
    /// It was read, and did not look finished.
    is_doubtful: bool,
    /// Why it could not be taken in last time.
    problem: Option<Error>,
}

pub(super) struct Lookout {
    home: Home,
    roots: Vec<String>,
    folders: BTreeSet<PathBuf>,
    files: BTreeSet<String>,
    looked_at: Option<Instant>,
    changing: BTreeMap<String, Changing>,
    /// Files that were written to and not closed since. Only Linux tells.
    open: BTreeSet<PathBuf>,
    /// Why the folders could not be looked at last time.
    problem: Option<Error>,
}

impl Lookout {
    pub fn new(home: Home) -> Self {
        let (roots, folders, files, looked_at, changing, open) = Default::default();
        Self { home, roots, folders, files, looked_at, changing, open, problem: None }
    }

    fn problem(&self) -> Option<Error> {
        self.problem.clone().or_else(|| self.changing.values().find_map(|file| file.problem.clone()))
    }

    pub fn hear(&mut self, event: &Event) {
        match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                event.paths.iter().for_each(|path| _ = self.open.remove(path));
            }
            // Reading the files is what this does itself.
            EventKind::Access(_) => return,
            EventKind::Modify(ModifyKind::Data(_)) if crate::platform::TELLS_OF_CLOSING => {
                self.open.extend(event.paths.iter().cloned())
            }
            _ => {}
        }

        self.looked_at = None;
    }

    pub fn look(&mut self, now: Instant) -> Vec<Arrival> {
        self.problem = self.compare(now).err();
        if self.problem.is_some() {
            return Vec::new();
        }
        let mut arrivals = Vec::new();
        self.changing.retain(|path, file| {
            let still_for = now.saturating_duration_since(file.still_since);
            let wait = match self.open.contains(Path::new(path)) {
                true => STILL_OPEN,
                false if file.is_doubtful => LONG_QUIET,
                false => QUIET,
            };
            if still_for < wait {
                return true;
            }
            match Intake::of(&self.home).take_in(&file.seen, still_for >= LONG_QUIET) {
                Ok(Outcome::Done(arrival)) => {
                    arrivals.extend(arrival);
                    return false;
                }
                Ok(Outcome::Unfinished) => {}
                Err(cause) => (file.problem, file.still_since) = (Some(cause), now),
            }
            file.is_doubtful = true;
            true
        });
        arrivals
    }

    fn compare(&mut self, now: Instant) -> Result<()> {
        let roots = self.home.store.read(folders::all)?;
        let is_fresh = self.looked_at.is_some_and(|then| now.saturating_duration_since(then) < LOOK_ANYWAY);
        if is_fresh && roots == self.roots && self.changing.is_empty() {
            return Ok(());
        }
        let listings: Vec<_> =
            roots.iter().map(|root| walk::list(Path::new(root), &self.home.data_folder)).collect();
        let remembered: HashMap<String, String> =
            self.home.store.read(log::all)?.into_iter().map(|record| (record.path, record.stamp)).collect();
        let all_files = || listings.iter().flat_map(|listing| &listing.files);
        let mut changing = BTreeMap::new();
        for seen in all_files().filter(|seen| remembered.get(&seen.path) != Some(&seen.stamp)) {
            let unchanged = self.changing.remove(&seen.path).filter(|file| file.seen == *seen);
            let file = unchanged.unwrap_or_else(|| Changing {
                seen: seen.clone(),
                still_since: now,
                is_doubtful: false,
                problem: None,
            });
            changing.entry(seen.path.clone()).or_insert(file);
        }
        let files: BTreeSet<String> = all_files().map(|seen| seen.path.clone()).collect();
        let is_any_gone = !self.files.is_subset(&files);
        self.folders = listings.into_iter().flat_map(|listing| listing.folders).collect();
        (self.roots, self.files, self.changing, self.looked_at) = (roots, files, changing, Some(now));
        match is_any_gone {
            true => self.home.store.write(|tx| changes::touch(tx, Topic::Folders)),
            false => Ok(()),
        }
    }
}
