//! A version with its inputs, ready to be run or rehearsed.

mod sources;
pub(super) mod tables;

use super::Proposal;
use crate::tools::Toolbox;
use crate::tools::hiding::{self, Concealed, LOST, Vault};
use countersign_model::assess::{Assessment, assess};
use countersign_model::plan::{Args, FailurePolicy, Outline, Plan, Step};
use countersign_model::run::{Failure, Target};
use countersign_model::table::Tabled;
use countersign_model::template::{References, Scope};
use countersign_model::tool::Catalog;
use countersign_model::validate::ArgumentChecker;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

pub(crate) const EDIT_THE_STEP: &str = "Edit the step and approve the plan again. Finished steps are kept.";

/// How many reads overlap where the plan does not say.
const WORKERS: usize = 4;

pub(crate) struct Program<'a> {
    pub plan: &'a Plan,
    pub outline: Outline<'a>,
    /// Indices into the outline, in the order of execution.
    pub order: Vec<usize>,
    pub assessment: Assessment,
    pub inputs: Args,
    /// What the stand-ins in its steps' results stand for.
    pub vault: Arc<Vault>,
    /// The written arguments of each step that gets a credential, and where its result has it.
    issued: Vec<(Args, String)>,
    /// For each step, its place in `order`.
    places: Vec<usize>,
    /// For each step that fans out, the steps that a packet does, in order. It is itself the last of them.
    members: HashMap<usize, Vec<usize>>,
    with_inputs: Scope,
    checker: RefCell<ArgumentChecker>,
}

/// A [`Target`], by its step's place in the outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub index: usize,
    pub packet: u32,
    pub part: u32,
    pub undo: bool,
}

impl Spot {
    pub(crate) fn work(index: usize) -> Self {
        Self { index, packet: 0, part: 0, undo: false }
    }

    /// Whether a large table in its result stays a table. An item's results are gathered as JSON, and so is what a
    /// model or a verification is shown.
    pub(crate) fn holds_tables(self) -> bool {
        self == Self::work(self.index)
    }
}

fn unfit(why: String) -> Failure {
    let hint =
        if why.contains(LOST) { "Run the plan again, from the step that got it." } else { EDIT_THE_STEP };
    Failure::new(why, hint)
}

impl<'a> Program<'a> {
    pub(crate) fn new(plan: &'a Plan, inputs: Args, tools: &Toolbox) -> Self {
        let outline = Outline::new(plan);
        let (order, assessment) = (outline.order(), assess(plan, &inputs, tools));
        let (mut places, mut members) = (vec![0; outline.nodes.len()], HashMap::<_, Vec<_>>::new());
        for (place, &index) in order.iter().enumerate() {
            places[index] = place;
            outline.fan_of(index).into_iter().for_each(|fan| members.entry(fan).or_default().push(index));
        }
        let vault = Arc::<Vault>::default();
        let with_inputs = Scope::new(&inputs, [], None).with_secrets(vault.clone());
        Self {
            plan,
            vault,
            issued: hiding::issued_by_steps(&outline),
            outline,
            order,
            assessment,
            inputs,
            places,
            members,
            with_inputs,
            checker: RefCell::default(),
        }
    }

    /// The same program, for a run that is only imagined and whose effects give blanks.
    pub(crate) fn with_blanks(self) -> Self {
        Self { with_inputs: self.with_inputs.with_blanks(), ..self }
    }

    pub(crate) fn share_vault(&mut self, vault: &Arc<Vault>) {
        (self.vault, self.with_inputs) = (vault.clone(), self.scope().with_secrets(vault.clone()));
    }

    /// In the order of execution.
    pub(crate) fn is_before(&self, one: usize, other: usize) -> bool {
        self.places[one] < self.places[other]
    }

    pub(crate) fn fan_of(&self, index: usize) -> Option<usize> {
        self.assessment.steps[index].repeated.then(|| self.outline.fan_of(index))?
    }

    pub(crate) fn fan_of_step(&self, id: &str) -> Option<usize> {
        self.fan_of(self.outline.index(id)?)
    }

