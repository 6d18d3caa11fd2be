//! What a planner did, kept in the record.

use super::{PlanRequest, Plannings, Strategy};
use crate::features::contract::{About, Feature, InboxItem};
use crate::features::questions::{self, Form, FormState};
use crate::record::{Db, Tx, events, ownership, streams};
use crate::{Code, Error, Result};
use countersign_model::id::{FormId, GoalId, PlanId, PlanningId};
use countersign_model::plan::{Money, Span};
use countersign_model::problem::Problem;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;

/// A planner's work on one plan, from the request to its outcome.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Planning {
    pub planning: PlanningId,
    /// For a revision, its goal holds all the feedback.
    pub request: PlanRequest,
    /// The planner's name.
    pub planner: String,
    pub state: PlanningState,
    #[specta(type = String)]
    pub started_at: Timestamp,
    /// Oldest first.
    pub notes: Vec<PlanningNote>,
    /// The questions that it asked. Only the last form can be open.
    pub forms: Vec<Form>,
    pub cost: Money,
    /// Leaves out waiting for answers, and the time that no process worked on it.
    pub took: Span,
    pub plan: Option<PlanId>,
    /// The version that it revises.
    pub base: Option<u32>,
    /// The version that it made.
    pub version: Option<u32>,
    pub problems: Vec<Problem>,
    /// Why it failed.
    pub failure: Option<PlanningFailure>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct PlanningFailure {
    pub code: String,
    pub message: String,
    pub hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanningState {
    Working,
    /// Its questions wait for a person.
    Asking,
    /// It has its answers, and can go on.
    Answered,
    /// Its process ended. It can begin again, with the answers that it has.
    Interrupted,
    /// It made a version.
    Planned,
    /// Its draft has problems. That is in the editor, and is no version.
    NeedsRepair,
    Failed,
    Cancelled,
}

impl PlanningState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Planned | Self::NeedsRepair | Self::Failed | Self::Cancelled)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct PlanningNote {
    pub kind: NoteKind,
    pub text: String,
    /// May be empty.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NoteKind {
    Progress,
    Read,
    /// The gate refused a call that would have had an effect.
    Refused,
    /// A call could not be made, or failed.
    Failed,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    Started { request: PlanRequest, planner: String, base: Option<u32> },
    Resumed,
    Noted(PlanningNote),
    Spent { cost: Money },
    Asked { form: FormId },
    Planned { plan: PlanId, version: u32 },
    NeedsRepair { plan: PlanId, problems: Vec<Problem> },
    Failed(PlanningFailure),
    Cancelled,
}

fn stream(id: &PlanningId) -> String {
    format!("planning:{id}")
}

pub(super) fn append(tx: &Tx, id: &PlanningId, event: &Event) -> Result<()> {
    events::append(tx, &stream(id), event).map(drop)
}

impl Planning {
    /// As recorded: one whose process has died still says that it is working.
    pub(crate) fn load(conn: &Db, id: &PlanningId) -> Result<Self> {
        let unknown = || {
            Error::bad_input(
                Code::UnknownPlanning,
                format!("No planning is called “{id}”."),
                "Check its name.",
            )
        };
        let begin = |events::Recorded { at: started_at, event, .. }| {
            let Event::Started { request, planner, base } = event else { return Err(unknown()) };
            Ok((
                Self {
                    planning: id.into(),
                    plan: request.revise.clone(),
                    request,
                    planner,
                    state: PlanningState::Working,
                    started_at,
                    notes: Vec::new(),
                    forms: Vec::new(),
                    cost: Money::default(),
                    took: Span::default(),
                    base,
                    version: None,
                    problems: Vec::new(),
                    failure: None,
                },
                started_at,
            ))
        };
        let folded = events::fold(
            conn,
            &stream(id),
            begin,
            |(planning, last), events::Recorded { at, event, .. }| {
                if planning.state == PlanningState::Working
                    && !matches!(event, Event::Resumed | Event::Cancelled)
                {
                    planning.took =
                        (planning.took.duration() + at.duration_since(*last).unsigned_abs()).into();
                }
                *last = at;
                planning.apply(conn, event)
            },
        )?;
        Ok(folded.ok_or_else(unknown)?.0)
    }

