//! A folder that a team shares. Countersign adds each file once and never changes it, so nothing can conflict.

use super::{OpenedFile, RemoteApproval};
use crate::authority::people::{Roster, Signer};
use crate::authority::settings;
use crate::features::installation::Installation;
use crate::features::letters::{EXTENSION, SHARED_FOLDER};
use crate::{Code, Error, ErrorKind, Result};
use serde::Serialize;
use specta::Type;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// What every shared folder comes to hold: copies, old files, and files for others.
const ORDINARY: [Code; 5] =
    [Code::Replayed, Code::OtherInstallation, Code::Expired, Code::KeyEnded, Code::RequestClosed];

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct UnusedFile {
    pub file: PathBuf,
    pub reason: String,
}

type Stamp = (Option<SystemTime>, u64);

/// What has been seen in the shared folder. A file is read again only when it or the team changes.
#[derive(Default)]
pub struct Mailbox {
    seen: BTreeMap<PathBuf, (Stamp, Result<OpenedFile>)>,
    team: (String, usize),
}

impl Mailbox {
    /// The folder is polled, since network drives announce no changes.
    pub const LOOK_EVERY: Duration = Duration::from_secs(2);

    /// The cards and invitations that wait for a person, each once however many copies there are.
    pub fn waiting(&self) -> Vec<OpenedFile> {
        let opened = self.seen.values().filter_map(|(_, outcome)| outcome.as_ref().ok());
        let by_code = opened.filter_map(|opened| match opened {
            OpenedFile::Card(card) => Some((&card.code, opened.clone())),
            OpenedFile::Invitation(invitation) => Some((&invitation.code, opened.clone())),
            _ => None,
        });
        by_code.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// The files that were refused for a reason that someone should hear of.
    pub fn unused(&self) -> Vec<UnusedFile> {
        let unused = self.seen.iter().filter_map(|(file, (_, outcome))| {
            let error = outcome.as_ref().err().filter(|error| !error.is_among(&ORDINARY))?;
            Some(UnusedFile { file: file.clone(), reason: error.message.clone() })
        });
        unused.collect()
    }
}

/// Oldest first. Sync tools hide their partial files, or give them another ending.
fn listing(folder: &Path) -> Result<Vec<(Stamp, PathBuf)>> {
    let entries =
        fs::read_dir(folder).map_err(|cause| Error::file("read the shared folder", folder, &cause))?;
    let files = entries.flatten().filter_map(|entry| {
        let (path, about) = (entry.path(), entry.metadata().ok()?);
        let is_hidden = entry.file_name().to_string_lossy().starts_with(['.', '~']);
        let is_ours = path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION));
        (is_ours && !is_hidden && about.is_file()).then(|| ((about.modified().ok(), about.len()), path))
    });
    let mut files: Vec<_> = files.collect();
    files.sort();
    Ok(files)
}

impl RemoteApproval {
    pub fn shared_folder(&self) -> Result<Option<PathBuf>> {
        self.store.read(|conn| settings::get(conn, SHARED_FOLDER))
    }

    /// Requests hold plans and data, so choosing where they go is signed.
    pub fn set_shared_folder(&self, signer: &Signer, folder: Option<&Path>) -> Result<()> {
        let folder = folder.map(|folder| Installation::of(self).usable_folder(folder)).transpose()?;
        self.store.write(|tx| settings::put(tx, signer, SHARED_FOLDER, folder.as_ref()))
    }

    /// Opens what is new in the shared folder, and gives what arrived.
    pub fn collect(&self, mailbox: &mut Mailbox) -> Result<Vec<OpenedFile>> {
        let Some(folder) = self.shared_folder()? else {
            mailbox.seen.clear();
            return Ok(Vec::new());
        };
        let (files, mut arrived) = (listing(&folder)?, Vec::new());
        let team = self.store.read(Roster::load)?.team;
        let mut before = std::mem::take(&mut mailbox.seen);
        if std::mem::replace(&mut mailbox.team, (team.fingerprint, team.log.len())) != mailbox.team {
            before.clear();
        }
        for (stamp, file) in files {
            let is_settled = |(old, outcome): &(Stamp, Result<OpenedFile>)| {
                *old == stamp
                    && !outcome.as_ref().is_err_and(|it| {
                        it.kind == ErrorKind::Failed || it.is_among(&[Code::File, Code::Clock])
                    })
            };
            let seen = before.remove(&file).filter(is_settled).unwrap_or_else(|| {
                let outcome = self.open_file(&file);
                let is_news = |it: &&OpenedFile| {
                    matches!(
                        it,
                        OpenedFile::Decision(_)
                            | OpenedFile::Erasure { .. }
                            | OpenedFile::Request { is_new: true, .. }
                            | OpenedFile::Team { changes: 1.. }
                    )
                };
                arrived.extend(outcome.iter().filter(is_news).cloned());
                (stamp, outcome)
            });
            mailbox.seen.insert(file, seen);
        }
        Ok(arrived)
    }
}
