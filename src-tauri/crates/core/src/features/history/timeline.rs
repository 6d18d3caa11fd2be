//! A run from start to end: every try, every wait, and everything that a person did.

use super::History;
use super::exceptions::answer_in_words;
use super::story::{Names, Story, Try, TryOutcome, between, passed_over};
use crate::Result;
use crate::authority::approvals::Held;
use crate::record::events::Recorded;
use crate::record::{Db, ownership};
use crate::runs::{ArtifactRef, shown};
use countersign_model::id::RunId;
use countersign_model::plan::Span;
use countersign_model::run::{AfterFailure, RunEvent, RunStatus, Stop};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RunTimeline {
    /// From the first moment to the end of the last.
    pub length: Span,
    /// How much of that was spent waiting for people, paused or interrupted.
    pub waited: Span,
    pub moments: Vec<TimelineEntry>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TimelineEntry {
    pub kind: MomentKind,
    #[specta(type = String)]
    pub at: Timestamp,
    /// Since the first moment.
    pub offset: Span,
    pub took: Span,
    pub title: String,
    pub details: Vec<String>,
    /// Of a try.
    pub outcome: Option<TryOutcome>,
    #[specta(type = Unknown)]
    pub input: Value,
    #[specta(type = Unknown)]
    pub output: Value,
    pub input_artifact: Option<ArtifactRef>,
    pub output_artifact: Option<ArtifactRef>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MomentKind {
    Try,
    /// The pause before the next try.
    Backoff,
    /// The run stood still: it waited for a person, was paused, or had no process.
    Wait,
    Signature,
    Answer,
    Note,
}

impl TimelineEntry {
    fn new(kind: MomentKind, at: Timestamp, title: impl Into<String>) -> Self {
        Self {
            kind,
            at,
            offset: Span::default(),
            took: Span::default(),
            title: title.into(),
            details: Vec::new(),
            outcome: None,
            input: Value::Null,
            output: Value::Null,
            input_artifact: None,
            output_artifact: None,
        }
    }

    fn until(self, end: Timestamp) -> Self {
        Self { took: between(self.at, end), ..self }
    }

    fn saying<'a>(mut self, details: impl IntoIterator<Item = &'a String>) -> Self {
        self.details.extend(details.into_iter().filter(|it| !it.is_empty()).cloned());
        self
    }

    fn of_try(it: &Try, names: &Names, is_live: bool, now: Timestamp) -> Self {
        let undo = if it.target.undo { "Undo " } else { "" };
        let again = if it.number > 1 { format!(" (try {})", it.number) } else { String::new() };
        let title = format!("{undo}{}{again}", names.target(it.target));
        let ((input, input_artifact), (output, output_artifact)) =
            (shown(Some(&it.call.input)), shown(it.result.and_then(|result| result.output.as_ref())));
        let (outcome, took) = match it.outcome {
            TryOutcome::Running if is_live => (TryOutcome::Running, between(it.began, now)),
            TryOutcome::Running => (TryOutcome::OutcomeUnknown, Span::default()),
            outcome => (outcome, it.took()),
        };
        let (outcome, bare) = (Some(outcome), Self::new(MomentKind::Try, it.began, title));
        Self { took, outcome, input, output, input_artifact, output_artifact, ..bare }
            .saying([&it.call.sentence].into_iter().chain(it.failure.map(|failure| &failure.message)))
    }
}

impl History {
    pub fn timeline(&self, run: &RunId) -> Result<RunTimeline> {
        let is_live = ownership::is_owned(&self.data_folder, run);
        let mut moments = self.store.read(|conn| {
            let story = Story::load(conn, run)?;
            let names = story.names(conn)?.1;
            let mut moments: Vec<(i64, TimelineEntry)> = story
                .tries()
                .iter()
                .map(|it| (it.seq, TimelineEntry::of_try(it, &names, is_live, self.now())))
                .collect();
            for (at, recorded) in story.events.iter().enumerate() {
                moments.extend(moment(conn, &story, at, &names)?.map(|moment| (recorded.seq, moment)));
            }
            moments.sort_by_key(|(seq, _)| *seq);
            Ok(moments.into_iter().map(|(_, moment)| moment).collect::<Vec<_>>())
        })?;
        let start = moments.first().map_or(Timestamp::UNIX_EPOCH, |first| first.at);
        moments.iter_mut().for_each(|moment| moment.offset = between(start, moment.at));
        let length = moments.iter().map(|it| it.offset.millis() + it.took.millis()).max().unwrap_or(0);
        let waits = moments.iter().filter(|it| it.kind == MomentKind::Wait);
        let waited = Span::from_millis(waits.map(|it| it.took.millis()).sum());
        Ok(RunTimeline { length: Span::from_millis(length), waited, moments })
    }
}

/// What the event at this position says, other than a try.
fn moment(conn: &Db, story: &Story, position: usize, names: &Names) -> Result<Option<TimelineEntry>> {
    use MomentKind::*;
    let (Recorded { at, event, .. }, later) = (&story.events[position], &story.events[position + 1..]);
    let new = |kind, title: String| TimelineEntry::new(kind, *at, title);
    let goes_on =
        |it: &&Recorded<RunEvent>| matches!(it.event, RunEvent::RunResumed | RunEvent::RunEnded { .. });
    let went_on = || later.iter().find(goes_on).map_or(conn.now(), |it| it.at);
    Ok(Some(match event {
        RunEvent::RunStarted(start) => {
            let signed =
                start.approval.iter().map(|id| Ok(format!("Approved by {}", Held::load(conn, id)?.by)));
            new(Note, format!("Started by {}", start.by)).saying(&signed.collect::<Result<Vec<_>>>()?)
        }
        RunEvent::StepFailed { next: AfterFailure::RetryAt(next), .. } => {
            let end = story.state.ended_at.map_or(*next, |ended| ended.min(*next));
            new(Backoff, "Waited before trying again".into()).until(end)
        }
        RunEvent::StepSkipped { step, packet, reason } => {
            new(Note, format!("Skipped {}", names.item(step, *packet))).saying([reason])
        }
        RunEvent::FannedOut(fan) => {
            new(Note, names.item(&fan.step, 0)).saying([&format!("Items in its list: {}", fan.count)])
        }
        RunEvent::PacketEnded { step, packet, end, .. } => match passed_over(*end) {
            Some(why) => {
                new(Note, format!("Skipped {}", names.item(step, *packet))).saying([&why.to_owned()])
            }
            None => return Ok(None),
        },
        RunEvent::StepKept { target, work, .. } if story.state.earlier.was_unknown(*work) => {
            new(Note, format!("Tried in the earlier run, with an unknown outcome: {}", names.target(target)))
        }
        RunEvent::StepAnswered(it) => {
            new(Answer, names.item(&it.step, 0)).saying([&format!("{} answered.", it.by), &it.summary])
        }
        RunEvent::ResultSupplied { target, by, .. } => {
            new(Answer, names.target(target)).saying([&format!("{by} supplied its lost result.")])
        }
        RunEvent::StepKept { target, .. } => {
            new(Note, format!("Kept from the earlier run: {}", names.target(target)))
        }
        RunEvent::StepSettled { target, answer, by, note, .. } => {
            new(Answer, names.target(target)).saying([&answer_in_words(by, *answer, note)])
        }
        RunEvent::PlanChecked { holds, .. } => {
            new(Note, format!("A check of the plan {}", if *holds { "held" } else { "did not hold" }))
        }
        RunEvent::RunWaiting { waits } => {
            let reasons = waits.iter().take(3).map(|wait| &wait.message);
            new(Wait, "Waited for an answer".into()).saying(reasons).until(went_on())
        }
        RunEvent::RunPaused => new(Wait, "Paused".into()).until(went_on()),
        RunEvent::RunResumed => {
            let is_own = |it: &&Recorded<RunEvent>| {
                use RunEvent::*;
                !matches!(
                    it.event,
                    StopRequested { .. }
                        | RunApproved { .. }
                        | StepSettled { .. }
                        | ResultSupplied { .. }
                        | StepAnswered(_)
                )
            };
            match story.events[..position].iter().rev().find(is_own) {
                Some(Recorded { event: RunEvent::RunWaiting { .. } | RunEvent::RunPaused, .. })
                | Some(Recorded { event: RunEvent::RunResumed, .. })
                | None => return Ok(None),
                Some(last) => TimelineEntry::new(Wait, last.at, "Interrupted").until(*at),
            }
        }
        RunEvent::RunApproved { approval, .. } => {
            let held = Held::load(conn, approval)?;
            new(Signature, format!("Signed by {}", held.by)).saying([&held.approval.note])
        }
        RunEvent::StopRequested { stop, by } => {
            new(Answer, format!("{by} asked to {}", if *stop == Stop::Cancel { "cancel" } else { "pause" }))
        }
        RunEvent::RollbackStarted { cause, .. } => {
            new(Note, "Rollback began".into()).saying(cause.iter().map(|cause| &cause.message))
        }
        RunEvent::RunEnded { status, failure } => {
            // An earlier release recorded the end that was reached, whatever had failed or was left.
            let status = story.state.ending(*status);
            let was = if status.is_rolled_back() || status == RunStatus::Cancelled { "was " } else { "" };
            new(Note, format!("The run {was}{}", status.label())).saying(failure.iter().map(|it| &it.message))
        }
        RunEvent::FailuresDismissed { by } => new(Answer, format!("{by} dismissed the failures")),
        RunEvent::RunContinued { .. } => new(Note, "A later run carried on from this one".into()),
        _ => return Ok(None),
    }))
}
