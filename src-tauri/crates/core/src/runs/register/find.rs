//! Searching the register, a page at a time, and adding it up.

use super::Register;
use super::entry::{EffectResult, Entry, Tag, tag};
use super::table::{self, KEYS_PER_MS};
use crate::authority::approvals::{Held, deputies};
use crate::authority::outcomes;
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::run_rows::{self, RunSummary};
use crate::record::search::Search;
use crate::record::{self, Db, from_word, links, word};
use crate::runs::RunLog;
use crate::{Code, Error, Result};
use countersign_model::id::{ApprovalId, OutcomeId, PlanId, RunId};
use countersign_model::outcome::{Amount, Deed};
use countersign_model::plan::Money;
use countersign_model::run::RunStatus;
use countersign_model::words;
use jiff::Timestamp;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Number;
use std::collections::{BTreeMap, HashMap};

const DAY_MS: i64 = 86_400_000;

/// A row must fit all that is given. The period includes its start and leaves out its end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(default)]
#[non_exhaustive]
pub struct RegisterQuery {
    /// Words and "quoted phrases" in what was sent, in its item, in the run's inputs and in the plan's title.
    pub search: String,
    pub plan: Option<PlanId>,
    pub run: Option<RunId>,
    /// Any of these.
    pub kind: Vec<Deed>,
    /// Any of these. What is under way counts as unknown too.
    pub result: Vec<EffectResult>,
    /// A person's name.
    pub signer: Option<String>,
    #[specta(type = Option<String>)]
    pub since: Option<Timestamp>,
    #[specta(type = Option<String>)]
    pub until: Option<Timestamp>,
    /// Counts back from now.
    pub last_days: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RegisterRow {
    /// The number of the event that began it.
    #[specta(type = Number)]
    pub row: i64,
    #[specta(type = String)]
    pub at: Timestamp,
    pub kind: Deed,
    pub sentence: String,
    /// The people, accounts or files, or else the service.
    pub to: String,
    /// Of a payment, in whole units.
    pub amount: Option<Money>,
    pub currency: Option<String>,
    /// What tells its item from any other, and what a person calls that item.
    pub item: Option<String>,
    pub label: String,
    pub result: EffectResult,
    /// It is a call that the plan makes to take another back. No total has it.
    pub is_undo: bool,
    pub signers: Vec<String>,
    #[specta(type = Option<String>)]
    pub signed_at: Option<Timestamp>,
    pub approval: Option<ApprovalId>,
    /// The outcome that they signed, if they signed one.
    pub outcome: Option<OutcomeId>,
    /// In an export only: what they were shown, such as that outcome's headline and concerns.
    pub seen: Option<String>,
    pub plan: PlanId,
    pub title: String,
    pub run: RunId,
    /// As a person types it: the step's id, and `#` with the item's number.
    pub step: String,
    pub erased: bool,
}

impl RegisterRow {
    pub fn paid(&self) -> Option<Amount> {
        Some(Amount { amount: self.amount?, currency: self.currency.clone().unwrap_or_default() })
    }

    pub(crate) fn step_id(&self) -> &str {
        self.step.rsplit_once('#').filter(|_| self.item.is_some()).map_or(&self.step, |(id, _)| id)
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RegisterPage {
    pub rows: Vec<RegisterRow>,
    /// What to pass as `after` for the next page, if there is one.
    #[specta(type = Option<Number>)]
    pub next: Option<i64>,
}

#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct RegisterTotals {
    pub rows: u32,
    /// By currency, the payments that happened and were not undone.
    pub paid: Vec<Amount>,
    /// By currency, those that may have.
    pub in_doubt: Vec<Amount>,
    /// All of it in words: "41 rows. Paid: 3,479.06 EUR."
    pub sentence: String,
}

/// The rows of `effects e` that fit.
struct Selection {
    /// From `FROM` on.
    sql: String,
    /// The column by which they come in the order of time, without sorting.
    key: &'static str,
    values: Vec<Value>,
}

impl RegisterQuery {
    /// For each filter that is given, the tags of which a row needs one.
    fn tags(&self, conn: &Db) -> Result<Vec<Vec<String>>> {
        let mut all = Vec::new();
        // A mistyped name is an error, and not an empty list.
        if let Some(plan) = &self.plan {
            all.push(vec![tag(Tag::Plan, &PlanHistory::load(conn, plan)?.plan)]);
        }
        if let Some(run) = &self.run {
            if run_rows::find(conn, run)?.is_none() {
                RunLog::load(conn, run)?;
            }
            all.push(vec![tag(Tag::Run, run)]);
        }
        if let Some(name) = &self.signer {
            all.push(keys_of(&Roster::load(conn)?, name)?.iter().map(|key| tag(Tag::Signer, key)).collect());
        }
        all.push(self.kind.iter().map(|kind| Ok(tag(Tag::Kind, &word(kind)?))).collect::<Result<_>>()?);
        let mut results = Vec::new();
        for result in self.results() {
            match result {
                // It shares its tag with all that is done, but only a run that is running can have it.
                EffectResult::UnderWay => {
                    let running = run_rows::with_status(conn, RunStatus::Running)?;
                    results.extend(running.iter().map(|run| tag(Tag::Run, run)));
                    results.push(EffectResult::Unknown.tag());
                }
                other => results.push(other.tag()),
            }
        }
        all.push(results);
        all.retain(|tags| !tags.is_empty());
        Ok(all)
    }

