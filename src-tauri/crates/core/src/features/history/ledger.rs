//! Approved beside executed, action by action.

use super::History;
use super::exceptions::answer_in_words;
use crate::Result;
use crate::record::{events, values};
use crate::runs::executor::Session;
use crate::runs::{PREFIX, StepStatus};
use countersign_model::assess::{PlannedCall, StepAssessment, StepKind};
use countersign_model::id::RunId;
use countersign_model::plan::{Args, Money};
use countersign_model::run::{CallRecord, Progress, Target, Track};
use countersign_model::signed::Grant;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Ledger {
    /// False for a plan that only reads, and so ran without a signature.
    pub signed: bool,
    /// The calls whose values are not those that were approved.
    pub differing: u32,
    pub entries: Vec<LedgerEntry>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct LedgerEntry {
    pub step: String,
    pub number: String,
    pub title: String,
    /// The action as the approver saw it. Absent if the approval left the step out.
    pub approved: Option<String>,
    /// Empty if nothing was done.
    pub executed: Vec<ExecutedCall>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ExecutedCall {
    /// Where the step is repeated for a list, the number of the item. Otherwise 0.
    pub item: u32,
    pub sentence: String,
    pub status: StepStatus,
    pub verdict: Conformity,
    /// What allowed values that the approval did not spell out, or who answered for the step.
    pub because: Option<String>,
    pub arguments: Vec<LedgerArgument>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Conformity {
    AsApproved,
    /// The approval marked some values as filled in at run time. All others are as approved.
    FilledIn,
    Differs,
    /// An earlier run did it.
    Kept,
    /// A person or an agent did it, and Countersign did not see it.
    ByHand,
    Undo,
    /// Its values are gone, so they cannot be compared.
    Erased,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct LedgerArgument {
    pub name: String,
    #[specta(type = Unknown)]
    pub approved: Value,
    #[specta(type = Unknown)]
    pub executed: Value,
    pub verdict: Conformity,
}

impl History {
    pub fn ledger(&self, run: &RunId) -> Result<Ledger> {
        let is_erased = self.store.read(|conn| events::erasure(conn, &format!("{PREFIX}{run}")))?.is_some();
        Session::with(self, run, |session| {
            let mut moved: HashMap<&str, Vec<(&Target, &Track)>> = HashMap::new();
            for (target, track) in session.log.state.tracks().into_iter().filter(|it| !it.0.is_model_turn()) {
                moved.entry(&target.step).or_default().push((target, track));
            }
            let mut entries = Vec::new();
            for step in session.program.assessment.steps.iter().filter(|it| it.kind != StepKind::Phase) {
                let tracks = moved.remove(step.id.as_str()).unwrap_or_default().into_iter();
                let executed = tracks.filter_map(|it| session.executed(step, it, is_erased).transpose());
                entries.push(LedgerEntry {
                    step: step.id.clone(),
                    number: step.number.clone(),
                    title: step.title.clone(),
                    approved: session.authority.is_in_scope(&step.id).then(|| step.sentence.clone()),
                    executed: executed.collect::<Result<_>>()?,
                });
            }
            let calls = entries.iter().flat_map(|entry| &entry.executed);
            let differing = calls.map(|call| u32::from(call.verdict == Conformity::Differs)).sum();
            Ok(Ledger { signed: !session.authority.held.is_empty(), differing, entries })
        })
    }
}

impl Session<'_> {
    fn executed(
        &self,
        step: &StepAssessment,
        (target, track): (&Target, &Track),
        is_erased: bool,
    ) -> Result<Option<ExecutedCall>> {
        let status = match track.progress {
            Progress::Done => StepStatus::Completed,
            Progress::Running => StepStatus::Running,
            Progress::Retrying(_) => StepStatus::Retrying,
            Progress::Unknown => StepStatus::OutcomeUnknown,
            Progress::Skipped => StepStatus::Skipped,
            Progress::Pending | Progress::Conflict | Progress::Failed => StepStatus::Failed,
        };
        let answer = track.settled.as_ref().map(|it| answer_in_words(&it.by, it.answer, &it.note));
        let Some(call) = &track.call else {
            let verdict = if track.kept_from.is_some() { Conformity::Kept } else { Conformity::ByHand };
            let (sentence, arguments) = (step.title.clone(), Vec::new());
            let by_hand =
                ExecutedCall { item: target.packet, sentence, status, verdict, because: answer, arguments };
            return Ok((step.kind == StepKind::Manual && track.progress == Progress::Done).then_some(by_hand));
        };
        let planned = match target {
            Target { undo: true, .. } => step.undo.as_deref(),
            Target { part: Target::VERIFY, .. } => step.verify.as_deref(),
            _ => step.call.as_ref(),
        };
        let planned = planned.filter(|planned| planned.tool == call.tool || target.part == 0);
        let arguments = match values::get_outline(&self.home.store, &call.input)? {
            Value::Object(with) if !target.undo || planned.is_some() => arguments(planned, with),
            _ => Vec::new(),
        };
        let has = |verdict| arguments.iter().any(|argument| argument.verdict == verdict);
        let verdict = match () {
            () if is_erased => Conformity::Erased,
            () if track.kept_from.is_some() && track.happened => Conformity::Kept,
            () if has(Conformity::Differs) || planned.is_some_and(|it| it.tool != call.tool) => {
                Conformity::Differs
            }
            () if target.undo => Conformity::Undo,
            () if has(Conformity::FilledIn) => Conformity::FilledIn,
            () => Conformity::AsApproved,
        };
        let because = answer.or_else(|| self.allowed_by(target, call));
        Ok(Some(ExecutedCall {
            item: target.packet,
            sentence: call.sentence.clone(),
            status,
            verdict,
            because,
            arguments,
        }))
    }

    fn allowed_by(&self, target: &Target, call: &CallRecord) -> Option<String> {
        let grant = Grant::Values { target: target.clone(), call: call.digest.clone() };
        let signers = self.authority.held.iter().filter(|held| held.approval.grants.contains(&grant));
        match signers.map(|held| held.by.as_str()).collect::<Vec<_>>().as_slice() {
            [] => call
                .within_limits
                .as_ref()
                .filter(|used| used.count > 0 || used.amount != Money::default())
                .map(|_| "The values fit the signed limits.".into()),
            names => Some(format!("{} signed these exact values.", names.join(" and "))),
        }
    }
}

/// Without a planned call, a model chose every value.
fn arguments(planned: Option<&PlannedCall>, mut executed: Args) -> Vec<LedgerArgument> {
    let approved = planned.iter().flat_map(|planned| planned.with.clone());
    let mut pairs: Vec<(String, Value, Value)> = approved
        .map(|(name, approved)| {
            let value = executed.shift_remove(&name).unwrap_or_default();
            (name, approved, value)
        })
        .collect();
    pairs.extend(executed.into_iter().map(|(name, value)| (name, Value::Null, value)));
    let argument = |(name, approved, executed): (String, Value, Value)| {
        let pointer = format!("/{}", escaped(&name));
        let verdict =
            planned.map_or(Conformity::FilledIn, |it| compare(&approved, &executed, &pointer, &it.open));
        LedgerArgument { name, approved, executed, verdict }
    };
    pairs.into_iter().map(argument).collect()
}

fn escaped(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// `open` holds the JSON pointers of the values that the approval left to run time.
fn compare(approved: &Value, executed: &Value, pointer: &str, open: &[String]) -> Conformity {
    if open.iter().any(|it| it == pointer) {
        return Conformity::FilledIn;
    }
    let inner = |name: String, a: &Value, b: &Value| compare(a, b, &format!("{pointer}/{name}"), open);
    let parts: Vec<Conformity> = match (approved, executed) {
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).enumerate().map(|(at, (a, b))| inner(at.to_string(), a, b)).collect()
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            a.iter().map(|(name, a)| inner(escaped(name), a, &executed[name])).collect()
        }
        // A tool that wants text is given a number as text.
        (Value::Number(_) | Value::Bool(_), Value::String(text))
            if text.parse::<Value>().is_ok_and(|it| it == *approved) =>
        {
            Vec::new()
        }
        _ if approved == executed => Vec::new(),
        _ => return Conformity::Differs,
    };
    [Conformity::Differs, Conformity::FilledIn]
        .into_iter()
        .find(|it| parts.contains(it))
        .unwrap_or(Conformity::AsApproved)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_what_was_left_open_may_differ() {
        let (approved, open) = (json!({"to": ["‹the address›"], "amount": 5}), ["/body/to/0".to_owned()]);
        for (executed, verdict) in [
            (json!({"to": ["a@example.com"], "amount": "5"}), Conformity::FilledIn),
            (json!({"to": ["a@example.com"], "amount": 50}), Conformity::Differs),
            (json!({"to": ["a@example.com", "b@example.com"], "amount": 5}), Conformity::Differs),
            (json!({"to": ["a@example.com"], "amount": 5, "cc": "c"}), Conformity::Differs),
        ] {
            assert_eq!(compare(&approved, &executed, "/body", &open), verdict, "{executed}");
        }
    }
}
