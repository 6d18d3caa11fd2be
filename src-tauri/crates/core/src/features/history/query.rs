//! Which runs are meant, and the SQL that finds them.

use super::story::millis;
use crate::Result;
use crate::record::search::Search;
use crate::record::{self, Db, word};
use countersign_model::id::{GoalId, PlanId};
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Risk;
use countersign_model::run::RunStatus;
use jiff::Timestamp;
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};
use specta::Type;

const DAY_MS: i64 = 86_400_000;

pub(super) mod tag {
    pub(in crate::features::history) const TOOL: &str = "tool";
    pub(in crate::features::history) const APPROVER: &str = "approver";
    pub(in crate::features::history) const GOAL: &str = "goal";
    pub(in crate::features::history) const FAILED_STEP: &str = "failed_step";

    /// A tag in the column of all of a run's. JSON has no line breaks, so no tag is found inside another.
    pub(in crate::features::history) fn line(kind: &str, value: &str) -> String {
        format!("\n{kind}{}", serde_json::Value::from(value))
    }
}

/// A run must fit all that is given. Every range includes its start and leaves out its end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(default)]
#[non_exhaustive]
pub struct RunQuery {
    /// Words and "quoted phrases" in the run's steps, inputs, outputs and errors.
    pub search: String,
    pub plan: Option<PlanId>,
    pub version: Option<u32>,
    pub goal: Option<GoalId>,
    /// Any of these.
    pub status: Vec<RunStatus>,
    pub risk: Vec<Risk>,
    pub tool: Option<String>,
    pub approver: Option<String>,
    /// A step that failed at least once.
    pub failed_step: Option<StepRef>,
    #[specta(type = Option<String>)]
    pub since: Option<Timestamp>,
    #[specta(type = Option<String>)]
    pub until: Option<Timestamp>,
    /// Counts back from now, also in a saved view.
    pub last_days: Option<u32>,
    pub min_duration: Option<Span>,
    pub max_duration: Option<Span>,
    pub min_cost: Option<Money>,
    pub max_cost: Option<Money>,
    pub min_approval_time: Option<Span>,
    pub max_approval_time: Option<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct StepRef {
    pub plan: PlanId,
    pub step: String,
}

impl StepRef {
    pub(super) fn tag(&self) -> String {
        format!("{}/{}", self.plan, self.step)
    }
}

/// Conditions that must all hold, with the values of their `?`s in order.
#[derive(Default)]
pub(super) struct Conditions {
    parts: Vec<String>,
    pub values: Vec<Value>,
}

impl Conditions {
    /// Adds nothing without a value.
    pub(super) fn add(&mut self, sql: impl Into<String>, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.parts.push(sql.into());
            self.values.push(value.into());
        }
    }

    pub(super) fn any_of(&mut self, column: &str, choices: &[impl Serialize]) -> Result<()> {
        if !choices.is_empty() {
            self.parts.push(format!("{column} IN ({})", vec!["?"; choices.len()].join(", ")));
            for choice in choices {
                self.values.push(word(choice)?.into());
            }
        }
        Ok(())
    }

    pub(super) fn nest(&mut self, sql: String, values: Vec<Value>) {
        self.parts.push(sql);
        self.values.extend(values);
    }

    pub(super) fn sql(&self) -> String {
        if self.parts.is_empty() { "1".into() } else { self.parts.join(" AND ") }
    }
}

/// The rows of `facts f` that fit.
pub(super) struct Selection {
    tables: &'static str,
    /// The column by which the leading table gives its rows in the order of time, without sorting.
    pub key: &'static str,
    pub conditions: Conditions,
}

impl Selection {
    pub(super) fn sql(&self) -> String {
        format!("FROM {} WHERE {}", self.tables, self.conditions.sql())
    }
}

impl RunQuery {
    pub(super) fn start(&self, now: Timestamp) -> Option<Timestamp> {
        let back = |days| record::time(now.as_millisecond() - i64::from(days) * DAY_MS);
        self.since.max(self.last_days.map(back))
    }

    pub(super) fn selection(&self, index: &Db) -> Result<Selection> {
        self.select(index, self.plan.is_none())
    }

    /// For reading all that fit. Going by way of a tag that most runs have takes longer than testing every run.
    pub(super) fn selection_in_one_pass(&self, index: &Db) -> Result<Selection> {
        self.select(index, false)
    }

    fn select(&self, index: &Db, by_tag: bool) -> Result<Selection> {
        let tags = [
            (tag::FAILED_STEP, self.failed_step.as_ref().map(StepRef::tag)),
            (tag::GOAL, self.goal.clone().map(String::from)),
            (tag::APPROVER, self.approver.clone()),
            (tag::TOOL, self.tool.clone()),
        ];
        let mut tags = tags.into_iter().filter(|(_, value)| value.is_some());
        let mut all = Conditions::default();
        let (tables, key) = if let Some(search) = Search::parse(&self.search)? {
            all.add("search MATCH ?", Some(search.expression(index, "vocabulary")?));
            ("search CROSS JOIN facts f ON f.key = search.rowid", "search.rowid")
        } else if let Some((kind, value)) = by_tag.then(|| tags.next()).flatten() {
            all.add(format!("t.kind = '{kind}' AND t.value = ?"), value);
            ("tags t CROSS JOIN facts f ON f.key = t.key", "t.key")
        } else if self.plan.is_some() {
            ("facts f INDEXED BY facts_by_plan", "f.key")
        } else {
            ("facts f", "f.key")
        };
        for (kind, value) in tags {
            all.add("instr(f.tags, ?)", value.map(|value| tag::line(kind, &value)));
        }
        all.add("f.plan = ?", self.plan.clone().map(String::from));
        all.add("f.version = ?", self.version);
        all.any_of("f.status", &self.status)?;
        all.any_of("f.risk", &self.risk)?;
        all.add(format!("{key} >= ?"), self.start(index.now()).map(Timestamp::as_microsecond));
        all.add(format!("{key} < ?"), self.until.map(Timestamp::as_microsecond));
        all.add("f.duration >= ?", self.min_duration.map(millis));
        all.add("f.duration < ?", self.max_duration.map(millis));
        all.add("f.approval_time >= ?", self.min_approval_time.map(millis));
        all.add("f.approval_time < ?", self.max_approval_time.map(millis));
        for (test, cost) in [(">=", self.min_cost), ("<", self.max_cost)] {
            let sql = format!("CAST(coalesce(f.cost, 0) AS REAL) {test} CAST(? AS REAL)");
            all.add(sql, cost.map(|cost| cost.to_string()));
        }
        Ok(Selection { tables, key, conditions: all })
    }
}