    pub(crate) fn members(&self, fan: usize) -> &[usize] {
        self.members.get(&fan).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn has_effects(&self, fan: usize) -> bool {
        let mut calls =
            self.members(fan).iter().filter_map(|index| self.assessment.steps[*index].call.as_ref());
        calls.any(|call| !call.action.is_read())
    }

    /// The worker limit of the step, or else of a phase around it.
    pub(crate) fn written_workers(&self, index: usize) -> Option<u32> {
        self.outline.with_phases(index).find_map(|index| self.step(index).workers)
    }

    /// Packets with effects may depend on each other, so they overlap only if the plan says so.
    pub(crate) fn workers(&self, index: usize) -> usize {
        match self.written_workers(index) {
            Some(workers) => workers.max(1) as usize,
            None if self.has_effects(index) && !self.step(index).parallel_effects => 1,
            None => WORKERS,
        }
    }

    /// Whether the next step in order waits for this one, so that there is nothing to do meanwhile.
    pub(crate) fn is_awaited_at_once(&self, index: usize) -> bool {
        self.order
            .get(self.places[index] + 1)
            .is_none_or(|next| self.outline.nodes[*next].after.contains(&index))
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

    pub(crate) fn target(&self, Spot { index, packet, part, undo }: Spot) -> Target {
        Target { step: self.step(index).id.clone(), packet, part, undo }
    }

    pub(crate) fn spot(&self, target: &Target) -> Option<Spot> {
        let Target { packet, part, undo, .. } = *target;
        Some(Spot { index: self.outline.index(&target.step)?, packet, part, undo })
    }

    pub(crate) fn timeout(&self, index: usize, tool: &str, tools: &Toolbox) -> Duration {
        self.step(index).timeout.or(tools.spec(tool).map(|spec| spec.timeout)).unwrap_or_default().duration()
    }

    /// The inputs, and nothing else yet.
    pub(crate) fn scope(&self) -> Scope {
        self.with_inputs.clone()
    }

    /// Where the result of the step with these arguments holds a credential.
    pub(crate) fn issued_by(&self, with: &Args) -> Vec<String> {
        self.issued.iter().filter(|it| it.0 == *with).map(|it| it.1.clone()).collect()
    }

    /// Fills in a call's values and checks them.
    pub(crate) fn propose(
        &self,
        tool: &str,
        with: &Args,
        scope: &Scope,
        tools: &Toolbox,
    ) -> Result<Proposal, Failure> {
        let (written, (with, tables)) = (with, tables::set_apart(tool, with, scope, tools));
        let with = &*with;
        let real = scope.fill(tool, with).map_err(|why| unfit(Concealed::default().finder().text(&why)))?;
        // What cannot be worked out without a secret is hidden whole.
        let blanked = self.vault.is_in_use().then(|| scope.without_secrets().fill_what_can_be(tool, with));
        let mut concealed = Concealed::in_vault(&self.vault);
        concealed.issues = self.issued_by(written);
        let checker = &mut self.checker.borrow_mut();
        Ok(Proposal::concealing(tool, real, blanked.as_ref(), concealed, tables, tools, checker)
            .map_err(unfit)?
            .seeing(scope))
    }

    /// Checks a call whose values are data already.
    pub(crate) fn fit(&self, tool: &str, with: Args, tools: &Toolbox) -> Result<Proposal, Failure> {
        let checker = &mut self.checker.borrow_mut();
        Proposal::concealing(tool, with, None, Concealed::in_vault(&self.vault), Vec::new(), tools, checker)
            .map_err(unfit)
    }

    /// Tests the step's check against its output.
    pub(crate) fn check(&self, index: usize, mut scope: Scope, own: &Tabled) -> Result<(), Failure> {
        let step = self.step(index);
        let Some(check) = &step.check else { return Ok(()) };
        if References::in_check(check).steps.contains(&step.id) {
            scope.add_result(&step.id, own.clone());
        }
        let hint = "Look at the step's output. The step is not done again by itself.";
        match scope.with_result("output", own.clone()).holds(check) {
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
