//! The goal's reports. They are worked out from its record, not written by a worker.

use super::log::Event;
use super::{Finding, Holds, State};
use crate::Result;
use crate::home::Home;
use crate::plans::PlanHistory;
use crate::record::Tx;
use crate::runs::{RunView, StepStatus, StepView};
use countersign_model::assess::{Assessment, Reversal, StepAssessment, StepKind, assess};
use countersign_model::goal::{Milestone, coach};
use countersign_model::id::RunId;
use countersign_model::plan::Args;
use countersign_model::run::Usage;
use serde::{Deserialize, Serialize};
use specta::Type;

const MOST_STEPS_NAMED: usize = 8;

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Which of the goal's checkpoints this reaches. There is also a report after every round.
    pub name: Option<String>,
    pub done: String,
    pub evidence: Vec<String>,
    pub remains: Vec<String>,
    pub risks: Vec<String>,
    pub next_action: String,
    pub run: Option<RunId>,
}

impl Checkpoint {
    pub(super) fn new(done: impl Into<String>, evidence: impl IntoIterator<Item = String>) -> Self {
        Self { done: done.into(), evidence: evidence.into_iter().collect(), ..Self::default() }
    }

    /// In the plan's words. The real values stay with the run, where they can be erased.
    fn of_run(run: &RunView, plan: &Assessment) -> Self {
        let is_done = |step: &&StepAssessment| {
            run.steps.iter().any(|it| it.id == step.id && it.status == StepStatus::Completed)
        };
        let done = || plan.steps.iter().filter(|step| step.kind != StepKind::Phase).filter(is_done);
        let changes = done().filter(|step| step.reversal != Reversal::NotNeeded);
        let reads = done().filter(|step| step.reversal == Reversal::NotNeeded);
        let lasting = done().filter(|step| step.reversal == Reversal::Impossible).take(MOST_STEPS_NAMED);
        let evidence = changes
            .chain(reads)
            .take(MOST_STEPS_NAMED)
            .map(|it| format!("Step {}: {}.", it.number, it.sentence));
        Self {
            run: Some(run.run.clone()),
            risks: lasting.map(|step| format!("This cannot be undone: {}.", step.sentence)).collect(),
            ..Self::new(format!("Ran “{}”: {}.", run.title, run.status.label()), evidence)
        }
    }
}

impl State {
    pub(super) fn has_reached(&self, name: &str) -> bool {
        self.checkpoints.iter().any(|checkpoint| checkpoint.name.as_deref() == Some(name))
    }

    /// The goal's name for the milestone, if it has it and has not reached it.
    pub(super) fn open_milestone(&self, milestone: Milestone) -> Option<String> {
        let mut listed = self.goal.checkpoints.iter().filter(|it| it.milestone() == Some(milestone));
        listed.find(|it| !self.has_reached(&it.text)).map(|it| it.text.clone())
    }

    pub(super) fn reach(&mut self, home: &Home, tx: &Tx, at: Milestone, report: Checkpoint) -> Result<()> {
        match self.open_milestone(at) {
            Some(name) => self.report(home, tx, Checkpoint { name: Some(name), ..report }),
            None => Ok(()),
        }
    }

    /// Reports on the round that has just ended, if one has, and on each checkpoint that the findings reach.
    pub(super) fn report_findings(&mut self, home: &Home, tx: &Tx, run: Option<&RunView>) -> Result<()> {
        let Some(findings) = self.findings.clone() else { return Ok(()) };
        let validated = || findings.validation.iter().filter(|it| it.holds != Holds::ForAPerson);
        if let Some(run) = run {
            let plan = PlanHistory::load(tx, &run.plan)?.content(tx, run.version)?;
            let mut report = Checkpoint::of_run(run, &assess(&plan, &Args::new(), &home.toolbox(tx)?));
            report.evidence.extend(validated().filter(|it| it.holds != Holds::NotYet).map(Finding::in_words));
            let mut names = Vec::new();
            if self.failures == 0 {
                let has_changed = |it: &StepView| it.reversal != Reversal::NotNeeded;
                names.extend(
                    self.open_milestone(Milestone::FirstSafeArtifact)
                        .filter(|_| run.steps.iter().any(has_changed)),
                );
                let mut own =
                    self.goal.checkpoints.iter().filter(|it| it.check.is_none() && it.milestone().is_none());
                names.extend(own.find(|it| !self.has_reached(&it.text)).map(|it| it.text.clone()));
            }
            let names = if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() };
            names
                .into_iter()
                .try_for_each(|name| self.report(home, tx, Checkpoint { name, ..report.clone() }))?;
        }
        for finding in findings.checkpoints.iter().filter(|finding| finding.holds == Holds::Yes) {
            let report = Checkpoint::new("Its check holds.", [finding.in_words()]);
            self.report(home, tx, Checkpoint { name: Some(finding.text.clone()), ..report })?;
        }
        if validated().count() > 0 && validated().all(|finding| finding.holds == Holds::Yes) {
            let report = Checkpoint::new(
                "Every validation that has a check holds.",
                validated().map(Finding::in_words),
            );
            self.reach(home, tx, Milestone::ValidationPassed, report)?;
        }
        Ok(())
    }

    /// Adds what remains, the risks and the next action, and records the report.
    fn report(&mut self, home: &Home, tx: &Tx, mut report: Checkpoint) -> Result<()> {
        if !self.status().has_ended() {
            let coaching = coach(&self.goal, &home.toolbox(tx)?);
            let left: Vec<&String> = self.plans_left().collect();
            let titles = self.goal.plans.iter().zip(&coaching.plans).filter(|(text, _)| left.contains(text));
            let plans: Vec<String> = titles.map(|(_, title)| format!("Carry out “{title}”.")).collect();
            let open: Vec<String> = match &self.findings {
                Some(findings) => {
                    findings.all().filter(|it| it.holds != Holds::Yes).map(|it| it.text.clone()).collect()
                }
                None => vec![self.goal.title()],
            };
            report.next_action = match (self.round(), plans.first()) {
                (Some(_), _) => "Finish the run, and validate what it did.".into(),
                _ if self.findings.is_none() => "Check whether the goal is already met.".into(),
                _ if open.is_empty() => "Close the goal.".into(),
                (_, Some(next)) => next.clone(),
                _ if self.is_up_for_review() => "Ask a person whether it is done.".into(),
                _ => "Plan the next round.".into(),
            };
            report.remains = plans.into_iter().filter(|_| !open.is_empty()).chain(open.clone()).collect();
            let rules = self.goal.forbidden_actions.iter().zip(&coaching.forbidden_actions);
            let loose = rules.filter(|(_, rule)| !rule.enforceable);
            report.risks.extend(loose.map(|(text, _)| format!("Nothing enforces the ban on “{text}”.")));
            report.risks.extend(self.findings.as_ref().and_then(|it| it.failing()).map(Finding::in_words));
            report.risks.extend(self.last_failure().cloned());
            if self.goal.used_up(with_margin(self.used(tx, None)?)).is_some() {
                report.risks.push("At least four fifths of the budget are used.".into());
            }
        } else {
            report.next_action = "None.".into();
        }
        self.append(tx, Event::Checkpoint(report))
    }
}

/// A quarter more.
fn with_margin(mut used: Usage) -> Usage {
    used.steps = used.steps.saturating_add(used.steps / 4);
    used.cost.0 = used.cost.0.saturating_add(used.cost.0 / rust_decimal::Decimal::from(4));
    used.time = used.time.duration().mul_f64(1.25).into();
    used
}
