//! Which files someone else has changed since an earlier run read them.

use countersign_model::run::{Earlier, FileUse, Handling, RunState};
use std::collections::{HashMap, HashSet};

pub(super) struct Changes {
    /// The digests of the files that are still there, and not as the run itself left them.
    now: HashMap<String, String>,
    /// The files that the run has changed.
    written: HashSet<String>,
}

impl Changes {
    pub(super) fn since(state: &RunState, work: &[Earlier], digest: impl Fn(&str) -> Option<String>) -> Self {
        let uses = || work.iter().flat_map(|work| &work.files);
        let paths: HashSet<&str> = uses().map(|used| used.path.as_str()).collect();
        let mut now: HashMap<String, String> =
            paths.into_iter().filter_map(|path| Some((path.to_owned(), digest(path)?))).collect();
        now.retain(|path, digest| {
            let known = state.files.get(path).filter(|known| known.outdated.is_empty());
            known.is_none_or(|known| known.digest.as_deref() != Some(digest.as_str()))
        });
        let mut written = HashSet::new();
        for used in uses().filter(|used| used.before != used.after) {
            written.insert(used.path.clone());
            if now.get(&used.path) == used.after.as_ref() {
                now.remove(&used.path);
            }
        }
        Self { now, written }
    }

    /// The changed files that the work read.
    pub(super) fn read_by<'a>(&self, work: &'a Earlier) -> Vec<&'a str> {
        let has_changed = |used: &&FileUse| {
            used.how == Handling::Read
                && self.now.get(&used.path).is_some_and(|now| Some(now) != used.after.as_ref())
        };
        work.files.iter().filter(has_changed).map(|used| used.path.as_str()).collect()
    }

    /// The changed file that the work copied. Not one that the run then changed, whose only backup this may be.
    pub(super) fn copied_by<'a>(&self, work: &'a Earlier) -> Option<&'a str> {
        work.call.as_ref().filter(|call| call.tool == "file.copy" && !work.unknown)?;
        self.read_by(work).into_iter().find(|path| !self.written.contains(*path))
    }
}
