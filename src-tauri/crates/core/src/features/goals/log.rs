//! A goal is a list of events. Its state is what they add up to.

use super::{Checkpoint, Findings, GoalStop, StopReason};
use crate::authority::gate::Bounds;
use crate::authority::people::Roster;
use crate::features::planner::Planning;
use crate::record::{self, Db, Tx, events, run_rows, streams, word};
use crate::runs::RunLog;
use crate::tools::Toolbox;
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::goal::{Goal, GoalStatus, total};
use countersign_model::id::{GoalId, PlanId, PlanningId, RunId};
use countersign_model::run::Usage;
use countersign_model::signed::{Answer, Signed, Subject};
use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeSet;

pub(crate) const PREFIX: &str = "goal:";

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    Created {
        goal: Goal,
        by: String,
    },
    /// Signed once work has begun, since an edit can loosen the rules.
    Edited {
        goal: Goal,
        by: String,
        signed: Option<Signed>,
    },
    /// A person lets it go on. The note goes to the planner.
    Resumed {
        by: String,
        note: String,
    },
    /// What it was watching has changed.
    Woke,
    /// `seen` is the last event of the whole record that the decision took into account.
    Stopped {
        stop: GoalStop,
        seen: i64,
    },
    /// A person says that it is done.
    Accepted {
        by: String,
        note: String,
        signed: Signed,
    },
    Gathered,
    PlanningBegan {
        planning: PlanningId,
    },
    PlanningEnded,
    /// `ready` is the text of the ready-made plan that it was made from.
    #[serde(rename = "piece_began")]
    RoundBegan {
        plan: PlanId,
        ready: Option<String>,
    },
    #[serde(rename = "piece_ended")]
    RoundEnded {
        run: RunId,
        failure: Option<String>,
    },
    #[serde(rename = "piece_dropped")]
    RoundDropped,
    Checked {
        findings: Findings,
    },
    Checkpoint(Checkpoint),
}

/// One plan of the goal.
#[derive(Clone)]
pub(super) struct Round {
    pub plan: PlanId,
    pub ready: Option<String>,
    /// The run that it ended with, and why that failed.
    pub end: Option<(RunId, Option<String>)>,
    /// It was given up, or made for another objective.
    pub is_dropped: bool,
}

#[derive(Clone)]
pub(crate) struct State {
    pub id: GoalId,
    pub goal: Goal,
    pub(super) stop: Option<GoalStop>,
    pub(super) seen: i64,
    pub(super) events: u32,
    pub(super) has_begun: bool,
    pub(super) has_context: bool,
    /// The event with which a person last let it go on, or changed it.
    pub(super) urged: i64,
    pub(super) notes: Vec<String>,
    /// A person has asked for more since the last round.
    pub(super) wants_more: bool,
    pub(super) plannings: Vec<PlanningId>,
    pub(super) is_planning: bool,
    pub(super) rounds: Vec<Round>,
    pub(super) findings: Option<Findings>,
    /// Something has happened since the findings were made.
    pub(super) must_check: bool,
    /// The last round has ended, and has not been validated.
    pub(super) after_round: bool,
    /// How many rounds in a row have failed, or failed their validation.
    pub(super) failures: u32,
    /// How many rounds a planner has made since a person last had a say in the goal.
    pub(super) unattended: u32,
    pub(super) checkpoints: Vec<Checkpoint>,
    checks_used: Usage,
}

pub(super) fn read(conn: &Db, id: &GoalId) -> Result<Vec<events::Recorded<Event>>> {
    events::read(conn, &format!("{PREFIX}{id}"), 0)
}

impl State {
    pub(super) fn create(tx: &Tx, goal: &Goal, by: &str) -> Result<Self> {
        let id: GoalId = record::new_id("goal")?;
        tx.execute("INSERT INTO goals VALUES (?1, ?2, 'paused')", (&id, goal.title()))?;
        let created = Event::Created { goal: goal.clone(), by: by.into() };
        events::append(tx, &format!("{PREFIX}{id}"), &created)?;
        Self::load(tx, &id)
    }

