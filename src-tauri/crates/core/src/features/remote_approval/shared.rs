//! A folder that a team shares. Countersign adds each file once and never changes it, so nothing can conflict.

use super::{OpenedFile, RemoteApproval};
use crate::authority::people::{Roster, Signer};
use crate::authority::settings;
use crate::features::installation::Installation;
use crate::features::letters::{self, EXTENSION, SHARED_FOLDER};
use crate::features::team::People;
use crate::record::chores;
use crate::{Code, Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What every shared folder comes to hold: copies, old files, and files for others.
const ORDINARY: [Code; 7] = [
    Code::Replayed,
    Code::OtherInstallation,
    Code::Expired,
    Code::KeyEnded,
    Code::RequestClosed,
    Code::Locked,
    Code::RunOwned,
];
/// The files that were opened with the passphrase, which other looks then pass over.
const UNLOCKED: &str = "unlocked/";

/// The name under which the last look is noted, for every process to read.
const LAST_LOOK: &str = "shared_folder";

/// What was last found in the shared folder. It only says where to look: opening a file checks it anew.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct SharedFiles {
    pub joining: Vec<JoiningFile>,
    pub unused: Vec<UnusedFile>,
    /// How many wait for this person's passphrase.
    #[serde(default)]
    pub locked: u32,
    /// Why the folder could not be read.
    pub problem: Option<String>,
}

/// A card or an invitation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct JoiningFile {
    pub file: String,
    pub title: String,
    /// Only an administrator admits one.
    pub is_card: bool,
}

