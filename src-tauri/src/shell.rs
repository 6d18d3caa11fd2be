//! What every command shares: the desk, the supervisor, and the key while it is unlocked.

use crate::key::Key;
use crate::news;
use countersign_agents::a2a::{Giving, Serving};
use countersign_core::api::{Desk, OwnedRun, Signer, host};
use countersign_core::supervisor::{Host, Supervisor};
use countersign_core::{Code, Error, Result};
use countersign_model::id::RunId;
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use tauri::AppHandle;

pub(crate) struct Shell {
    open: Result<Open>,
    pub(crate) key: Key,
    /// The tickets whose work is under way or done.
    used: Mutex<HashSet<String>>,
}

/// What there is once the data folder has been opened.
struct Open {
    desk: Desk,
    supervisor: Supervisor,
    serving: Serving,
}

impl Shell {
    pub(crate) fn new(app: &AppHandle, desk: Result<Desk>) -> Self {
        let open = desk.map(|desk| {
            let (app, home) = (app.clone(), desk.home().to_owned());
            let supervisor = host::supervisor(&desk, Host::Window, move |it| news::pass_on(&app, &home, it));
            Open { supervisor, serving: Serving::new(&desk), desk }
        });
        Self { open, key: Key::default(), used: Mutex::default() }
    }

    pub(crate) fn start_work(&self) -> Result<()> {
        let Ok(Open { desk, supervisor, serving }) = &self.open else { return Ok(()) };
        supervisor.start(vec![Box::new(Giving::new(desk)), Box::new(serving.clone())])
    }

    fn open(&self) -> Result<&Open> {
        self.open.as_ref().map_err(Clone::clone)
    }

    pub(crate) fn desk(&self) -> Result<&Desk> {
        Ok(&self.open()?.desk)
    }

    pub(crate) fn supervisor(&self) -> Result<Supervisor> {
        Ok(self.open()?.supervisor.clone())
    }

    pub(crate) fn serving(&self) -> Result<Serving> {
        Ok(self.open()?.serving.clone())
    }

    /// Returns the run's id at once.
    pub(crate) fn drive(&self, run: OwnedRun) -> Result<RunId> {
        Ok(self.supervisor()?.drive(run))
    }

    /// Does the work unless this ticket has been used. A dialog has one, so it signs or starts at most once.
    pub(crate) fn once<T>(&self, ticket: String, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let used = || self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if !used().insert(ticket.clone()) {
            return Err(Error::refused(
                Code::AlreadyDone,
                "This was done already.",
                "Nothing was done twice.",
            ));
        }
        work().inspect_err(|_| drop(used().take(&ticket)))
    }

    /// Does work that needs a signature. The UI unlocks the key first.
    pub(crate) fn sign<T>(&self, work: impl FnOnce(&Desk, &Signer) -> Result<T>) -> Result<T> {
        let signer = self.key.signer().ok_or_else(|| {
            Error::refused(Code::Locked, "Your key is locked.", "Try again, and type your passphrase.")
        })?;
        work(self.desk()?, &signer)
    }
}
