//! A computer's own key. It has no passphrase, so that files are read and steps passed on while nobody is there.
//!
//! It approves nothing, and opens only what the data folder beside it would hold anyway.

use super::keys;
use super::people::Roster;
use crate::Result;
use countersign_model::signed::{Signed, Subject};
use jiff::Timestamp;
use ssh_key::PrivateKey;
use std::fs;
use std::path::Path;

const FOLDER: &str = "couriers";

pub(crate) struct Courier {
    key: PrivateKey,
    /// One OpenSSH line.
    pub public_key: String,
}

impl Courier {
    /// Every one that this computer has had.
    pub(crate) fn all(data_folder: &Path) -> Vec<Self> {
        let files = fs::read_dir(data_folder.join(FOLDER)).into_iter().flatten().flatten();
        let read = |file: fs::DirEntry| {
            let key = PrivateKey::from_openssh(fs::read(file.path()).ok()?).ok()?;
            Some(Self { public_key: key.public_key().to_openssh().ok()?, key })
        };
        files.filter_map(read).collect()
    }

    /// The one that the team knows, unless it is gone, as after a move to a new computer.
    pub(crate) fn known(data_folder: &Path, roster: &Roster) -> Option<Self> {
        let (_, key) = roster.team.key(&roster.person.fingerprint).filter(|(_, key)| key.ended.is_none())?;
        Self::all(data_folder).into_iter().find(|it| Some(&it.public_key) == key.courier.as_ref())
    }

    pub(crate) fn make(data_folder: &Path) -> Result<Self> {
        let (key, public_key) = keys::generate()?;
        let name = keys::code(&keys::fingerprint(&public_key)?);
        keys::write(&key, &data_folder.join(FOLDER).join(format!("{name}.key")))?;
        Ok(Self { key, public_key })
    }

    pub(crate) fn reading_key(&self) -> Result<age::ssh::Identity> {
        keys::for_reading(&self.key)
    }

    pub(crate) fn sign(&self, roster: &Roster, now: Timestamp, subject: Subject) -> Result<Signed> {
        keys::state(&self.key, &roster.installation, now, subject)
    }
}
