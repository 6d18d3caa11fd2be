//! What the index keeps of one run.

use super::exceptions::{self, Exception};
use super::query::{StepRef, tag};
use super::story::{Names, Story, between, millis};
use super::{ListedRun, TryOutcome, excerpts};
use crate::authority::approvals::Held;
use crate::plans::{PlanHistory, requests};
use crate::record::search::{self, Text};
use crate::record::{self, Db, events, run_rows, values, word};
use crate::runs::{self, RunSummary};
use crate::{ErrorKind, Result};
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Risk;
use countersign_model::run::{RunEvent, RunStatus, Stored};
use rusqlite::{Connection, params};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const LONGEST_FAILURE: usize = 1000;

/// What many runs have in common, read once for them all.
#[derive(Default)]
pub(super) struct Lookups {
    versions: HashMap<(PlanId, u32), (Risk, Names)>,
    approvals: HashMap<ApprovalId, Signature>,
}

struct Signature {
    by: Vec<String>,
    risk: Option<Risk>,
    /// From the request to the last signature.
    took: Option<Span>,
}

impl Signature {
    fn load(record: &Db, approval: &ApprovalId) -> Result<Self> {
        let held = Held::load(record, approval)?;
        let asked = requests::asked_at(record, held.approval.request.as_ref())?;
        Ok(Self {
            risk: held.approval.terms.iter().flat_map(|terms| terms.steps.values()).map(|it| it.risk).max(),
            took: asked
                .zip(held.signatures.last())
                .map(|(asked, last)| between(record::time(asked), last.signed_at)),
            by: held.signatures.into_iter().map(|signature| signature.name).collect(),
        })
    }
}

pub(super) struct Facts {
    row: ListedRun,
    story: Option<Story>,
    /// Titles by id.
    failed_steps: BTreeMap<String, String>,
    exceptions: Vec<(i64, Exception)>,
    text: Text,
}

impl Facts {
    pub(super) fn read(
        record: &Db,
        run: &RunId,
        lookups: &mut Lookups,
        is_owned: impl Fn() -> bool,
    ) -> Result<Option<Self>> {
        let Some(row) = listed(record, run)? else { return Ok(None) };
        let (failed_steps, exceptions, text) = Default::default();
        let mut facts = Self { row, story: None, failed_steps, exceptions, text };
        if facts.is_running() && !is_owned() {
            facts.row.status = RunStatus::Interrupted;
        }
        facts.text.line("", [facts.row.title.as_str(), run]);
        match facts.take_in(record, lookups) {
            // A run that was tampered with must not vanish from the list.
            Err(error) if error.kind != ErrorKind::Failed => facts.row.failure = Some(error.message),
            outcome => outcome?,
        }
        Ok(Some(facts))
    }

    pub(super) fn is_running(&self) -> bool {
        self.row.status == RunStatus::Running
    }

