//! The loop. Each turn starts from the record, so it can be killed at any point.

use super::checks::Checker;
use super::log::Event;
use super::{Checkpoint, Finding, Findings, GoalStop, GoalView, Goals, Holds, State, StopReason};
use crate::authority::approvals;
use crate::home::Home;
use crate::record::ownership::{self, Ownership};
use crate::record::{Db, Tx, events, run_rows, streams};
use crate::runs::{self, Runs};
use crate::{Code, Error, Result, plans};
use countersign_model::goal::{GoalStatus, Milestone};
use countersign_model::id::GoalId;

const MOST_FAILURES: u32 = 3;
/// Keeps a goal that has no budget from planning for ever.
const MOST_UNATTENDED: u32 = 25;

/// A goal that this process carries on. Dropping it hands the goal back.
pub struct OwnedGoal {
    pub(super) home: Home,
    id: GoalId,
    _ownership: Ownership,
}

/// What one turn comes to. With no stop, there is another.
pub(super) type Turn = Result<Option<GoalStop>>;

impl Goals {
    /// Takes a goal that no live process carries on.
    pub fn take(&self, id: &GoalId) -> Result<OwnedGoal> {
        self.store.read(|conn| State::load(conn, id))?;
        let ownership = ownership::try_take(&self.data_folder, id)?.ok_or_else(|| {
            let message = "The goal is being carried on in another window or process.";
            Error::refused(Code::GoalOwned, message, "Follow it on its page.")
        })?;
        Ok(OwnedGoal { home: Home::clone(self), id: id.into(), _ownership: ownership })
    }
}

impl State {
    /// Whether it is active, or something that it watches had changed by then.
    pub(super) fn is_due(&self, conn: &Db, until: i64) -> Result<bool> {
        let Some(stop) = &self.stop else { return Ok(true) };
        if !stop.watches {
            return Ok(false);
        }
        let mut watched = Vec::from_iter(self.planning().map(|planning| format!("planning:{planning}")));
        if let Some(plan) = self.round().map(|round| &round.plan) {
            watched.push(plans::stream(plan));
            watched.extend(
                approvals::rows::all_of(conn, plan)?.iter().map(|id| format!("{}{id}", approvals::PREFIX)),
            );
            watched.extend(run_rows::of_plan(conn, plan)?.iter().map(|id| format!("{}{id}", runs::PREFIX)));
        }
        let is_watched = |stream: &String| {
            stream.starts_with("setting:") || stream.starts_with("form:") || watched.contains(stream)
        };
        Ok(streams::first_since(conn, self.seen)?
            .iter()
            .any(|(stream, _, at)| *at <= until && is_watched(stream)))
    }

    /// All that a check can decide holds, work was done, and no person has asked for more since.
    pub(super) fn is_up_for_review(&self) -> bool {
        let is_clear = |finding: &Finding| matches!(finding.holds, Holds::Yes | Holds::ForAPerson);
        self.findings.as_ref().is_some_and(|findings| {
            let has_worked = self.finished().next().is_some() && self.plans_left().next().is_none();
            let is_ripe = findings.done.holds == Holds::Yes || (has_worked && self.last_failure().is_none());
            findings.all().all(is_clear) && is_ripe && !self.wants_more
        })
    }
}

impl OwnedGoal {
    /// Works until the goal stops. An error leaves it as it was, with nothing lost.
    pub fn drive(self) -> Result<GoalView> {
        self.work(&|| false)?;
        Goals::of(&self.home).get(&self.id)
    }

    /// Once `is_ending`, it leaves the goal as it is for the next owner.
    pub(super) fn work(&self, is_ending: &dyn Fn() -> bool) -> Result<()> {
        loop {
            let (state, seen, is_due) = self.home.store.read(|conn| {
                let state = State::load(conn, &self.id)?;
                let is_due = state.is_due(conn, i64::MAX)?;
                Ok((state, events::last_seq(conn)?, is_due))
            })?;
            if !is_due || is_ending() {
                return Ok(());
            }
            let stop = match state.status() {
                GoalStatus::Active => self.turn(&state)?,
                _ => self.record(&state, Event::Woke)?,
            };
            if let Some(stop) = stop {
                self.record(&state, Event::Stopped { stop, seen })?;
            }
        }
    }

