//! A version with its inputs, ready to be run or rehearsed.

use crate::gate::Proposal;
use crate::tools::Toolbox;
use countersign_model::assess::{Assessment, assess};
use countersign_model::plan::{Args, FailurePolicy, Outline, Plan, Step};
use countersign_model::run::{Failure, Target};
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

/// A [`Target`], by its step's place in the outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub index: usize,
    pub part: u32,
    pub undo: bool,
}

impl Spot {
    pub(crate) fn work(index: usize) -> Self {
        Self { index, part: 0, undo: false }
    }
}

fn unfit(why: String) -> Failure {
    Failure::new(why, EDIT_THE_STEP)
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

    pub(crate) fn policy(&self, index: usize) -> FailurePolicy {
        self.outline.policy(self.plan, index)
    }

    pub(crate) fn target(&self, Spot { index, part, undo }: Spot) -> Target {
        Target { step: self.step(index).id.clone(), part, undo }
    }

    pub(crate) fn spot(&self, target: &Target) -> Option<Spot> {
        Some(Spot { index: self.outline.index(&target.step)?, part: target.part, undo: target.undo })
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
        self.fit(tool, scope.fill(with).map_err(unfit)?, tools)
    }

    /// Checks a call whose values are data already.
    pub(crate) fn fit(&self, tool: &str, with: Args, tools: &Toolbox) -> Result<Proposal, Failure> {
        Proposal::checked(tool, with, tools, &mut self.checker.borrow_mut()).map_err(unfit)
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