    pub(crate) fn load(conn: &Db, id: &GoalId) -> Result<Self> {
        let unknown = || {
            Error::bad_input(
                Code::UnknownGoal,
                format!("There is no goal “{id}”."),
                "Choose one from the list of goals.",
            )
        };
        let begin = |first: events::Recorded<Event>| {
            let Event::Created { goal, .. } = first.event else { return Err(unknown()) };
            Ok(Self {
                id: id.into(),
                goal,
                stop: Some(GoalStop::new(StopReason::Paused, "It has not been started.", "Start it.")),
                seen: 0,
                events: 1,
                has_begun: false,
                has_context: false,
                urged: 0,
                notes: Vec::new(),
                wants_more: false,
                plannings: Vec::new(),
                is_planning: false,
                rounds: Vec::new(),
                findings: None,
                must_check: true,
                after_round: false,
                failures: 0,
                unattended: 0,
                checkpoints: Vec::new(),
                checks_used: Usage::default(),
            })
        };
        let state = events::fold(conn, &format!("{PREFIX}{id}"), begin, |state, it| {
            state.check_signature(conn, &it.event)?;
            state.apply(it.seq, it.event);
            Ok(())
        })?;
        state.ok_or_else(unknown)
    }

    /// What a person signs to change the goal. It holds for this point of its record only.
    pub(super) fn edit_subject(&self, goal: &Goal) -> Subject {
        self.subject("definition", of_value(&json!(goal)))
    }

    pub(super) fn acceptance_subject(&self, note: &str) -> Subject {
        self.subject("done_condition", note.into())
    }

    fn subject(&self, step: &str, note: String) -> Subject {
        Subject::Settlement {
            // The released format names a goal in this field.
            run: (*self.id).into(),
            step: step.into(),
            after: self.events,
            answer: Answer::Done,
            note,
        }
    }

    fn check_signature(&self, conn: &Db, event: &Event) -> Result<()> {
        let (signed, expected) = match event {
            Event::Edited { goal, signed, .. } if self.has_begun => {
                (signed.as_ref(), self.edit_subject(goal))
            }
            Event::Accepted { note, signed, .. } => (Some(signed), self.acceptance_subject(note)),
            _ => return Ok(()),
        };
        let what = format!("The goal {}", self.id);
        match signed {
            Some(signed) if Roster::load(conn)?.check(signed, &what)?.subject == expected => Ok(()),
            _ => Err(Error::altered(what)),
        }
    }

    /// The state was loaded in the same transaction.
    pub(super) fn append(&mut self, tx: &Tx, event: Event) -> Result<()> {
        if let Event::RoundBegan { plan, .. } = &event {
            tx.execute("INSERT INTO goal_plans VALUES (?1, ?2)", (plan, &self.id))?;
        }
        let seq = events::append(tx, &format!("{PREFIX}{}", self.id), &event)?;
        self.apply(seq, event);
        let row = params![self.id, self.goal.title(), word(self.status())?];
        tx.prepare_cached("UPDATE goals SET title = ?2, status = ?3 WHERE id = ?1")?.execute(row)?;
        Ok(())
    }

