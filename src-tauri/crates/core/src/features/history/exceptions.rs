//! What an auditor asks about first: refusals, unknown outcomes, skipped steps and failed rollbacks.

use super::list::paged;
use super::query::Conditions;
use super::story::{Names, Story, passed_over};
use super::{History, ListedRun, RunQuery};
use crate::record::search::Search;
use crate::record::{Db, events, word};
use crate::runs::executor::{READS, SAMPLES};
use crate::{ErrorKind, Result, plans};
use countersign_model::id::{PlanId, RunId};
use countersign_model::run::{AfterFailure, RunEvent, Target, WaitReason};
use countersign_model::signed::Answer;
use jiff::Timestamp;
use rusqlite::{Connection, params, params_from_iter};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Number;
use std::collections::HashMap;

pub(super) const REFUSALS: &str = "refusal:";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExceptionKind {
    /// The gate let a run not start, not go on, or an agent not make a call.
    Refusal,
    UnknownOutcome,
    Skipped,
    FailedRollback,
    /// An agent read something outside any run. That is ordinary, so it is listed only when asked for.
    Read,
    /// A person sent a sample of an email from the editor.
    Sample,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Exception {
    #[specta(type = String)]
    pub at: Timestamp,
    pub kind: ExceptionKind,
    pub plan: Option<PlanId>,
    pub title: Option<String>,
    pub version: Option<u32>,
    pub run: Option<RunId>,
    /// Its number and title.
    pub step: Option<String>,
    pub message: String,
    /// What a person said about it afterwards.
    pub answer: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FoundExceptions {
    pub rows: Vec<Exception>,
    /// What to pass as `after` for the next page, if there is one.
    #[specta(type = Option<Number>)]
    pub next: Option<i64>,
}

impl Exception {
    pub(super) fn store(&self, index: &Connection, seq: i64, key: Option<i64>) -> Result<()> {
        let (at, kind, row) = (self.at.as_millisecond(), word(self.kind)?, serde_json::to_string(self)?);
        let mut add =
            index.prepare_cached("INSERT OR REPLACE INTO exceptions VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        add.execute(params![seq, key, at, kind, self.plan, self.version, row])?;
        Ok(())
    }
}

/// "Ada said to try again".
pub(super) fn answer_in_words(by: &str, answer: Answer, note: &str) -> String {
    let said = match answer {
        Answer::Done => "marked it as done",
        Answer::Retry => "said to try again",
        Answer::Stop => "stopped the run here",
    };
    if note.is_empty() { format!("{by} {said}.") } else { format!("{by} {said}: “{note}”") }
}

/// Each with the number of its event.
pub(super) fn of_run(row: &ListedRun, story: &Story, names: &Names) -> Vec<(i64, Exception)> {
    use {AfterFailure::*, ExceptionKind::*, WaitReason::*};
    let mut found: Vec<(i64, Exception)> = Vec::new();
    let mut unanswered: HashMap<&Target, usize> = HashMap::new();
    for recorded in &story.events {
        let (kind, step, message) = match &recorded.event {
            RunEvent::StepFailed { attempt, failure, next, .. } => {
                let kind = match (next, attempt.target.undo) {
                    (Unknown, _) => UnknownOutcome,
                    (GiveUp | CheckFailed | Conflict, true) => FailedRollback,
                    _ => continue,
                };
                unanswered.insert(&attempt.target, found.len());
                (kind, names.target(&attempt.target), failure.message.as_str())
            }
            RunEvent::StepSkipped { step, packet, reason } => {
                (Skipped, names.item(step, *packet), reason.as_str())
            }
            RunEvent::PacketEnded { step, packet, end, .. } => match passed_over(*end) {
                Some(why) => (Skipped, names.item(step, *packet), why),
                None => continue,
            },
            RunEvent::RunWaiting { waits } => {
                let refusals = [ApprovalMissing, ApprovalExpired, ApprovalWithdrawn, ApprovalVoided];
                let overruns = [SetupChanged, HigherRisk, BudgetReached, GoalRule];
                let mut waits = waits.iter();
                match waits.find(|it| refusals.contains(&it.reason) || overruns.contains(&it.reason)) {
                    Some(wait) => (Refusal, names.target(&wait.target), wait.message.as_str()),
                    None => continue,
                }
            }
            RunEvent::StepSettled { target, answer, by, note, .. } => {
                if let Some(at) = unanswered.remove(target) {
                    found[at].1.answer = Some(answer_in_words(by, *answer, note));
                }
                continue;
            }
            _ => continue,
        };
        let exception = Exception {
            at: recorded.at,
            kind,
            plan: Some(row.plan.clone()),
            title: Some(row.title.clone()),
            version: Some(row.version),
            run: Some(row.run.clone()),
            step: Some(step),
            message: message.into(),
            answer: None,
        };
        found.push((recorded.seq, exception));
    }
    found
}

/// Refusals, reads and samples that belong to no run. The stream names their plan, if they have one.
pub(super) fn take_in_calls(index: &Connection, record: &Db, stream: &str, after: i64) -> Result<()> {
    let plan = &PlanId::from(stream.strip_prefix(REFUSALS).unwrap_or_default());
    let kind = match stream {
        READS => ExceptionKind::Read,
        SAMPLES => ExceptionKind::Sample,
        _ => ExceptionKind::Refusal,
    };
    let refusals = match events::read::<Value>(record, stream, after) {
        // Events that were tampered with are for `verify` to report.
        Err(error) if error.kind != ErrorKind::Failed => return Ok(()),
        refusals => refusals?,
    };
    let title = plans::rows::find(record, plan)?.map(|it| it.title);
    // A sample that went out needs no second row.
    for recorded in refusals.into_iter().filter(|it| it.event["event"] != "sample_sent") {
        let text = |field: &str| recorded.event[field].as_str();
        let by = text("by").unwrap_or("An agent");
        let message = match (text("message"), text("sentence"), text("tool")) {
            (Some(message), ..) => message.into(),
            (None, Some(call), _) if kind == ExceptionKind::Read => format!("{by} was allowed to: {call}"),
            (None, Some(call), _) => format!("{by} was not allowed to: {call}"),
            (None, None, tool) => format!("{by} was not allowed to use {}.", tool.unwrap_or("a tool")),
        };
        let exception = Exception {
            at: recorded.at,
            kind,
            plan: title.as_ref().map(|_| plan.into()),
            title: title.clone(),
            version: recorded.event["version"].as_u64().and_then(|version| version.try_into().ok()),
            run: None,
            step: None,
            message,
            answer: None,
        };
        exception.store(index, recorded.seq, None)?;
    }
    Ok(())
}

impl History {
    /// Newest first, and of all kinds but reads if none is named. Dates are those of the exceptions, not of their runs.
    pub fn exceptions(
        &self,
        query: &RunQuery,
        kinds: &[ExceptionKind],
        after: Option<i64>,
        limit: u32,
    ) -> Result<FoundExceptions> {
        self.check_query(query)?;
        self.with_index(|index| {
            let mut all = conditions(index, query, kinds)?;
            all.add("e.seq < ?", after);
            let (test, most) = (all.sql(), u64::from(limit) + 1);
            let sql =
                format!("SELECT seq, row FROM exceptions e WHERE {test} ORDER BY seq DESC LIMIT {most}");
            let mut statement = index.prepare(&sql)?;
            let rows = statement.query_and_then(params_from_iter(&all.values), |row| {
                Ok((row.get(0)?, serde_json::from_str(&row.get::<_, String>(1)?)?))
            })?;
            let (rows, next) = paged(rows.collect::<Result<_>>()?, limit);
            Ok(FoundExceptions { rows, next })
        })
    }
}

fn conditions(index: &Db, query: &RunQuery, kinds: &[ExceptionKind]) -> Result<Conditions> {
    let mut all = Conditions::default();
    all.any_of("e.kind", kinds)?;
    all.add("e.kind != ?", kinds.is_empty().then(|| word(ExceptionKind::Read)).transpose()?);
    all.add("e.plan = ?", query.plan.clone().map(String::from));
    all.add("e.version = ?", query.version);
    all.add("e.at >= ?", query.start(index.now()).map(Timestamp::as_millisecond));
    all.add("e.at < ?", query.until.map(Timestamp::as_millisecond));
    let (since, until, last_days) = (None, None, None);
    let of_runs = RunQuery { plan: None, version: None, since, until, last_days, ..query.clone() };
    if of_runs != RunQuery::default() {
        let (selection, mut loose) = (of_runs.selection(index)?, Conditions::default());
        // A refusal outside any run has words, and nothing else that a run could be asked for.
        let is_only_search = of_runs == RunQuery { search: query.search.clone(), ..RunQuery::default() };
        loose.add("e.key IS NULL AND ?", Some(is_only_search));
        for term in Search::parse(&query.search)?.iter().flat_map(Search::terms) {
            let words = "lower(concat_ws(' ', e.row ->> 'title', e.row ->> 'message'))";
            loose.add(format!("instr({words}, ?)"), Some(term.clone()));
        }
        let either = format!("(e.key IN (SELECT f.key {}) OR {})", selection.sql(), loose.sql());
        all.nest(either, [selection.conditions.values, loose.values].concat());
    }
    Ok(all)
}
