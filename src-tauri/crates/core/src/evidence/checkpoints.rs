//! A signed note of the record's last event. Kept elsewhere, it exposes a record that is later cut short.

use super::pack::read_seal;
use crate::api::{Desk, Signer};
use crate::distance::{Envelope, Letter, post, read_signed};
use crate::people::Roster;
use crate::team::keys;
use crate::{Error, Result};
use countersign_model::signed::{Signed, Subject};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct Checkpoint {
    pub installation: String,
    pub signer: String,
    pub signed_at: Timestamp,
    pub seq: i64,
    pub hash: String,
    pub files: BTreeMap<String, String>,
}

impl Checkpoint {
    pub(crate) fn open(signed: &Signed) -> Result<Self> {
        let statement = keys::open(signed, "The checkpoint")?;
        let Subject::Checkpoint { seq, hash, files } = statement.subject else {
            let hint = "Give a checkpoint, a request, a decision or an evidence pack.";
            return Err(Error::bad_input("wrong_file", "That file holds no checkpoint.", hint));
        };
        Ok(Self {
            installation: statement.installation,
            signer: statement.signer,
            signed_at: statement.signed_at,
            seq,
            hash,
            files,
        })
    }

    /// The one in a checkpoint's own file, a request, a decision or a pack.
    pub(super) fn find(path: &Path) -> Result<Signed> {
        if path.is_dir() {
            return read_seal(path);
        }
        let signed = read_signed(path)?;
        Ok(match Envelope::open(signed.clone()).map(|it| it.letter) {
            Ok(Letter::Request(request)) => request.checkpoint,
            Ok(Letter::Decision(decision)) => decision.checkpoint,
            _ => signed,
        })
    }

    pub(super) fn require_of(&self, installation: &str) -> Result<()> {
        let other = || {
            Error::refused(
                "other_installation",
                "The checkpoint is of another computer's record.",
                "Check it there.",
            )
        };
        (self.installation == installation).then_some(()).ok_or_else(other)
    }

    pub(super) fn cut_short(&self) -> Error {
        let (seq, at) = (self.seq, self.signed_at.strftime("%-d %B %Y at %H:%M UTC"));
        let message =
            format!("The record was cut short or rewritten: it lacks event {seq} as it was signed on {at}.");
        Error::refused(
            "cut_short",
            message,
            "If a backup was restored since, that explains it. If not, find out who changed the data folder.",
        )
    }
}

pub(crate) fn checkpoint(
    conn: &Connection,
    signer: &Signer,
    files: BTreeMap<String, String>,
) -> Result<Signed> {
    let (seq, hash) =
        conn.query_row("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1", [], |row| row.try_into())?;
    signer.sign(Subject::Checkpoint { seq, hash, files })
}

/// Refuses unless this record still holds the event that the checkpoint names.
pub(crate) fn require_checkpoint(conn: &Connection, roster: &Roster, signed: &Signed) -> Result<()> {
    let checkpoint = Checkpoint::open(signed)?;
    checkpoint.require_of(&roster.installation)?;
    let query = "SELECT hash FROM events WHERE seq = ?1";
    let hash: Option<String> = conn.query_row(query, [checkpoint.seq], |row| row.get(0)).optional()?;
    (hash.as_ref() == Some(&checkpoint.hash)).then_some(()).ok_or_else(|| checkpoint.cut_short())
}

impl Desk {
    /// Writes a checkpoint: to `file`, which is best kept somewhere else.
    pub fn write_checkpoint(&self, signer: &Signer, file: &Path) -> Result<PathBuf> {
        self.store
            .read(|conn| post(conn, &checkpoint(conn, signer, BTreeMap::new())?, "checkpoint", Some(file)))
    }

    /// What is wrong, if the record does not hold what the checkpoint in this file or pack says that it did.
    pub fn against_checkpoint(&self, path: &Path) -> Result<Option<String>> {
        let signed = Checkpoint::find(path)?;
        match self.store.read(|conn| require_checkpoint(conn, &Roster::load(conn)?, &signed)) {
            Err(error) if error.code == "cut_short" => Ok(Some(error.message)),
            outcome => outcome.map(|()| None),
        }
    }
}
