//! What every command shares: the desk, and the key while it is unlocked.

use crate::{key::Key, runner::Runner};
use countersign_core::api::{Desk, Signer};
use countersign_core::{Error, Result};

pub(crate) struct Shell {
    desk: Result<Desk>,
    pub(crate) key: Key,
    pub(crate) runner: Runner,
}

impl Shell {
    pub(crate) fn new(desk: Result<Desk>) -> Self {
        Self { desk, key: Key::default(), runner: Runner::default() }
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
            Err(Error::failed("internal", "Countersign ran into a fault of its own.", hint))
        })
    }

    /// Like [`Shell::call`], for work that needs a signature. The UI unlocks the key first.
    pub(crate) async fn sign<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Desk, &Signer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let signer = self.key.signer().ok_or_else(|| {
            Error::refused("locked", "Your key is locked.", "Try again, and type your passphrase.")
        })?;
        self.call(move |desk| work(desk, &signer)).await
    }
}
