//! An OS file lock marks a run's owner, so a dead owner is replaced at once and a live one never.

use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::run::RunStatus;
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{thread, time::Duration};

static HELD_HERE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Held for as long as this process owns the run.
pub(crate) struct Ownership {
    file: File,
    path: PathBuf,
}

fn held_here() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    HELD_HERE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn is_ours(home: &Path, run: &str) -> bool {
    held_here().contains(&path(home, run))
}

impl Drop for Ownership {
    // Closing is not enough: a child that another thread is starting shares the file for a moment.
    fn drop(&mut self) {
        held_here().remove(&self.path);
        let _ = self.file.unlock();
    }
}

// Lock files are never removed, since two processes could then lock two files of one name.
fn path(home: &Path, run: &str) -> PathBuf {
    let name = sha256(&[run.as_bytes()]);
    home.join("owners").join(&name[..2]).join(&name[2..32])
}

/// Takes the run, or gives `None` if a live process has it.
pub(crate) fn try_take(home: &Path, run: &str) -> Result<Option<Ownership>> {
    let path = path(home, run);
    let failed = |cause| Error::file("lock", &path, &cause);
    fs::create_dir_all(path.parent().unwrap_or(home)).map_err(failed)?;
    let file = File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
    loop {
        match file.try_lock() {
            Ok(()) => {
                held_here().insert(path.clone());
                return Ok(Some(Ownership { file, path }));
            }
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(TryLockError::WouldBlock) if is_owned(home, run) => return Ok(None),
            // Someone is only looking, under a shared lock.
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(2)),
        }
    }
}

pub(crate) fn take(home: &Path, run: &str) -> Result<Ownership> {
    try_take(home, run)?.ok_or_else(|| {
        let message = format!("The run {run} is under way in another window or process.");
        Error::refused(Code::RunOwned, message, "Wait for it, or pause it first.")
    })
}

pub(crate) fn is_owned(home: &Path, run: &str) -> bool {
    File::open(path(home, run)).is_ok_and(|file| match file.try_lock_shared() {
        Ok(()) => file.unlock().is_err(),
        Err(_) => true,
    })
}

/// The recorded status, unless that says "running" of a run that nobody owns.
pub(crate) fn true_status(home: &Path, run: &str, recorded: RunStatus) -> RunStatus {
    if recorded == RunStatus::Running && !is_owned(home, run) { RunStatus::Interrupted } else { recorded }
}
