//! Reports a run while it works.

use crate::output::tell;
use countersign_core::runs::{Report, RunView};
use countersign_model::run::{AfterFailure, PacketEnd, RunEvent};
use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Words,
    /// Standard output is kept for the result. A terminal still sees progress.
    Json,
    Events,
}

pub struct Progress {
    mode: Mode,
    /// Each step's "[2/5] Title", and how many of its items have failed.
    labels: HashMap<String, (String, Cell<u32>)>,
}

impl Progress {
    /// `view` is only called if there is someone to tell.
    pub fn new(mode: Mode, view: impl FnOnce() -> Option<RunView>) -> Self {
        let is_watched = mode == Mode::Words || (mode == Mode::Json && io::stderr().is_terminal());
        let Some(view) = is_watched.then(view).flatten() else {
            return Self { mode, labels: HashMap::new() };
        };
        tell(&format!("{}: {}, version {}", view.run, view.title, view.version));
        let total = view.steps.len();
        let labels = (1..).zip(view.steps).map(|(at, step)| {
            let failed = Cell::new(step.packets.map_or(0, |counts| counts.failed));
            (step.id, (format!("[{at}/{total}] {}", step.title), failed))
        });
        Self { mode, labels: labels.collect() }
    }

    pub fn report(&self, report: &Report) {
        if self.mode == Mode::Events {
            // A reader that has gone away must not interrupt the run.
            let _ = serde_json::to_string(report).map(|line| writeln!(io::stdout(), "{line}"));
        } else if let RunEvent::PacketEnded { step, end: PacketEnd::Failed, .. } = &report.event
            && let Some((_, failed)) = self.labels.get(step)
        {
            failed.set(failed.get() + 1);
        } else if let Some((step, news)) = news(&report.event)
            && let Some((label, failed)) = self.labels.get(step)
        {
            let has_finished = matches!(&report.event, RunEvent::StepFinished(it) if !it.target.undo);
            tell(&match failed.get() {
                1 if has_finished => format!("{label}: finished, but 1 item failed"),
                count @ 2.. if has_finished => format!("{label}: finished, but {count} items failed"),
                _ => format!("{label}: {news}"),
            });
        }
    }
}

fn news(event: &RunEvent) -> Option<(&str, String)> {
    Some(match event {
        RunEvent::FannedOut(fan) => (&fan.step, format!("{} items", fan.count)),
        RunEvent::PacketEnded { step, packet, end: PacketEnd::Done, .. } => {
            (step, format!("item {packet} done"))
        }
        RunEvent::StepFailed { attempt, failure, .. } if attempt.target.packet > 0 => {
            (&attempt.target.step, format!("item {}: {}", attempt.target.packet, failure.message))
        }
        // A line for each item is enough.
        RunEvent::StepStarted { target, .. } | RunEvent::StepKept { target, .. } if target.packet > 0 => {
            return None;
        }
        RunEvent::StepFinished(attempt) if attempt.target.packet > 0 && !attempt.target.undo => return None,
        RunEvent::StepFinished(attempt) if attempt.target.packet > 0 => {
            (&attempt.target.step, format!("item {} undone", attempt.target.packet))
        }
        RunEvent::StepStarted { target, call } => (&target.step, format!("{} …", call.sentence)),
        RunEvent::StepFinished(attempt) if attempt.target.part == 0 => {
            (&attempt.target.step, if attempt.target.undo { "undone" } else { "done" }.into())
        }
        RunEvent::StepFailed { attempt, failure, next: AfterFailure::RetryAt(at), .. } => {
            (&attempt.target.step, format!("{} Trying again at {at:.0}.", failure.message))
        }
        RunEvent::StepFailed { attempt, failure, .. } => (&attempt.target.step, failure.message.clone()),
        RunEvent::StepSkipped { step, reason, .. } => (step, format!("skipped. {reason}")),
        RunEvent::StepKept { target, .. } => {
            (&target.step, "not sent again: the earlier run did it or tried it".into())
        }
        _ => return None,
    })
}
