//! What a goal lacks, and what keeps it from being saved.

use super::rules::fits;
use super::{Check, Enforcement, Goal, Rule};
use crate::assess::assess;
use crate::format::{ImportOptions, import};
use crate::material::plain;
use crate::plan::{Args, Budget};
use crate::problem::{Problem, closest};
use crate::tool::Catalog;
use crate::validate::validate;
use serde::Serialize;
use specta::Type;

const LONGEST_TEXT: usize = 5_000;
const LONGEST_LIST: usize = 50;
const VAGUE: &str = "improve optimise optimize enhance better streamline fix help modernise modernize boost";
const JOINERS: [&str; 4] = [" and also ", " as well as ", "; ", "\n- "];
const UNBOUNDED: &str = "everything anything whatever everywhere";

#[derive(Debug, Clone, Serialize, Type)]
pub struct Coaching {
    /// Advice. A goal can be saved with gaps.
    pub gaps: Vec<Gap>,
    /// One for each forbidden action.
    pub forbidden_actions: Vec<Enforcement>,
    pub approval_required_for: Vec<Enforcement>,
    /// The title of each ready-made plan.
    pub plans: Vec<String>,
    /// Errors. A goal with any cannot be saved.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct Gap {
    pub part: GoalPart,
    pub advice: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum GoalPart {
    Objective,
    Scope,
    Sources,
    AllowedTools,
    ForbiddenActions,
    Budget,
    Checkpoints,
    Validation,
    StoppingCondition,
}

pub fn coach(goal: &Goal, tools: &dyn Catalog) -> Coaching {
    let enforce = |lines: &[String], verb| {
        lines.iter().take(LONGEST_LIST).map(|line| Rule::read(line, tools).enforcement(verb)).collect()
    };
    let mut coaching = Coaching {
        gaps: gaps(goal),
        forbidden_actions: enforce(&goal.forbidden_actions, "Refuses"),
        approval_required_for: enforce(&goal.approval_required_for, "Asks for a signature before"),
        plans: Vec::new(),
        problems: too_large(goal).into_iter().collect(),
    };
    if !coaching.problems.is_empty() {
        return coaching;
    }
    let problems = &mut coaching.problems;
    if goal.objective.trim().is_empty() {
        problems.push(
            Problem::error("The goal has no objective.", "Say what must become true.").in_field("objective"),
        );
    }
    let known = || tools.specs().into_iter().map(|spec| spec.name.as_str());
    for name in goal.allowed_tools.iter().filter(|name| !known().any(|tool| fits(name, tool))) {
        let hint = closest(name, known())
            .map_or("Choose one from the list of tools.".into(), |meant| format!("Did you mean “{meant}”?"));
        problems.push(
            Problem::error(format!("There is no tool called “{name}”."), hint).in_field("allowed_tools"),
        );
    }
    for check in [&goal.done_condition].into_iter().chain(&goal.validation).chain(&goal.checkpoints) {
        problems.extend(
            faults(check, tools).into_iter().map(|it| within(&format!("The check “{}”", check.text), it)),
        );
    }
    for (number, text) in (1..).zip(&goal.plans) {
        let read = import(text.as_bytes(), ImportOptions::default(), tools);
        coaching.plans.push(read.as_ref().map(|read| plain(&read.plan.title)).unwrap_or_default());
        let errors = read
            .map_or_else(|problem| vec![problem], |read| read.problems)
            .into_iter()
            .filter(Problem::is_error);
        problems.extend(errors.map(|problem| within(&format!("Plan {number}"), problem)));
    }
    coaching
}

fn within(place: &str, problem: Problem) -> Problem {
    Problem::error(format!("{place}: {}", problem.message), problem.hint)
}

fn too_large(goal: &Goal) -> Option<Problem> {
    let lists =
        [&goal.forbidden_actions, &goal.approval_required_for, &goal.source_materials, &goal.allowed_tools];
    let checks = || goal.validation.iter().chain(&goal.checkpoints).chain([&goal.done_condition]);
    let mut texts =
        lists.into_iter().flatten().chain([&goal.objective, &goal.scope]).chain(checks().map(|it| &it.text));
    let lengths = [goal.validation.len(), goal.checkpoints.len(), goal.plans.len()];
    let mut lengths = lists.map(Vec::len).into_iter().chain(lengths).chain(checks().map(|it| it.reads.len()));
    (texts.any(|text| text.chars().count() > LONGEST_TEXT) || lengths.any(|length| length > LONGEST_LIST))
        .then(|| {
            let message =
                "A text of the goal has more than 5,000 characters, or a list has more than 50 entries.";
            Problem::error(message, "Put the material in a file, and name it as a source.")
        })
}

fn faults(check: &Check, tools: &dyn Catalog) -> Vec<Problem> {
    if check.reads.is_empty() != check.check.is_none() {
        let hint = "Give it both a tool that reads and a check, or neither, so that a person decides.";
        return vec![Problem::error("It needs something to read, and a check of what was read.", hint)];
    }
    if let Some(why) = check.flaw() {
        return vec![Problem::error(why, "Correct it, or let a person decide.")];
    }
    let plan = check.as_plan();
    let mut problems = validate(&plan, tools);
    problems.retain(|problem| problem.is_error() && !check.reads.is_empty());
    if problems.is_empty() {
        let calls = assess(&plan, &Args::new(), tools).steps.into_iter().filter_map(|step| step.call);
        problems.extend(calls.filter(|call| call.obstacle.is_none() && !call.action.is_read()).map(|call| {
            Problem::error(
                format!("A check may only read, and this does not: {}.", call.action.sentence),
                "Use a tool that reads.",
            )
        }));
    }
    problems
}

fn gaps(goal: &Goal) -> Vec<Gap> {
    let has_word = |text: &str, list: &str| {
        text.to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| list.split(' ').any(|it| it == word))
    };
    let (objective, scope) = (goal.objective.trim(), goal.scope.trim());
    let is_vague = has_word(objective, VAGUE) && !objective.contains(|c: char| c.is_ascii_digit());
    let is_several = JOINERS.iter().any(|joiner| objective.contains(joiner));
    let parts = [
        (GoalPart::Objective, is_several, "This reads as several objectives. Give each a goal of its own."),
        (
            GoalPart::Objective,
            !is_several && (is_vague || objective.is_empty()),
            "Name one result that someone could point at, not a direction.",
        ),
        (
            GoalPart::Scope,
            scope.is_empty() || has_word(scope, UNBOUNDED),
            "Bound the scope: which records, which period, and what is left out.",
        ),
        (GoalPart::Sources, goal.source_materials.is_empty(), "Name the files or connections to work from."),
        (
            GoalPart::AllowedTools,
            goal.allowed_tools.is_empty(),
            "Choose the tools it may use. Until then it may use any.",
        ),
        (
            GoalPart::ForbiddenActions,
            goal.forbidden_actions.is_empty(),
            "Say what it must never do, even in an approved plan.",
        ),
        (GoalPart::Budget, goal.budget == Budget::default(), "Limit its steps, its cost or its time."),
        (GoalPart::Checkpoints, goal.checkpoints.is_empty(), "List the checkpoints at which it reports."),
        (GoalPart::Validation, goal.validation.is_empty(), "Say how its work is checked."),
        (
            GoalPart::StoppingCondition,
            goal.done_condition.text.trim().is_empty(),
            "Say when it is done, so that it can stop.",
        ),
    ];
    parts
        .into_iter()
        .filter(|(_, lacks, _)| *lacks)
        .map(|(part, _, advice)| Gap { part, advice: advice.into() })
        .collect()
}
