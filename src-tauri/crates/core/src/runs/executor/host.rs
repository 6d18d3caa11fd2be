//! What a tool gets from the executor while it works.

use super::LOOK_EVERY;
use crate::home::Home;
use crate::record::{artifacts, events, sealed};
use crate::runs::{PREFIX, Runs};
use crate::tools::connections::secrets;
use crate::tools::{Host, given};
use crate::{Code, Error, Result};
use countersign_model::credentials;
use countersign_model::id::RunId;
use countersign_model::run::{RunEvent, Stop};
use std::borrow::Cow;
use std::cell::Cell;
use std::path::Path;
use std::time::Instant;

pub(super) struct HomeHost<'a> {
    pub home: &'a Home,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Host for HomeHost<'_> {
    fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    fn now(&self) -> jiff::Timestamp {
        self.home.now()
    }

    fn keep(&self, bytes: &[u8]) -> Result<String> {
        let kept = as_kept(&self.home.data_folder, bytes)?;
        self.home.store.write(|tx| artifacts::put(tx, &kept))
    }

    fn fetch(&self, name: &str) -> Result<Vec<u8>> {
        self.unsealed(Runs::of(self.home).artifact(name)?)
    }

    fn given(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let Some(name) = self.home.store.read(|conn| artifacts::first_from(conn, key))? else {
            return Ok(None);
        };
        let kept = Runs::of(self.home).artifact(&name)?;
        kept.strip_prefix(given::MARK).map(|bytes| self.unsealed(bytes.to_vec())).transpose()
    }
}

/// A file's contents as the record holds them: sealed, if they have a password or key in them.
pub(crate) fn as_kept<'a>(data_folder: &Path, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let has_secret = |text| !secrets::find(text).is_empty() || credentials::in_plan(text).is_some();
    let is_private = str::from_utf8(bytes).is_ok_and(has_secret) || sealed::is_sealed(bytes);
    Ok(if is_private { sealed::seal(data_folder, bytes)?.into() } else { bytes.into() })
}

impl HomeHost<'_> {
    fn unsealed(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if !sealed::is_sealed(&bytes) {
            return Ok(bytes);
        }
        sealed::open(&self.home.data_folder, &bytes).ok_or_else(|| {
            let message =
                "The kept copy holds a password or key, so it opens only on the computer that made it.";
            Error::failed(Code::Sealed, message, "Put the file back by hand.")
        })
    }
}

/// Looks in the record for a person's request to break a run off.
pub(super) struct StopWatcher<'a> {
    home: &'a Home,
    stream: String,
    after: i64,
    last_look: Cell<Instant>,
    has_seen_stop: Cell<bool>,
}

impl<'a> StopWatcher<'a> {
    pub(super) fn new(home: &'a Home, run: &RunId, after: i64) -> Self {
        let (last_look, has_seen_stop) = (Instant::now().into(), false.into());
        Self { home, stream: format!("{PREFIX}{run}"), after, last_look, has_seen_stop }
    }

    pub(super) fn look(&self) -> bool {
        if !self.has_seen_stop() && self.last_look.get().elapsed() >= LOOK_EVERY {
            let events = self.home.store.read(|conn| events::read(conn, &self.stream, self.after));
            let breaks_off =
                |event| matches!(event, RunEvent::StopRequested { stop, .. } if stop > Stop::Pause);
            self.has_seen_stop.set(events.unwrap_or_default().into_iter().any(|it| breaks_off(it.event)));
            self.last_look.set(Instant::now());
        }
        self.has_seen_stop()
    }

    pub(super) fn has_seen_stop(&self) -> bool {
        self.has_seen_stop.get()
    }
}
