//! Which files of the working folder a call reads or changes.

use super::digest_of;
use super::folder::{MAX_FILE_BYTES, resolve};
use crate::tools::args::Arguments;
use crate::tools::{Toolbox, mcp, sandbox, shell};
use countersign_model::plan::Args;
use countersign_model::run::{Handling, KnownFiles};
use countersign_model::tool::{Action, Catalog, Decides};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

/// The working folder, for looking at files without using them.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    tools: &'a Toolbox,
    folder: &'a Path,
    data_folder: &'a Path,
}

impl Toolbox {
    pub(crate) fn watch<'a>(&'a self, folder: &'a Path, data_folder: &'a Path) -> Watch<'a> {
        Watch { tools: self, folder, data_folder }
    }
}

impl Watch<'_> {
    /// The one name that all ways of writing the path come to.
    fn name_of(&self, path: &str) -> Option<String> {
        let relative = Path::new(path).strip_prefix(self.folder).map_or(Some(path), Path::to_str)?;
        Some(resolve(self.folder, relative)?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// `None` where there is no file that a file tool could replace.
    pub(crate) fn digest(&self, name: &str) -> Option<String> {
        let path = self.folder.join(name);
        let is_private = sandbox::hidden(self.data_folder).iter().any(|hidden| path.starts_with(hidden));
        path.metadata().ok().filter(|file| file.len() <= MAX_FILE_BYTES && !is_private)?;
        digest_of(&path)
    }

    /// The files that the call writes over, moves, deletes or adds to, as its tool says.
    pub(crate) fn changed_by(&self, tool: &str, action: &Action) -> Vec<(String, Handling)> {
        let how = if tool.ends_with(".append") { Handling::Amended } else { Handling::Replaced };
        let files = action.decisive.iter().filter(|it| it.decides == Decides::File && action.undoable);
        files.flat_map(|it| &it.values).filter_map(|path| Some((self.name_of(path)?, how))).collect()
    }

    pub(crate) fn used_by(&self, tool: &str, with: &Args, known: &KnownFiles) -> Vec<(String, Handling)> {
        let source = match tool {
            "file.read" | "table.read" => self.name_of(&with.text("path")),
            "file.copy" => self.name_of(&with.text("from")),
            shell::NAME => {
                return self.named_in(&shell::code::words_of(with, self.folder, self.data_folder), known);
            }
            _ if tool.starts_with(mcp::PREFIX) => {
                return self
                    .named_in(&with.values().filter_map(Value::as_str).map(String::from).collect(), known);
            }
            _ => None,
        };
        let changed = self.tools.action(tool, with).map(|action| self.changed_by(tool, &action));
        source.map(|name| (name, Handling::Read)).into_iter().chain(changed.unwrap_or_default()).collect()
    }

    /// What a file tool's undo note says: the file, and its digests before and after the step.
    pub(crate) fn noted_change<'n>(&self, note: &'n Value) -> Option<(String, [Option<&'n str>; 2])> {
        let digests = [note["before"]["hash"].as_str(), note.get("after")?.as_str()];
        Some((self.name_of(note["path"].as_str()?)?, digests))
    }

    /// Another program counts as reading the files that it names, and as the cause of what happens to them meanwhile.
    fn named_in(&self, words: &BTreeSet<String>, known: &KnownFiles) -> Vec<(String, Handling)> {
        let files = words.iter().filter(|word| self.folder.join(word).is_file());
        let read: BTreeSet<String> = files.filter_map(|word| self.name_of(word)).collect();
        let patterns =
            words.iter().filter(|word| word.contains("*.")).filter_map(|it| glob::Pattern::new(it).ok());
        let patterns: Vec<_> = patterns.collect();
        let is_meant = |path: &&String| {
            let name = path.rsplit(std::path::is_separator).next().unwrap_or_default();
            !read.contains(*path)
                && (words.contains(*path)
                    || words.contains(name)
                    || patterns.iter().any(|it| it.matches(path)))
        };
        let amended: Vec<_> =
            known.paths().filter(is_meant).map(|it| (it.clone(), Handling::Amended)).collect();
        read.into_iter().map(|name| (name, Handling::Read)).chain(amended).collect()
    }
}
