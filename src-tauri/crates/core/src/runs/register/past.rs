//! What earlier runs and signatures have to say about an outcome.

use super::entry::{EffectResult, Entry};
use super::table;
use crate::Result;
use crate::authority::approvals::{self, Held};
use crate::authority::gate::Authority;
use crate::authority::outcomes;
use crate::plans::PlanHistory;
use crate::record::{Db, from_word, run_rows, time};
use countersign_model::id::RunId;
use countersign_model::outcome::{Made, Outcome, OutcomeEffect, Paid, Past, Total, places};
use countersign_model::risk::Effect;
use jiff::{Timestamp, tz::TimeZone};
use std::collections::{HashMap, HashSet};

/// The rows of what stands, or may. A call that takes another back is not one that a plan would repeat.
const STANDING: &str = "e.result IN ('done', 'settled', 'unknown', 'under_way') AND NOT e.undo";
/// What a waiting run is about to try again is not something that it did before.
const OTHER_WORK: &str = "(e.run, e.step, e.item) IS NOT (?2, ?3, ?4)";
const PAYMENTS_OF_AN_ITEM: u32 = 5;
/// No index finds a payment by its account or its payee, so the latest are read once.
const RECENT_PAYMENTS: u32 = 20_000;
const OUTCOMES_READ: usize = 10;
const RUNS_COMPARED: usize = 10;
/// Among this many of the plan's last runs, the others of which failed or did nothing.
const RUNS_LOOKED_AT: u32 = 100;

/// One indexed look-up for each effect, and another for each payment. An erased run is in none of it: a digest of
/// its calls would let anyone who has the file test guesses at who was paid what.
pub(crate) fn earlier_effects(conn: &Db, outcome: &Outcome) -> Result<Past> {
    let recurring = PlanHistory::load(conn, &outcome.plan)?.content(conn, outcome.version)?.recurring;
    let mut past = Past { now: conn.now(), zone: TimeZone::system(), recurring, ..Past::default() };
    for effect in &outcome.effects {
        past.made.extend(last_made(conn, outcome, effect)?.map(|made| (effect.identity.clone(), made)));
        if let Some(key) = effect.key.as_ref().filter(|_| effect.effect == Effect::Payment) {
            past.paid.extend(Some((key.clone(), paid(conn, outcome, effect)?)).filter(|it| !it.1.is_empty()));
        }
    }
    let names_payee = |it: &OutcomeEffect| it.recipients().any(|to| to.pointer != "/url");
    if outcome.effects.iter().any(|it| it.effect == Effect::Payment && names_payee(it)) {
        let latest = format!(
            "e.amount IS NOT NULL AND {STANDING} AND e.run IS NOT ?1 ORDER BY e.key DESC LIMIT {RECENT_PAYMENTS}"
        );
        past.recent = as_paid(conn, table::select(conn, &latest, [&outcome.run])?)?;
    }
    Ok(past)
}

/// The same, with the plan's earlier totals and signatures.
pub(crate) fn past(conn: &Db, outcome: &Outcome) -> Result<Past> {
    let mut past = earlier_effects(conn, outcome)?;
    for run in run_rows::list(conn, Some(&outcome.plan), Some(RUNS_LOOKED_AT))? {
        if run.status.reached_the_end() && past.totals.len() < RUNS_COMPARED {
            past.totals.extend(Some(totals(conn, &run.run)?).filter(|totals| !totals.is_empty()));
        }
    }
    add_signed(conn, outcome, &mut past)?;
    Ok(past)
}

/// Tells the gate of the payments that other runs have made since this one began, or since it was last told.
pub(crate) fn tell_of_payments(conn: &Db, run: &RunId, began: Timestamp, gate: &mut Authority) -> Result<()> {
    let known = &mut gate.paid_meanwhile;
    let after = known.read_to.max(began.as_millisecond() * table::KEYS_PER_MS);
    let of_others = format!("e.key > ?1 AND e.run IS NOT ?2 AND e.effect = 'payment' AND {STANDING}");
    for Entry { identity, item, amount, details, .. } in table::select(conn, &of_others, (after, run))? {
        known.note(identity, &amount.unwrap_or_default(), details.recipients.iter().chain(&item));
    }
    known.read_to = conn.value("SELECT coalesce(max(key), 0) FROM effects", [])?;
    Ok(())
}

