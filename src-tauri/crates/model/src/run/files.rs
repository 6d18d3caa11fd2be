//! What a run knows of the files that it has read, by which it tells its own changes from anyone else's.

use super::{CallRecord, Stored, Target};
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

impl FileUse {
    /// In place of the digest that a run of format 9 did not record. No file has it, so none passes for unchanged.
    pub const UNRECORDED: &str = "unrecorded";

    pub(super) fn unrecorded_read(call: &CallRecord, folder: &str) -> Option<Self> {
        let ("file.read" | "table.read", Stored::Value(with)) = (call.tool.as_str(), &call.input) else {
            return None;
        };
        let path = with["path"].as_str()?;
        let parts = path.strip_prefix(folder).unwrap_or(path).split(['/', '\\']);
        let path = parts.filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/");
        let digest = Some(Self::UNRECORDED.to_owned());
        Some(Self { path, how: Handling::Read, before: digest.clone(), after: digest })
    }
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

#[cfg(test)]
mod tests {
    use super::super::RunState;
    use super::FileUse;
    use serde_json::{from_value, json};

    #[test]
    fn a_file_that_a_run_of_format_9_read_never_passes_for_unchanged() {
        let start = json!({
            "plan": "pay", "version": 1, "inputs": {}, "folder": "/home/work", "by": "Ann", "approval": null,
            "follows": null, "key": "k",
        });
        let at = jiff::Timestamp::UNIX_EPOCH;
        let mut state = RunState::new(at, from_value(start).unwrap());
        for (step, path) in [("a", "./in/bills.csv"), ("b", "/home/work/rates.csv")] {
            let call = json!({
                "tool": "table.read", "input": { "value": { "path": path } }, "digest": "", "item": null,
                "sentence": "", "effect": "read", "repeatable": false, "how_to_check": "", "undo_note": null,
                "within_limits": null,
            });
            let read = json!({
                "event": "step_finished", "step": step, "packet": 0, "part": 0, "undo": false, "call": call,
                "output": { "value": {} }, "cost": "0", "took": 1000,
            });
            state.apply(at, serde_json::from_str(&read.to_string()).unwrap());
        }
        for (step, path) in [("a", "in/bills.csv"), ("b", "rates.csv")] {
            let known = state.files.get(path).unwrap();
            assert_eq!(known.read_by.as_deref(), Some(step));
            assert_eq!(known.digest.as_deref(), Some(FileUse::UNRECORDED));
        }
    }
}
