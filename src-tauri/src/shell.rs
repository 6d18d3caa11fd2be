//! What every command shares: the desk, and the key while it is unlocked.

use crate::key::Key;
use crate::runner::Runner;
use countersign_core::api::{Desk, Signer};
use countersign_core::{Code, Error, Result};
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

pub(crate) struct Shell {
    desk: Result<Desk>,
    pub(crate) key: Key,
    pub(crate) runner: Runner,
    /// The tickets whose work is under way or done.
    used: Mutex<HashSet<String>>,
}

impl Shell {
    pub(crate) fn new(desk: Result<Desk>) -> Self {
        Self { desk, key: Key::default(), runner: Runner::default(), used: Mutex::default() }
    }

    pub(crate) fn desk(&self) -> Result<Desk> {
        self.desk.clone()
    }

    /// Does the work on a thread that may block.
    pub(crate) async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Desk) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let desk = self.desk()?;
        tauri::async_runtime::spawn_blocking(move || work(&desk)).await.unwrap_or_else(|cause| {
            tracing::error!("a command stopped: {cause}");
            let hint = "Try again. If it keeps happening, report it with the log from the data folder.";
            Err(Error::failed(Code::Internal, "Countersign ran into a fault of its own.", hint))
        })
    }

    /// Does the work unless this ticket has been used. A dialog has one, so it signs or starts at most once.
    pub(crate) async fn once<T>(&self, ticket: String, work: impl Future<Output = Result<T>>) -> Result<T> {
        let used = || self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if !used().insert(ticket.clone()) {
            return Err(Error::refused(
                Code::AlreadyDone,
                "This was done already.",
                "Nothing was done twice.",
            ));
        }
        work.await.inspect_err(|_| drop(used().take(&ticket)))
    }

    /// Like [`Shell::call`], for work that needs a signature. The UI unlocks the key first.
    pub(crate) async fn sign<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Desk, &Signer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let signer = self.key.signer().ok_or_else(|| {
            Error::refused(Code::Locked, "Your key is locked.", "Try again, and type your passphrase.")
        })?;
        self.call(move |desk| work(desk, &signer)).await
    }
}
