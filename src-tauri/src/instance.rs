//! One window for each data folder. A later launch leaves a note for the first, and ends.
//!
//! A lock and a folder do this for every data folder and system, and need no D-Bus.

use serde::Serialize;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, process, thread};
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

const NOTES: &str = "launches";
const NOTE_ENDING: &str = "json";
/// How long a later launch stays, in case the first was just ending.
const PATIENCE: Duration = Duration::from_secs(10);

/// Files were opened with Countersign, and wait to be taken.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct FilesOpened;

/// Keeps the files until the UI asks, since it may not be listening yet.
pub(crate) struct Opened(Mutex<Vec<PathBuf>>);

impl Opened {
    pub(crate) fn new(files: Vec<PathBuf>) -> Self {
        Self(Mutex::new(files))
    }

    pub(crate) fn take(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The lock, which lasts as long as it is kept, or `None` if another window has been given the files.
pub(crate) fn claim(home: &Path, files: &[PathBuf]) -> io::Result<Option<File>> {
    let lock = File::create(home.join("window.lock"))?;
    let is_ours = || match lock.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    };
    if is_ours()? {
        return Ok(Some(lock));
    }
    let draft = home.join(NOTES).join(process::id().to_string());
    let note = draft.with_extension(NOTE_ENDING);
    fs::create_dir_all(home.join(NOTES))?;
    fs::write(&draft, serde_json::to_vec(files)?)?;
    fs::rename(draft, &note)?;
    let began = Instant::now();
    while note.exists() && began.elapsed() < PATIENCE {
        if is_ours()? {
            return fs::remove_file(note).map(|()| Some(lock));
        }
        thread::sleep(Duration::from_millis(50));
    }
    Ok(None)
}

/// Answers the notes that later launches have left.
pub(crate) fn read_notes(app: &AppHandle, home: &Path) {
    let notes = fs::read_dir(home.join(NOTES)).into_iter().flatten().flatten().map(|entry| entry.path());
    for note in notes.filter(|note| note.extension().is_some_and(|ending| ending == NOTE_ENDING)) {
        let files = fs::read(&note).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if fs::remove_file(&note).is_ok() {
            show(app, files.unwrap_or_default());
        }
    }
}

/// Brings the window to the front, and offers it the files. Opening a file decides nothing.
pub(crate) fn show(app: &AppHandle, files: Vec<PathBuf>) {
    app.state::<Opened>().0.lock().unwrap_or_else(PoisonError::into_inner).extend(files);
    let raise =
        |window: &tauri::WebviewWindow| window.show().and(window.unminimize()).and(window.set_focus());
    if let Err(cause) = app.webview_windows().values().try_for_each(raise).and(FilesOpened.emit(app)) {
        tracing::warn!("the window did not come to the front: {cause}");
    }
}