impl JoiningFile {
    fn of(opened: OpenedFile) -> Option<Self> {
        let (file, title, is_card) = match opened {
            OpenedFile::Card(card) => match card.owner {
                Some(owner) => (card.file, format!("{owner} asks for a new key"), true),
                None => (card.file, format!("{} asks to join", card.name), true),
            },
            OpenedFile::Invitation(it) => (it.file, format!("{}'s team has added you", it.from), false),
            _ => return None,
        };
        Some(Self { file: file.to_string_lossy().into(), title, is_card })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct UnusedFile {
    pub file: String,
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

    pub fn locked(&self) -> Vec<PathBuf> {
        let locked = self
            .seen
            .iter()
            .filter(|(_, (_, outcome))| outcome.as_ref().is_err_and(|it| it.is(Code::Locked)));
        locked.map(|(file, _)| file.clone()).collect()
    }

    /// The files that were refused for a reason that someone should hear of.
    pub fn unused(&self) -> Vec<UnusedFile> {
        let unused = self.seen.iter().filter_map(|(file, (_, outcome))| {
            let error = outcome.as_ref().err().filter(|error| !error.is_among(&ORDINARY))?;
            Some(UnusedFile { file: file.to_string_lossy().into(), reason: error.message.clone() })
        });
        unused.collect()
    }
}

fn unlocked_name(file: &Path) -> String {
    format!("{UNLOCKED}{}", file.file_name().unwrap_or_default().display())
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
        self.store.read(letters::shared_folder)
    }

    /// Requests hold plans and data, so choosing where they go is signed.
    pub fn set_shared_folder(&self, signer: &Signer, folder: Option<&Path>) -> Result<()> {
        let folder = folder.map(|folder| Installation::of(self).usable_folder(folder)).transpose()?;
        self.store.write(|tx| settings::put(tx, signer, SHARED_FOLDER, folder.as_ref()))?;
        // The others have yet to hear of what was changed while there was none.
        if self.store.read(Roster::load).is_ok_and(|it| it.team.reaches_beyond(&it.installation)) {
            People::of(self).tell_the_team(signer);
        }
        Ok(())
    }

    /// Opens the files whose senders did not know this computer's own key yet.
    pub fn collect_locked(&self, signer: &Signer) -> Result<Vec<OpenedFile>> {
        let (mut mailbox, mut arrived) = (Mailbox::default(), Vec::new());
        self.collect_in_any_order(&mut mailbox)?;
        for file in mailbox.locked() {
            match self.open_file(&file, Some(signer)) {
                Err(error) if !error.is_among(&ORDINARY) || error.is(Code::RunOwned) => return Err(error),
                opened => arrived.extend(opened),
            }
            self.store.write(|tx| chores::reach(tx, &unlocked_name(&file), 1))?;
        }
        self.collect(&mut mailbox).map(|_| arrived)
    }

    /// Opens what is new in the shared folder, and gives what arrived.
    pub fn collect(&self, mailbox: &mut Mailbox) -> Result<Vec<OpenedFile>> {
        let arrived = self.open_new_files(mailbox);
        let found = SharedFiles {
            joining: mailbox.waiting().into_iter().filter_map(JoiningFile::of).collect(),
            unused: mailbox.unused(),
            locked: mailbox.locked().len() as u32,
            problem: arrived.as_ref().err().map(|error| error.message.clone()),
        };
        let note = (found != SharedFiles::default()).then(|| serde_json::to_string(&found)).transpose()?;
        chores::note_problem(&self.store, LAST_LOOK, note.as_deref()).and(arrived)
    }

    /// Looks a second time if anything arrived, since a file may have come before the one with its sender's key.
    pub(super) fn collect_in_any_order(&self, mailbox: &mut Mailbox) -> Result<Vec<OpenedFile>> {
        let mut arrived = self.collect(mailbox)?;
        if !arrived.is_empty() {
            arrived.extend(self.collect(mailbox)?);
        }
        Ok(arrived)
    }

    /// For a process that does not watch the folder. A failure is noted by [`Self::collect`].
    pub fn take_in_arrivals(&self) {
        drop(self.collect_in_any_order(&mut Mailbox::default()));
    }

    pub fn shared_files(&self) -> Result<SharedFiles> {
        let note = self.store.read(|conn| chores::problem(conn, LAST_LOOK))?;
        let is_shared = self.shared_folder()?.is_some();
        Ok(note.filter(|_| is_shared).map(|it| serde_json::from_str(&it)).transpose()?.unwrap_or_default())
    }

    fn open_new_files(&self, mailbox: &mut Mailbox) -> Result<Vec<OpenedFile>> {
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
            let is_locked = |it: &Result<OpenedFile>| it.as_ref().is_err_and(|it| it.is(Code::Locked));
            let is_settled = |(old, outcome): &(Stamp, Result<OpenedFile>)| {
                *old == stamp
                    && !outcome.as_ref().is_err_and(|it| {
                        it.kind == ErrorKind::Failed
                            || it.is_among(&[Code::File, Code::Clock, Code::RunOwned])
                    })
            };
            let seen = before.remove(&file).filter(is_settled).unwrap_or_else(|| {
                let outcome = self.open_file(&file, None);
                let is_news = |it: &&OpenedFile| {
                    matches!(
                        it,
                        OpenedFile::Decision(_)
                            | OpenedFile::Erasure { .. }
                            | OpenedFile::Reply(_)
                            | OpenedFile::Step { is_new: true, .. }
                            | OpenedFile::Request { is_new: true, .. }
                            | OpenedFile::Team { changes: 1.. }
                    )
                };
                arrived.extend(outcome.iter().filter(is_news).cloned());
                (stamp, outcome)
            });
            let was_unlocked =
                is_locked(&seen.1) && self.store.read(|it| chores::reached(it, &unlocked_name(&file)))? > 0;
            let outcome = if was_unlocked { Ok(OpenedFile::Team { changes: 0 }) } else { seen.1 };
            mailbox.seen.insert(file, (seen.0, outcome));
        }
        // The file of an answer that was not used is deleted, and people should still hear of it.
        let is_refused =
            |error: &Error| error.is_among(&[Code::BadAnswer, Code::CheckFailed, Code::NotYours]);
        mailbox
            .seen
            .extend(before.into_iter().filter(|(_, (_, outcome))| outcome.as_ref().is_err_and(is_refused)));
        Ok(arrived)
    }
}
