//! One run, as its page shows it.

use super::{ApprovalView, Audit, Desk};
use crate::Result;
use crate::executor::{Next, Session, Spot, recovery};
use crate::plans::History;
use crate::runs::{Reading, ownership, values};
use crate::store;
use countersign_model::assess::{Reversal, StepKind};
use countersign_model::plan::{Args, Budget, Span};
use countersign_model::risk::Risk;
use countersign_model::run::{
    Failure, PacketCounts, Progress, RunStatus, Settled, Stop, Stored, Target, Track, Usage, Wait, WaitReason,
};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use specta_typescript::{Number, Unknown};
use std::collections::{HashMap, HashSet};

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunView {
    pub run: String,
    pub plan: String,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    pub risk: Risk,
    pub started_by: String,
    #[specta(type = String)]
    pub started_at: Timestamp,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
    #[specta(type = HashMap<String, Unknown>)]
    pub inputs: Args,
    pub folder: String,
    /// In reading order, phases before their steps.
    pub steps: Vec<StepView>,
    pub waiting: Vec<WaitView>,
    /// Why it failed, was cancelled or is being rolled back.
    pub failure: Option<Failure>,
    /// It was asked to stop, and has not yet.
    pub stopping: Option<Stop>,
    pub rolling_back: bool,
    pub can_roll_back: bool,
    /// It has ended with items that failed or were not reached, and no later run has taken them over.
    pub can_retry: bool,
    /// How many events it has, which a replay steps through.
    pub moments: u32,
    pub budget: Budget,
    pub used: Usage,
    pub approvals: Vec<ApprovalView>,
    /// The unfinished run whose work this one took over.
    pub follows: Option<String>,
    pub continued_by: Option<String>,
    pub audit: Audit,
}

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
    pub kept_from: Option<String>,
    pub settled: Option<Settled>,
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

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct WaitView {
    pub step: String,
    /// The number of the item, or 0. Settle it as `STEP#NUMBER`.
    pub packet: u32,
    pub undo: bool,
    pub reason: WaitReason,
    pub message: String,
    /// It is answered by settling the step. Otherwise it takes an approval.
    pub by_settling: bool,
    pub needs_signature: bool,
    /// For a step that a person does: its description in Markdown. For an unknown outcome: how to check.
    pub instructions: String,
    pub owner: Option<String>,
    pub due: Option<String>,
}

impl Desk {
    pub fn run(&self, run: &str) -> Result<RunView> {
        // Asked before and after reading, so that a run which ends in between is not called interrupted.
        let was_owned = ownership::is_owned(&self.home, run);
        Session::reading(self, run, Reading::Lean, |session| {
            let status = session.as_next_owner_finds_it(was_owned || ownership::is_owned(&self.home, run));
            let reading = if status == RunStatus::Running { session.local_read()? } else { None };
            session.view(status, reading)
        })
    }

    /// The same, with large inputs and outputs in place.
    pub fn run_in_full(&self, run: &str) -> Result<RunView> {
        let mut view = self.run(run)?;
        for step in &mut view.steps {
            for (value, artifact) in
                [(&mut step.input, &step.input_artifact), (&mut step.output, &step.output_artifact)]
            {
                if let Some(ArtifactRef { name, bytes }) = artifact.clone() {
                    *value = values::get(&self.store, &Stored::Artifact { name, bytes })?;
                }
            }
        }
        Ok(view)
    }
}

