//! How a run really ended. It follows from the run's events, so it holds for those of every release.

use super::{Failure, Progress, RunState, RunStatus, Target, Track};
use crate::risk::Effect;

impl RunState {
    /// What coming to this end means, given all that has happened.
    pub fn ending(&self, reached: RunStatus) -> RunStatus {
        match reached {
            RunStatus::Completed if self.failures_passed().is_some() => RunStatus::FinishedWithFailures,
            RunStatus::RolledBack if self.has_work_standing() => RunStatus::PartlyRolledBack,
            other => other,
        }
    }

    /// Whether it ended with something wrong that no person, and no later run, has dealt with.
    pub fn needs_attention(&self) -> bool {
        let is_left_wrong = match self.status {
            RunStatus::FinishedWithFailures | RunStatus::PartlyRolledBack => true,
            // A schedule or a goal reports that of its own runs.
            RunStatus::Failed if self.stopped_at_a_step() => {
                self.start.slot.is_none() && self.start.goal.is_none()
            }
            RunStatus::Failed => true,
            _ => false,
        };
        is_left_wrong && !self.failures_seen && self.continued_by.is_none()
    }

    /// Whether a failed step ended it, and neither an item nor a rollback.
    fn stopped_at_a_step(&self) -> bool {
        self.status == RunStatus::Failed && !self.rolling_back && !self.has_failed_packets()
    }

    /// The failed items, and the failed steps that the run went on without, in one sentence.
    pub fn failures_passed(&self) -> Option<Failure> {
        let (mut failed, mut total, mut causes) = (0, 0, Vec::new());
        for fan in self.fans().filter(|fan| fan.counts.failed > 0) {
            (failed, total) = (failed + fan.counts.failed, total + fan.counts.total);
            causes.extend(fan.failed.first().map(|target| self.track(target)));
        }
        let skipped = self.tracks().into_iter().filter(|(target, track)| {
            target.packet == 0 && !target.undo && track.progress == Progress::Skipped
        });
        let steps: Vec<&Track> = skipped
            .map(|(target, track)| match self.track(&Target { part: Target::VERIFY, ..target.clone() }) {
                verification if verification.progress == Progress::Failed => verification,
                _ => track,
            })
            .filter(|track| track.failure.is_some())
            .collect();
        let items = match failed {
            0 => None,
            1 if total == 1 => Some("The only item failed.".into()),
            _ if failed == total => Some(format!("All {total} items failed.")),
            _ => Some(format!("{failed} of {total} items failed.")),
        };
        let passed = match steps.len() {
            0 => None,
            1 => Some("1 step failed, and the run went on without it.".into()),
            count => Some(format!("{count} steps failed, and the run went on without them.")),
        };
        let message = items.into_iter().chain(passed).reduce(|items, steps| format!("{items} {steps}"))?;
        let lead = if failed as usize + steps.len() > 1 { "The first cause" } else { "The cause" };
        let first = causes.into_iter().chain(steps).min_by_key(|track| track.position);
        let cause =
            first.and_then(|track| track.failure.as_ref()).map(|it| format!("{lead}: {}", it.message));
        Some(Failure::new(message, cause.unwrap_or_default()))
    }

    /// Whether something that the run did, or may have done, has not been undone.
    fn has_work_standing(&self) -> bool {
        let stands = |(target, work): (&Target, &Track)| {
            let is_by_model =
                || target.part == 0 && self.parts_in(&target.step, target.packet).next().is_some();
            let has_effect = match &work.call {
                Some(call) => call.effect != Effect::Read && !is_by_model(),
                // A person's step, and not a phase.
                None => work.settled.is_some() || work.kept_from.is_some(),
            };
            !target.undo
                && target.is_work()
                && has_effect
                && (work.happened || matches!(work.progress, Progress::Unknown | Progress::Running))
                && self.track(&target.reversed()).progress != Progress::Done
        };
        self.tracks().into_iter().any(stands) || self.earlier.left().any(|work| !work.is_read())
    }
}
