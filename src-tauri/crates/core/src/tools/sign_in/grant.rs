//! What a sign-in gave, and where that is kept.

use crate::record::ownership::{self, Ownership};
use crate::record::sealed;
use crate::tools::connections::{Connection, secrets};
use crate::tools::net::Deadline;
use crate::tools::toolbox::POLL;
use crate::tools::{ToolError, Verdict};
use crate::{Error, Result};
use countersign_model::digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, thread};
use zeroize::Zeroizing;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Grant {
    pub token_url: String,
    pub client_id: String,
    /// The one that came with registering. Any other is the connection's secret.
    pub client_secret: Option<String>,
    pub sends_secret_in_body: bool,
    pub resource: Option<String>,
    /// Those that it was asked for, and those that a service has missed since.
    pub scopes: String,
    pub refresh_token: Option<String>,
    pub access_token: String,
    pub good_until: Option<Timestamp>,
}

impl Grant {
    pub(super) fn token(&self) -> Zeroizing<String> {
        self.refresh_token
            .iter()
            .chain(&self.client_secret)
            .chain([&self.access_token])
            .for_each(|it| secrets::learn(it));
        self.access_token.clone().into()
    }

    pub(super) fn token_at(&self, now: Timestamp) -> Option<Zeroizing<String>> {
        (!self.access_token.is_empty() && self.good_until.is_none_or(|end| now < end)).then(|| self.token())
    }
}

struct InMemory {
    grant: Grant,
    /// It is nowhere else: its connection is not saved yet, or is an application, which can always sign in anew.
    is_only_here: bool,
}

fn memory() -> MutexGuard<'static, BTreeMap<String, InMemory>> {
    static MEMORY: Mutex<BTreeMap<String, InMemory>> = Mutex::new(BTreeMap::new());
    MEMORY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The place of one connection's grant. It depends on the address and on how it signs in, so that a token goes
/// only where it was meant to.
#[derive(PartialEq)]
pub(crate) struct Keeper<'a> {
    entry: String,
    data_folder: &'a Path,
    /// In place of the keychain.
    file: Option<PathBuf>,
    is_worth_keeping: bool,
}

impl<'a> Keeper<'a> {
    pub(crate) fn of(connection: &Connection, data_folder: &'a Path) -> Self {
        let Connection { name, service, sign_in, .. } = connection;
        let mut mark =
            digest::of_value(&json!([data_folder.to_string_lossy(), name, service.address(), sign_in]));
        mark.truncate(32);
        let in_file = sign_in.as_ref().is_some_and(|it| it.without_keychain);
        Self {
            entry: format!("{name} sign-in ({mark})"),
            data_folder,
            file: in_file.then(|| data_folder.join("sign-ins").join(mark)),
            is_worth_keeping: sign_in.as_ref().is_some_and(|it| !it.as_application),
        }
    }

    /// No other thread or process renews the grant meanwhile.
    pub(super) fn lock(&self, deadline: Deadline) -> Result<Ownership, ToolError> {
        loop {
            match ownership::try_take(self.data_folder, &self.entry)? {
                Some(turn) => return Ok(turn),
                None if deadline.has_passed() => {
                    return Err(deadline.error(Verdict::NotDone, "Renewing the sign-in"));
                }
                None => thread::sleep(POLL),
            }
        }
    }

    pub(super) fn load(&self) -> Result<Option<Grant>> {
        let here = memory().get(&self.entry).map(|it| (it.grant.clone(), it.is_only_here));
        let here = match here {
            Some((grant, true)) => return Ok(Some(grant)),
            _ if !self.is_worth_keeping => return Ok(None),
            here => here.map(|(grant, _)| grant),
        };
        let kept = self.read()?.and_then(|bytes| serde_json::from_slice::<Grant>(&bytes).ok());
        let completes = |here: &Grant, kept: &Grant| {
            kept.access_token.is_empty() && here.refresh_token == kept.refresh_token
        };
        Ok(kept.map(|kept| here.filter(|here| completes(here, &kept)).unwrap_or(kept)))
    }

    /// Has it at hand until [`Keeper::keep`], so that a form which is cancelled leaves nothing behind.
    pub(super) fn hold(&self, grant: Grant) {
        memory().insert(self.entry.clone(), InMemory { grant, is_only_here: true });
    }

    /// Stores the grant that is held, if there is one.
    pub(crate) fn keep(&self) -> Result<(), ToolError> {
        if !self.is_worth_keeping {
            return Ok(());
        }
        let _turn = self.lock(Deadline::after(2 * super::discovery::TIME_TO_ANSWER))?;
        let held = memory().get(&self.entry).filter(|it| it.is_only_here).map(|it| it.grant.clone());
        Ok(held.map_or(Ok(()), |grant| self.store(grant))?)
    }

    pub(super) fn replace(&self, grant: Grant) -> Result<()> {
        let is_held = memory().get(&self.entry).is_some_and(|it| it.is_only_here);
        if self.is_worth_keeping && !is_held {
            return self.store(grant);
        }
        self.hold(grant);
        Ok(())
    }

    pub(crate) fn forget(&self) {
        memory().remove(&self.entry);
        match &self.file {
            Some(file) => drop(fs::remove_file(file)),
            None if self.is_worth_keeping => secrets::delete_entry(&self.entry),
            None => {}
        }
    }

    fn read(&self) -> Result<Option<Vec<u8>>> {
        let Some(file) = &self.file else { return secrets::read_entry(&self.entry).map_err(no_keychain) };
        match fs::read(file) {
            Ok(bytes) => Ok(sealed::open(self.data_folder, &bytes)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::file("read", file, &cause)),
        }
    }

    fn store(&self, grant: Grant) -> Result<()> {
        let whole = Zeroizing::new(serde_json::to_vec(&grant)?);
        if let Some(file) = &self.file {
            let (bytes, folder) = (sealed::seal(self.data_folder, &whole)?, file.parent().unwrap_or(file));
            let write = || {
                fs::create_dir_all(folder)?;
                let mut new = tempfile::NamedTempFile::new_in(folder)?;
                new.write_all(&bytes)?;
                new.as_file().sync_all()?;
                new.persist(file).map(drop).map_err(|failed| failed.error)
            };
            write().map_err(|cause| Error::file("write", file, &cause))?;
        } else if secrets::fits_in_keychain(&whole) {
            secrets::write_entry(&self.entry, &whole)?;
        } else {
            // The refresh token is what must last. Another process then fetches an access token of its own.
            let short = Grant { access_token: String::new(), ..grant.clone() };
            secrets::write_entry(&self.entry, &Zeroizing::new(serde_json::to_vec(&short)?))?;
        }
        memory().insert(self.entry.clone(), InMemory { grant, is_only_here: false });
        Ok(())
    }
}

fn no_keychain(error: Error) -> Error {
    let hint =
        "Unlock it. On a computer without one, have the connection keep its sign-in in the data folder.";
    Error { hint: hint.into(), ..error }
}
