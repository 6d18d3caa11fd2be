//! The outcomes that were worked out for a plan, and what people have unticked since it last ran.

use super::judge;
use crate::Result;
use crate::authority::approvals::signatures::partly_signed;
use crate::authority::outcomes;
use crate::home::Home;
use crate::record::events::{self, Recorded};
use crate::record::{Db, Tx};
use crate::runs::Rehearsal;
use countersign_model::id::{OutcomeId, PlanId, RunId};
use countersign_model::outcome::{Indexed, Outcome};
use countersign_model::plan::Args;
use countersign_model::value::Now;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

/// A model's answer is shown again for this long, so that opening an approval twice costs once.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum DraftEvent {
    /// The last release kept no outcome, and erasing takes it away.
    Rehearsed {
        version: u32,
        inputs: Args,
        /// The ids of the steps that were read.
        read: Vec<String>,
        #[serde(default)]
        run: Option<RunId>,
        #[serde(default)]
        outcome: Option<OutcomeId>,
        #[serde(default)]
        headline: Option<String>,
        /// It holds a model's answers.
        #[serde(default)]
        has_answers: bool,
        /// The time that it was worked out for, if the plan looks at it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        now: Option<Now>,
    },
    /// By the items' keys, which hold in a later outcome too.
    Ticked { run: Option<RunId>, items: Vec<(String, String)>, ticked: bool },
    /// A run has started on a signed outcome, so the next is another job.
    OutcomeUsed,
}

fn stream(plan: &PlanId) -> String {
    format!("rehearsal:{plan}")
}

fn all(conn: &Db, plan: &PlanId) -> Result<Vec<Recorded<DraftEvent>>> {
    events::read(conn, &stream(plan), 0)
}

/// Oldest first.
fn unused(conn: &Db, plan: &PlanId) -> Result<Vec<Recorded<DraftEvent>>> {
    let mut all = all(conn, plan)?;
    Ok(all.split_off(all.iter().rposition(|it| matches!(it.event, DraftEvent::OutcomeUsed)).unwrap_or(0)))
}

/// Judges the outcome, and stores it.
pub(crate) fn keep(
    home: &Home,
    mut outcome: Outcome,
    before: Option<&Outcome>,
    rehearsal: Option<&Rehearsal>,
) -> Result<(OutcomeId, Arc<Indexed>)> {
    home.store.read(|conn| judge(conn, &mut outcome, before))?;
    home.store.write(|tx| {
        let (id, kept) = outcomes::put(tx, outcome.into())?;
        note_reads(tx, &kept, rehearsal, Some(id.clone()))?;
        Ok((id, kept))
    })
}

/// `id` is absent if the outcome was worked out only in part, and is not kept.
pub(crate) fn note_reads(
    tx: &Tx,
    outcome: &Outcome,
    rehearsal: Option<&Rehearsal>,
    id: Option<OutcomeId>,
) -> Result<()> {
    let event = DraftEvent::Rehearsed {
        version: outcome.version,
        inputs: outcome.inputs.clone(),
        read: rehearsal.into_iter().flat_map(Rehearsal::read).map(String::from).collect(),
        now: rehearsal.and_then(|it| it.binding.now.clone()),
        run: outcome.run.clone(),
        headline: id
            .as_ref()
            .map(|_| outcome.headline_without(&outcome.left_out_by_default().into_iter().collect())),
        has_answers: !outcome.answers.is_empty(),
        outcome: id,
    };
    events::append(tx, &stream(&outcome.plan), &event).map(drop)
}

/// The time that the outcome was last worked out for, if its plan looks at that.
pub(crate) fn time_of(conn: &Db, plan: &PlanId, id: &OutcomeId) -> Result<Option<Now>> {
    Ok(all(conn, plan)?.into_iter().rev().find_map(|it| match it.event {
        DraftEvent::Rehearsed { outcome, now, .. } if outcome.as_ref() == Some(id) => now,
        _ => None,
    }))
}