    fn apply(&mut self, conn: &Db, event: Event) -> Result<()> {
        match event {
            Event::Started { .. } => return Err(Error::altered(format!("The planning {}", self.planning))),
            Event::Resumed => self.state = PlanningState::Working,
            Event::Noted(note) => self.notes.push(note),
            Event::Spent { cost } => self.cost = self.cost + cost,
            Event::Asked { form } => {
                let form = questions::load(conn, &form)?;
                let is_open = form.state == FormState::Open;
                self.state = if is_open { PlanningState::Asking } else { PlanningState::Answered };
                self.forms.push(form);
            }
            Event::Planned { plan, version } => {
                (self.state, self.plan, self.version) = (PlanningState::Planned, Some(plan), Some(version));
            }
            Event::NeedsRepair { plan, problems } => {
                (self.state, self.plan, self.problems) = (PlanningState::NeedsRepair, Some(plan), problems);
            }
            Event::Failed(failure) => (self.state, self.failure) = (PlanningState::Failed, Some(failure)),
            Event::Cancelled => self.state = PlanningState::Cancelled,
        }
        Ok(())
    }

    pub(super) fn strategy(&self) -> &Strategy {
        self.request.strategy.as_ref().unwrap_or(&Strategy::Recipes)
    }
}

impl Plannings {
    pub fn get(&self, id: &PlanningId) -> Result<Planning> {
        // Asked before and after, since its owner may start or finish in between.
        let was_owned = ownership::is_owned(&self.data_folder, id);
        let mut planning = self.store.read(|conn| Planning::load(conn, id))?;
        if planning.state == PlanningState::Working
            && !was_owned
            && !ownership::is_owned(&self.data_folder, id)
        {
            planning.state = PlanningState::Interrupted;
        }
        Ok(planning)
    }

    /// Those that made or revised the plan. Without one, those that are unfinished or have failed. Newest first.
    pub fn list(&self, plan: Option<&PlanId>) -> Result<Vec<Planning>> {
        let ids: Vec<PlanningId> = self.store.read(|conn| {
            let query = "SELECT id FROM plannings WHERE iif(?1 IS NULL, open, plan = ?1) ORDER BY rowid DESC";
            Ok(conn.prepare_cached(query)?.query_map([plan], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        ids.iter().map(|id| self.get(id)).collect()
    }
}

/// Those that made or revised the plan, and those that worked for the goal.
pub(crate) fn plannings_of(conn: &Db, plan: &PlanId, goal: Option<&GoalId>) -> Result<Vec<PlanningId>> {
    let mut ids = conn.column("SELECT id FROM plannings WHERE plan = ?1", [plan])?;
    if let Some(goal) = goal {
        ids.extend(streams::under_with(conn, "planning:", "$.request.serves", goal)?);
    }
    Ok(ids)
}

impl Feature for Plannings {
    fn trouble(&self) -> &'static str {
        "Plannings could not be read"
    }

    /// One that asks is there as its questions.
    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |it: Planning| {
            let title = if it.request.revise.is_some() { "A revision".into() } else { it.request.goal };
            let message =
                it.failure.map_or("The planning was interrupted, and can go on.".into(), |it| it.message);
            InboxItem {
                asked_by: Some(it.planner),
                since: Some(it.started_at),
                ..InboxItem::new(
                    About::Planning { planning: it.planning.clone() },
                    &it.planning,
                    title,
                    message,
                )
            }
        };
        let is_stalled =
            |it: &Planning| matches!(it.state, PlanningState::Failed | PlanningState::Interrupted);
        Ok(self.list(None)?.into_iter().filter(is_stalled).map(item).collect())
    }
}