    /// A decision is dropped, to be made again, if the goal has changed since it was made.
    pub(super) fn commit(&self, known: &State, change: impl FnOnce(&mut State, &Tx) -> Result<()>) -> Turn {
        self.home.store.write(|tx| {
            let mut state = State::load(tx, &self.id)?;
            if state.events == known.events { change(&mut state, tx).map(|()| None) } else { Ok(None) }
        })
    }

    pub(super) fn record(&self, known: &State, event: Event) -> Turn {
        self.commit(known, |state, tx| state.append(tx, event))
    }

    fn turn(&self, state: &State) -> Turn {
        match (state.planning(), state.round(), &state.findings) {
            (Some(planning), ..) => self.follow_planning(state, planning),
            (_, Some(round), _) => self.carry(state, round),
            _ if !state.has_context => self.gather(state),
            (.., Some(findings)) if !state.must_check => self.decide(state, findings),
            _ => self.check(state),
        }
    }

    fn gather(&self, state: &State) -> Turn {
        let checker = Checker::new(&self.home)?;
        let sources: Result<Vec<_>, _> =
            state.goal.source_materials.iter().map(|it| checker.source(it)).collect();
        match sources {
            Ok(found) => self.commit(state, |state, tx| {
                let done =
                    if found.is_empty() { "The goal names no sources." } else { "Looked for the sources." };
                state.append(tx, Event::Gathered)?;
                state.reach(&self.home, tx, Milestone::ContextGathered, Checkpoint::new(done, found))
            }),
            Err(why) => {
                let to_go_on = "Put it there and let the goal go on, or correct the goal's sources.";
                Ok(Some(GoalStop::new(StopReason::ToolUnavailable, why, to_go_on)))
            }
        }
    }

    fn check(&self, state: &State) -> Turn {
        let findings = Checker::new(&self.home)?.findings(state);
        let ended =
            state.finished().next_back().and_then(|round| round.end.as_ref()).filter(|_| state.after_round);
        let run = ended.map(|(run, _)| Runs::of(&self.home).get(run)).transpose()?;
        self.commit(state, |state, tx| {
            state.append(tx, Event::Checked { findings })?;
            state.report_findings(&self.home, tx, run.as_ref())
        })
    }

    fn decide(&self, state: &State, findings: &Findings) -> Turn {
        use StopReason::*;
        if findings.all().all(|finding| finding.holds == Holds::Yes) {
            return self.commit(state, |state, tx| {
                let stop = GoalStop::new(Done, "The done condition holds, and so does every validation.", "");
                state.append(tx, Event::Stopped { stop, seen: 0 })?;
                let report = Checkpoint::new(
                    "The checks decided that it is done.",
                    findings.all().map(Finding::in_words),
                );
                state.reach(&self.home, tx, Milestone::FinalReview, report)
            });
        }
        let used = self.home.store.read(|conn| state.used(conn, None))?;
        let stop = if let Some(finding) = findings.all().find(|finding| finding.holds == Holds::Unavailable) {
            GoalStop::new(
                ToolUnavailable,
                finding.in_words(),
                "Make the check's tool work, then let the goal go on.",
            )
        } else if state.is_up_for_review() {
            let open =
                findings.all().filter(|it| it.holds == Holds::ForAPerson).map(|it| format!("“{}”", it.text));
            let why = format!("Only a person can judge {}.", open.collect::<Vec<_>>().join(" and "));
            GoalStop::new(FinalReview, why, "Sign that it is done, or say what is missing.")
        } else if state.failures >= MOST_FAILURES {
            let last = findings
                .failing()
                .map(Finding::in_words)
                .or(state.last_failure().cloned())
                .unwrap_or_default();
            let why = format!("{MOST_FAILURES} rounds in a row failed or did not pass validation. {last}");
            GoalStop::new(ValidationFailed, why, "Say what to do differently, or correct the check.")
        } else if let Some(why) = state.goal.used_up(used) {
            GoalStop::budget(why)
        } else if state.unattended >= MOST_UNATTENDED {
            let why = format!("It has planned {MOST_UNATTENDED} rounds in a row, and is not done.");
            GoalStop::new(BudgetReached, why, "Look at its progress, then let it go on.")
        } else {
            return self.begin_round(state, findings, state.goal.left(used));
        };
        Ok(Some(stop))
    }
}
