//! What a plan would do, and how risky that is. The answer comes from the tools, not from the plan's words.

use crate::details::{self, Detail};
use crate::material::plain;
use crate::plan::{ASK_MODEL, Args, Node, Outline, Plan};
use crate::risk::{Effect, Risk};
use crate::template::{Describer, condition_in_words};
use crate::tool::{Action, Catalog, Decides, Decisive};
use serde::Serialize;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{BTreeSet, HashMap};

#[derive(Debug, Clone, Serialize, Type)]
pub struct Assessment {
    pub risk: Risk,
    /// Why the plan has that class, in a sentence.
    pub reason: String,
    /// One for each node of the plan's [`Outline`], in the same order.
    pub steps: Vec<StepAssessment>,
    /// The id of the first step to run that cannot be undone.
    pub first_irreversible: Option<String>,
    /// What the plan sets for the whole run: its checks, what happens on failure, and its budget.
    pub details: Vec<Detail>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct StepAssessment {
    pub id: String,
    pub number: String,
    /// Without Markdown marks.
    pub title: String,
    pub kind: StepKind,
    /// What will happen. `‹…›` stands for a value that is filled in at run time.
    pub sentence: String,
    /// The worse of the step's call and its undo. A phase has that of its worst step.
    pub risk: Risk,
    pub reversal: Reversal,
    pub approval_point: bool,
    pub call: Option<PlannedCall>,
    /// The undo that the plan brings.
    pub undo: Option<Box<PlannedCall>>,
    /// The call that verifies its finding.
    pub verify: Option<Box<PlannedCall>>,
    /// It is done once for each item of a list, by itself or as part of a group.
    pub repeated: bool,
    /// Where it fans out, a sentence about its list.
    pub for_each: Option<String>,
    /// Its `when`, as a sentence.
    pub condition: Option<String>,
    /// All else that is set on it, such as its check and its place in the order.
    pub details: Vec<Detail>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Tool,
    Manual,
    Phase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Reversal {
    /// The step changes nothing.
    NotNeeded,
    /// The tool undoes it by itself.
    BuiltIn,
    /// The plan says how to undo it.
    Planned,
    /// A person does the step, so only a person can undo it.
    ByHand,
    Impossible,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct PlannedCall {
    pub tool: String,
    /// The arguments with inputs filled in, and words for what is not known yet.
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
    /// JSON pointers to the arguments that are filled in at run time.
    pub open: Vec<String>,
    pub action: Action,
    /// The arguments that the action's sentence does not give in full.
    pub details: Vec<Detail>,
    /// The run will stop here and ask with the real values, unless they fit signed limits.
    pub asks: bool,
    /// Of those values, the fields that an approver can allow by name.
    pub fields: Vec<String>,
    /// Why the call cannot be made as things stand, such as a missing connection.
    pub obstacle: Option<String>,
}

impl PlannedCall {
    /// The arguments of `action` that decide something, and that no approver could see beforehand.
    pub fn unseen<'a>(&'a self, action: &'a Action) -> impl Iterator<Item = &'a Decisive> {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        action.decisive.iter().filter(move |decisive| {
            let is_open = |open: &String| holds(open, &decisive.pointer) || holds(&decisive.pointer, open);
            !action.is_read() && (decisive.pointer.is_empty() || self.open.iter().any(is_open))
        })
    }
}

impl StepAssessment {
    /// The step's call, then its undo and its verification.
    pub fn calls(&self) -> impl Iterator<Item = &PlannedCall> {
        self.call.iter().chain(self.undo.as_deref()).chain(self.verify.as_deref())
    }
}

impl Assessment {
    /// A plan that only reads needs no approval.
    pub fn needs_approval(&self) -> bool {
        self.risk != Risk::Low
    }
}

/// Assesses any plan, valid or not. Inputs that are not given take their defaults.
pub fn assess(plan: &Plan, inputs: &Args, tools: &dyn Catalog) -> Assessment {
    let defaults = plan.inputs.iter().filter_map(|input| Some((input.name.clone(), input.default.clone()?)));
    let inputs: Args = defaults.chain(inputs.clone()).collect();
    let outline = Outline::new(plan);
    let (bare, filled) = (Describer::new(&Args::new(), &outline), Describer::new(&inputs, &outline));
    let planned = |tool: &str, with: &Args| planned_call(tool, with, &bare, &filled, tools);
    let mut steps: Vec<_> = outline.nodes.iter().map(|node| assess_step(node, &planned)).collect();

    let mut latest_in = HashMap::new();
    for (index, step) in steps.iter_mut().enumerate() {
        let Node { step: written, parent, .. } = outline.nodes[index];
        step.details = details::of_step(&outline, index, latest_in.insert(parent, written), &filled);
        let overlap = if written.parallel_effects { ", several at a time" } else { "" };
        step.for_each = written
            .for_each
            .as_deref()
            .map(|list| format!("For each item in {}{overlap}", filled.expression(list)));
        step.condition =
            written.when.as_deref().map(|when| format!("Only if {}", condition_in_words(when, &outline)));
        step.repeated = outline.fan_of(index).is_some();
        // Nobody could see how many there will be.
        step.call.iter_mut().for_each(|call| call.asks |= step.repeated && call.action.is_final());
        let effect = step.call.as_mut().filter(|call| !call.action.is_read());
        if let Some(call) = effect.filter(|_| outline.policy(plan, index).repeatable) {
            call.action
                .warnings
                .push("The plan says that this step may be done twice without asking.".into());
        }
    }
    let (risk, reason) = plan_risk(plan, &steps);
    for (index, node) in outline.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            steps[parent].risk = steps[parent].risk.max(steps[index].risk);
        }
    }
    let first = outline.order().into_iter().find(|index| steps[*index].reversal == Reversal::Impossible);
    let first_irreversible = first.map(|index| steps[index].id.clone());
    Assessment { risk, reason, first_irreversible, steps, details: details::of_plan(plan, &outline) }
}

fn planned_call(
    tool: &str,
    with: &Args,
    bare: &Describer,
    filled: &Describer,
    tools: &dyn Catalog,
) -> PlannedCall {
    let (unfilled, _) = bare.arguments(tool, with);
    let (with, open) = filled.arguments(tool, with);
    // Where a tool takes no filled-in value, as in a shell line, it takes no input either.
    let takes_inputs = if unfilled == with { Ok(()) } else { tools.action(tool, &unfilled).map(drop) };
    let (action, obstacle) = match takes_inputs.and_then(|()| tools.action(tool, &with)) {
        Ok(action) => (action, None),
        Err(why) => {
            let title = tools.spec(tool).map_or_else(|| format!("Use {tool}"), |spec| spec.title.clone());
            (Action::new(Effect::Commitment, title), Some(why))
        }
    };
    let details = details::of_call(tools.spec(tool), &with, &action);
    let call = PlannedCall {
        tool: tool.into(),
        with,
        open,
        action,
        details,
        asks: false,
        fields: Vec::new(),
        obstacle,
    };
    let asks = call.unseen(&call.action).next().is_some();
    let others =
        call.unseen(&call.action).filter(|it| it.decides == Decides::Other && !it.pointer.is_empty());
    let fields = others.map(Decisive::field).collect::<BTreeSet<_>>().into_iter().collect();
    PlannedCall { asks, fields, ..call }
}

fn assess_step(node: &Node, planned: &dyn Fn(&str, &Args) -> PlannedCall) -> StepAssessment {
    let step = node.step;
    let title = plain(&step.title);
    let call = step.tool.as_deref().map(|tool| planned(tool, &step.with));
    let undo = step.undo.as_ref().map(|undo| planned(&undo.tool, &undo.with));
    let verify = step.verify.as_ref().and_then(|verify| verify.call()).map(|call| {
        let mut planned = planned(&call.tool, &call.with);
        if !planned.action.is_read() && call.tool != ASK_MODEL {
            planned.obstacle.get_or_insert_with(|| "A verification may only read.".into());
        }
        planned
    });
    let (kind, sentence, risk, reversal) = match &call {
        Some(PlannedCall { action, .. }) => {
            let reversal = match action {
                _ if action.is_read() => Reversal::NotNeeded,
                Action { undoable: true, .. } => Reversal::BuiltIn,
                _ => Reversal::Impossible,
            };
            (StepKind::Tool, action.sentence.clone(), action.risk(), reversal)
        }
        None if step.is_manual() => {
            let sentence = match &step.owner {
                owner if step.asks() => {
                    format!("{} answers this: {title}", owner.as_deref().unwrap_or("A person"))
                }
                Some(owner) => format!("{owner} does this: {title}"),
                // By a person, or by the agent that proposed the plan.
                None => format!("Done outside Countersign: {title}"),
            };
            (StepKind::Manual, sentence, risk_of_wording(&title), Reversal::ByHand)
        }
        None => (StepKind::Phase, title.clone(), Risk::Low, Reversal::NotNeeded),
    };
    StepAssessment {
        id: step.id.clone(),
        number: node.number.clone(),
        title,
        kind,
        sentence,
        risk: undo.iter().chain(&verify).map(|call| call.action.risk()).fold(risk, Risk::max),
        reversal: if undo.is_some() { Reversal::Planned } else { reversal },
        approval_point: step.approval,
        call,
        undo: undo.map(Box::new),
        verify: verify.map(Box::new),
        repeated: false,
        for_each: None,
        condition: None,
        details: Vec::new(),
    }
}

/// Only the opening verb counts, so that "Check the refund" is not taken for a payment.
fn risk_of_wording(title: &str) -> Risk {
    match title.split_whitespace().next().unwrap_or("").to_lowercase().as_str() {
        "pay" | "refund" | "reimburse" | "deploy" | "grant" | "revoke" => Risk::Critical,
        "send" | "email" | "delete" | "erase" | "purge" | "destroy" => Risk::High,
        _ => Risk::NotAssessed,
    }
}

fn plan_risk(plan: &Plan, steps: &[StepAssessment]) -> (Risk, String) {
    let found = steps.iter().map(|step| step.risk).max().unwrap_or(Risk::NotAssessed);
    if let Some(claimed) = plan.risk.filter(|claimed| *claimed > found) {
        return (claimed, format!("The plan itself says that its risk is {}.", claimed.label()));
    }
    let reason = match (found, steps.iter().find(|step| step.risk == found)) {
        (_, None) => "The plan has no steps.".into(),
        (Risk::Low, _) => "It only reads. Nothing is changed or sent.".into(),
        (Risk::NotAssessed, _) => "People do some of its steps, and Countersign cannot judge those.".into(),
        (Risk::Medium, _) => "It changes things, and Countersign can undo its own changes.".into(),
        (_, Some(step)) => worst_deed(step),
    };
    (found, reason)
}

fn worst_deed(step: &StepAssessment) -> String {
    let number = &step.number;
    let is_worst = |call: &&PlannedCall| call.action.risk() == step.risk;
    let (who, call) = match (
        step.call.iter().chain(step.verify.as_deref()).find(is_worst),
        step.undo.as_deref().filter(is_worst),
    ) {
        (Some(call), _) => (format!("Step {number}"), call),
        (None, Some(undo)) => (format!("Undoing step {number}"), undo),
        (None, None) => {
            return format!("Step {number} is done by a person, and its wording sounds risky.");
        }
    };
    let deed = match call.action.effect {
        _ if call.obstacle.is_some() => "cannot be judged until it is set up",
        Effect::Payment => "makes a payment",
        Effect::Permission => "changes permissions",
        Effect::Deploy => "deploys something",
        Effect::Send => "sends something that cannot be taken back",
        Effect::Commitment => "makes a commitment",
        Effect::Delete => "deletes something that Countersign cannot bring back by itself",
        Effect::Write | Effect::Read => "makes a change that Countersign cannot undo by itself",
    };
    format!("{who} {deed}.")
}
