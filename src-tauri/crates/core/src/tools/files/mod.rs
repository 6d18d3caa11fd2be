//! The tools that work on files in the working folder.

mod append;
mod change;
mod digests;
mod find;
mod folder;
pub(crate) mod given;
mod read;
mod transfer;
mod uses;
mod write;

use super::args::Arguments;
use super::spec::Group;
use super::{Tool, ToolError, Verdict};
use countersign_model::plan::Args;
use countersign_model::problem::Problem;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, is_unknown};
use countersign_model::words;
use std::sync::Arc;

pub(super) use change::{Change, FileChanger};
pub(super) use digests::digest_of;
pub(super) use folder::Folder;
pub(crate) use folder::{hash_file, is_inside, read_inside};

const FILES: Group = Group { name: "Files", timeout_seconds: 60, calls_per_minute: 60_000 };

pub(super) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::read()),
        Arc::new(write::write()),
        Arc::new(append::FileAppend::new()),
        Arc::new(write::delete()),
        Arc::new(transfer::copy()),
        Arc::new(transfer::FileMove::new()),
        Arc::new(find::list()),
        Arc::new(find::search()),
    ]
}

/// The action of a call that only reads the path in `key`.
pub(super) fn reading(sentence: String, with: &Args, key: &str) -> Action {
    Action { warnings: outside_warnings(with, &[key]), ..Action::new(Effect::Read, sentence).quoting([key]) }
}

/// The action of a call that changes the paths in `keys`, and can undo it.
pub(super) fn changing(effect: Effect, sentence: String, with: &Args, keys: &[&str]) -> Action {
    let paths: Vec<String> = keys.iter().map(|key| with.text(key).into_owned()).collect();
    Action {
        undoable: true,
        decisive: keys.iter().map(|key| with.decisive(key, Decides::File)).collect(),
        warnings: outside_warnings(with, keys),
        how_to_check: format!("Look at {} in the working folder.", words::list(&paths)),
        ..Action::new(effect, sentence).quoting(keys)
    }
}

fn outside_warnings(with: &Args, keys: &[&str]) -> Vec<String> {
    let outside =
        keys.iter().map(|key| with.text(key)).filter(|path| !is_unknown(path) && folder::leaves(path));
    outside
        .map(|path| format!("{path} is not inside the working folder, so this step will be refused."))
        .collect()
}

/// A file is there, and is not what the tool takes.
pub(super) fn unreadable(path: &str, problem: Problem) -> ToolError {
    let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
    ToolError::new(Verdict::Failed, format!("{path}{line}: {}", problem.message), problem.hint)
}
