//! The code that a command can load, as it is now. A signature binds it, and the gate looks at it again.
//!
//! Data is left out, since a plan may well change that between its steps. Where the command runs text as code,
//! nothing tells the two apart, and every file counts.

use super::kinds::is_code;
use super::loads::words;
use super::scripts::{Found, Reach, is_shell_script};
use super::{NAME, READ_FOLDERS};
use crate::platform::RealPath;
use crate::tools::args::Arguments;
use crate::tools::files::digest_of;
use crate::tools::{Toolbox, mcp, sandbox};
use countersign_model::digest::of_value;
use countersign_model::plan::Args;
use countersign_model::signed::CodeDigests;
use countersign_model::tool::Action;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Folders of other people's code. Each is signed as one, and is not searched for what it loads.
const PACKAGES: &[&str] = &["node_modules", "site-packages", "__pycache__", ".venv", "venv", "vendor"];
/// What lies deeper is signed folder by folder, so that a signature stays small.
const LISTED_DEPTH: usize = 2;
const MAX_SCRIPT_BYTES: u64 = 2_000_000;

impl Toolbox {
    /// Empty for a call that runs no code of the person's.
    pub(crate) fn code_of(
        &self,
        tool: &str,
        with: &Args,
        action: &Action,
        folder: &Path,
        data_folder: &Path,
    ) -> CodeDigests {
        if tool == NAME {
            return Survey::of_command(with, folder, data_folder).digests();
        }
        // A plug-in's own code is the person's choice, unless it lies where steps can change it.
        let is_plugin = self.connection(tool, with).is_some() && tool.starts_with(mcp::PREFIX);
        let scripts =
            action.bound_files.iter().filter(|script| is_plugin && Path::new(script).starts_with(folder));
        scripts
            .flat_map(|script| {
                Survey::new(std::slice::from_ref(script), "", &[], folder, data_folder).digests()
            })
            .collect()
    }
}

/// The words of a command and of its scripts, among which are the files that it works on.
pub(in crate::tools) fn words_of(with: &Args, folder: &Path, data_folder: &Path) -> BTreeSet<String> {
    Survey::of_command(with, folder, data_folder).words
}

struct Entry {
    path: PathBuf,
    /// What it is signed under: its own name, or that of a folder above it.
    signed_as: String,
    is_packaged: bool,
    is_code: bool,
}

struct Survey<'a> {
    folder: &'a Path,
    hidden: Vec<PathBuf>,
    found: Found,
    /// The scripts that have been read.
    followed: BTreeSet<String>,
    words: BTreeSet<String>,
    /// Every file that it can read, unless it can load only those that it names.
    entries: Vec<Entry>,
}

impl<'a> Survey<'a> {
    fn of_command(with: &Args, folder: &'a Path, data_folder: &Path) -> Self {
        Self::new(&with.texts("argv"), &with.text("stdin"), &with.texts(READ_FOLDERS), folder, data_folder)
    }

    fn new(argv: &[String], input: &str, listed: &[String], folder: &'a Path, data_folder: &Path) -> Self {
        let mut survey = Self {
            folder,
            hidden: sandbox::hidden(data_folder),
            found: Found::in_command(argv, input),
            followed: BTreeSet::new(),
            words: argv.iter().cloned().collect(),
            entries: Vec::new(),
        };
        argv.iter().map(String::as_str).chain([input]).for_each(|text| survey.note_words(text));
        survey.follow_named();
        if survey.found.reach > Reach::Named && folder.is_absolute() {
            let listed = listed.iter().filter_map(|name| sandbox::listed_folder(folder, name).ok());
            let listed = listed.map(|(_, real)| real).filter(|real| !real.starts_with(folder));
            for root in listed.filter(|real| !sandbox::is_system(real)).chain([folder.into()]) {
                survey.walk(&root, &root);
            }
            while survey.name_mentioned() {
                survey.follow_named();
            }
        }
        survey
    }

    fn note_words(&mut self, text: &str) {
        let quoted = text.lines().flat_map(|line| line.split(['"', '\'']).skip(1));
        self.words.extend(words(text).chain(quoted.filter(|it| it.len() < 256)).map(String::from));
    }

    /// The real path of an ordinary file that is neither the system's nor a secret.
    fn own_file(&self, path: &Path) -> Option<PathBuf> {
        let real = path.real().ok().filter(|real| real.is_file() && !real.starts_with("/proc"))?;
        let is_installed = !path.starts_with(self.folder) && sandbox::is_system(&real);
        (!is_installed && !self.is_hidden(&real)).then_some(real)
    }

