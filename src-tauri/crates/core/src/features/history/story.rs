//! A run's events, read as what was tried and how each try came out.

use crate::plans::PlanHistory;
use crate::record::Db;
use crate::record::events::{self, Recorded};
use crate::runs::{PREFIX, RunLog};
use crate::{Error, Result};
use countersign_model::id::RunId;
use countersign_model::material::plain;
use countersign_model::plan::{Node, Outline, Plan, Span};
use countersign_model::run::{
    AfterFailure, Attempt, CallRecord, Failure, PacketEnd, RunEvent, RunState, Target,
};
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;
use std::collections::HashMap;

pub(crate) struct Story {
    pub state: RunState,
    pub events: Vec<Recorded<RunEvent>>,
}

/// One try at one call.
pub(crate) struct Try<'a> {
    /// Of the event that began it.
    pub seq: i64,
    pub target: &'a Target,
    pub call: &'a CallRecord,
    pub began: Timestamp,
    /// Counts from 1 for each target.
    pub number: u32,
    pub outcome: TryOutcome,
    /// Absent while it is under way.
    pub result: Option<&'a Attempt>,
    pub failure: Option<&'a Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TryOutcome {
    Running,
    Completed,
    Failed,
    OutcomeUnknown,
}

impl Try<'_> {
    pub(crate) fn took(&self) -> Span {
        self.result.map(|result| result.took).unwrap_or_default()
    }
}

impl Story {
    /// Checks the events' hashes. Unlike [`RunLog::load`], it leaves signatures alone.
    pub(crate) fn load(conn: &Db, run: &RunId) -> Result<Self> {
        let events: Vec<Recorded<RunEvent>> = events::read(conn, &format!("{PREFIX}{run}"), 0)?;
        let Some(Recorded { at, event: RunEvent::RunStarted(start), .. }) = events.first() else {
            return RunLog::load(conn, run).and(Err(Error::altered(format!("The run {run}"))));
        };
        let mut state = RunState::new(*at, start.clone());
        events[1..].iter().for_each(|it| state.apply(it.at, it.event.clone()));
        Ok(Self { state, events })
    }

    /// The version's title, and the names of its steps.
    pub(crate) fn names(&self, conn: &Db) -> Result<(String, Names)> {
        let (history, version) = (PlanHistory::load(conn, &self.state.start.plan)?, self.state.start.version);
        Ok((history.version(Some(version))?.title.clone(), Names::of(&history.content(conn, version)?)))
    }

    /// In the order that they began.
    pub(crate) fn tries(&self) -> Vec<Try<'_>> {
        let mut tries: Vec<Try> = Vec::new();
        let mut latest: HashMap<&Target, usize> = HashMap::new();
        for Recorded { seq, at, event } in &self.events {
            let (target, call, result, failure) = match event {
                RunEvent::StepStarted { target, call } => (target, Some(call), None, None),
                RunEvent::StepFinished(it) => (&it.target, it.call.as_ref(), Some(it), None),
                RunEvent::StepFailed { attempt: it, failure, .. } => {
                    (&it.target, it.call.as_ref(), Some(it), Some(failure))
                }
                _ => continue,
            };
            if let Some(call) = call {
                // A local read has one event, which is written when it is over.
                let began = result.and_then(|it| at.checked_sub(it.took.duration()).ok()).unwrap_or(*at);
                let number = latest.insert(target, tries.len()).map_or(1, |before| tries[before].number + 1);
                let outcome = TryOutcome::Running;
                tries.push(Try { seq: *seq, target, call, began, number, outcome, result: None, failure });
            }
            let open = latest.get(target).map(|at| &mut tries[*at]).filter(|it| it.result.is_none());
            if let (Some(open), Some(_)) = (open, result) {
                (open.result, open.failure) = (result, failure);
                open.outcome = match event {
                    RunEvent::StepFailed { next: AfterFailure::Unknown, .. } => TryOutcome::OutcomeUnknown,
                    RunEvent::StepFailed { .. } => TryOutcome::Failed,
                    _ => TryOutcome::Completed,
                };
            }
        }
        tries
    }
}

/// The number and the title of each step of a version.
pub(crate) struct Names(HashMap<String, (String, String)>);

impl Names {
    pub(super) fn of(plan: &Plan) -> Self {
        let outline = Outline::new(plan);
        let name = |node: &Node| (node.number.clone(), plain(&node.step.title));
        Self(outline.nodes.iter().map(|node| (node.step.id.clone(), name(node))).collect())
    }

    pub(crate) fn title<'a>(&'a self, step: &'a str) -> &'a str {
        self.0.get(step).map_or(step, |(_, title)| title)
    }

    /// "2. Pay the refund, item 40".
    pub(super) fn item(&self, step: &str, packet: u32) -> String {
        if packet == 0 { self.label(step) } else { format!("{}, item {packet}", self.label(step)) }
    }

    pub(super) fn target(&self, target: &Target) -> String {
        let work = self.item(&target.step, target.packet);
        if target.part == Target::VERIFY { format!("{work}, verification") } else { work }
    }

    /// "2. Replace the list".
    fn label(&self, step: &str) -> String {
        self.0.get(step).map_or_else(|| step.into(), |(number, title)| format!("{number}. {title}"))
    }
}

/// Why an item of a list was not done, unless it was tried.
pub(super) fn passed_over(end: PacketEnd) -> Option<&'static str> {
    match end {
        PacketEnd::Skipped => Some("Its condition did not hold."),
        PacketEnd::Duplicate => Some("It repeats an earlier item."),
        PacketEnd::LeftOut => Some("The approver left it out."),
        _ => None,
    }
}

pub(super) fn between(from: Timestamp, to: Timestamp) -> Span {
    Span::from_millis(u64::try_from(to.as_millisecond() - from.as_millisecond()).unwrap_or(0))
}

pub(super) fn millis(span: Span) -> i64 {
    i64::try_from(span.millis()).unwrap_or(i64::MAX)
}