    fn take_in(&mut self, record: &Db, lookups: &mut Lookups) -> Result<()> {
        let (story, row) = (Story::load(record, &self.row.run)?, &mut self.row);
        let (state, start) = (&story.state, &story.state.start);
        let (risk, names) = &*match lookups.versions.entry((start.plan.clone(), start.version)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let history = PlanHistory::load(record, &start.plan)?;
                let names = Names::of(&history.content(record, start.version)?);
                new.insert((history.version(Some(start.version))?.risk, names))
            }
        };
        row.risk = *risk;
        for id in &state.approvals {
            let signature = match lookups.approvals.entry(id.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Signature::load(record, id)?),
            };
            row.risk = signature.risk.map_or(row.risk, |signed| signed.max(row.risk));
            row.approval_time = row.approval_time.max(signature.took);
            for name in &signature.by {
                if !row.approvers.contains(name) {
                    row.approvers.push(name.clone());
                }
            }
        }
        let tools: BTreeSet<_> = story.tries().iter().map(|it| it.call.tool.clone()).collect();
        (row.tools, row.steps, row.cost) = (Vec::from_iter(tools), state.used.steps, state.used.cost);
        (row.started_by, row.duration) = (start.by.clone(), state.ended_at.map(|_| state.used.time));
        row.goal.clone_from(&start.goal);
        row.failure = state.failure.as_ref().map(|it| it.message.chars().take(LONGEST_FAILURE).collect());
        row.erased = events::erasure(record, &format!("{}{}", runs::PREFIX, row.run))?.is_some();

        for recorded in &story.events {
            if let RunEvent::StepFailed { attempt, .. } = &recorded.event {
                let step = &attempt.target.step;
                self.failed_steps.insert(step.clone(), names.title(step).into());
            }
        }
        self.exceptions = exceptions::of_run(row, &story, names);
        describe(&mut self.text, record, &story, names);
        self.story = Some(story);
        Ok(())
    }

    fn tags(&self) -> Vec<(&'static str, String)> {
        let row = &self.row;
        let step_tag = |step: &String| StepRef { plan: row.plan.clone(), step: step.clone() }.tag();
        let kinds = [
            (tag::TOOL, row.tools.clone()),
            (tag::APPROVER, row.approvers.clone()),
            (tag::GOAL, Vec::from_iter(row.goal.clone().map(String::from))),
            (tag::FAILED_STEP, self.failed_steps.keys().map(step_tag).collect()),
        ];
        kinds.into_iter().flat_map(|(kind, values)| values.into_iter().map(move |it| (kind, it))).collect()
    }

    /// Replaces what the index has under the key, or adds the run.
    pub(super) fn store(&self, index: &Connection, known: Option<i64>) -> Result<()> {
        let row = &self.row;
        let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| index.prepare_cached(sql)?.execute(values);
        let mut key = known.unwrap_or(row.started_at.as_microsecond());
        if known.is_some() {
            for table in ["facts", "details", "tags", "tries", "exceptions", "texts"] {
                run(&format!("DELETE FROM {table} WHERE key = ?1"), params![key])?;
            }
            run("DELETE FROM search WHERE rowid = ?1", params![key])?;
        }
        while index.prepare_cached("SELECT 1 FROM facts WHERE key = ?1")?.exists([key])? {
            key += 1;
        }
        let tags = self.tags();
        let failed = Some(&self.failed_steps).filter(|it| !it.is_empty()).map(serde_json::to_string);
        run(
            "INSERT INTO facts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            params![
                key,
                word(row.status)?,
                row.duration.map(millis),
                (row.cost != Money::default()).then(|| row.cost.to_string()),
                row.approval_time.map(millis),
                failed.transpose()?,
                row.plan,
                row.version,
                word(row.risk)?,
                tags.iter().map(|(kind, value)| tag::line(kind, value)).collect::<String>()
            ],
        )?;
        run("INSERT INTO details VALUES (?1, ?2, ?3)", params![key, row.run, serde_json::to_string(row)?])?;
        excerpts::store(index, key, self.text.as_str())?;
        run(
            "INSERT INTO search (rowid, words) VALUES (?1, ?2)",
            params![key, search::spaced(self.text.as_str())],
        )?;

        for (kind, value) in tags {
            run("INSERT OR IGNORE INTO tags VALUES (?1, ?2, ?3)", params![kind, value, key])?;
        }
        for it in self.story.iter().flat_map(Story::tries).filter(|it| it.outcome != TryOutcome::Running) {
            run(
                "INSERT INTO tries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                params![
                    key,
                    it.seq,
                    it.target.step,
                    it.target.undo,
                    it.call.tool,
                    word(it.call.effect)?,
                    word(it.outcome)?,
                    it.began.as_millisecond(),
                    millis(it.took()),
                    it.result.map(|it| it.cost).unwrap_or_default().to_string(),
                    it.failure.map(|failure| &failure.message)
                ],
            )?;
        }
        self.exceptions.iter().try_for_each(|(seq, exception)| exception.store(index, *seq, Some(key)))
    }
}

/// What the list of runs alone says.
fn listed(record: &Db, run: &RunId) -> Result<Option<ListedRun>> {
    Ok(run_rows::find(record, run)?.map(
        |RunSummary { run, plan, title, version, status, started_at, ended_at }| ListedRun {
            run,
            plan,
            title,
            version,
            status,
            started_at,
            ended_at,
            risk: Risk::NotAssessed,
            goal: None,
            started_by: String::new(),
            approvers: Vec::new(),
            tools: Vec::new(),
            steps: 0,
            duration: None,
            approval_time: None,
            cost: Money::default(),
            failure: None,
            erased: false,
            excerpt: None,
        },
    ))
}

/// The words that the run is found by. Values come last, so that a huge one crowds out no error.
fn describe(text: &mut Text, record: &Db, story: &Story, names: &Names) {
    text.value("Inputs", &story.state.start.inputs.clone().into());
    let mut values: Vec<(String, &Stored)> = Vec::new();
    for recorded in &story.events {
        match &recorded.event {
            RunEvent::StepFailed { attempt, failure, .. } => {
                text.line(&names.target(&attempt.target), [failure.message.as_str()]);
            }
            RunEvent::StepSkipped { step, packet, reason } => {
                text.line(&names.item(step, *packet), [reason.as_str()])
            }
            RunEvent::StepSettled { target, note, .. } => text.line(&names.target(target), [note.as_str()]),
            RunEvent::StepAnswered(it) => {
                values.extend(
                    it.results.iter().map(|result| (names.item(&it.step, result.packet), &result.output)),
                );
            }
            RunEvent::FannedOut(fan) => values.push((names.item(&fan.step, 0), &fan.items)),
            RunEvent::RunWaiting { waits } => text.line("", waits.iter().map(|wait| wait.message.as_str())),
            RunEvent::RunEnded { failure: Some(failure), .. } => text.line("", [failure.message.as_str()]),
            _ => {}
        }
    }
    for it in story.tries() {
        let label = names.target(it.target);
        text.line(&label, [it.call.sentence.as_str()]);
        let output = it.result.and_then(|result| result.output.as_ref());
        values.extend([&it.call.input].into_iter().chain(output).map(|value| (label.clone(), value)));
    }
    for (label, stored) in values {
        match stored {
            Stored::Value(value) => text.value(&label, value),
            _ if text.is_full() => {}
            _ => {
                // An artifact that was tampered with is for `verify` to report.
                let value = values::read(record, stored).unwrap_or_default();
                text.value(&label, &value.json);
                value.tables.iter().for_each(|(_, table)| text.table(&label, table));
            }
        }
    }
}
