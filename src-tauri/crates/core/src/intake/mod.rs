//! Plans that arrive as files: imports and watched folders.

use crate::Result;
use crate::api::{Desk, Saved};
use crate::plans::{self, History, NewVersion};
use crate::tools::Toolbox;
use countersign_model::assess::{Assessment, assess};
use countersign_model::format::{ImportOptions, Imported, import};
use countersign_model::plan::Args;
use countersign_model::problem::Problem;

/// Reads a plan and stores nothing. Without a desk it knows the built-in tools and no connections.
pub fn check_plan(desk: Option<&Desk>, file_name: &str, bytes: &[u8]) -> Result<(Imported, Assessment)> {
    let tools = match desk {
        Some(desk) => desk.store.read(|conn| desk.toolbox(conn))?,
        None => Toolbox::new(&[], Vec::new()),
    };
    let imported = import(bytes, ImportOptions { file_name: Some(file_name), ..Default::default() }, &tools)?;
    let assessment = assess(&imported.plan, &Args::new(), &tools);
    Ok((imported, assessment))
}

impl Desk {
    /// Stores the file as the next version of `plan`, or else as a new plan. Unchanged content adds nothing.
    pub fn import_plan(&self, plan: Option<&str>, file_name: &str, bytes: &[u8]) -> Result<Saved> {
        let (tools, previous) = self.store.read(|conn| {
            let history = plan.map(|plan| History::load(conn, plan)).transpose()?;
            let previous = history.map(|history| history.content(conn, history.latest().number));
            Ok((self.toolbox(conn)?, previous.transpose()?))
        })?;
        let options = ImportOptions { file_name: Some(file_name), previous: previous.as_ref(), steps: None };
        let imported = import(bytes, options, &tools)?;
        if imported.problems.iter().any(Problem::is_error) {
            return Err(crate::Error::invalid_plan(imported.problems));
        }
        let saved = self.store.write(|tx| {
            let same = plans::find_same(tx, &imported.plan)?;
            let new = NewVersion {
                plan: plan.or(same.as_deref()),
                content: &imported.plan,
                base: None,
                author: None,
                note: "",
                source: Some((file_name, bytes)),
            };
            plans::save(tx, &tools, new)
        })?;
        Ok(Saved { warnings: imported.problems, ..saved })
    }
}
