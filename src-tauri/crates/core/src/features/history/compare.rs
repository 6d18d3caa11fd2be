//! Two runs side by side.

use super::History;
use crate::Result;
use crate::runs::{RunView, Runs, StepStatus, StepView};
use countersign_model::assess::StepKind;
use countersign_model::id::RunId;
use countersign_model::plan::Span;
use countersign_model::run::{RunStatus, Usage};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

const MOST_DIFFERENCES: usize = 20;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunComparison {
    pub first: ComparedRun,
    pub second: ComparedRun,
    pub inputs: Vec<RunDifference>,
    /// Paired by their ids: the second run's steps, then those that only the first has.
    pub steps: Vec<ComparedStep>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ComparedRun {
    pub run: RunId,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    #[specta(type = String)]
    pub started_at: Timestamp,
    pub started_by: String,
    pub approvers: Vec<String>,
    pub used: Usage,
    pub failure: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ComparedStep {
    pub step: String,
    pub number: String,
    pub title: String,
    /// The status and the time in each run. Absent where the run's version lacks the step.
    pub first: Option<(StepStatus, Span)>,
    pub second: Option<(StepStatus, Span)>,
    pub same: bool,
    /// The first twenty, in its tries, error, input and output.
    pub differences: Vec<RunDifference>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunDifference {
    /// The names and positions that lead to the value, such as `["output", "rows", "3", "amount"]`.
    pub path: Vec<String>,
    #[specta(type = Unknown)]
    pub first: Value,
    #[specta(type = Unknown)]
    pub second: Value,
}

impl History {
    pub fn compare_runs(&self, first: &RunId, second: &RunId) -> Result<RunComparison> {
        let (first, second) = (Runs::of(self).get_in_full(first)?, Runs::of(self).get_in_full(second)?);
        let is_work = |step: &&StepView| step.kind != StepKind::Phase;
        let mut unpaired: HashMap<&str, &StepView> =
            first.steps.iter().filter(is_work).map(|step| (step.id.as_str(), step)).collect();
        let mut steps = Vec::new();
        for step in second.steps.iter().filter(is_work) {
            steps.push(compared(step, unpaired.remove(step.id.as_str()), Some(step)));
        }
        let rest = first.steps.iter().filter(|step| unpaired.contains_key(step.id.as_str()));
        steps.extend(rest.map(|step| compared(step, Some(step), None)));
        let inputs = differences(&json!(first.inputs), &json!(second.inputs));
        Ok(RunComparison { first: summary(first), second: summary(second), inputs, steps })
    }
}

fn summary(view: RunView) -> ComparedRun {
    let mut approvers: Vec<String> = view.approvals.into_iter().map(|approval| approval.by).collect();
    approvers.sort();
    approvers.dedup();
    let RunView { run, title, version, status, started_at, started_by, used, failure, .. } = view;
    let failure = failure.map(|failure| failure.message);
    ComparedRun { run, title, version, status, started_at, started_by, approvers, used, failure }
}

fn compared(named: &StepView, first: Option<&StepView>, second: Option<&StepView>) -> ComparedStep {
    let facts = |step: &StepView| {
        let error = step.failure.as_ref().map(|failure| &failure.message);
        let output = crate::authority::gate::sources::without_spelling(&json!(step.output));
        json!({"tries": step.attempts, "error": error, "input": step.input, "output": output})
    };
    // Beside a step that was never reached, every value would differ and say nothing.
    let both =
        first.zip(second).filter(|(a, b)| a.status != StepStatus::Pending && b.status != StepStatus::Pending);
    let differences = both.map(|(a, b)| differences(&facts(a), &facts(b))).unwrap_or_default();
    ComparedStep {
        step: named.id.clone(),
        number: named.number.clone(),
        title: named.title.clone(),
        first: first.map(|step| (step.status, step.took)),
        second: second.map(|step| (step.status, step.took)),
        same: differences.is_empty() && first.map(|it| it.status) == second.map(|it| it.status),
        differences,
    }
}

fn differences(first: &Value, second: &Value) -> Vec<RunDifference> {
    let mut found = Vec::new();
    look(first, second, &mut Vec::new(), &mut found);
    found
}

fn look(first: &Value, second: &Value, path: &mut Vec<String>, found: &mut Vec<RunDifference>) {
    if found.len() >= MOST_DIFFERENCES || first == second {
        return;
    }
    let parts: Vec<(String, &Value, &Value)> = match (first, second) {
        (Value::Object(a), Value::Object(b)) => {
            let names = a.keys().chain(b.keys().filter(|name| !a.contains_key(*name)));
            names.map(|name| (name.clone(), &first[name], &second[name])).collect()
        }
        (Value::Array(a), Value::Array(b)) => {
            (0..a.len().max(b.len())).map(|at| ((at + 1).to_string(), &first[at], &second[at])).collect()
        }
        _ => {
            return found.push(RunDifference {
                path: path.clone(),
                first: first.clone(),
                second: second.clone(),
            });
        }
    };
    for (name, first, second) in parts {
        path.push(name);
        look(first, second, path, found);
        path.pop();
    }
}
