//! A run's summary for whoever must answer for it.

use super::departures::said;
use crate::authority::approvals::Held;
use crate::runs::executor::Session;
use crate::runs::{StepStatus, StepView};
use countersign_model::assess::{Reversal, StepKind};
use countersign_model::plan::CheckKind;
use countersign_model::run::{Answered, Progress};
use countersign_model::signed::{Carry, Grant};
use countersign_model::words;
use serde::Serialize;
use specta::Type;

/// Four lists of sentences.
#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct Audit {
    /// What was approved, and by whom.
    pub approved: Vec<String>,
    pub done: Vec<String>,
    pub checked: Vec<String>,
    /// Where the run was not simply the approved plan, once through.
    pub differed: Vec<String>,
}

impl Session<'_> {
    pub(crate) fn audit(&self, steps: &[StepView], not_undone: &[String]) -> Audit {
        let state = &self.log.state;
        let mut audit = Audit {
            approved: self.authority.approvals().map(|held| self.approved(held)).collect(),
            ..Audit::default()
        };
        if audit.approved.is_empty() {
            audit.approved.push("The plan only reads, so it needed no approval.".into());
        }
        for (index, step) in steps.iter().enumerate() {
            let forms = state.forms.iter().filter(|(_, form)| form.step == step.id);
            audit.done.extend(forms.map(|(_, Answered { by, summary, .. })| {
                format!("Step {}: {by} answered “{}”. {summary}", step.number, step.title)
                    .trim_end()
                    .to_owned()
            }));
            if let Some(fan) = self.program.fan_of(index) {
                self.audit_repeated(fan, index, step, &mut audit);
                continue;
            }
            audit.checked.extend(verdict(step));
            if step.kind == StepKind::Phase {
                continue;
            }
            let (work, number) = (state.work(&step.id), &step.number);
            match &step.settled {
                _ if !work.happened || step.kept_from.is_some() => {}
                None if self.program.step(index).asks() => {
                    audit
                        .done
                        .push(format!("Step {number}: there was nothing to decide, so nobody was asked."));
                }
                Some(_) if self.program.step(index).asks() => {}
                Some(settled) if step.kind == StepKind::Manual => {
                    let note = if settled.note.is_empty() {
                        String::new()
                    } else {
                        format!(" (“{}”)", settled.note)
                    };
                    let deed =
                        if settled.reported { "reported, unobserved, that it did" } else { "ticked off" };
                    audit.done.push(format!("Step {number}: {} {deed} “{}”{note}", settled.by, step.title));
                }
                _ => audit.done.push(format!("Step {number}: {}", step.sentence)),
            }
            let chosen =
                state.parts(&step.id).filter(|(target, track)| !target.is_model_turn() && track.happened);
            let calls = chosen.filter_map(|(_, track)| track.call.as_ref());
            audit
                .done
                .extend(calls.map(|call| format!("Step {number}, chosen by the model: {}", call.sentence)));
            let written = self.program.step(index);
            if let Some(check) =
                written.check.as_ref().filter(|_| work.happened && work.output.is_some() && !work.result_lost)
            {
                let verdict = if work.progress == Progress::Done { "held" } else { "did not hold" };
                audit.checked.push(format!(
                    "Step {number}'s check {verdict}: {}",
                    written.expect.as_ref().unwrap_or(check)
                ));
            }
            audit.differed.extend(
                differences(step).into_iter().map(|difference| format!("Step {number} {difference}")),
            );
            audit.differed.extend(self.reversals(index));
        }
        audit.differed.extend(self.departures());
        for (position, check) in (0..).zip(&self.program.plan.checks) {
            let kind = if check.kind == CheckKind::Assumption { "An assumption" } else { "A validation" };
            let verdict =
                state.checks.get(&position).map(|holds| if *holds { "held" } else { "did not hold" });
            audit.checked.extend(verdict.map(|verdict| format!("{kind} {verdict}: {}", check.text)));
        }
        let not_reached =
            steps.iter().filter(|it| it.status == StepStatus::Pending && it.kind != StepKind::Phase).count();
        if state.status.has_ended() && not_reached > 0 {
            audit
                .differed
                .push(format!("The run ended with {} not done.", words::count(not_reached, "step")));
        }
        audit.differed.extend(not_undone.iter().map(|work| format!("Not undone. {work}")));
        audit
    }

    /// A line for all the packets. The report has each of them.
    fn audit_repeated(&self, fan: usize, index: usize, step: &StepView, audit: &mut Audit) {
        let (number, items) = (&step.number, |count: u32| words::count(count as usize, "item"));
        let Some(state) = self.fan(fan) else {
            let lines = differences(step).into_iter().filter(|_| index == fan);
            return audit.differed.extend(lines.map(|difference| format!("Step {number} {difference}")));
        };
        let counts = state.counts;
        // An item that was paid counts, although the run never came to its other steps.
        let open = (1..=counts.total).flat_map(|packet| state.targets_of(packet));
        let open = open
            .filter(|it| it.step == step.id && it.part == 0 && !it.undo)
            .map(|it| self.log.state.track(it));
        let (mut times, mut unknown) = (state.happened.get(&step.id).copied().unwrap_or(0), 0);
        for track in open.filter(|track| track.call.is_some()) {
            times += u32::from(track.happened && track.kept_from.is_none());
            unknown += u32::from(track.progress == Progress::Unknown);
        }
        audit
            .done
            .extend((times > 0).then(|| format!("Step {number}, for {}: {}", items(times), step.sentence)));
        audit.differed.extend(
            (unknown > 0).then(|| format!("Step {number} has an unknown outcome for {}.", items(unknown))),
        );
        if self.program.step(index).verify.is_some() && counts.done > 0 {
            audit.checked.push(format!("Step {number} was verified for the items that are done."));
        }
        let has_ended = self.log.state.status.has_ended();
        let is_unknown = |packet: &u32| {
            let mut targets = state.targets_of(*packet).iter().filter(|it| it.part == 0 && !it.undo);
            targets.any(|it| self.log.state.track(it).progress == Progress::Unknown)
        };
        let unfinished = counts.open - (1..=counts.total).filter(is_unknown).count() as u32;
        let others = [
            (counts.failed, "failed for"),
            (counts.left_out, "was left out by the approver for"),
            (counts.skipped, "was skipped for"),
            (counts.kept, "was taken over from an earlier run, and not done again, for"),
            (if has_ended { unfinished } else { 0 }, "was not finished for"),
        ];
        let others = others.into_iter().filter(|(count, _)| *count > 0 && index == fan);
        audit
            .differed
            .extend(others.map(|(count, words)| format!("Step {number} {words} {}.", items(count))));
        audit.differed.extend(self.reversals(index));
    }

    fn approved(&self, held: &Held) -> String {
        let approval = &held.approval;
        let mut parts = Vec::new();
        match (&approval.run, &approval.terms) {
            (None, Some(terms)) => {
                let some =
                    terms.scope.as_ref().map(|scope| format!("{} of ", words::count(scope.len(), "step")));
                let runs = words::count(terms.runs as usize, "run");
                parts.push(format!("{}version {}, for {runs}", some.unwrap_or_default(), approval.version));
                if terms.earlier.as_ref().is_some_and(|(_, carry)| *carry == Carry::StartOver) {
                    parts.push("doing an earlier run's work again".into());
                }
            }
            _ if approval.grants.contains(&Grant::Rollback) => parts.push("the rollback".into()),
            (_, Some(_)) => parts.push("the rest of the run".into()),
            (_, None) => {}
        }
        let number = |id: &str| self.program.outline.node(id).map_or("", |node| &node.number);
        let (mut values, mut items, mut left_out) = (0, 0, 0);
        for grant in approval.grants.iter().filter(|_| !approval.grants.contains(&Grant::Rollback)) {
            match grant {
                Grant::ApprovalPoint { step } => {
                    parts.push(format!("the approval point at step {}", number(step)))
                }
                Grant::Repeat { packet: 1.., .. } => {}
                Grant::Values { target, .. } if target.packet > 0 => items += 1,
                Grant::LeftOut { .. } => left_out += 1,
                Grant::Repeat { step, .. } => parts.push(format!("doing step {} again", number(step))),
                Grant::Source { step, .. } => {
                    parts.push(format!("the changed data of step {}", number(step)))
                }
                Grant::Code { files } => parts
                    .push(format!("the code in {}", files.keys().cloned().collect::<Vec<_>>().join(", "))),
                Grant::Overwrite { path, .. } => {
                    parts.push(format!("going ahead without a later change to {path}"))
                }
                Grant::Assumption { .. } => parts.push("going on after a failed assumption".into()),
                Grant::Outcome(signed) => {
                    let concerns = words::count(signed.concerns.len(), "concern");
                    let despite =
                        (!signed.concerns.is_empty()).then(|| format!(", acknowledging {concerns}"));
                    parts.push(format!("its outcome{}", despite.unwrap_or_default()));
                    left_out += signed.left_out.len();
                }
                Grant::Bounds(bounds) => {
                    parts.push(format!("any outcome within bounds ({})", bounds.in_words()))
                }
                Grant::Values { .. } => values += 1,
                Grant::Rollback => {}
            }
        }
        parts.extend((values > 0).then(|| format!("the real values of {}", words::count(values, "step"))));
        parts.extend((items > 0).then(|| format!("a batch of {}", words::count(items, "item"))));
        parts.extend((left_out > 0).then(|| format!("leaving out {}", words::count(left_out, "item"))));
        let when =
            held.signed_at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %b %Y at %H:%M %Z");
        let withdrawn = if held.withdrawn { " It was withdrawn later." } else { "" };
        format!("{} approved {}, on {when}.{withdrawn}", held.by, parts.join(" and "))
    }
}

