//! Drives the runs that this window owns, each on a thread of its own.

use crate::refresh::Changed;
use countersign_core::Error;
use countersign_core::record::changes::Topic;
use countersign_core::runs::OwnedRun;
use countersign_model::id::RunId;
use serde::Serialize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use tauri::AppHandle;
use tauri_specta::Event;

/// A run could not go on, as when the disk is full. It is left interrupted.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct RunBrokeOff(Error);

#[derive(Clone, Default)]
pub(crate) struct Runner(Arc<Mutex<Vec<RunId>>>);

impl Runner {
    /// Returns the run's id at once.
    pub(crate) fn drive(&self, app: AppHandle, run: OwnedRun) -> RunId {
        let id = run.id().to_owned();
        self.list().push(id.clone());
        let listed = Listed { runner: self.clone(), id: id.clone() };
        thread::spawn(move || {
            let outcome = run.drive(|_| {});
            drop(listed);
            // Both fail only when the window has gone, and then nobody is left to tell.
            if let Err(error) = outcome {
                let _ = RunBrokeOff(error).emit(&app);
            }
            let _ = Changed(vec![Topic::Runs]).emit(&app);
        });
        id
    }

    pub(crate) fn under_way(&self) -> Vec<RunId> {
        self.list().clone()
    }

    fn list(&self) -> MutexGuard<'_, Vec<RunId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes a run off the list however its thread ends.
struct Listed {
    runner: Runner,
    id: RunId,
}

impl Drop for Listed {
    fn drop(&mut self) {
        let mut list = self.runner.list();
        if let Some(at) = list.iter().position(|id| *id == self.id) {
            list.remove(at);
        }
    }
}