pub(crate) fn note_used(tx: &Tx, plan: &PlanId) -> Result<()> {
    events::append(tx, &stream(plan), &DraftEvent::OutcomeUsed).map(drop)
}

fn last(
    conn: &Db,
    among: Vec<Recorded<DraftEvent>>,
    is_wanted: impl Fn(u32, Option<&RunId>) -> bool,
) -> Result<Option<Arc<Indexed>>> {
    let id = among.into_iter().rev().find_map(|it| match it.event {
        DraftEvent::Rehearsed { version, run, outcome, .. } if is_wanted(version, run.as_ref()) => outcome,
        _ => None,
    });
    Ok(id.map(|id| outcomes::find(conn, &id)).transpose()?.flatten())
}

/// The last outcome of the plan or the run that has answers of models, if they still hold.
pub(super) fn fresh(conn: &Db, plan: &PlanId, run: Option<&RunId>) -> Result<Option<Arc<Indexed>>> {
    let mut recent = unused(conn, plan)?;
    recent.retain(|it| conn.now().duration_since(it.at) < FRESH_FOR);
    recent.retain(|it| matches!(it.event, DraftEvent::Rehearsed { has_answers: true, .. }));
    last(conn, recent, |_, of| of == run)
}

pub(super) fn of_earlier_version(conn: &Db, now: &Outcome) -> Result<Option<Arc<Indexed>>> {
    last(conn, all(conn, &now.plan)?, |version, run| version < now.version && run.is_none())
}

/// Of the last outcome that was worked out for the version, or for what remains of the run.
pub(crate) fn headline(
    conn: &Db,
    plan: &PlanId,
    of_version: u32,
    of_run: Option<&RunId>,
) -> Result<Option<String>> {
    Ok(unused(conn, plan)?.into_iter().rev().find_map(|it| match it.event {
        DraftEvent::Rehearsed { version, run, headline, .. }
            if (version, run.as_ref()) == (of_version, of_run) =>
        {
            headline
        }
        _ => None,
    }))
}

pub(super) fn tick(tx: &Tx, outcome: &Outcome, numbers: &[u32], ticked: bool) -> Result<()> {
    let numbers: BTreeSet<&u32> = numbers.iter().collect();
    let items = outcome
        .items
        .iter()
        .filter(|it| numbers.contains(&it.number))
        .filter_map(|it| it.keys.first().cloned());
    let event = DraftEvent::Ticked { run: outcome.run.clone(), items: items.collect(), ticked };
    events::append(tx, &stream(&outcome.plan), &event).map(drop)
}

/// The numbers of the unticked items: as the first signer left them, or else by default and by people's choice.
pub(super) fn left_out(conn: &Db, id: &OutcomeId, outcome: &Outcome) -> Result<Vec<u32>> {
    let waiting = partly_signed(conn, &outcome.plan, outcome.run.as_ref())?;
    let first =
        waiting.iter().find_map(|held| Some((held, held.approval.outcome().filter(|it| it.outcome == *id)?)));
    let mut left_out =
        first.map_or_else(|| outcome.left_out_by_default(), |(_, it)| it.left_out.iter().copied().collect());
    let (since, mut chosen) = (first.map_or(0, |(held, _)| held.signatures[0].seq), HashMap::new());
    for it in unused(conn, &outcome.plan)?.into_iter().filter(|it| it.seq > since) {
        if let DraftEvent::Ticked { run, items, ticked } = it.event
            && run == outcome.run
        {
            chosen.extend(items.into_iter().map(|item| (item, ticked)));
        }
    }
    for item in &outcome.items {
        match item.keys.first().and_then(|key| chosen.get(key)) {
            Some(true) => drop(left_out.remove(&item.number)),
            Some(false) => drop(left_out.insert(item.number)),
            None => {}
        }
    }
    Ok(left_out.into_iter().collect())
}