    fn apply(&mut self, seq: i64, event: Event) {
        self.events += 1;
        match event {
            Event::Created { .. } => {}
            Event::Edited { goal, .. } => self.edit(seq, goal),
            Event::Resumed { note, .. } => {
                if self.stop.take().is_some_and(|stop| stop.replans) {
                    self.drop_round();
                }
                self.wants_more |= !note.is_empty();
                self.notes.extend(Some(note).filter(|note| !note.is_empty()));
                self.has_begun = true;
                self.urge(seq);
            }
            Event::Woke => self.stop = None,
            Event::Stopped { stop, seen } => (self.stop, self.seen) = (Some(stop), seen),
            Event::Accepted { by, .. } => {
                self.stop =
                    Some(GoalStop::new(StopReason::Done, format!("{by} signed that it is done."), ""));
            }
            Event::Gathered => self.has_context = true,
            Event::PlanningBegan { planning } => {
                self.plannings.push(planning);
                (self.is_planning, self.unattended) = (true, self.unattended + 1);
            }
            Event::PlanningEnded => self.is_planning = false,
            Event::RoundBegan { plan, ready } => {
                self.is_planning = false;
                self.rounds.push(Round { plan, ready, end: None, is_dropped: false });
            }
            Event::RoundEnded { run, failure } => {
                if let Some(round) = self.rounds.last_mut() {
                    round.end = Some((run, failure));
                }
                (self.must_check, self.after_round, self.wants_more) = (true, true, false);
            }
            Event::RoundDropped => self.drop_round(),
            Event::Checked { findings } => {
                if self.after_round {
                    let has_failed = findings.failing().is_some() || self.last_failure().is_some();
                    self.failures = if has_failed { self.failures + 1 } else { 0 };
                }
                self.checks_used =
                    total([self.checks_used, Usage { steps: 0, cost: findings.cost, time: findings.took }]);
                (self.findings, self.must_check, self.after_round) = (Some(findings), false, false);
            }
            Event::Checkpoint(checkpoint) => self.checkpoints.push(checkpoint),
        }
    }

    fn edit(&mut self, seq: i64, goal: Goal) {
        if self.changes_objective(&goal) {
            self.rounds.iter_mut().for_each(|round| round.is_dropped = true);
            (self.checkpoints, self.notes, self.findings) = Default::default();
            (self.has_context, self.is_planning, self.after_round) = (false, false, false);
            let why = "The objective was changed, so the work for the old one has stopped.";
            let to_go_on = "Check that the rest of the goal fits the new objective, then let it go on.";
            self.stop = Some(GoalStop::new(StopReason::ObjectiveChanged, why, to_go_on));
        } else if self
            .round()
            .and_then(|round| round.ready.as_ref())
            .is_some_and(|it| !goal.plans.contains(it))
        {
            self.drop_round();
        }
        self.has_context &= goal.source_materials == self.goal.source_materials;
        self.stop.take_if(|stop| stop.status() == GoalStatus::Blocked);
        self.goal = goal;
        self.urge(seq);
    }

    pub(super) fn changes_objective(&self, goal: &Goal) -> bool {
        self.has_begun && !goal.objective.split_whitespace().eq(self.goal.objective.split_whitespace())
    }

    fn urge(&mut self, seq: i64) {
        (self.urged, self.must_check, self.failures, self.unattended) = (seq, true, 0, 0);
    }

    fn drop_round(&mut self) {
        if let Some(round) = self.rounds.last_mut().filter(|round| round.end.is_none()) {
            round.is_dropped = true;
        }
    }

    pub(super) fn status(&self) -> GoalStatus {
        self.stop.as_ref().map_or(GoalStatus::Active, GoalStop::status)
    }

    /// The round that is under way.
    pub(super) fn round(&self) -> Option<&Round> {
        self.rounds.last().filter(|round| round.end.is_none() && !round.is_dropped)
    }

    pub(super) fn planning(&self) -> Option<&PlanningId> {
        self.plannings.last().filter(|_| self.is_planning)
    }

    /// The rounds that were carried to an end for this objective.
    pub(super) fn finished(&self) -> impl DoubleEndedIterator<Item = &Round> {
        self.rounds.iter().filter(|round| round.end.is_some() && !round.is_dropped)
    }

    pub(super) fn last_failure(&self) -> Option<&String> {
        self.finished().next_back()?.end.as_ref()?.1.as_ref()
    }

    /// The ready-made plans that have not been finished. One that has is not repeated for a new objective.
    pub(super) fn plans_left(&self) -> impl Iterator<Item = &String> {
        let is_done =
            |text: &String| self.rounds.iter().any(|it| it.end.is_some() && it.ready.as_ref() == Some(text));
        self.goal.plans.iter().filter(move |text| !is_done(text))
    }

