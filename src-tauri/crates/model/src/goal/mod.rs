//! A goal says what must become true, within which bounds, and how anyone can tell.

mod coach;
mod rules;

pub use coach::{Coaching, Gap, GoalPart, coach};
pub use rules::{Enforcement, Rule};

use crate::plan::{Args, Budget, Money, Plan, Span, Step};
use crate::run::Usage;
use crate::template::{blank_search, doubtful_number};
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub objective: String,
    pub scope: String,
    pub done_condition: Check,
    /// For all of its planning and all of its runs together.
    pub budget: Budget,
    pub checkpoints: Vec<Check>,
    pub validation: Vec<Check>,
    /// In a person's words. Each is read as a [`Rule`].
    pub forbidden_actions: Vec<String>,
    pub approval_required_for: Vec<String>,
    pub source_materials: Vec<String>,
    /// Names, or patterns such as `file.*`. With none, every tool is allowed.
    pub allowed_tools: Vec<String>,
    /// Markdown plans to carry out in order, before a planner is asked.
    pub plans: Vec<String>,
    /// Where the owner keeps notes of their own. Countersign's log is in its record.
    pub progress_log_ref: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum GoalStatus {
    Active,
    Paused,
    Completed,
    Blocked,
    Cancelled,
}

impl GoalStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Cancelled)
    }
}

/// A statement, and how to find out whether it holds. Without `check`, only a person can say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub text: String,
    pub reads: Vec<Read>,
    /// It sees each read as `steps.ID.output`, and the last one as `output`.
    pub check: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Read {
    pub id: String,
    pub tool: String,
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
}

/// The checkpoints that Countersign recognises by name, and that a goal has unless it lists others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Milestone {
    ContextGathered,
    PlanApproved,
    FirstSafeArtifact,
    ValidationPassed,
    FinalReview,
}

const MILESTONES: [(Milestone, &str); 5] = [
    (Milestone::ContextGathered, "Context gathered"),
    (Milestone::PlanApproved, "Plan approved"),
    (Milestone::FirstSafeArtifact, "First safe artifact"),
    (Milestone::ValidationPassed, "Validation passed"),
    (Milestone::FinalReview, "Final review"),
];

impl Check {
    pub fn in_words(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn milestone(&self) -> Option<Milestone> {
        let named = MILESTONES.iter().find(|(_, name)| name.eq_ignore_ascii_case(self.text.trim()));
        named.map(|(milestone, _)| *milestone).filter(|_| self.check.is_none())
    }

    /// Why its answer would mean nothing.
    pub fn flaw(&self) -> Option<String> {
        let check = self.check.as_deref()?;
        blank_search(check).or_else(|| doubtful_number(check, true))
    }

    /// The reads as a plan, so that they are validated and assessed like one.
    fn as_plan(&self) -> Plan {
        let mut steps: Vec<Step> = Vec::new();
        for Read { id, tool, with } in self.reads.iter().cloned() {
            let needs = steps.last().map(|before| before.id.clone()).into_iter().collect();
            steps.push(Step { title: id.clone(), id, tool: Some(tool), with, needs, ..Step::default() });
        }
        if let Some(last) = steps.last_mut() {
            last.check.clone_from(&self.check);
        }
        Plan { title: "Check".into(), steps, ..Plan::default() }
    }
}

impl Goal {
    /// A goal with nothing but the usual checkpoints.
    pub fn blank() -> Self {
        Self { checkpoints: MILESTONES.map(|(_, name)| Check::in_words(name)).into(), ..Self::default() }
    }

    /// The objective's first line.
    pub fn title(&self) -> String {
        let line = self.objective.trim().lines().next().unwrap_or_default().trim_end_matches('.');
        match line.char_indices().nth(120) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.into(),
        }
    }

    /// What is left of the budget.
    pub fn left(&self, used: Usage) -> Budget {
        let Budget { max_steps, max_cost, max_wall_time } = self.budget;
        Budget {
            max_steps: max_steps.map(|most| most.saturating_sub(used.steps)),
            max_cost: max_cost.map(|most| Money((most.0 - used.cost.0).max(0.into()))),
            max_wall_time: max_wall_time
                .map(|it| Span::from_millis(it.millis().saturating_sub(used.time.millis()))),
        }
    }

    /// Says which part of the budget is used up, if one is. A cost limit of 0 allows what is free.
    pub fn used_up(&self, used: Usage) -> Option<String> {
        let Budget { max_steps, max_cost, max_wall_time } = self.budget;
        let steps = max_steps.filter(|most| used.steps >= *most).map(|most| format!("steps ({most})"));
        let cost = max_cost.filter(|most| used.cost >= *most && used.cost > Money::default());
        let time =
            max_wall_time.filter(|most| used.time >= *most).map(|most| format!("time ({})", most.in_words()));
        let which = steps.or(cost.map(|most| format!("cost ({most})"))).or(time)?;
        Some(format!("The goal's budget for {which} is used up."))
    }
}

pub fn total(usages: impl IntoIterator<Item = Usage>) -> Usage {
    usages.into_iter().fold(Usage::default(), |sum, one| Usage {
        steps: sum.steps.saturating_add(one.steps),
        cost: sum.cost + one.cost,
        time: Span::from_millis(sum.time.millis().saturating_add(one.time.millis())),
    })
}
