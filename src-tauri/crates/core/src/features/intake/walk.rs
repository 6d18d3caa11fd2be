//! Finds the files in a folder that may be plans.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

const MARKDOWN: [&str; 3] = ["md", "markdown", "txt"];
const DATA: [&str; 6] = ["json", "yaml", "yml", "csv", "tsv", "xlsx"];
const NEVER_PLANS: [&str; 8] =
    ["readme", "license", "changelog", "contributing", "agents", "claude", "plans", "package"];
/// What spec-kit and Kiro keep beside `tasks.md`, which is the plan.
const BESIDE_TASKS: [&str; 7] =
    ["spec", "plan", "requirements", "design", "research", "data-model", "quickstart"];
const NOT_ENTERED: [&str; 7] =
    ["node_modules", "target", "vendor", "venv", "__pycache__", "checklists", "contracts"];
const HIDDEN_BUT_ENTERED: [&str; 5] = [".claude", ".cursor", ".kiro", ".agent", ".agents"];
const DEEPEST: usize = 4;
const MOST_FILES: usize = 2_000;
const MOST_FOLDERS: usize = 1_000;

/// What the file system says of a file, without it being read.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Seen {
    pub path: String,
    /// Differs whenever the content may.
    pub stamp: String,
    /// Stays the same when the file is renamed.
    pub identity: Option<String>,
}

impl Seen {
    pub fn at(path: &Path) -> Option<Self> {
        Self::new(path, &fs::symlink_metadata(path).ok()?)
    }

    fn new(path: &Path, about: &Metadata) -> Option<Self> {
        let nanos =
            |time: std::io::Result<SystemTime>| Some(time.ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos());
        let (number, changed) = crate::platform::number_and_change(about);
        Some(Self {
            path: path.to_str().filter(|_| about.is_file())?.into(),
            stamp: format!("{} {} {number} {changed}", about.len(), nanos(about.modified()).unwrap_or(0)),
            // A file's number alone is given to the next new file once it is deleted.
            identity: nanos(about.created()).map(|born| format!("{number} {born}")),
        })
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<Seen>,
    /// The folder itself, if it exists, and those in it that were entered.
    pub folders: Vec<PathBuf>,
    /// There was more than is looked at.
    pub is_cut_short: bool,
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub(super) fn is_markdown(path: &Path) -> bool {
    has_ending(path, &MARKDOWN)
}

/// Links are not followed, and `data_folder` is never entered.
pub(super) fn list(root: &Path, data_folder: &Path) -> Listing {
    let mut listing = Listing::default();
    let mut queue = std::collections::VecDeque::from([(root.to_path_buf(), 0)]);
    while let Some((folder, depth)) = queue.pop_front() {
        if listing.files.len() >= MOST_FILES || listing.folders.len() >= MOST_FOLDERS {
            listing.is_cut_short = true;
            break;
        }
        let Ok(entries) = fs::read_dir(&folder) else { continue };
        let mut entries: Vec<_> = entries.flatten().collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        let has_tasks = entries.iter().any(|entry| entry.file_name() == "tasks.md");
        let is_spec = has_tasks || folder.parent().is_some_and(|parent| parent.ends_with("specs"));
        for entry in entries {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
            let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
            // Editors and Excel keep their working copies under such names.
            let is_hidden = name.starts_with(['.', '~', '#']) && !HIDDEN_BUT_ENTERED.contains(&name.as_str());
            if is_hidden || path == data_folder {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                queue.extend(
                    (depth < DEEPEST && !NOT_ENTERED.contains(&name.as_str())).then_some((path, depth + 1)),
                );
            } else if (is_markdown(&path) || has_ending(&path, &DATA))
                && !NEVER_PLANS.contains(&stem)
                && !(is_spec && BESIDE_TASKS.contains(&stem))
            {
                listing.files.extend(entry.metadata().ok().and_then(|about| Seen::new(&path, &about)));
            }
        }
        listing.folders.push(folder);
    }
    listing.is_cut_short |= listing.files.len() > MOST_FILES;
    listing.files.truncate(MOST_FILES);
    listing
}
