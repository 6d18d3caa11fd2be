//! Checkpoints as files.

use super::Evidence;
use super::pack::read_seal;
use crate::authority::checkpoints::{Checkpoint, checkpoint, require_checkpoint};
use crate::authority::people::{Roster, Signer};
use crate::features::letters::{Contents, Envelope, Letter, altered, post};
use crate::{Code, Result};
use countersign_model::signed::Signed;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

impl Evidence {
    /// Writes a checkpoint: to `file`, which is best kept somewhere else.
    pub fn write_checkpoint(&self, signer: &Signer, file: &Path) -> Result<PathBuf> {
        self.store
            .read(|conn| post(conn, &checkpoint(conn, signer, BTreeMap::new())?, "checkpoint", Some(file)))
    }

    /// What is wrong, if the record does not hold what the checkpoint in this file or pack says that it did.
    pub fn against_checkpoint(&self, path: &Path) -> Result<Option<String>> {
        let signed = Checkpoint::find(path)?;
        match self.store.read(|conn| require_checkpoint(conn, &Roster::load(conn)?, &signed)) {
            Err(error) if error.is(Code::CutShort) => Ok(Some(error.message)),
            outcome => outcome.map(|()| None),
        }
    }
}

impl Checkpoint {
    /// The one in a checkpoint's own file, a request, a decision or a pack.
    pub(super) fn find(path: &Path) -> Result<Signed> {
        if path.is_dir() {
            return read_seal(path);
        }
        let signed = match Contents::read(path)? {
            Contents::Clear(signed) => signed,
            Contents::Encrypted(file) => return file.checkpoint.ok_or_else(altered),
        };
        Ok(match Envelope::open(signed.clone()).map(|it| it.letter) {
            Ok(Letter::Request(request)) => request.checkpoint,
            Ok(Letter::Decision(decision)) => decision.checkpoint,
            _ => signed,
        })
    }
}
