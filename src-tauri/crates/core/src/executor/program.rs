//! A version with its inputs, ready to be run or rehearsed.

use crate::gate::Proposal;
use crate::runs::values;
use crate::tools::Toolbox;
use countersign_model::assess::{Assessment, assess};
use countersign_model::plan::{Args, FailurePolicy, Outline, Plan, Step};
use countersign_model::run::Failure;
use countersign_model::template::{References, Scope};
use countersign_model::tool::Catalog;
use countersign_model::validate::ArgumentChecker;
use serde_json::Value;
use std::cell::RefCell;
use std::time::Duration;

pub(crate) const EDIT_THE_STEP: &str = "Edit the step and approve the plan again. Finished steps are kept.";

pub(crate) struct Program<'a> {
    pub plan: &'a Plan,
    pub outline: Outline<'a>,
    /// Indices into the outline, in the order of execution.
    pub order: Vec<usize>,
    pub assessment: Assessment,
    pub inputs: Args,
    checker: RefCell<ArgumentChecker>,
}

/// The outputs that a template names.
pub(crate) type Outputs = Vec<(String, Value)>;

impl<'a> Program<'a> {
    pub(crate) fn new(plan: &'a Plan, inputs: Args, tools: &Toolbox) -> Self {
        let outline = Outline::new(plan);
        let (order, assessment) = (outline.order(), assess(plan, &inputs, tools));
        Self { plan, outline, order, assessment, inputs, checker: RefCell::default() }
    }

    pub(crate) fn step(&self, index: usize) -> &'a Step {
        self.outline.nodes[index].step
    }

    /// "Step 2 (Replace the list)".
    pub(crate) fn name(&self, id: &str) -> String {
        match self.outline.index(id).map(|index| &self.assessment.steps[index]) {
            Some(step) => format!("Step {} ({})", step.number, step.title),
            None => format!("Step “{id}”"),
        }
    }

    /// The step's own policy, or else its phase's, or else the plan's.
    pub(crate) fn policy(&self, index: usize) -> FailurePolicy {
        let own = self.outline.with_phases(index).find_map(|index| self.step(index).on_failure);
        own.or(self.plan.on_failure).unwrap_or_default()
    }

    pub(crate) fn timeout(&self, index: usize, tool: &str, tools: &Toolbox) -> Duration {
        self.step(index).timeout.or(tools.spec(tool).map(|spec| spec.timeout)).unwrap_or_default().duration()
    }

    pub(crate) fn scope(&self, outputs: &Outputs, own: Option<&Value>) -> Scope {
        Scope::new(&self.inputs, outputs.iter().map(|(id, output)| (id.as_str(), output)), own)
    }

    /// Fills in a call's values and checks them.
    pub(crate) fn propose(
        &self,
        tool: &str,
        with: &Args,
        scope: &Scope,
        tools: &Toolbox,
    ) -> Result<Proposal, Failure> {
        let unfit = |why: String| Failure::new(why, EDIT_THE_STEP);
        let spec = tools.spec(tool).ok_or_else(|| unfit(format!("The tool {tool} is no longer there.")))?;
        let filled = scope.fill(with).map_err(unfit)?;
        let with = self.checker.borrow_mut().fit(spec, filled).map_err(|problem| unfit(problem.message))?;
        if !with.values().all(values::is_storable) {
            return Err(unfit("A value is nested more than 100 deep.".into()));
        }
        let action = tools.action(tool, &with).map_err(unfit)?;
        Ok(Proposal::new(tool, with, action))
    }

    /// Tests the step's check against its output.
    pub(crate) fn check(&self, index: usize, mut outputs: Outputs, own: &Value) -> Result<(), Failure> {
        let step = self.step(index);
        let Some(check) = &step.check else { return Ok(()) };
        if References::in_check(check).steps.contains(&step.id) {
            outputs.push((step.id.clone(), own.clone()));
        }
        let hint = "Look at the step's output. The step is not done again by itself.";
        match self.scope(&outputs, Some(own)).holds(check) {
            Ok(true) => Ok(()),
            Ok(false) => Err(Failure::new(
                match &step.expect {
                    Some(expect) => format!("The result did not pass the check. Expected: {expect}"),
                    None => format!("The result did not pass the check “{check}”."),
                },
                hint,
            )),
            Err(why) => Err(Failure::new(format!("The check {why}"), hint)),
        }
    }
}
