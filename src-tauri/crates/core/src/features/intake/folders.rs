//! The folders that are watched, and those that are worth offering.

use super::linked::FileState;
use super::{Intake, log, walk};
use crate::features::installation::Installation;
use crate::platform::RealPath;
use crate::record::Db;
use crate::record::changes::{self, Topic};
use crate::{Code, Error, Result};
use countersign_model::problem::Problem;
use serde::Serialize;
use specta::Type;
use std::collections::HashMap;
use std::path::Path;

/// Where agents keep plans, in a home folder or a project.
const USUAL: [(&str, &str); 8] = [
    (".claude/plans", "Claude Code"),
    (".cursor/plans", "Cursor"),
    (".kiro/specs", "Kiro"),
    ("specs", "Spec Kit"),
    ("docs/plans", "Plans"),
    ("docs/superpowers/plans", "Plans"),
    ("docs/exec-plans", "Plans"),
    ("plans", "Plans"),
];

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct WatchedFolder {
    pub path: String,
    pub exists: bool,
    /// How many of its files are plans.
    pub plans: u32,
    pub skipped: Vec<SkippedFile>,
    /// It holds more files or folders than are looked at.
    pub is_cut_short: bool,
}

/// A file that did not become a plan, and why.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SkippedFile {
    pub path: String,
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SuggestedFolder {
    pub path: String,
    /// Whose plans it usually holds.
    pub kind: String,
}

pub(super) fn all(conn: &Db) -> Result<Vec<String>> {
    let mut query = conn.prepare_cached("SELECT path FROM watched_folders ORDER BY path")?;
    Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub(super) fn holds(folders: &[String], path: impl AsRef<Path>) -> bool {
    folders.iter().any(|folder| path.as_ref().starts_with(folder))
}

impl Intake {
    pub fn watched_folders(&self) -> Result<Vec<WatchedFolder>> {
        let (folders, records) = self.store.read(|conn| Ok((all(conn)?, log::all(conn)?)))?;
        let records: HashMap<_, _> = records.iter().map(|record| (&record.path, record)).collect();
        let describe = |path: String| {
            let listing = walk::list(Path::new(&path), &self.data_folder);
            let known = || listing.files.iter().filter_map(|file| records.get(&file.path));
            let skipped =
                known().filter(|record| record.plan.is_none() && record.state == FileState::Unreadable);
            WatchedFolder {
                exists: !listing.folders.is_empty(),
                plans: known().map(|record| u32::from(record.plan.is_some())).sum(),
                skipped: skipped
                    .map(|record| SkippedFile { path: record.path.clone(), problem: record.problem.clone() })
                    .collect(),
                is_cut_short: listing.is_cut_short,
                path,
            }
        };
        Ok(folders.into_iter().map(describe).collect())
    }

    /// The usual folders of agents that exist and are not watched, in the home folder and the working folder.
    pub fn suggested_folders(&self) -> Result<Vec<SuggestedFolder>> {
        let watched = self.store.read(all)?;
        let bases = dirs::home_dir().into_iter().chain(Installation::of(self).setup()?.folder);
        let mut suggested: Vec<SuggestedFolder> = Vec::new();
        for (path, kind) in bases.flat_map(|base| USUAL.map(|(inner, kind)| (base.join(inner), kind))) {
            let Some(path) = self.watchable(&path).ok().filter(|path| !holds(&watched, path)) else {
                continue;
            };
            if suggested.iter().all(|other| other.path != path) {
                suggested.push(SuggestedFolder { path, kind: kind.into() });
            }
        }
        Ok(suggested)
    }

    /// Watches a folder and those in it. A running [`Watcher`](super::Watcher) takes its files in.
    pub fn watch_folder(&self, folder: &Path) -> Result<()> {
        let path = self.watchable(folder)?;
        self.store.write(|tx| {
            tx.execute("INSERT OR IGNORE INTO watched_folders VALUES (?1)", [path])?;
            changes::touch(tx, Topic::Folders)
        })
    }

    /// Its plans stay, and find their files again if it is watched anew.
    pub fn unwatch_folder(&self, path: &str) -> Result<()> {
        self.store.write(|tx| {
            tx.execute("DELETE FROM watched_folders WHERE path = ?1", [path])?;
            changes::touch(tx, Topic::Folders)
        })
    }

    fn watchable(&self, folder: &Path) -> Result<String> {
        let real = crate::record::files::expanded(folder).real();
        let real = real.map_err(|cause| Error::file("watch", folder, &cause))?;
        let refuse = |why: &str| {
            Error::bad_input(Code::Folder, format!("{} {why}.", folder.display()), "Choose another folder.")
        };
        match real.to_str() {
            _ if !real.is_dir() => Err(refuse("is not a folder")),
            _ if real.starts_with(&self.data_folder) => Err(refuse("holds Countersign's own data")),
            Some(path) => Ok(path.into()),
            None => Err(refuse("has a name that is not text")),
        }
    }
}