    fn is_hidden(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| path.starts_with(hidden))
    }

    fn next_named(&self) -> Option<String> {
        self.found.files.difference(&self.followed).next().cloned()
    }

    /// Reads each script that is named, which may name more.
    fn follow_named(&mut self) {
        while let Some(name) = self.next_named() {
            if let Some(real) = self.own_file(&self.folder.join(&name)) {
                let is_small = real.metadata().is_ok_and(|file| file.len() <= MAX_SCRIPT_BYTES);
                let bytes = is_small.then(|| fs::read(&real).ok()).flatten().filter(|it| !it.contains(&0));
                let text = bytes.as_deref().map(String::from_utf8_lossy);
                let beside = real.parent().map(|parent| self.name_of(parent)).unwrap_or_default();
                match text {
                    Some(text) => {
                        let is_shell = self.found.is_run_by_shell(&name) || is_shell_script(&name, &text);
                        self.found.script(&text, is_shell, beside);
                        self.note_words(&text);
                    }
                    None => self.found.may_reach(Reach::Code),
                }
            }
            self.followed.insert(name);
        }
        // A line that starts a script which is not there may first make it, out of anything.
        let is_there = |name: &String| self.folder.join(name).exists();
        if self.found.started.iter().any(|places| !places.iter().any(is_there)) {
            self.found.may_reach(Reach::Everything);
        }
    }

    /// Names the code that a script mentions as a module, and says whether there was any more.
    fn name_mentioned(&mut self) -> bool {
        let mentioned: BTreeSet<&str> = self.words.iter().flat_map(|word| word.split(['.', '/'])).collect();
        let is_mentioned = |entry: &&Entry| {
            let stem = entry.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
            let package = entry.path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
            let module = package.filter(|_| ["__init__", "index"].contains(&stem)).unwrap_or(stem);
            mentioned.contains(module)
        };
        let own = self.entries.iter().filter(|entry| entry.is_code && !entry.is_packaged);
        let names: Vec<String> = own.filter(is_mentioned).map(|entry| self.name_of(&entry.path)).collect();
        let before = self.found.files.len();
        self.found.files.extend(names);
        self.found.files.len() > before
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(self.folder).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Links to folders are not followed: what they lead to is walked where it is, or cannot be read.
    fn walk(&mut self, root: &Path, path: &Path) {
        let is_git_store = path.parent().is_some_and(|above| above.ends_with(".git"))
            && !(path.ends_with("config") || path.ends_with("hooks"));
        if is_git_store || self.is_hidden(path) || (path == self.folder && path != root) {
            return;
        }
        if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return fs::read_dir(path)
                .into_iter()
                .flatten()
                .flatten()
                .for_each(|it| self.walk(root, &it.path()));
        }
        let parts: Vec<_> = path.strip_prefix(root).unwrap_or(path).iter().collect();
        let package = parts.iter().position(|part| PACKAGES.iter().any(|name| part == name));
        let depth = package.map_or(LISTED_DEPTH, |at| LISTED_DEPTH.min(at + 1));
        let signed_as = match parts.len() > depth {
            true => self.name_of(&root.join(parts[..depth].iter().collect::<PathBuf>())) + "/",
            false => self.name_of(path),
        };
        let is_packaged = package.is_some();
        self.entries.push(Entry { path: path.into(), signed_as, is_packaged, is_code: is_code(path) });
    }

    fn digests(&self) -> CodeDigests {
        let digest = |path: &Path| digest_of(&self.own_file(path)?);
        let mut folders: BTreeMap<&String, CodeDigests> = BTreeMap::new();
        let mut code = CodeDigests::new();
        for entry in self.entries.iter().filter(|it| it.is_code || self.found.reach == Reach::Everything) {
            let Some(digest) = digest(&entry.path) else { continue };
            let group = if entry.signed_as.ends_with('/') {
                folders.entry(&entry.signed_as).or_default()
            } else {
                &mut code
            };
            group.insert(self.name_of(&entry.path), digest);
        }
        code.extend(folders.into_iter().map(|(name, files)| (name.clone(), of_value(&json!(files)))));
        let named =
            self.found.files.iter().filter_map(|it| Some((it.clone(), digest(&self.folder.join(it))?)));
        code.extend(named);
        code
    }
}
