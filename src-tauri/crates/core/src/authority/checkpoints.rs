//! A signed note of the record's last event. Kept elsewhere, it exposes a record that is later cut short.

use super::keys;
use super::people::{Roster, Signer};
use crate::record::{Db, events};
use crate::{Code, Error, Result};
use countersign_model::signed::{Signed, Subject};
use jiff::Timestamp;
use std::collections::BTreeMap;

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
            return Err(Error::bad_input(Code::WrongFile, "That file holds no checkpoint.", hint));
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

    pub(crate) fn require_of(&self, installation: &str) -> Result<()> {
        let other = || {
            Error::refused(
                Code::OtherInstallation,
                "The checkpoint is of another computer's record.",
                "Check it there.",
            )
        };
        (self.installation == installation).then_some(()).ok_or_else(other)
    }

    pub(crate) fn cut_short(&self) -> Error {
        let (seq, at) = (self.seq, self.signed_at.strftime("%-d %B %Y at %H:%M UTC"));
        let message =
            format!("The record was cut short or rewritten: it lacks event {seq} as it was signed on {at}.");
        Error::refused(
            Code::CutShort,
            message,
            "If a backup was restored since, that explains it. If not, find out who changed the data folder.",
        )
    }
}

pub(crate) fn checkpoint(conn: &Db, signer: &Signer, files: BTreeMap<String, String>) -> Result<Signed> {
    let seq = events::last_seq(conn)?;
    signer.sign(Subject::Checkpoint { seq, hash: events::hash_at(conn, seq)?, files })
}

/// Refuses unless this record still holds the event that the checkpoint names.
pub(crate) fn require_checkpoint(conn: &Db, roster: &Roster, signed: &Signed) -> Result<()> {
    let checkpoint = Checkpoint::open(signed)?;
    checkpoint.require_of(&roster.installation)?;
    (events::hash_at(conn, checkpoint.seq)? == checkpoint.hash && !checkpoint.hash.is_empty())
        .then_some(())
        .ok_or_else(|| checkpoint.cut_short())
}
