//! Steps through a past run. It reads the record and nothing else, so no tool is called.

use crate::record::events::{self, Recorded};
use crate::runs::executor::Session;
use crate::runs::{PREFIX, Reading, RunView, Runs};
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::run::{AfterFailure, PacketEnd, RunEvent, Stop, Target};
use countersign_model::signed::Answer;
use countersign_model::words;
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

/// One event of a run, in words.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ReplayMoment {
    /// From 1.
    pub position: u32,
    #[specta(type = String)]
    pub at: Timestamp,
    pub sentence: String,
    pub step: Option<String>,
    /// The item's number, or 0.
    pub packet: u32,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Replay {
    pub moment: ReplayMoment,
    /// The run as it stood just after it.
    pub run: RunView,
}

impl Runs {
    /// All that happened in the run, in order.
    pub fn moments(&self, run: &RunId) -> Result<Vec<ReplayMoment>> {
        let recorded = self.store.read(|conn| events::read(conn, &format!("{PREFIX}{run}"), 0))?;
        Session::reading(self, run, Reading::Lean, |session| {
            Ok((1..).zip(&recorded).map(|(position, recorded)| session.moment(position, recorded)).collect())
        })
    }

    /// The run as it stood after one of its [`Runs::moments`].
    pub fn replay(&self, run: &RunId, position: u32) -> Result<Replay> {
        Session::reading(self, run, Reading::First(position), |session| {
            if session.log.state.events != position {
                let message = format!("The run has no moment {position}.");
                return Err(Error::bad_input(Code::UnknownMoment, message, "Choose one of its moments."));
            }
            let recorded = self.store.read(|conn| session.log.last_event(conn))?;
            Ok(Replay { moment: session.moment(position, &recorded), run: session.view_as_recorded()? })
        })
    }
}

impl Session<'_> {
    fn moment(&self, position: u32, Recorded { at, event, .. }: &Recorded<RunEvent>) -> ReplayMoment {
        let (target, words) = self.told(event);
        let sentence = match &target {
            None => words,
            Some(target) => {
                let item =
                    if target.packet > 0 { format!(", item {}", target.packet) } else { String::new() };
                let part = match target.part {
                    _ if target.undo => ", undoing",
                    0 => "",
                    Target::VERIFY => ", verification",
                    _ => ", by the model",
                };
                format!("{}{item}{part}: {words}", self.program.name(&target.step))
            }
        };
        ReplayMoment {
            position,
            at: *at,
            sentence,
            packet: target.as_ref().map_or(0, |it| it.packet),
            step: target.map(|it| it.step),
        }
    }

    fn told(&self, event: &RunEvent) -> (Option<Target>, String) {
        let of_packet = |step: &str, packet: &u32| Some(Target { packet: *packet, ..Target::work(step) });
        match event {
            RunEvent::StepStarted { target, call } => {
                (Some(target.clone()), format!("begins. {}", call.sentence))
            }
            RunEvent::StepFinished(attempt) => {
                let what = attempt.call.as_ref().map_or("", |call| &call.sentence);
                (Some(attempt.target.clone()), format!("done. {what}").trim_end().into())
            }
            RunEvent::StepFailed { attempt, failure, next, .. } => {
                let outcome = match next {
                    AfterFailure::RetryAt(_) | AfterFailure::Again => "will be tried again",
                    AfterFailure::Unknown => "outcome unknown",
                    _ => "failed",
                };
                (Some(attempt.target.clone()), format!("{outcome}. {}", failure.message))
            }
            RunEvent::StepSkipped { step, packet, reason } => {
                (of_packet(step, packet), format!("skipped. {reason}"))
            }
            RunEvent::StepKept { target, work, .. } if self.log.state.earlier.was_unknown(*work) => {
                (Some(target.clone()), "tried in the earlier run, with an unknown outcome.".into())
            }
            RunEvent::StepAnswered(it) => (
                Some(Target::work(&it.step)),
                format!("{} answered. {}", it.by, it.summary).trim_end().into(),
            ),
            RunEvent::ResultSupplied { target, by, .. } => {
                (Some(target.clone()), format!("{by} supplied its lost result."))
            }
            RunEvent::StepKept { target, .. } => {
                (Some(target.clone()), "taken over from the earlier run.".into())
            }
            RunEvent::StepSettled { target, answer, by, .. } => {
                let said = match answer {
                    Answer::Done => "that it is done",
                    Answer::Retry => "to try again",
                    Answer::Stop => "to stop",
                };
                (Some(target.clone()), format!("{by} said {said}."))
            }
            RunEvent::FannedOut(fan) => {
                (of_packet(&fan.step, &0), format!("the list has {}.", words::count(fan.count, "item")))
            }
            RunEvent::PacketEnded { step, packet, end, .. } => {
                let words = match end {
                    PacketEnd::Done => "the item is complete.",
                    PacketEnd::Failed => "the item has failed.",
                    PacketEnd::LeftOut => "the approver left the item out.",
                    PacketEnd::Duplicate => "the item is in the list twice, and is skipped.",
                    _ => "the item is skipped, as its condition does not hold.",
                };
                (of_packet(step, packet), words.into())
            }
            other => (None, self.told_of_run(other)),
        }
    }

    fn told_of_run(&self, event: &RunEvent) -> String {
        match event {
            RunEvent::RunStarted(start) => format!("{} started version {}.", start.by, start.version),
            RunEvent::WorkCarried(work) if work.unknown => {
                format!("Tried in the earlier run, with an unknown outcome: {}", work.sentence)
            }
            RunEvent::WorkCarried(work) => format!("Known from the earlier run: {}", work.sentence),
            RunEvent::PlanChecked { check, holds } => {
                let text = self.program.plan.checks.get(*check as usize).map_or("", |check| &check.text);
                format!("{}: {text}", if *holds { "This holds" } else { "This does not hold" })
            }
            RunEvent::RunWaiting { waits } => {
                format!("The run waits. {}", waits.first().map_or("", |wait| &wait.message))
            }
            RunEvent::RunApproved { approval, .. } => {
                let held = self.authority.held.iter().find(|held| held.approval.id == *approval);
                format!("{} signed what the run waited for.", held.map_or("Someone", |held| &held.by))
            }
            RunEvent::StopRequested { stop: Stop::Cancel, by } => format!("{by} asked to cancel the run."),
            RunEvent::StopRequested { by, .. } => format!("{by} asked to pause the run."),
            RunEvent::RunPaused => "The run paused.".into(),
            RunEvent::RunResumed => "The run went on.".into(),
            RunEvent::RollbackStarted { by, .. } => {
                format!("{} began a rollback.", by.as_deref().unwrap_or("The plan"))
            }
            RunEvent::RunEnded { status, failure } => {
                let cause = failure.as_ref().map_or("", |failure| &failure.message);
                format!("The run ended: {}. {cause}", self.log.state.ending(*status).label())
                    .trim_end()
                    .into()
            }
            RunEvent::OutcomeChecked(check) => check
                .misfit
                .clone()
                .unwrap_or("The outcome was worked out again, and is covered by what was signed.".into()),
            RunEvent::FailuresDismissed { by } => format!("{by} dismissed the failures."),
            RunEvent::RunContinued { by_run } => format!("The run {by_run} took this one's work over."),
            _ => "Something was recorded that this version of Countersign cannot put into words.".into(),
        }
    }
}
