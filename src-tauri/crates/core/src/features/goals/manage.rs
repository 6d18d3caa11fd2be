//! What people do with goals: write, change, start, stop and accept them.

use super::log::Event;
use super::{Checkpoint, Finding, GoalStop, Goals, State, StopReason};
use crate::authority::people::{self, Signer};
use crate::authority::settings;
use crate::features::examples::{copy_files as copy_example_files, goals as example_goals};
use crate::features::installation::Installation;
use crate::features::planner;
use crate::plans::requests::{self, RequestState};
use crate::record::{Db, Tx, run_rows};
use crate::runs::Runs;
use crate::{Code, Error, Result};
use countersign_model::format::goal as yaml;
use countersign_model::goal::{Coaching, Goal, GoalStatus, Milestone, coach};
use countersign_model::id::{GoalId, RunId};
use countersign_model::problem::Problem;
use countersign_model::run::Stop;
use std::path::PathBuf;

const LONGEST_NOTE: usize = 5_000;

fn invalid(problems: Vec<Problem>) -> Error {
    Error { code: Code::InvalidGoal.into(), ..Error::invalid_plan(problems) }
}

fn checked_note(note: &str) -> Result<String> {
    match note.chars().count() > LONGEST_NOTE {
        true => {
            Err(Error::bad_input(Code::LongNote, "The note has more than 5,000 characters.", "Shorten it."))
        }
        false => Ok(note.trim().into()),
    }
}

impl Goals {
    pub fn coach(&self, goal: &Goal) -> Result<Coaching> {
        self.store.read(|conn| Ok(coach(goal, &self.toolbox(conn)?)))
    }

    /// Reads YAML, and stores nothing. It also gives the status that the file states.
    pub fn read(&self, bytes: &[u8]) -> Result<(Goal, Option<GoalStatus>)> {
        self.store.read(|conn| yaml::read(bytes, &self.toolbox(conn)?).map_err(invalid))
    }

    pub fn export(&self, id: &GoalId) -> Result<String> {
        let state = self.store.read(|conn| State::load(conn, id))?;
        Ok(yaml::write(&state.goal, state.status(), id))
    }

    /// Stores the goal, paused, and gives its id.
    pub fn create(&self, goal: &Goal) -> Result<GoalId> {
        self.create_as(None, goal)
    }

    pub(crate) fn create_as(&self, agent: Option<&str>, goal: &Goal) -> Result<GoalId> {
        self.store.write(|tx| {
            self.require_sound(tx, goal)?;
            let by = agent.map_or_else(|| people::author(tx), |agent| Ok(agent.into()))?;
            Ok(State::create(tx, goal, &by)?.id)
        })
    }

    /// Makes the worked example a goal, and copies its sample data to the working folder.
    pub fn open_example(&self, example: &str) -> Result<GoalId> {
        let (_, text) = example_goals().find(|(id, _)| *id == example).ok_or_else(|| {
            let hint =
                format!("There is: {}.", example_goals().map(|(id, _)| id).collect::<Vec<_>>().join(", "));
            Error::bad_input(Code::UnknownExample, format!("There is no example goal “{example}”."), hint)
        })?;
        let folder = self.store.read(|conn| settings::get::<PathBuf>(conn, settings::FOLDER))?;
        copy_example_files(example, &folder.ok_or_else(people::setup_needed)?)?;
        self.create(&self.read(text.as_bytes())?.0)
    }

    fn require_sound(&self, conn: &Db, goal: &Goal) -> Result<()> {
        let problems = coach(goal, &self.toolbox(conn)?).problems;
        if problems.is_empty() { Ok(()) } else { Err(invalid(problems)) }
    }

    /// Changes a goal. Once it has been started that takes a signer, and the error's code is `signature_needed`.
    ///
    /// `base` is the goal that the change started from. If that is no longer the goal, nothing is saved.
    pub fn edit(&self, signer: Option<&Signer>, id: &GoalId, goal: &Goal, base: Option<&Goal>) -> Result<()> {
        self.change(id, |state, tx| {
            self.require_sound(tx, goal)?;
            if state.goal == *goal {
                return Ok(());
            }
            if base.is_some_and(|base| *base != state.goal) {
                let message = "The goal was changed while you were working.";
                return Err(Error::refused(
                    Code::Stale,
                    message,
                    "Look at it as it is now, then change it again.",
                ));
            }
            if state.has_begun && signer.is_none() {
                let message = "Only a person's signature changes a goal that has been started.";
                return Err(Error::refused(Code::SignatureNeeded, message, "Give your passphrase."));
            }
            let signed = signer.map(|signer| signer.sign(state.edit_subject(goal))).transpose()?;
            state.append(tx, Event::Edited { goal: goal.clone(), by: people::author(tx)?, signed })
        })
    }

