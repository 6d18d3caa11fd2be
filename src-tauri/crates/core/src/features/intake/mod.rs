//! Plans that arrive as files: imports and watched folders.

mod arrival;
mod attention;
mod folders;
mod keys;
mod linked;
mod log;
mod preview;
#[cfg(test)]
mod tests;
mod walk;
mod watcher;

pub use arrival::{AUTHOR, Arrival, ArrivalKind};
pub(crate) use attention::Folders;
pub use folders::{SkippedFile, SuggestedFolder, WatchedFolder};
pub use linked::{FileDraft, FileState, LinkedFile};
pub use preview::{ImportPreview, ImportRequest, ImportSource, Namesake, Original, PreviewStep};
pub use watcher::Watcher;

use crate::authority::people;
use crate::home::handle;
use crate::plans::{self, NewVersion, PlanHistory, Saved};
use crate::record::Tx;
use crate::tools::Toolbox;
use crate::{Error, Result};
use countersign_model::assess::{Assessment, assess};
use countersign_model::format::{ImportOptions, Imported, MAX_BYTES, import};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan};
use countersign_model::problem::Problem;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

handle! {
    /// Plans that arrive as files.
    Intake
}

/// Reads a plan and stores nothing. Without a desk it knows the built-in tools and no connections.
pub fn check_plan(home: Option<&Intake>, file_name: &str, bytes: &[u8]) -> Result<(Imported, Assessment)> {
    let tools = match home {
        Some(home) => home.store.read(|conn| home.toolbox(conn))?,
        None => Toolbox::new(&[], Default::default()),
    };
    let imported = import(bytes, ImportOptions { file_name: Some(file_name), ..Default::default() }, &tools)?;
    let assessment = assess(&imported.plan, &Args::new(), &tools);
    Ok((imported, assessment))
}

/// A file as read for a plan, or for a new one.
struct Reading {
    imported: Imported,
    tools: Toolbox,
    /// The plan's latest version, whose ids were kept.
    previous: Option<(u32, Plan)>,
}

impl Reading {
    fn without_errors(self) -> Result<Self> {
        match self.imported.problems.iter().any(Problem::is_error) {
            true => Err(Error::invalid_plan(self.imported.problems)),
            false => Ok(self),
        }
    }

    /// `base` is the version that the person was shown as the latest, if any.
    fn save(
        &self,
        tx: &Tx,
        plan: Option<&PlanId>,
        base: Option<u32>,
        source: (&str, &[u8]),
        author: Option<&str>,
    ) -> Result<Saved> {
        let author = &author.map_or_else(|| people::author(tx), |author| Ok(author.into()))?;
        let new =
            NewVersion { plan, content: &self.imported.plan, base, author, note: "", source: Some(source) };
        let saved = plans::save(tx, &self.tools, new)?;
        Ok(Saved { warnings: self.imported.problems.clone(), ..saved })
    }
}

impl Intake {
    /// Stores the file as the next version of `plan`, or else as a new plan. Unchanged content adds nothing.
    pub fn import_plan(&self, plan: Option<&PlanId>, file_name: &str, bytes: &[u8]) -> Result<Saved> {
        self.import_steps(plan, file_name, bytes, None, None)
    }

    /// The same, where it need not be the person at this computer who hands the file in.
    pub fn import_plan_as(
        &self,
        author: &str,
        plan: Option<&PlanId>,
        file_name: &str,
        bytes: &[u8],
    ) -> Result<Saved> {
        self.import_steps(plan, file_name, bytes, None, Some(author))
    }

    fn import_steps(
        &self,
        plan: Option<&PlanId>,
        file_name: &str,
        bytes: &[u8],
        steps: Option<u32>,
        author: Option<&str>,
    ) -> Result<Saved> {
        let read = self.read_for(plan, file_name, bytes, steps)?.without_errors()?;
        self.store.write(|tx| {
            let same = plans::find_same(tx, &read.imported.plan)?;
            let saved = read.save(tx, plan.or(same.as_ref()), None, (file_name, bytes), author)?;
            log::note_import(tx, &saved, bytes, read.imported.is_guess)?;
            Ok(saved)
        })
    }

    fn read_for(
        &self,
        plan: Option<&PlanId>,
        file_name: &str,
        bytes: &[u8],
        steps: Option<u32>,
    ) -> Result<Reading> {
        let (tools, previous) = self.store.read(|conn| {
            let latest = |plan| {
                let history = PlanHistory::load(conn, plan)?;
                let number = history.latest().number;
                history.content(conn, number).map(|content| (number, content))
            };
            Ok((self.toolbox(conn)?, plan.map(latest).transpose()?))
        })?;
        let options = ImportOptions {
            file_name: Some(file_name),
            previous: previous.as_ref().map(|(_, plan)| plan),
            steps,
        };
        Ok(Reading { imported: import(bytes, options, &tools)?, tools, previous })
    }
}

/// Reads just past the limit for a plan, so that the importer can say so.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        // Opening a pipe or a device could wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|cause| Error::file("read", path, &cause))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