/// An outcome can be large, so earlier ones are read only until they have named every place that this one has.
fn add_signed(conn: &Db, outcome: &Outcome, past: &mut Past) -> Result<()> {
    let (wanted, mut read) = (places(outcome), HashSet::new());
    for id in approvals::rows::all_of(conn, &outcome.plan)?.iter().rev() {
        let held = Held::load(conn, id)?;
        if held.withdrawn || !held.verdict.is_met() {
            continue;
        }
        past.accepted.extend(held.approval.bounds().into_iter().flat_map(|it| it.concerns.clone()));
        let Some(signed) = held.approval.outcome() else { continue };
        past.accepted.extend(signed.concerns.iter().cloned());
        if !wanted.is_subset(&past.approved)
            && read.len() < OUTCOMES_READ
            && read.insert(signed.outcome.clone())
        {
            past.approved.extend(outcomes::find(conn, &signed.outcome)?.iter().flat_map(|it| places(it)));
        }
    }
    Ok(())
}

fn made(conn: &Db, run: RunId, at: i64) -> Result<Made> {
    let plan = run_rows::find(conn, &run)?.ok_or_else(|| super::altered(&run))?.plan;
    Ok(Made { at: time(at), plan, run })
}

fn last_made(conn: &Db, outcome: &Outcome, effect: &OutcomeEffect) -> Result<Option<Made>> {
    let query = format!(
        "SELECT e.run, e.at FROM effects e WHERE e.identity = ?1 AND {STANDING} AND {OTHER_WORK}
         ORDER BY e.key DESC LIMIT 1"
    );
    let last = conn.rows(&query, (&effect.identity, &outcome.run, &effect.step, &effect.key))?.pop();
    last.map(|(run, at)| made(conn, run, at)).transpose()
}

fn paid(conn: &Db, outcome: &Outcome, effect: &OutcomeEffect) -> Result<Vec<Paid>> {
    let condition = format!(
        "e.item = ?1 AND e.amount IS NOT NULL AND {STANDING} AND {OTHER_WORK}
         ORDER BY e.key DESC LIMIT {PAYMENTS_OF_AN_ITEM}"
    );
    let entries = table::select(conn, &condition, (&effect.key, &outcome.run, &effect.step, &effect.key))?;
    as_paid(conn, entries)
}

fn as_paid(conn: &Db, entries: Vec<Entry>) -> Result<Vec<Paid>> {
    let mut runs = HashMap::<RunId, Made>::new();
    let paid = entries.into_iter().map(|Entry { run, at, amount, words, details, .. }| {
        if !runs.contains_key(&run) {
            runs.insert(run.clone(), made(conn, run.clone(), at)?);
        }
        let (made, amount) = (Made { at: time(at), ..runs[&run].clone() }, amount.unwrap_or_default());
        Ok(Paid { made, amount, recipients: details.recipients, label: details.label, words })
    });
    paid.collect()
}

/// What the run did, added up as an outcome is.
fn totals(conn: &Db, run: &RunId) -> Result<Vec<Total>> {
    let query = "SELECT effect, deed, result, amount, currency, count(*) FROM effects
        WHERE run = ?1 AND NOT undo AND identity IS NOT NULL GROUP BY 1, 2, 3, 4, 5";
    let mut totals = Vec::<Total>::new();
    for (effect, deed, result, amount, currency, count) in conn.rows::<(_, _, _, _, _, u32)>(query, [run])? {
        if !from_word::<EffectResult>(result)?.happened() {
            continue;
        }
        let (mut amount, currency) =
            table::amount(amount, currency).map(|it| (it.amount, it.currency)).unzip();
        amount.iter_mut().for_each(|each| each.0 = each.0.abs().saturating_mul(count.into()));
        let currency = currency.filter(|it| !it.is_empty());
        let more = Total { effect: from_word(effect)?, deed: from_word(deed)?, count, amount, currency };
        let kind = |it: &Total| (it.effect, it.deed, it.currency.clone(), it.amount.is_some());
        match totals.iter_mut().find(|total| kind(total) == kind(&more)) {
            Some(total) => {
                total.count += count;
                total.amount = total.amount.zip(amount).map(|(sum, amount)| sum + amount);
            }
            None => totals.push(more),
        }
    }
    totals.sort_by_key(|it| (it.deed, it.amount.is_none(), it.currency.clone()));
    Ok(totals)
}
