//! One step of a run, as people are shown it.

use crate::authority::gate::Spot;
use crate::runs::executor::Session;
use countersign_model::assess::{Reversal, StepKind};
use countersign_model::id::RunId;
use countersign_model::plan::Span;
use countersign_model::risk::Risk;
use countersign_model::run::{Failure, PacketCounts, Progress, Settled, Stored, StoredTables, Target, Track};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use specta_typescript::{Number, Unknown};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct StepView {
    pub id: String,
    pub number: String,
    pub title: String,
    pub kind: StepKind,
    /// With the real values once the step has begun.
    pub sentence: String,
    pub risk: Risk,
    pub reversal: Reversal,
    pub status: StepStatus,
    /// Null before the step begins, and when it is an artifact.
    #[specta(type = Unknown)]
    pub input: Value,
    #[specta(type = Unknown)]
    pub output: Value,
    pub input_artifact: Option<ArtifactRef>,
    pub output_artifact: Option<ArtifactRef>,
    pub attempts: u32,
    #[specta(type = Option<String>)]
    pub started_at: Option<Timestamp>,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
    pub took: Span,
    #[specta(type = Option<String>)]
    pub retry_at: Option<Timestamp>,
    /// The last failure of the step, or of its undo.
    pub failure: Option<Failure>,
    /// Why it was skipped.
    pub reason: Option<String>,
    /// The earlier run that really did it.
    pub kept_from: Option<RunId>,
    pub settled: Option<Settled>,
    /// What an agent did with its own tools before it reported this step.
    pub agent_calls: Vec<crate::runs::AgentCall>,
    /// It asks a person for values, which the note of `settled` then sums up.
    pub asks: bool,
    /// Its own result was lost, and `output` is what a person supplied.
    pub is_supplied: bool,
    /// Where a model carries the step out: its turns, and the calls that it chose.
    pub parts: Vec<StepView>,
    /// The second look at its finding, once that has begun. There is at most one.
    pub verification: Vec<StepView>,
    /// Where the step fans out, once the run has its list.
    pub packets: Option<PacketCounts>,
    /// It is done for each item, by itself or in a group, so its inputs and outputs are in the packets.
    pub repeated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepStatus {
    Pending,
    Running,
    Waiting,
    Retrying,
    OutcomeUnknown,
    Completed,
    /// A repeated step, some of whose items failed.
    FinishedWithFailures,
    Failed,
    Skipped,
    Undoing,
    Undone,
    UndoFailed,
}

/// A large value, as JSON. [`Desk::artifact`] gives it.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ArtifactRef {
    pub name: String,
    #[specta(type = Number)]
    pub bytes: u64,
}

/// Starts the name of a value whose tables are stored apart. Its name says so, since its bytes could be anyone's file.
pub(in crate::runs) const WITH_TABLES: &str = "tables:";

/// Whether a view holds what went into its steps and what came out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Values {
    Shown,
    LeftOut,
}

impl Session<'_> {
    pub(crate) fn step_view(&self, spot: Spot, values: Values) -> StepView {
        let step = &self.program.assessment.steps[spot.index];
        let (work, undo) = (self.track(spot), self.track(Spot { undo: true, ..spot }));
        let parts = self.log.state.parts_in(&step.id, spot.packet).filter(|_| spot.part == 0);
        let parts: Vec<_> =
            parts.map(|(Target { part, .. }, _)| self.step_view(Spot { part, ..spot }, values)).collect();
        let is_unsettled = |status: &StepStatus| {
            matches!(status, StepStatus::Running | StepStatus::Retrying | StepStatus::OutcomeUnknown)
        };
        let verifying = Spot { part: Target::VERIFY, ..spot };
        let verification =
            (spot.part == 0 && self.track(verifying).position > 0).then(|| self.step_view(verifying, values));
        let refuted = verification
            .as_ref()
            .filter(|it| it.status == StepStatus::Failed && status_of(work, undo) == StepStatus::Completed);
        let under_way = parts
            .iter()
            .chain(&verification)
            .map(|part| part.status)
            .find(is_unsettled)
            .or(refuted.map(|it| it.status));
        let refutation = verification.as_ref().and_then(|it| it.failure.clone());
        let title = match spot.part {
            0 => &step.title,
            Target::VERIFY => "Verification",
            part if part % 2 == 1 => "The model decides",
            _ => "A call that the model chose",
        };
        let value = |stored: Option<&Stored>| shown(stored.filter(|_| values == Values::Shown));
        let (input, input_artifact) = value(work.call.as_ref().map(|call| &call.input));
        let (output, output_artifact) = value(work.output.as_ref());
        let retry_at =
            |track: &Track| if let Progress::Retrying(at) = track.progress { Some(at) } else { None };
        StepView {
            agent_calls: Vec::new(),
            id: step.id.clone(),
            number: step.number.clone(),
            title: title.into(),
            kind: step.kind,
            sentence: match (&work.call, spot.part) {
                (Some(call), _) => call.sentence.clone(),
                (None, Target::VERIFY) => "Test the finding against the plan's rule".into(),
                (None, _) => step.sentence.clone(),
            },
            verification: verification.into_iter().collect(),
            packets: self.fan(spot.index).filter(|_| spot.packet == 0).map(|fan| fan.counts),
            repeated: step.repeated && spot.packet == 0,
            risk: step.risk,
            reversal: step.reversal,
            status: under_way.unwrap_or(status_of(work, undo)),
            parts,
            input,
            output,
            input_artifact,
            output_artifact,
            attempts: work.attempts,
            started_at: work.started_at,
            ended_at: work.ended_at,
            took: work.took,
            retry_at: retry_at(work).or(retry_at(undo)),
            failure: undo.failure.clone().or(work.failure.clone()).or(refutation),
            reason: work.reason.clone(),
            kept_from: work.kept_from.clone().filter(|_| work.happened),
            is_supplied: work.result_lost && work.output.is_some(),
            asks: self.program.step(spot.index).asks(),
            settled: undo.settled.clone().or(work.settled.clone()),
        }
    }
}

fn status_of(work: &Track, undo: &Track) -> StepStatus {
    match (undo.progress, work.progress) {
        (Progress::Done, _) => StepStatus::Undone,
        (Progress::Failed, _) => StepStatus::UndoFailed,
        (Progress::Running | Progress::Retrying(_), _) => StepStatus::Undoing,
        (Progress::Unknown, _) | (_, Progress::Unknown) => StepStatus::OutcomeUnknown,
        (Progress::Conflict, _) | (_, Progress::Conflict) => StepStatus::Waiting,
        (_, Progress::Pending) => StepStatus::Pending,
        (_, Progress::Running) => StepStatus::Running,
        (_, Progress::Retrying(_)) => StepStatus::Retrying,
        (_, Progress::Done) => StepStatus::Completed,
        (_, Progress::Failed) => StepStatus::Failed,
        (_, Progress::Skipped) => StepStatus::Skipped,
    }
}

pub(crate) fn shown(stored: Option<&Stored>) -> (Value, Option<ArtifactRef>) {
    match stored.cloned() {
        Some(Stored::Value(value)) => (value, None),
        Some(Stored::Artifact { name, bytes }) => (Value::Null, Some(ArtifactRef { name, bytes })),
        Some(Stored::Tables(StoredTables { name, bytes, .. })) => {
            (Value::Null, Some(ArtifactRef { name: format!("{WITH_TABLES}{name}"), bytes }))
        }
        None => (Value::Null, None),
    }
}