    /// By all of its planning, checks and runs, except for one run.
    pub(super) fn used(&self, conn: &Db, except: Option<&RunId>) -> Result<Usage> {
        let mut used = vec![self.checks_used];
        for planning in &self.plannings {
            let Planning { cost, took, .. } = Planning::load(conn, planning)?;
            used.push(Usage { steps: 0, cost, time: took });
        }
        for round in &self.rounds {
            for run in run_rows::of_plan(conn, &round.plan)?.iter().filter(|run| Some(*run) != except) {
                used.push(RunLog::load(conn, run)?.state.used);
            }
        }
        Ok(total(used))
    }
}

/// The goal that the plan was made for.
pub(crate) fn of_plan(conn: &Db, plan: &PlanId) -> Result<Option<GoalId>> {
    let mut query = conn.prepare_cached("SELECT goal FROM goal_plans WHERE plan = ?1")?;
    Ok(query.query_row([plan], |row| row.get(0)).optional()?)
}

pub(crate) fn planning_began(tx: &Tx, goal: &GoalId, planning: &PlanningId) -> Result<()> {
    let mut state = State::load(tx, goal)?;
    if state.status() != GoalStatus::Active {
        return Err(Error::refused(Code::GoalStopped, "The goal has stopped.", "Let it go on first."));
    }
    state.append(tx, Event::PlanningBegan { planning: planning.into() })
}

/// Makes a planner's plan the goal's next round, in the transaction that saves it.
pub(crate) fn adopt(tx: &Tx, goal: &GoalId, plan: &PlanId) -> Result<()> {
    State::load(tx, goal)?.append(tx, Event::RoundBegan { plan: plan.into(), ready: None })
}

/// Checks the goal's signatures, and its rows against the record.
pub(crate) fn verify(conn: &Db, id: &GoalId) -> Result<()> {
    let altered = || Error::altered(format!("The goal {id}"));
    let state =
        State::load(conn, id).map_err(|error| if error.is(Code::UnknownGoal) { altered() } else { error })?;
    let query = "SELECT 1 FROM goals WHERE (id, title, status) = (?1, ?2, ?3)
                 AND ?4 = (SELECT count(*) FROM goal_plans WHERE goal = ?1)";
    let row = params![id, state.goal.title(), word(state.status())?, state.rounds.len() as u32];
    let mut is_sound = conn.prepare_cached(query)?.exists(row)?;
    for round in &state.rounds {
        is_sound &= of_plan(conn, &round.plan)?.as_deref() == Some(id);
    }
    is_sound.then_some(()).ok_or_else(altered)
}

/// For the goal's planner, or else for one run of one of its plans.
pub(crate) fn bounds(
    conn: &Db,
    goal: &GoalId,
    run: Option<(&PlanId, &RunId)>,
    tools: &Toolbox,
) -> Result<Bounds> {
    let state = State::load(conn, goal)?;
    let is_dropped =
        run.is_some_and(|(plan, _)| state.rounds.iter().any(|it| it.plan == *plan && it.is_dropped));
    let ended = match state.status() {
        GoalStatus::Cancelled => Some("The goal of this plan was cancelled."),
        _ => is_dropped.then_some("The goal has changed, and this plan no longer serves it."),
    };
    let used_elsewhere = state.used(conn, run.map(|(_, run)| run))?;
    Ok(Bounds::new(state.goal, used_elsewhere, ended, tools))
}

/// Those that a table or the record knows, so that one missing from either is noticed.
pub(crate) fn every_id(conn: &Db) -> Result<BTreeSet<GoalId>> {
    let listed = conn.column("SELECT id FROM goals UNION SELECT goal FROM goal_plans", [])?;
    Ok(listed.into_iter().chain(streams::under(conn, PREFIX)?).collect())
}

pub(crate) fn title(conn: &Db, goal: &GoalId) -> Result<String> {
    conn.value("SELECT title FROM goals WHERE id = ?1", [goal])
}

pub(crate) fn plans_of(conn: &Db, goal: &GoalId) -> Result<Vec<PlanId>> {
    conn.column("SELECT plan FROM goal_plans WHERE goal = ?1", [goal])
}
