//! Where data was written outside the data folder, so that an erasure can find it.
//!
//! The list is a file beside the database, since a restore must not make it forget.

use crate::platform::RealPath;
use countersign_model::id::RunId;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

const FILE_NAME: &str = "written.jsonl";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Request,
    Pack,
    BackupFolder,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Written {
    kind: Kind,
    pub path: PathBuf,
    /// Those that a pack holds.
    pub runs: Vec<RunId>,
}

pub(crate) fn all(home: &Path, kind: Kind) -> Vec<Written> {
    let list = fs::read_to_string(home.join(FILE_NAME)).unwrap_or_default();
    list.lines()
        .filter_map(|line| serde_json::from_str::<Written>(line).ok())
        .filter(|it| it.kind == kind)
        .collect()
}

/// The copy exists by now, so a list that cannot be written fails nothing.
pub(crate) fn note(home: &Path, kind: Kind, path: &Path, runs: Vec<RunId>) {
    let written = Written { kind, path: path.real().unwrap_or_else(|_| path.into()), runs };
    if all(home, kind).contains(&written) {
        return;
    }
    let add = || -> std::io::Result<()> {
        let mut list = File::options().create(true).append(true).open(home.join(FILE_NAME))?;
        list.write_all((serde_json::to_string(&written)? + "\n").as_bytes())?;
        list.sync_all()
    };
    if let Err(error) = add() {
        tracing::warn!(%error, "a copy outside the data folder was not noted");
    }
}
