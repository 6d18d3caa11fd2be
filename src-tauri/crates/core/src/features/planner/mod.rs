//! From a goal to a plan. A planner holds no store and no key: all that it can do is in its [`Context`].

mod advice;
mod ask;
mod choices;
mod command;
mod context;
mod log;
mod model;
mod recipes;
mod sections;
mod session;
mod text;

pub use advice::{Advice, Factor, Fit, Reason, advise};
pub use ask::{PlanAnswer, StepPointer};
pub use choices::{ModelChoice, Ollama, PlannerChoices, Strategy, find_ollama};
pub use context::Context;
pub(crate) use log::plannings_of;
pub use log::{NoteKind, Planning, PlanningFailure, PlanningNote, PlanningState};
pub use session::OwnedPlanning;
pub(crate) use session::cancel;

use crate::home::handle;
use crate::{Code, Error, Result};
use countersign_model::id::{GoalId, PlanId};
use countersign_model::plan::{Money, Plan};
use countersign_model::validate::secret_in_text;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use specta::Type;

handle! {
    /// Planners at work.
    Plannings
}

pub(crate) const LONGEST_REQUEST: usize = 20_000;

/// A way to turn a goal into a plan.
pub trait Planner: Send + Sync {
    /// The author of its plans, such as "The holiday planner".
    fn name(&self) -> String;

    /// Drafts the plan, or the next version of [`Context::revision`].
    ///
    /// The draft is checked afterwards, and missing sections are added. After a person has answered
    /// [`Context::ask`], this is called again from the start.
    fn plan(&self, context: &Context) -> Result<Plan>;
}

/// What a person wants planned.
#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct PlanRequest {
    /// For a revision, what to change beyond the reviewers' feedback.
    pub goal: String,
    pub constraints: String,
    /// The plan to revise.
    pub revise: Option<PlanId>,
    /// Absent for [`PlannerChoices::usual`].
    pub strategy: Option<Strategy>,
    pub options: PlanOptions,
    /// The lasting goal that the plan is a round of.
    #[serde(default)]
    #[specta(skip)]
    pub(crate) serves: Option<GoalId>,
    /// How that goal stands.
    #[serde(default)]
    #[specta(skip)]
    pub(crate) background: String,
    /// The id of the A2A client that will see the plan. The planner reads only what that client may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[specta(skip)]
    pub(crate) client: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct PlanOptions {
    /// Phases do not count.
    pub max_steps: u32,
    /// 1 is a flat list, 2 allows phases, and 3 phases within phases.
    pub depth: u32,
    /// How many drafts a planner may make, the first one included.
    pub iterations: u32,
    /// Looks up more, and compares approaches before it drafts.
    pub thorough: bool,
    pub max_cost: Money,
    /// If not, the planner goes by its own suggestions.
    pub may_ask: bool,
}

impl Default for PlanOptions {
    fn default() -> Self {
        let max_cost = Money(Decimal::new(100, 2));
        Self { max_steps: 12, depth: 1, iterations: 3, thorough: false, max_cost, may_ask: true }
    }
}

/// A version of a plan, and what reviewers asked for.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Revision {
    pub plan: Plan,
    /// Markdown.
    pub feedback: String,
}

impl PlanRequest {
    pub fn new(goal: impl Into<String>, constraints: impl Into<String>) -> Self {
        Self { goal: goal.into(), constraints: constraints.into(), ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        if self.goal.trim().is_empty() && self.revise.is_none() {
            return Err(Error::bad_input(Code::NoGoal, "The goal is empty.", "Say what you want done."));
        }
        if self.goal.chars().count() + self.constraints.chars().count() > LONGEST_REQUEST {
            let hint = "Put the material in a file in the working folder, and name the file in the goal.";
            return Err(Error::bad_input(Code::LongGoal, "The goal has more than 20,000 characters.", hint));
        }
        if let Some(problem) = secret_in_text(&self.goal).or_else(|| secret_in_text(&self.constraints)) {
            return Err(Error::bad_input(Code::SecretInGoal, problem.message, problem.hint));
        }
        let PlanOptions { max_steps, depth, iterations, .. } = self.options;
        let limits =
            [("number of steps", max_steps, 100), ("depth", depth, 3), ("number of drafts", iterations, 10)];
        match limits.into_iter().find(|(_, value, most)| !(1..=*most).contains(value)) {
            Some((what, value, most)) => Err(Error::bad_input(
                Code::PlannerOptions,
                format!("The {what} cannot be {value}."),
                format!("Choose a number from 1 to {most}."),
            )),
            None => Ok(()),
        }
    }
}
