//! The flags that choose runs, and those that say how to list them.

use clap::{Args, ValueEnum};
use countersign_core::api::Desk;
use countersign_core::features::history::{RunQuery, StepRef};
use countersign_core::{Code, Error, Result};
use countersign_model::id::{GoalId, PlanId};
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Risk;
use countersign_model::run::RunStatus;
use jiff::{Timestamp, civil, tz::TimeZone};
use serde::de::DeserializeOwned;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Start from this saved view
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    /// Words and "quoted phrases" in the steps, inputs, outputs and errors
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    search: Option<String>,
    /// Only this plan's runs
    #[arg(long)]
    plan: Option<PlanId>,
    /// Only this version's
    #[arg(long, value_name = "N")]
    version: Option<u32>,
    /// Only those that serve this goal
    #[arg(long)]
    goal: Option<GoalId>,
    /// Any of running, waiting, paused, interrupted, completed, finished_with_failures, failed, rolled_back,
    /// partly_rolled_back, cancelled
    #[arg(long, value_name = "STATUS,…", value_delimiter = ',', value_parser = named::<RunStatus>)]
    status: Vec<RunStatus>,
    /// Any of low, medium, high, critical, not_assessed
    #[arg(long, value_name = "RISK,…", value_delimiter = ',', value_parser = named::<Risk>)]
    risk: Vec<Risk>,
    /// Only those that called this tool
    #[arg(long)]
    tool: Option<String>,
    /// Only those that this person signed for
    #[arg(long, value_name = "NAME")]
    approver: Option<String>,
    /// Only those in which the plan's step with this id failed at least once
    #[arg(long, value_name = "ID", requires = "plan")]
    failed_step: Option<String>,
    #[command(flatten)]
    period: Period,
    /// Only those that worked for at least this long
    #[arg(long, value_name = "TIME")]
    min_duration: Option<Span>,
    /// Only those that cost at least this much
    #[arg(long, value_name = "AMOUNT", value_parser = Money::typed)]
    min_cost: Option<Money>,
    /// Only those whose request waited at least this long for its signature
    #[arg(long, value_name = "TIME")]
    min_approval_time: Option<Span>,
}

#[derive(Args)]
pub struct Period {
    /// From this day or time on, such as 2026-11-01 or "2026-11-01 14:00"
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    pub since: Option<Timestamp>,
    /// Up to this time, or to the end of this day
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, true))]
    pub until: Option<Timestamp>,
    /// In the last so many days
    #[arg(long, value_name = "N")]
    pub last_days: Option<u32>,
}

impl Period {
    pub fn check(since: Option<Timestamp>, until: Option<Timestamp>) -> Result<()> {
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            return Err(Error::bad_input(Code::Dates, "--until is not after --since.", "Swap them."));
        }
        Ok(())
    }
}

impl Filters {
    pub fn query(self, desk: &Desk) -> Result<RunQuery> {
        let mut query =
            self.view.map(|name| desk.history().saved_view(&name)).transpose()?.unwrap_or_default();
        let failed_step = self.plan.clone().zip(self.failed_step).map(|(plan, step)| StepRef { plan, step });
        query.failed_step = failed_step.or(query.failed_step);
        query.search = self.search.unwrap_or(query.search);
        query.plan = self.plan.or(query.plan);
        query.version = self.version.or(query.version);
        query.goal = self.goal.or(query.goal);
        query.status = if self.status.is_empty() { query.status } else { self.status };
        query.risk = if self.risk.is_empty() { query.risk } else { self.risk };
        query.tool = self.tool.or(query.tool);
        query.approver = self.approver.or(query.approver);
        query.since = self.period.since.or(query.since);
        query.until = self.period.until.or(query.until);
        query.last_days = self.period.last_days.or(query.last_days);
        query.min_duration = self.min_duration.or(query.min_duration);
        query.min_cost = self.min_cost.or(query.min_cost);
        query.min_approval_time = self.min_approval_time.or(query.min_approval_time);
        Period::check(query.since, query.until)?;
        Ok(query)
    }
}

/// A plain enum by its JSON name, however it is capitalised or joined.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let name = text.trim().to_lowercase().replace([' ', '-'], "_");
    serde_json::from_value(name.into()).map_err(|cause| cause.to_string().replace("variant", "word"))
}

/// Without an offset it is this computer's time.
fn moment(text: &str, is_end: bool) -> Result<Timestamp, String> {
    let text = text.trim();
    let local = || {
        let at: civil::DateTime = text.parse().ok()?;
        let at = if is_end && !text.contains(':') { at.tomorrow().ok()? } else { at };
        TimeZone::system().to_timestamp(at).ok()
    };
    text.parse().ok().or_else(local).ok_or_else(|| "write it like 2026-11-01 or \"2026-11-01 14:00\"".into())
}

#[derive(Args)]
pub struct Listing {
    #[command(flatten)]
    pub writing: Writing,
    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Args)]
pub struct Writing {
    /// At most this many [default: all]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// How to write the list [default: by the ending of --output, or table]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write it to this file, replacing it
    #[arg(long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Xlsx,
    /// JSON Lines
    Jsonl,
}