    /// Starts a goal, or lets one go on. The note tells the planner what is missing.
    ///
    /// The work is done by whoever takes the goal: see [`Goals::take`].
    pub fn resume(&self, id: &GoalId, note: &str) -> Result<()> {
        Installation::of(self).setup()?.person.ok_or_else(people::setup_needed)?;
        let note = checked_note(note)?;
        self.change(id, |state, tx| match state.status() {
            GoalStatus::Active if note.is_empty() => Ok(()),
            _ => state.append(tx, Event::Resumed { by: people::author(tx)?, note }),
        })
    }

    /// Its run pauses after the step that is under way.
    pub fn pause(&self, id: &GoalId) -> Result<()> {
        self.change(id, |state, tx| {
            let stop = GoalStop::paused(format!("{} paused it.", people::author(tx)?));
            state.append(tx, Event::Stopped { stop, seen: 0 })
        })
    }

    /// Pauses every goal that could start something by itself.
    pub(crate) fn pause_all(&self) -> Result<()> {
        let goals = self.list()?;
        let mut live = goals.iter().filter(|it| it.stop.as_ref().is_none_or(|stop| stop.watches));
        live.try_for_each(|goal| self.pause(&goal.goal))
    }

    pub fn cancel(&self, id: &GoalId) -> Result<()> {
        self.change(id, |state, tx| {
            let why = format!("{} cancelled it. What was done stays done.", people::author(tx)?);
            state.append(tx, Event::Stopped { stop: GoalStop::new(StopReason::Cancelled, why, ""), seen: 0 })
        })
    }

    /// A person decides that the goal is done. What its checks last found is recorded beside that.
    pub fn complete(&self, signer: &Signer, id: &GoalId, note: &str) -> Result<()> {
        let note = checked_note(note)?;
        self.change(id, |state, tx| {
            let (by, signed) = (people::author(tx)?, signer.sign(state.acceptance_subject(&note))?);
            let findings: Vec<String> =
                state.findings.iter().flat_map(|it| it.all()).map(Finding::in_words).collect();
            let report = Checkpoint::new(format!("{by} signed that it is done. {note}").trim_end(), findings);
            let is_validated = state.is_up_for_review();
            state.append(tx, Event::Accepted { by, note, signed })?;
            if is_validated {
                state.reach(self, tx, Milestone::ValidationPassed, report.clone())?;
            }
            state.reach(self, tx, Milestone::FinalReview, report)
        })
    }

    /// Makes the change, and then stops whatever work the goal no longer wants.
    fn change(&self, id: &GoalId, change: impl FnOnce(&mut State, &Tx) -> Result<()>) -> Result<()> {
        let run = self.store.write(|tx| {
            let mut state = State::load(tx, id)?;
            if state.status().has_ended() {
                return Err(Error::refused(
                    Code::GoalEnded,
                    "The goal has ended.",
                    "Export it, and import it as a new goal.",
                ));
            }
            let (planning, plan) = (state.planning().cloned(), state.round().map(|round| round.plan.clone()));
            change(&mut state, tx)?;
            let is_idle = !matches!(state.status(), GoalStatus::Active | GoalStatus::Blocked);
            let is_given_up = state.round().is_none() || state.status().has_ended();
            if let Some(planning) = planning.as_ref().filter(|_| is_idle) {
                planner::cancel(tx, planning)?;
                state.append(tx, Event::PlanningEnded)?;
            }
            let Some(plan) = plan.filter(|_| is_idle || is_given_up) else { return Ok(None) };
            if is_given_up {
                requests::close(tx, &plan, RequestState::Replaced, &people::author(tx)?, "")?;
            }
            Ok(run_rows::of_plan(tx, &plan)?
                .pop()
                .map(|run| (run, if is_given_up { Stop::Cancel } else { Stop::Pause })))
        })?;
        run.map_or(Ok(()), |(run, stop)| Runs::of(self).stop(&run, stop))
    }
}

impl Goals {
    /// Pauses every goal, breaks off every run that is under way, and gives the runs' ids.
    pub fn stop_everything(&self) -> Result<Vec<RunId>> {
        // A goal would start its next run.
        let paused = self.pause_all();
        let stopped = Runs::of(self).halt_all();
        paused.and(stopped)
    }
}