impl Session<'_> {
    /// Applies what the next owner of an interrupted run will record, without recording it.
    pub(crate) fn as_next_owner_finds_it(&mut self, is_owned: bool) -> RunStatus {
        if is_owned || self.log.state.status != RunStatus::Running {
            return self.log.state.status;
        }
        recovery(&self.log).into_iter().for_each(|event| self.log.state.apply(store::now(), event));
        RunStatus::Interrupted
    }

    /// The step that a running run is at, if that is a local read, which has no event while it is under way.
    fn local_read(&mut self) -> Result<Option<usize>> {
        let state = &self.log.state;
        let is_busy = |(target, track): &(&Target, &Track)| {
            track.progress == Progress::Running
                || (track.progress == Progress::Pending && state.fan(&target.step).is_some())
        };
        if state.tracks().iter().any(is_busy) {
            return Ok(None);
        }
        Ok(if let Next::Call(Spot { index, undo: false, .. }, _) = self.next()? { Some(index) } else { None })
    }

    pub(crate) fn view_as_recorded(&self) -> Result<RunView> {
        self.view(self.log.state.status, None)
    }

    fn view(&self, status: RunStatus, reading: Option<usize>) -> Result<RunView> {
        let waiting = self.waiting();
        let waiting_steps: HashSet<&str> = waiting.iter().map(|wait| wait.step.as_str()).collect();
        let mut steps: Vec<_> =
            (0..self.program.outline.nodes.len()).map(|index| self.step_view(Spot::work(index))).collect();
        for (index, node) in self.program.outline.nodes.iter().enumerate().rev() {
            if steps[index].status == StepStatus::Pending && waiting_steps.contains(node.step.id.as_str()) {
                steps[index].status = StepStatus::Waiting;
            } else if reading == Some(index)
                || (status == RunStatus::Running
                    && steps[index].status == StepStatus::Pending
                    && steps[index].packets.is_some())
            {
                steps[index].status = StepStatus::Running;
            }
            if let Some(phase) = node.parent.filter(|phase| steps[*phase].status == StepStatus::Pending)
                && matches!(
                    steps[index].status,
                    StepStatus::Running | StepStatus::Waiting | StepStatus::Failed
                )
            {
                steps[phase].status = steps[index].status;
            }
        }
        self.tell_repeated(&mut steps);
        let (state, start) = (&self.log.state, &self.log.state.start);
        let is_left_undone = |step: &StepView| step.packets.is_some_and(|it| it.failed + it.open > 0);
        let can_retry = status.has_ended()
            && !state.rolling_back
            && state.continued_by.is_none()
            && steps.iter().any(is_left_undone);
        let history = self.desk.store.read(|conn| History::load(conn, &start.plan))?;
        Ok(RunView {
            run: self.log.id.clone(),
            plan: start.plan.clone(),
            title: self.version.title.clone(),
            version: start.version,
            status,
            risk: self.program.assessment.risk,
            started_by: start.by.clone(),
            started_at: state.started_at,
            ended_at: state.ended_at,
            inputs: start.inputs.clone(),
            folder: start.folder.clone(),
            audit: self.audit(&steps),
            steps,
            waiting,
            failure: state.failure.clone(),
            stopping: state.stop.as_ref().map(|(stop, _)| *stop),
            rolling_back: state.rolling_back,
            can_roll_back: status != RunStatus::Running
                && state.continued_by.is_none()
                && self.has_work_to_undo(),
            can_retry,
            moments: state.events,
            budget: self.authority.budget,
            used: state.used,
            approvals: self.authority.held.iter().map(|held| ApprovalView::new(held, &history)).collect(),
            follows: start.follows.clone(),
            continued_by: state.continued_by.clone(),
        })
    }

    /// The steps of a fan-out have no state of their own outside its packets.
    fn tell_repeated(&self, steps: &mut [StepView]) {
        let undone = self
            .log
            .state
            .tracks()
            .into_iter()
            .filter(|(target, track)| target.undo && track.progress == Progress::Done);
        let undone: HashSet<&String> = undone.map(|(target, _)| &target.step).collect();
        for index in 0..steps.len() {
            let Some(fan) = self.program.fan_of(index) else { continue };
            let whole = steps[fan].status;
            if self.log.state.status == RunStatus::RolledBack && undone.contains(&steps[index].id) {
                steps[index].status = StepStatus::Undone;
            } else if steps[index].status == StepStatus::Pending
                && matches!(whole, StepStatus::Running | StepStatus::Completed | StepStatus::Skipped)
            {
                steps[index].status = whole;
            }
        }
    }

    /// What the record says the run waits for, and every unknown outcome that nobody has answered.
    fn waiting(&self) -> Vec<WaitView> {
        let state = &self.log.state;
        let mut waits: Vec<Wait> =
            state.waits.iter().filter(|it| it.reason != WaitReason::OutcomeUnknown).cloned().collect();
        for (target, track) in state.tracks().into_iter().filter(|_| state.continued_by.is_none()) {
            if let (Progress::Unknown, None, Some(spot)) =
                (track.progress, &track.settled, self.program.spot(target))
                && let Some(Next::Wait(needs)) = self.after_attempt(spot)
            {
                waits.extend(needs.into_iter().map(|need| need.wait));
            }
        }
        let view = |Wait { target, reason, message }| {
            let call = state.track(&target).call.as_ref();
            let Target { step, packet, undo, .. } = target;
            let written = self.program.outline.node(&step).map(|node| node.step);
            let by_hand = written.filter(|_| reason == WaitReason::ManualStep);

            let how_to_check =
                call.filter(|_| reason == WaitReason::OutcomeUnknown).map(|call| &call.how_to_check);
            WaitView {
                by_settling: reason.is_settled(),
                needs_signature: by_hand.is_none_or(|step| step.owner.is_some()),
                instructions: by_hand
                    .map(|step| &step.description)
                    .or(how_to_check)
                    .cloned()
                    .unwrap_or_default(),
                owner: by_hand.and_then(|step| step.owner.clone()),
                due: by_hand.and_then(|step| step.due.clone()),
                step,
                packet,
                undo,
                reason,
                message,
            }
        };
        waits.into_iter().map(view).collect()
    }

    pub(crate) fn step_view(&self, spot: Spot) -> StepView {
        let step = &self.program.assessment.steps[spot.index];
        let (work, undo) = (self.track(spot), self.track(Spot { undo: true, ..spot }));
        let parts = self.log.state.parts_in(&step.id, spot.packet).filter(|_| spot.part == 0);
        let parts: Vec<_> =
            parts.map(|(Target { part, .. }, _)| self.step_view(Spot { part, ..spot })).collect();
        let is_unsettled = |status: &StepStatus| {
            matches!(status, StepStatus::Running | StepStatus::Retrying | StepStatus::OutcomeUnknown)
        };
        let verifying = Spot { part: Target::VERIFY, ..spot };
        let verification =
            (spot.part == 0 && self.track(verifying).position > 0).then(|| self.step_view(verifying));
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
        let (input, input_artifact) = shown(work.call.as_ref().map(|call| &call.input));
        let (output, output_artifact) = shown(work.output.as_ref());
        let retry_at =
            |track: &Track| if let Progress::Retrying(at) = track.progress { Some(at) } else { None };
        StepView {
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
            kept_from: work.kept_from.clone(),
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
        None => (Value::Null, None),
    }
}
