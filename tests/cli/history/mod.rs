//! Finding and explaining runs, and maintenance.

mod backups;
mod copies;
mod erasing;
mod explaining;
mod finding;
mod lists;
mod register;
mod telemetry;

use crate::support::{Desk, column};
use std::fs;
use std::path::{Path, PathBuf};

pub const NOWHERE: [PathBuf; 0] = [];

impl Desk {
    /// The runs that these filters list.
    #[track_caller]
    pub fn found(&self, filters: &[&str]) -> Vec<String> {
        column(&self.ok(&[&["runs"], filters].concat()), "run").into_iter().map(String::from).collect()
    }
}

/// The files under the folder whose bytes hold the text.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |file: &Path| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match path.is_dir() {
        true => files_holding(&path, text),
        false => Vec::from_iter(holds(&path).then_some(path)),
    });
    found.collect()
}