    fn results(&self) -> Vec<EffectResult> {
        let under_way = self.result.contains(&EffectResult::Unknown).then_some(EffectResult::UnderWay);
        self.result.iter().copied().chain(under_way).collect()
    }

    fn selection(&self, conn: &Db, before: Option<i64>) -> Result<Selection> {
        let words =
            Search::parse(&self.search)?.map(|it| it.expression(conn, "effect_vocabulary")).transpose()?;
        let tags = self.tags(conn)?.into_iter().map(|any| format!("tags : ({})", any.join(" OR ")));
        let matched: Vec<String> =
            words.map(|it| format!("words : ({it})")).into_iter().chain(tags).collect();
        let back = |days| conn.now().as_millisecond() - i64::from(days) * DAY_MS;
        let since = self.since.map(Timestamp::as_millisecond).max(self.last_days.map(back));
        let until = self.until.map(|at| at.as_millisecond() * KEYS_PER_MS);
        let mut values: Vec<Value> = vec![
            since.map_or(i64::MIN, |at| at.saturating_mul(KEYS_PER_MS)).into(),
            until.into_iter().chain(before).min().unwrap_or(i64::MAX).into(),
        ];
        let (tables, key) = match matched.is_empty() {
            true => ("effects e", "e.key"),
            false => {
                ("effect_texts CROSS JOIN effects e ON e.key = effect_texts.rowid", "effect_texts.rowid")
            }
        };
        let mut sql = format!("FROM {tables} WHERE {key} >= ? AND {key} < ?");
        if !matched.is_empty() {
            sql += " AND effect_texts MATCH ?";
            values.push(matched.join(" AND ").into());
        }
        if !self.result.is_empty() {
            sql += " AND e.result IN (SELECT value FROM json_each(?))";
            values.push(serde_json::to_string(&self.results())?.into());
        }
        Ok(Selection { sql, key, values })
    }
}

fn keys_of(roster: &Roster, name: &str) -> Result<Vec<String>> {
    let members = [&roster.team].into_iter().chain(&roster.former).flat_map(|team| &team.members);
    let named = members.filter(|member| member.name.to_lowercase() == name.trim().to_lowercase());
    let keys: Vec<String> =
        named.flat_map(|member| &member.keys).map(|key| key.fingerprint.clone()).collect();
    let unknown = || {
        let message = format!("Nobody called “{name}” can have signed here.");
        Error::bad_input(Code::NotInTeam, message, "Give the name as the list of people has it.")
    };
    Some(keys).filter(|keys| !keys.is_empty()).ok_or_else(unknown)
}

/// Puts names to what rows hold only ids of.
struct Names<'a> {
    conn: &'a Db,
    roster: Option<Roster>,
    runs: HashMap<RunId, RunSummary>,
}

impl<'a> Names<'a> {
    fn new(conn: &'a Db) -> Result<Self> {
        Ok(Self { conn, roster: Roster::find(conn)?, runs: HashMap::new() })
    }

