//! The charts above the table. Each bar brings the query that shows exactly its runs.

use super::{History, RunQuery, StepRef};
use crate::{Result, record};
use countersign_model::id::PlanId;
use countersign_model::plan::{Money, Span};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, civil};
use rusqlite::{Row, params_from_iter};
use rust_decimal::Decimal;
use serde::Serialize;
use specta::Type;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

const SECOND: u64 = 1000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DURATIONS: [u64; 5] = [SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR];
const APPROVAL_TIMES: [u64; 5] = [MINUTE, 10 * MINUTE, HOUR, 8 * HOUR, 24 * HOUR];
const COSTS_IN_CENTS: [i64; 5] = [1, 10, 100, 1000, 10_000];
/// A chart of fewer periods is filled up with empty ones before them.
const FEWEST_PERIODS: i64 = 12;
const MOST_FAILING_STEPS: usize = 6;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Charts {
    pub runs: u32,
    pub total_cost: Money,
    /// Oldest first, without gaps.
    pub outcomes: Vec<OutcomePeriod>,
    pub duration: Spread<Span>,
    pub cost: Spread<Money>,
    pub approval_time: Spread<Span>,
    pub failing_steps: Vec<FailingStep>,
}

/// The runs that started in an hour, a day, a week, a month or a year of this computer's time zone.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct OutcomePeriod {
    pub label: String,
    pub completed: u32,
    /// Failed, finished with failures, or rolled back.
    pub failed: u32,
    pub cancelled: u32,
    pub unfinished: u32,
    pub query: RunQuery,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Spread<T> {
    pub median: Option<T>,
    pub bars: Vec<ChartBar>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ChartBar {
    pub label: String,
    pub runs: u32,
    pub query: RunQuery,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FailingStep {
    pub title: String,
    pub plan: PlanId,
    /// The runs in which it failed at least once.
    pub runs: u32,
    pub query: RunQuery,
}

#[derive(Clone, Copy)]
enum Outcome {
    Completed,
    Failed,
    Cancelled,
    Unfinished,
}

#[derive(Default)]
struct Tally {
    /// With the start in microseconds.
    outcomes: Vec<(i64, Outcome)>,
    durations: Vec<Span>,
    costs: Vec<Money>,
    approval_times: Vec<Span>,
    failures: HashMap<StepRef, (String, u32)>,
}

impl Tally {
    fn add(&mut self, row: &Row) -> Result<()> {
        let text = |column| row.get_ref(column).ok().and_then(|value| value.as_str().ok());
        let span = |column| Some(Span::from_millis(row.get_ref(column).ok()?.as_i64().ok()?.unsigned_abs()));
        let outcome = match text(1) {
            Some("completed") => Outcome::Completed,
            Some("failed" | "finished_with_failures" | "rolled_back" | "partly_rolled_back") => {
                Outcome::Failed
            }
            Some("cancelled") => Outcome::Cancelled,
            _ => Outcome::Unfinished,
        };
        self.outcomes.push((row.get(0)?, outcome));
        self.durations.extend(span(2));
        self.costs.push(text(3).and_then(|cost| cost.parse().ok()).unwrap_or_default());
        self.approval_times.extend(span(4));
        if let Some((plan, steps)) = text(5).and_then(|failed| failed.split_once('\n')) {
            for (step, title) in serde_json::from_str::<BTreeMap<String, String>>(steps)? {
                self.failures.entry(StepRef { plan: plan.into(), step }).or_insert((title, 0)).1 += 1;
            }
        }
        Ok(())
    }
}

impl History {
    /// All charts of the runs that fit, from one pass over them.
    pub fn charts(&self, query: &RunQuery) -> Result<Charts> {
        self.check_query(query)?;
        let columns = "f.key, f.status, f.duration, f.cost, f.approval_time,
                       iif(f.failed_steps IS NULL, NULL, f.plan || char(10) || f.failed_steps)";
        let tally = self.with_index(|index| {
            let selection = query.selection_in_one_pass(index)?;
            let mut statement = index.prepare(&format!("SELECT {columns} {}", selection.sql()))?;
            let mut rows = statement.query(params_from_iter(&selection.conditions.values))?;
            let mut tally = Tally::default();
            while let Some(row) = rows.next()? {
                tally.add(row)?;
            }
            Ok(tally)
        })?;
        let times = |edges: [u64; 5]| edges.map(Span::from_millis);
        let costs = COSTS_IN_CENTS.map(|cents| Money(Decimal::new(cents, 2).normalize()));
        Ok(Charts {
            runs: count(tally.outcomes.len()),
            total_cost: tally.costs.iter().fold(Money::default(), |sum, cost| sum + *cost),
            outcomes: periods(tally.outcomes, query, self.now()).unwrap_or_default(),
            duration: spread(tally.durations, times(DURATIONS), query, |it| {
                (&mut it.min_duration, &mut it.max_duration)
            }),
            cost: spread(tally.costs, costs, query, |it| (&mut it.min_cost, &mut it.max_cost)),
            approval_time: spread(tally.approval_times, times(APPROVAL_TIMES), query, |it| {
                (&mut it.min_approval_time, &mut it.max_approval_time)
            }),
            failing_steps: failing_steps(tally.failures, query),
        })
    }
}

fn count(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

/// The earlier of two ends, where `None` is no end.
fn sooner<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).min()
}

fn spread<T: Copy + Ord + ToString>(
    mut values: Vec<T>,
    edges: [T; 5],
    query: &RunQuery,
    range: impl Fn(&mut RunQuery) -> (&mut Option<T>, &mut Option<T>),
) -> Spread<T> {
    let mut counts = [0; 6];
    values.iter().for_each(|value| counts[edges.partition_point(|edge| edge <= value)] += 1);
    let bars = counts.into_iter().enumerate().map(|(band, runs)| {
        let (from, below) = (band.checked_sub(1).map(|before| edges[before]), edges.get(band).copied());
        let label = match (from.map(|it| it.to_string()), below.map(|it| it.to_string())) {
            (Some(from), Some(below)) => format!("{from} – {below}"),
            (Some(from), None) => format!("{from} or more"),
            (None, below) => format!("Under {}", below.unwrap_or_default()),
        };
        let mut query = query.clone();
        let (min, max) = range(&mut query);
        (*min, *max) = (from.max(*min), sooner(below, *max));
        ChartBar { label, runs, query }
    });
    let middle = values.len() / 2;
    let median = (!values.is_empty()).then(|| *values.select_nth_unstable(middle).1);
    Spread { median, bars: bars.collect() }
}

fn periods(mut runs: Vec<(i64, Outcome)>, query: &RunQuery, now: Timestamp) -> Option<Vec<OutcomePeriod>> {
    runs.sort_unstable_by_key(|(key, _)| *key);
    let zone = TimeZone::system();
    let local = |key: i64| zone.to_datetime(record::time(key / 1000));
    let (first, last) = (local(runs.first()?.0), local(runs.last()?.0));
    let (day, midnight) = (first.date(), civil::Time::midnight());
    let (start, length, label) = match last.duration_since(first).as_hours() / 24 {
        ..2 => (day.at(first.hour(), 0, 0, 0), 1.hour(), "%-d %b, %H:00"),
        2..62 => (day.to_datetime(midnight), 1.day(), "%a %-d %b"),
        62..400 => {
            let monday = day.saturating_sub(i64::from(day.weekday().to_monday_zero_offset()).days());
            (monday.to_datetime(midnight), 1.week(), "Week of %-d %b %Y")
        }
        400..1900 => (day.first_of_month().to_datetime(midnight), 1.month(), "%b %Y"),
        _ => (day.first_of_year().to_datetime(midnight), 1.year(), "%Y"),
    };
    let spanned = start.series(length).take_while(|period| *period <= last).count() as i64;
    let start = start.saturating_sub(length * (FEWEST_PERIODS - spanned).max(0));
    let moment = |at: civil::DateTime| zone.to_timestamp(at).unwrap_or(Timestamp::MAX);
    let (mut periods, mut rest) = (Vec::new(), runs.as_slice());
    for start in start.series(length) {
        let (since, until) = (moment(start), moment(start.saturating_add(length)));
        let (own, later) = rest.split_at(rest.partition_point(|(key, _)| *key < until.as_microsecond()));
        let mut counts = [0; 4];
        own.iter().for_each(|(_, outcome)| counts[*outcome as usize] += 1);
        let [completed, failed, cancelled, unfinished] = counts;
        let (since, until) = (Some(since).max(query.start(now)), sooner(Some(until), query.until));
        let query = RunQuery { since, until, last_days: None, ..query.clone() };
        let label = start.strftime(label).to_string();
        periods.push(OutcomePeriod { label, completed, failed, cancelled, unfinished, query });
        rest = later;
        if rest.is_empty() {
            break;
        }
    }
    Some(periods)
}

fn failing_steps(failures: HashMap<StepRef, (String, u32)>, query: &RunQuery) -> Vec<FailingStep> {
    let mut failures = Vec::from_iter(failures);
    // Only one failed step can be asked for, so the others' bars could not show exactly their runs.
    failures.retain(|(step, _)| query.failed_step.as_ref().is_none_or(|chosen| chosen == step));
    failures.sort_by_cached_key(|(step, (_, runs))| (Reverse(*runs), step.tag()));
    let steps = failures.into_iter().take(MOST_FAILING_STEPS).map(|(step, (title, runs))| FailingStep {
        title,
        plan: step.plan.clone(),
        runs,
        query: RunQuery { failed_step: Some(step), ..query.clone() },
    });
    steps.collect()
}
