//! The calls that the manual shows. Every call blocks, and is safe from any thread or process.

#[doc(hidden)]
pub mod doctor;
mod handles;
#[doc(hidden)]
pub mod host;

pub use crate::authority::people::Signer;
pub use crate::features::Verification;
pub use crate::features::agents::AgentDesk;
pub use crate::features::library::PlanView;
pub use crate::plans::{PlanSummary, Saved};
pub use crate::runs::{ApprovalView, Choices, OwnedRun, Report, RunView, StartOptions, StepReport, StepView};

use crate::features::planner::{OwnedPlanning, PlanRequest, Planner, Planning, PlanningState};
use crate::features::{self, HOOKS};
use crate::home::Home;
use crate::platform::RealPath;
use crate::record::{Clock, Store};
use crate::tools::Tool;
use crate::{Code, Error, Result, runs};
use countersign_model::id::PlanId;
use countersign_model::signed::Answer;
use std::env;
use std::path::Path;
use std::sync::Arc;

/// A person's handle on one data folder. Whatever decides something also takes a [`Signer`].
#[derive(Clone)]
pub struct Desk(pub(crate) Home);

impl Desk {
    /// Opens the data folder, and makes it if it is new.
    pub fn open(data_folder: &Path) -> Result<Self> {
        runs::open_home(data_folder, Clock::system(), &HOOKS).map(Self)
    }

    /// A desk whose database is in memory. Its key and its locks are in a temporary folder, and all of it
    /// is gone with the last clone.
    pub fn in_memory() -> Result<Self> {
        let unusable = |cause| Error::file("use the folder", &env::temp_dir(), &cause);
        let folder = tempfile::Builder::new().prefix("countersign-").tempdir().map_err(unusable)?;
        let path = folder.path().real().map_err(unusable)?;
        Ok(Self(Home::new(Store::in_memory(folder, &path, Clock::system())?, &HOOKS)))
    }

    /// Lets plans use a tool of the program's own. Its calls pass the gate like any other.
    pub fn with_tool(mut self, tool: impl Tool + 'static) -> Self {
        self.0.custom_tools.push(Arc::new(tool));
        self
    }

    /// Makes a planner of the program's own the usual one. It can read through the gate, and nothing else.
    pub fn with_planner(mut self, planner: impl Planner + 'static) -> Self {
        self.0.custom_planner = Some(Arc::new(Arc::new(planner) as Arc<dyn Planner>));
        self
    }

    /// The data folder.
    pub fn home(&self) -> &Path {
        &self.0.data_folder
    }

    /// A handle for the agent of that name, with no method that approves.
    pub fn for_agent(&self, name: &str) -> AgentDesk {
        AgentDesk::new(&self.0, name)
    }

    /// Makes the person's key and sets the working folder. It never replaces a key.
    pub fn init(&self, name: &str, passphrase: &str, folder: &Path) -> Result<Signer> {
        self.installation().init(name, passphrase, folder)
    }

    /// The key that [`Desk::init`] made.
    pub fn unlock(&self, passphrase: &str) -> Result<Signer> {
        let signer = self.installation().unlock(passphrase)?;
        // What the key was unlocked for matters more, and the next time makes up for it.
        if let Err(error) = self.people().introduce_this_computer(&signer) {
            tracing::warn!(code = error.code, "this computer's own key was not made known");
        }
        Ok(signer)
    }

    /// Plans the goal with the usual planner, asks no questions, and gives the new plan's id.
    pub fn create_plan(&self, goal: &str, constraints: &str) -> Result<PlanId> {
        let mut request = PlanRequest::new(goal, constraints);
        request.options.may_ask = false;
        match self.start_planning(&request)?.drive(|_| {})? {
            Planning { state: PlanningState::Planned, plan: Some(plan), .. } => Ok(plan),
            Planning { state: PlanningState::NeedsRepair, problems, .. } => {
                Err(Error::invalid_plan(problems))
            }
            Planning { failure: Some(it), .. } => Err(Error::failed(it.code, it.message, it.hint)),
            _ => Err(Error::refused(Code::Cancelled, "The planning was cancelled.", "Start it again.")),
        }
    }

    /// Plans with questions, options, progress and cancelling, once the result is driven.
    pub fn start_planning(&self, request: &PlanRequest) -> Result<OwnedPlanning> {
        self.plannings().start(request)
    }

    /// Stores a file as a new plan, or as the next version of `plan`.
    pub fn import_plan(&self, plan: Option<&str>, file_name: &str, bytes: &[u8]) -> Result<Saved> {
        self.intake().import_plan(plan.map(PlanId::from).as_ref(), file_name, bytes)
    }

    /// The plans whose latest version holds every word of `search`, last changed first.
    pub fn plans(&self, search: &str, archived: bool) -> Result<Vec<PlanSummary>> {
        self.library().list(search, archived)
    }

    /// The version with that number, or the latest.
    pub fn plan(&self, plan: &str, version: Option<u32>) -> Result<PlanView> {
        self.library().get(&plan.into(), version)
    }

    /// Signs one exact version. With `seen`, nothing is signed if what was shown has changed since.
    pub fn approve(
        &self,
        signer: &Signer,
        plan: &str,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        self.approvals().approve(signer, &plan.into(), version, choices, seen)
    }

    /// Runs the plan's latest version until it ends or needs a person. Without a valid approval it is refused.
    pub fn execute(&self, plan: &str, on_step: impl FnMut(StepReport)) -> Result<RunView> {
        self.start(plan, &StartOptions::default())?.finish(on_step)
    }

    /// Starts a run and spends one run of its approval. Nothing happens until the result is driven.
    pub fn start(&self, plan: &str, options: &StartOptions) -> Result<OwnedRun> {
        self.runs().start(&plan.into(), options)
    }

    /// Takes over a run that nobody owns. Driving one that has ended does nothing.
    pub fn resume(&self, run: &str) -> Result<OwnedRun> {
        self.runs().resume(&run.into())
    }

    /// Answers a step that waits for a person. Drive the result to go on.
    pub fn settle(
        &self,
        signer: Option<&Signer>,
        run: &str,
        step: &str,
        answer: Answer,
        note: &str,
    ) -> Result<OwnedRun> {
        self.runs().settle(signer, &run.into(), step, answer, note)
    }

    pub fn run(&self, run: &str) -> Result<RunView> {
        self.runs().get(&run.into())
    }

    /// Checks the chain, every signature, and every table against the record.
    pub fn verify(&self) -> Result<Verification> {
        features::verify(&self.0)
    }
}
