//! A goal as its page shows it.

use super::log::{self, Event};
use super::{Checkpoint, Findings, GoalStop, Goals, State, StopReason};
use crate::plans::PlanHistory;
use crate::record::{Db, ownership, run_rows};
use crate::{Error, Result};
use countersign_model::goal::{Coaching, Goal, GoalStatus, coach};
use countersign_model::id::{GoalId, PlanId, PlanningId, RunId};
use countersign_model::run::{RunStatus, Usage};
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct GoalSummary {
    pub goal: GoalId,
    pub title: String,
    pub status: GoalStatus,
    pub stop: Option<GoalStop>,
    pub stages: Vec<Stage>,
    /// It waits for its owner, and nothing else in the inbox says so.
    pub needs_attention: bool,
    /// From then on, a change takes a signature.
    pub has_begun: bool,
}

/// One of the checkpoints that the goal lists.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Stage {
    pub name: String,
    pub reached: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct GoalView {
    #[serde(flatten)]
    pub summary: GoalSummary,
    pub definition: Goal,
    pub coaching: Coaching,
    pub used: Usage,
    /// What its checks last found.
    pub findings: Option<Findings>,
    /// The planning that is under way.
    pub planning: Option<PlanningId>,
    #[serde(rename = "pieces")]
    pub rounds: Vec<GoalRound>,
    /// The progress log, oldest first.
    pub log: Vec<GoalEntry>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct GoalRound {
    pub plan: PlanId,
    pub title: String,
    /// Its last run.
    pub run: Option<RunId>,
    pub status: Option<RunStatus>,
    /// It was given up, or made for another objective.
    pub dropped: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct GoalEntry {
    #[specta(type = String)]
    pub at: Timestamp,
    pub text: String,
    pub checkpoint: Option<Checkpoint>,
}

impl State {
    pub(super) fn summary(&self) -> GoalSummary {
        let stage = |name: &String| Stage { name: name.clone(), reached: self.has_reached(name) };
        let needs_attention = self.stop.as_ref().is_some_and(|stop| match stop.status() {
            GoalStatus::Blocked => stop.waits_for.is_none(),
            _ => {
                stop.reason == StopReason::ObjectiveChanged
                    || (!self.has_begun && stop.reason == StopReason::Paused)
            }
        });
        GoalSummary {
            goal: self.id.clone(),
            title: self.goal.title(),
            status: self.status(),
            stop: self.stop.clone(),
            stages: self.goal.checkpoints.iter().map(|checkpoint| stage(&checkpoint.text)).collect(),
            needs_attention,
            has_begun: self.has_begun,
        }
    }
}

impl Goals {
    /// Newest first.
    pub fn list(&self) -> Result<Vec<GoalSummary>> {
        self.store.read(|conn| {
            let mut query = conn.prepare_cached("SELECT id FROM goals ORDER BY rowid DESC")?;
            query.query_and_then([], |row| Ok(State::load(conn, &row.get(0)?)?.summary()))?.collect()
        })
    }

    /// The goal that the plan was made for.
    pub fn of_plan(&self, plan: &PlanId) -> Result<Option<GoalSummary>> {
        self.store.read(|conn| {
            super::of_plan(conn, plan)?.map(|id| Ok(State::load(conn, &id)?.summary())).transpose()
        })
    }

    pub fn get(&self, id: &GoalId) -> Result<GoalView> {
        self.store.read(|conn| {
            let state = State::load(conn, id)?;
            let rounds = state.rounds.iter().map(|round| {
                let run = run_rows::of_plan(conn, &round.plan)?.pop();
                let status = run.as_ref().map(|run| self.status_of(conn, run)).transpose()?;
                let title = PlanHistory::load(conn, &round.plan)?.latest().title.clone();
                Ok(GoalRound { plan: round.plan.clone(), title, run, status, dropped: round.is_dropped })
            });
            let rounds = rounds.collect::<Result<Vec<_>>>()?;
            let mut log: Vec<_> =
                log::read(conn, id)?.into_iter().filter_map(|it| entry(it.at, it.event, &rounds)).collect();
            log.dedup_by(|later, earlier| later.text == earlier.text && later.checkpoint.is_none());
            Ok(GoalView {
                summary: state.summary(),
                coaching: coach(&state.goal, &self.toolbox(conn)?),
                used: state.used(conn, None)?,
                planning: state.planning().cloned(),
                rounds,
                log,
                findings: state.findings,
                definition: state.goal,
            })
        })
    }

    fn status_of(&self, conn: &Db, run: &RunId) -> Result<RunStatus> {
        let recorded =
            run_rows::status(conn, run)?.ok_or_else(|| Error::altered(format!("The run {run}")))?;
        Ok(ownership::true_status(&self.data_folder, run, recorded))
    }
}

fn entry(at: Timestamp, event: Event, rounds: &[GoalRound]) -> Option<GoalEntry> {
    let text = match &event {
        Event::Created { by, .. } => format!("{by} wrote the goal."),
        Event::Edited { by, .. } => format!("{by} changed the goal."),
        Event::Resumed { by, note } => format!("{by} set it going. {note}"),
        Event::Stopped { stop, .. } => stop.why.clone(),
        Event::Accepted { by, note, .. } => format!("{by} signed that it is done. {note}"),
        Event::PlanningBegan { .. } => "Asked the planner for the next round.".into(),
        Event::RoundBegan { plan, .. } => {
            // Released answers hold this sentence.
            format!("The next piece is “{}”.", rounds.iter().find(|round| round.plan == *plan)?.title)
        }
        Event::Checkpoint(report) => report.name.as_ref().unwrap_or(&report.done).clone(),
        _ => return None,
    };
    let checkpoint = if let Event::Checkpoint(report) = event { Some(report) } else { None };
    Some(GoalEntry { at, text: text.trim_end().into(), checkpoint })
}