fn verdict(step: &StepView) -> Option<String> {
    match step.verification.first()?.status {
        StepStatus::Completed => Some(format!("Step {}'s finding was verified.", step.number)),
        StepStatus::Failed => Some(format!("Step {}'s finding did not pass its verification.", step.number)),
        _ => None,
    }
}

fn differences(step: &StepView) -> Vec<String> {
    let mut found = Vec::new();
    if step.attempts > 1 {
        found.push(format!("took {} tries.", step.attempts));
    }
    if step.kept_from.is_some() && step.reversal != Reversal::NotNeeded {
        found.push("was taken over from an earlier run, and not done again.".into());
    }
    if let Some(settled) = step.settled.as_ref().filter(|_| step.kind == StepKind::Tool) {
        found.push(format!("needed a person's word, and {} said {}.", settled.by, said(settled.answer)));
    }
    let cause = step.failure.as_ref().map_or("", |failure| &failure.message);
    found.extend(match step.status {
        StepStatus::Failed => Some(format!("failed. {cause}")),
        StepStatus::Skipped => {
            Some(format!("was skipped. {} {cause}", step.reason.as_deref().unwrap_or("")).trim().into())
        }
        StepStatus::OutcomeUnknown => Some("has an unknown outcome.".into()),
        StepStatus::Undone => Some("was undone.".into()),
        StepStatus::UndoFailed => Some(format!("could not be undone. {cause}")),
        _ => None,
    });
    found
}
