//! What a run knows of the files that it has read, by which it tells its own changes from anyone else's.

use super::Target;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One call's use of one file. A digest is absent where there was no file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileUse {
    /// In the working folder, without links.
    pub path: String,
    pub how: Handling,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Handling {
    Read,
    /// Written over, moved or deleted.
    Replaced,
    /// Changed in a way that keeps what was there, as by adding to it.
    Amended,
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct KnownFile {
    /// What the file holds if only the run has changed it since it was last read.
    pub digest: Option<String>,
    /// The step that read it first.
    pub read_by: Option<String>,
    pub readers: Vec<Target>,
    /// The reads after which someone else changed it.
    pub outdated: Vec<Target>,
}

#[derive(Debug, Clone, Default)]
pub struct KnownFiles(BTreeMap<String, KnownFile>);

impl KnownFiles {
    pub fn get(&self, path: &str) -> Option<&KnownFile> {
        self.0.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// `is_kept` says that an earlier run made the call, so it may tell of the file as it no longer is.
    pub(super) fn note(&mut self, target: &Target, used: &FileUse, is_kept: bool) {
        let unseen = || KnownFile { digest: used.before.clone(), ..KnownFile::default() };
        let file = self.0.entry(used.path.clone()).or_insert_with(unseen);
        let is_as_known = file.digest == used.before;
        match used.how {
            Handling::Read if is_kept && !is_as_known => return file.outdated.push(target.clone()),
            Handling::Read => {
                if !is_as_known {
                    file.outdated.append(&mut file.readers);
                }
                file.read_by.get_or_insert_with(|| target.step.clone());
                file.readers.push(target.clone());
            }
            Handling::Replaced if is_as_known || !is_kept => {
                file.outdated.retain(|_| is_kept);
                // An item that has written back what it read is done with the file.
                file.readers.retain(|reader| reader.packet == 0 || reader.packet != target.packet);
            }
            Handling::Amended if is_as_known => {}
            Handling::Replaced | Handling::Amended => return,
        }
        file.digest.clone_from(&used.after);
    }
}
