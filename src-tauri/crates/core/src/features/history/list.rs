//! The table of runs, a page at a time, and what it can be filtered by.

use super::query::tag;
use super::{History, RunQuery, excerpts};
use crate::Result;
use crate::features::goals;
use crate::plans::{self, PlanHistory};
use crate::record::Db;
use crate::record::search::Search;
use countersign_model::id::{GoalId, PlanId, RunId};
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Risk;
use countersign_model::run::RunStatus;
use jiff::Timestamp;
use rusqlite::{Connection, params_from_iter};
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct ListedRun {
    pub run: RunId,
    pub plan: PlanId,
    pub title: String,
    pub version: u32,
    pub status: RunStatus,
    #[specta(type = String)]
    pub started_at: Timestamp,
    #[specta(type = Option<String>)]
    pub ended_at: Option<Timestamp>,
    pub risk: Risk,
    pub goal: Option<GoalId>,
    pub started_by: String,
    pub approvers: Vec<String>,
    pub tools: Vec<String>,
    /// How many steps made a call.
    pub steps: u32,
    /// Of a run that has ended. It leaves out waiting for people.
    pub duration: Option<Span>,
    /// From the request to the last signature that answered it.
    pub approval_time: Option<Span>,
    pub cost: Money,
    pub failure: Option<String>,
    pub erased: bool,
    /// Where the words that were searched for stand.
    pub excerpt: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FoundRuns {
    pub rows: Vec<ListedRun>,
    /// What to pass as `after` for the next page, if there is one.
    #[specta(type = Option<Number>)]
    pub next: Option<i64>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FilterChoices {
    pub plans: Vec<FilterChoice>,
    pub goals: Vec<FilterChoice>,
    pub tools: Vec<String>,
    pub approvers: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FilterChoice {
    pub id: String,
    pub title: String,
    /// Of a plan: how many it has.
    pub versions: u32,
}

/// Cuts rows that were read with one to spare down to a page, and gives where the next one starts.
pub(super) fn paged<T>(mut rows: Vec<(i64, T)>, limit: u32) -> (Vec<T>, Option<i64>) {
    let has_more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    let next = rows.last().map(|(key, _)| *key).filter(|_| has_more);
    (rows.into_iter().map(|(_, row)| row).collect(), next)
}

impl History {
    /// Newest first. A page costs the same however deep it lies.
    pub fn find_runs(&self, query: &RunQuery, after: Option<i64>, limit: u32) -> Result<FoundRuns> {
        self.check_query(query)?;
        let (search, most) = (Search::parse(&query.search)?, u64::from(limit) + 1);
        self.with_index(|index| {
            let mut selection = query.selection(index)?;
            selection.conditions.add(format!("{} < ?", selection.key), after);
            let (from, key) = (selection.sql(), selection.key);
            let mut keys = index.prepare(&format!("SELECT f.key {from} ORDER BY {key} DESC LIMIT {most}"))?;
            let mut details = index.prepare("SELECT row FROM details WHERE key = ?1")?;
            let rows = keys.query_and_then(params_from_iter(&selection.conditions.values), |found| {
                let key: i64 = found.get(0)?;
                let json: String = details.query_row([key], |row| row.get(0))?;
                let mut row: ListedRun = serde_json::from_str(&json)?;
                if let Some(search) = &search {
                    row.excerpt = excerpts::find(index, key, search)?;
                }
                Ok((key, row))
            })?;
            let (rows, next) = paged(rows.collect::<Result<_>>()?, limit);
            Ok(FoundRuns { rows, next })
        })
    }

    /// The plans, goals, tools and approvers that some run has.
    pub fn filter_choices(&self) -> Result<FilterChoices> {
        self.with_index(|index| {
            let tagged = |kind| distinct(index, "value", &format!("tags WHERE kind = '{kind}'"));
            let named = |ids: Vec<String>, choice: fn(&Db, &str) -> Result<(String, u32)>| {
                self.store.read(|record| {
                    let mut choices = Vec::new();
                    for id in ids {
                        let (title, versions) = choice(record, &id)?;
                        choices.push(FilterChoice { id, title, versions });
                    }
                    choices.sort_by_key(|choice| choice.title.to_lowercase());
                    Ok(choices)
                })
            };
            Ok(FilterChoices {
                plans: named(distinct(index, "plan", "facts WHERE 1")?, |record, id| {
                    Ok(plans::rows::find(record, &id.into())?
                        .map(|it| (it.title, it.version))
                        .unwrap_or_default())
                })?,
                goals: named(tagged(tag::GOAL)?, |record, id| Ok((goals::title(record, &id.into())?, 0)))?,
                tools: tagged(tag::TOOL)?,
                approvers: tagged(tag::APPROVER)?,
            })
        })
    }

    /// A mistyped plan or an overlong search is an error, and not an empty list.
    pub(super) fn check_query(&self, query: &RunQuery) -> Result<()> {
        Search::parse(&query.search)?;
        self.store
            .read(|record| query.plan.iter().try_for_each(|plan| PlanHistory::load(record, plan).map(drop)))
    }
}

/// Hops along an index from each value to the next, instead of reading every row.
fn distinct(index: &Connection, column: &str, rows: &str) -> Result<Vec<String>> {
    let mut next = index.prepare(&format!("SELECT min({column}) FROM {rows} AND {column} > ?1"))?;
    let mut values: Vec<String> = Vec::new();
    while let Some(value) = next.query_row([values.last().map_or("", |it| it)], |row| row.get(0))? {
        values.push(value);
    }
    Ok(values)
}
