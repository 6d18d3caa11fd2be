//! What the window and the command line can do. Every call blocks, and is safe from any thread or process.

mod agent_desk;
mod approve;
mod audit;
mod control;
mod departures;
mod examples;
mod going_ahead;
mod inbox;
mod plans;
mod program;
mod request;
mod reversals;
mod run_approval;
mod run_view;
mod runs;
mod setup;
mod step_view;
mod supply;
mod verify;

pub use crate::approvals::ApprovalState;
pub use crate::executor::rehearsal::{Binding, Rehearsal, Rehearsed, RehearsedStep};
pub use crate::executor::start::StartOptions;
pub use crate::executor::{OwnedRun, Report};
pub use crate::people::{Person, Signer};
pub use crate::plans::requests::{OpenRequest, RequestState};
pub use crate::plans::{Decision, Saved, Source, VersionInfo};
pub use crate::store::changes::{Cursor, Topic};
pub use agent_desk::{AgentDesk, Clearance, Doer, Standing, Todo, TodoStep, Verdict};
pub use approve::{ApprovalView, Choices, Objection};
pub use audit::Audit;
pub use examples::Example;
pub(crate) use examples::{copy_files as copy_example_files, goals as example_goals, plans as example_plans};
pub use inbox::{InboxItem, InboxKind};
pub use plans::{PlanSummary, PlanView};
pub use program::StepReport;
pub use request::{DoneBefore, EarlierRun, Request};
pub use run_approval::{AskedCall, RollbackPreview, RunRequest};
pub use run_view::{RunView, WaitView};
pub use runs::{RunFilter, RunSummary};
pub use setup::Setup;
pub use step_view::{ArtifactRef, StepStatus, StepView};
pub(crate) use step_view::{Values, shown};
pub use supply::ResultField;
pub use verify::Verification;

use crate::planner::Planner;
use crate::store::{self, Store, artifacts, changes};
use crate::tools::{Tool, Toolbox};
use crate::{Error, Result, connections};
use rusqlite::Connection;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

/// Whom the record names for a version that was imported on the command line.
pub const COMMAND_LINE: &str = "Command line";

/// A person's handle on one data folder. Whatever decides something also takes a [`Signer`].
#[derive(Clone)]
pub struct Desk {
    /// The data folder, without symbolic links.
    pub(crate) home: Arc<Path>,
    pub(crate) store: Arc<Store>,
    custom_tools: Vec<Arc<dyn Tool>>,
    pub(crate) custom_planner: Option<Arc<dyn Planner>>,
}

impl Desk {
    /// `COUNTERSIGN_HOME`, or else the system's place for a program's data.
    pub fn default_home() -> Result<PathBuf> {
        let chosen = env::var_os("COUNTERSIGN_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(dirs::data_local_dir()?.join("countersign"))).ok_or_else(|| {
            Error::bad_input("no_home", "There is no folder to keep data in.", "Set COUNTERSIGN_HOME to one.")
        })
    }

    /// Opens the data folder, and makes it if it is new.
    pub fn open(home: &Path) -> Result<Self> {
        let made = store::files::private_folder(home).and_then(|()| home.canonicalize());
        let home = made.map_err(|cause| Error::file("use the data folder", home, &cause))?;
        let store = Store::open(&home)?;
        crate::runs::failed::retell_stale(&store)?;
        Ok(Self::new(store, home))
    }

    /// A desk whose database is in memory. Its key and its locks are in a temporary folder, and all of it
    /// is gone with the last clone.
    pub fn in_memory() -> Result<Self> {
        let unusable = |cause| Error::file("use the folder", &env::temp_dir(), &cause);
        let folder = tempfile::Builder::new().prefix("countersign-").tempdir().map_err(unusable)?;
        let home = folder.path().canonicalize().map_err(unusable)?;
        Ok(Self::new(Store::in_memory(folder)?, home))
    }

    fn new(store: Store, home: PathBuf) -> Self {
        Self { store: Arc::new(store), home: home.into(), custom_tools: Vec::new(), custom_planner: None }
    }

    /// Opens the data folder only if it has been used before.
    pub fn open_existing(home: &Path) -> Result<Option<Self>> {
        home.join(store::FILE_NAME).exists().then(|| Self::open(home)).transpose()
    }

    /// Lets plans use a tool of the program's own. Its calls pass the gate like any other.
    pub fn with_tool(mut self, tool: impl Tool + 'static) -> Self {
        self.custom_tools.push(Arc::new(tool));
        self
    }

    /// Makes a planner of the program's own the usual one. It can read through the gate, and nothing else.
    pub fn with_planner(mut self, planner: impl Planner + 'static) -> Self {
        self.custom_planner = Some(Arc::new(planner));
        self
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Sends `tracing` output to a daily file in the data folder's `logs`, and keeps a week of them.
    pub fn start_logging(&self) {
        use tracing_appender::rolling::{Builder, Rotation};
        let folder = self.home.join("logs");
        let files = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
        // A program that cannot log can still work.
        if let Some(file) = fs::create_dir_all(&folder).ok().and_then(|()| files.build(folder).ok()) {
            use tracing_subscriber::{filter::Targets, fmt, prelude::*};
            // Only our own lines: a library's could hold a secret.
            let ours = Targets::new().with_target("countersign", tracing::Level::INFO);
            let lines = fmt::layer().with_writer(file).log_internal_errors(false);
            let _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
        }
    }

    /// The present, for [`Desk::changes_since`].
    pub fn cursor(&self) -> Result<Cursor> {
        self.store.read(changes::cursor)
    }

    /// What any process has changed since the cursor, which is moved to the present.
    pub fn changes_since(&self, cursor: &mut Cursor) -> Result<Vec<Topic>> {
        let (topics, now) =
            self.store.read(|conn| Ok((changes::since(conn, *cursor)?, changes::cursor(conn)?)))?;
        *cursor = now;
        Ok(topics)
    }

    /// A stored file, or a large input or output as JSON.
    pub fn artifact(&self, name: &str) -> Result<Vec<u8>> {
        self.store.read(|conn| artifacts::get(conn, name))
    }

    /// The tools, with the connections as they are now.
    pub(crate) fn toolbox(&self, conn: &Connection) -> Result<Toolbox> {
        Ok(Toolbox::new(&self.custom_tools, connections::load(conn)?))
    }
}