    fn row(&mut self, entry: Entry) -> Result<RegisterRow> {
        let Entry { run, details, .. } = entry;
        if !self.runs.contains_key(&run) {
            self.runs
                .insert(run.clone(), run_rows::find(self.conn, &run)?.ok_or_else(|| super::altered(&run))?);
        }
        let (summary, authorised) = (&self.runs[&run], details.authorised.as_ref());
        let name = |key: &String| {
            let (roster, absent) = (self.roster.as_ref()?, authorised?.deputies.get(key));
            let (signer, absent) =
                (roster.key(key)?.0, roster.team.members.iter().find(|it| Some(&it.id) == absent));
            Some(absent.map_or_else(|| signer.name.clone(), |absent| deputies::name(signer, absent)))
        };
        let (amount, currency) = entry.amount.map(|it| (it.amount, it.currency)).unzip();
        Ok(RegisterRow {
            row: entry.seq,
            at: record::time(entry.at),
            kind: entry.deed,
            sentence: details.sentence,
            to: details.to,
            amount,
            currency: currency.filter(|it| !it.is_empty()),
            item: entry.item,
            label: details.label,
            result: entry.result,
            is_undo: entry.target.undo,
            signers: authorised.iter().flat_map(|it| &it.keys).filter_map(name).collect(),
            signed_at: authorised.map(|it| it.signed_at),
            approval: authorised.map(|it| it.approval.clone()),
            outcome: authorised.and_then(|it| it.outcome.clone()),
            seen: None,
            plan: summary.plan.clone(),
            title: summary.title.clone(),
            run,
            step: entry.target.name(),
            erased: entry.identity.is_none(),
        })
    }
}

fn page(conn: &Db, query: &RegisterQuery, after: Option<i64>, limit: u32) -> Result<RegisterPage> {
    let (Selection { sql, key, values }, most) = (query.selection(conn, after)?, u64::from(limit) + 1);
    let mut keys: Vec<i64> = conn
        .column(&format!("SELECT e.key {sql} ORDER BY {key} DESC LIMIT {most}"), params_from_iter(values))?;
    let has_more = keys.len() > limit as usize;
    keys.truncate(limit as usize);
    let (mut names, mut rows) = (Names::new(conn)?, Vec::with_capacity(keys.len()));
    for key in &keys {
        for entry in table::select(conn, "e.key = ?1", [key])? {
            rows.push(names.row(entry)?);
        }
    }
    Ok(RegisterPage { rows, next: keys.pop().filter(|_| has_more) })
}

/// The rows with these numbers.
pub(crate) fn numbered(conn: &Db, numbers: &[i64]) -> Result<Vec<RegisterRow>> {
    let mut names = Names::new(conn)?;
    let row = |number: &i64| {
        let first = links::time_of(conn, *number)? * KEYS_PER_MS;
        let nearby = "e.key >= ?1 AND e.key < ?1 + 1000000 AND e.seq = ?2";
        names.row(table::select(conn, nearby, (first, number))?.pop().ok_or_else(|| {
            let message = format!("The register has no row {number}.");
            Error::bad_input(Code::UnknownRow, message, "Use the numbers that the register lists.")
        })?)
    };
    numbers.iter().map(row).collect()
}

fn shown_to_signers(conn: &Db, approval: &ApprovalId) -> Result<String> {
    let approval = Held::load(conn, approval)?.approval;
    let Some(signed) = approval.outcome() else {
        return Ok(match (approval.bounds(), &approval.terms) {
            (Some(bounds), _) => format!("The bounds of a standing approval: {}.", bounds.in_words()),
            (None, Some(_)) => format!("The steps of version {}.", approval.version),
            (None, None) => "What the run waited to do, with its values.".into(),
        });
    };
    let Some(outcome) = outcomes::find(conn, &signed.outcome)? else {
        return Ok("An outcome that is erased.".into());
    };
    let concerns = signed
        .concerns_of(&outcome)
        .into_iter()
        .map(|concern| format!(" Acknowledged: {}", concern.sentence));
    Ok(outcome.headline_without(&signed.left_out.iter().copied().collect()) + &concerns.collect::<String>())
}

impl Register {
    /// Newest first. A page costs the same however deep it lies.
    pub fn find(&self, query: &RegisterQuery, after: Option<i64>, limit: u32) -> Result<RegisterPage> {
        self.store.read(|conn| page(conn, query, after, limit))
    }

    /// Of all the rows that fit, so it takes longer the more do.
    pub fn totals(&self, query: &RegisterQuery) -> Result<RegisterTotals> {
        let (mut count, mut paid, mut in_doubt) = (0, BTreeMap::<String, Money>::new(), BTreeMap::new());
        self.store.read(|conn| {
            let Selection { sql, values, .. } = query.selection(conn, None)?;
            let mut select = conn.prepare(&format!("SELECT e.amount, e.currency, e.result, e.undo {sql}"))?;
            let mut rows = select.query(params_from_iter(values))?;
            while let Some(row) = rows.next()? {
                count += 1;
                let Some(Amount { amount, currency }) = table::amount(row.get(0)?, row.get(1)?) else {
                    continue;
                };
                let sums = match from_word::<EffectResult>(row.get(2)?)? {
                    _ if row.get(3)? => continue,
                    result if result.happened() => &mut paid,
                    result if result.is_in_doubt() => &mut in_doubt,
                    _ => continue,
                };
                let sum = sums.entry(currency).or_default();
                *sum = *sum + amount;
            }
            Ok(())
        })?;
        let [paid, in_doubt] = [paid, in_doubt].map(|sums| {
            sums.into_iter().map(|(currency, amount)| Amount { amount, currency }).collect::<Vec<_>>()
        });
        let mut sentence = format!("{}.", words::count(count, "row"));
        for (amounts, what) in [(&paid, "Paid"), (&in_doubt, "May have been paid")] {
            if !amounts.is_empty() {
                let amounts: Vec<String> = amounts.iter().map(Amount::to_string).collect();
                sentence += &format!(" {what}: {}.", amounts.join(" and "));
            }
        }
        Ok(RegisterTotals { rows: count, paid, in_doubt, sentence })
    }

    /// The newest rows that fit, for an export.
    pub fn export(&self, query: &RegisterQuery, limit: u32) -> Result<Vec<RegisterRow>> {
        self.store.read(|conn| {
            let (mut rows, mut seen) = (page(conn, query, None, limit)?.rows, HashMap::new());
            for row in &mut rows {
                let Some(approval) = &row.approval else { continue };
                if !seen.contains_key(approval) {
                    seen.insert(approval.clone(), shown_to_signers(conn, approval)?);
                }
                row.seen = seen.get(approval).cloned();
            }
            Ok(rows)
        })
    }
}
