//! Whether what a run did is what was signed, by its rows in the register.

use super::entry::{EffectResult, Entry};
use super::table;
use crate::Result;
use crate::authority::approvals::Held;
use crate::authority::outcomes;
use crate::record::{Db, events};
use crate::runs::PREFIX;
use crate::runs::executor::Session;
use countersign_model::id::OutcomeId;
use countersign_model::outcome::{Deed, Indexed, OutcomeEffect};
use countersign_model::run::RunState;
use countersign_model::words;
use serde::Serialize;
use specta::Type;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

const MOST_NAMED: usize = 5;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct AsSigned {
    /// Absent if there is no outcome to compare the run with.
    pub holds: Option<bool>,
    pub line: String,
    pub differences: Vec<String>,
}

/// The weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Unsigned,
    OtherValues,
    Unknown,
    Failed,
    NotDone,
    Undone,
}

impl Difference {
    fn of(signed: &OutcomeEffect, made: Option<&Entry>) -> Option<Self> {
        let Some(made) = made else { return Some(Self::NotDone) };
        match made.result {
            EffectResult::Failed => Some(Self::Failed),
            EffectResult::Undone => Some(Self::Undone),
            _ if !has_values_of(made, signed) => Some(Self::OtherValues),
            result => (!result.happened()).then_some(Self::Unknown),
        }
    }

    fn in_words(self, count: usize) -> &'static str {
        let (one, several) = match self {
            Self::Unsigned => ("was in no signed outcome", "were in no signed outcome"),
            Self::OtherValues => ("had other values than were signed", "had other values than were signed"),
            Self::Unknown => ("has an unknown outcome", "have an unknown outcome"),
            Self::Failed => ("failed", "failed"),
            Self::NotDone => ("did not happen", "did not happen"),
            Self::Undone => ("was undone", "were undone"),
        };
        if count == 1 { one } else { several }
    }
}

/// What fills a blank was not there to sign, so such a call is held to whom it goes to and what it pays.
fn has_values_of(made: &Entry, signed: &OutcomeEffect) -> bool {
    let pays_as_signed = made.amount.as_ref().zip(signed.amount.as_ref()).is_none_or(|(made, signed)| {
        made.currency == signed.currency && made.amount.0.abs() == signed.amount.0.abs()
    });
    let recipients = &made.details.recipients;
    made.identity.as_ref() == Some(&signed.identity)
        || (!signed.blanks.is_empty()
            && pays_as_signed
            && (recipients.is_empty() || signed.recipients().map(|it| &it.value).eq(recipients)))
}

struct Signed {
    id: OutcomeId,
    outcome: Arc<Indexed>,
    left_out: HashSet<u32>,
}

/// Oldest first. A run under a standing approval is held to the outcome that was found to be within its bounds.
fn signed_outcomes(conn: &Db, state: &RunState, all: &[Held]) -> Result<Vec<Signed>> {
    let mut found = Vec::new();
    for approval in all.iter().map(|held| &held.approval) {
        let fitted = state.outcome_check.as_ref().filter(|it| it.misfit.is_none() && !it.is_signed);
        let fitted = approval.bounds().and(fitted).and_then(|check| check.outcome.clone());
        let signed = approval.outcome().map(|it| (it.outcome.clone(), it.left_out.iter().copied().collect()));
        if let Some((id, left_out)) = signed.or(fitted.map(|id| (id, HashSet::new()))) {
            found.extend(outcomes::find(conn, &id)?.map(|outcome| Signed { id, outcome, left_out }));
        }
    }
    Ok(found)
}

impl Session<'_> {
    /// Nothing until the run has ended, nor for one that needed no signature.
    pub(crate) fn as_signed(&self) -> Result<Option<AsSigned>> {
        let (run, state, held) = (&self.log.id, &self.log.state, &self.authority.held);
        if !state.status.has_ended() || held.is_empty() {
            return Ok(None);
        }
        let cannot_tell = |line: &str| AsSigned { holds: None, line: line.into(), differences: Vec::new() };
        self.home.store.read(|conn| {
            if events::erasure(conn, &format!("{PREFIX}{run}"))?.is_some() {
                return Ok(Some(cannot_tell(
                    "Its contents are erased, so it cannot be compared with what was signed.",
                )));
            }
            let signed = signed_outcomes(conn, state, held)?;
            Ok(Some(match signed.is_empty() {
                true => cannot_tell("Its steps were signed, and no outcome that it could be compared with."),
                false => compare(&signed, &table::of_run(conn, run)?),
            }))
        })
    }
}

fn compare(signed: &[Signed], rows: &[Entry]) -> AsSigned {
    let (own, chosen): (Vec<&Entry>, Vec<&Entry>) =
        rows.iter().filter(|row| !row.target.undo).partition(|row| row.target.part == 0);
    let mut unmatched: HashMap<(&str, Option<&str>), &Entry> =
        own.into_iter().map(|row| ((row.target.step.as_str(), row.item.as_deref()), row)).collect();
    let signed_as = |row: &Entry| row.details.authorised.as_ref().and_then(|it| it.outcome.clone());
    let mut found = BTreeMap::<(Difference, Deed), Vec<String>>::new();
    for (at, Signed { id, outcome, left_out }) in signed.iter().enumerate() {
        for effect in outcome.ticked(left_out).filter(|effect| !effect.asks()) {
            let place = (effect.step.as_str(), effect.key.as_deref());
            // A later outcome is for all that remained, and takes the place of this one from there on.
            let is_superseded = at + 1 < signed.len()
                && unmatched.get(&place).is_none_or(|row| signed_as(row).is_some_and(|it| it != *id));
            if let Some(difference) =
                (!is_superseded).then(|| Difference::of(effect, unmatched.remove(&place))).flatten()
            {
                let name = outcome.item_of(effect).map_or(&effect.sentence, |item| &item.label);
                found.entry((difference, effect.deed)).or_default().push(name.clone());
            }
        }
    }
    let mut others: Vec<&Entry> = unmatched.into_values().chain(chosen).collect();
    others.sort_by_key(|row| row.seq);
    let mut apart = 0;
    for row in others.into_iter().filter(|row| row.result != EffectResult::Failed) {
        let (step, item) = (&row.target.step, row.item.as_deref());
        let was_foretold = |it: &Signed| {
            it.outcome.unknowns.iter().any(|unknown| unknown.step == *step)
                || it.outcome.effect_at(step, item).is_some_and(OutcomeEffect::asks)
        };
        if signed_as(row).is_none() || signed.iter().any(was_foretold) {
            apart += 1;
        } else {
            let name = if row.details.label.is_empty() { &row.details.sentence } else { &row.details.label };
            found.entry((Difference::Unsigned, row.deed)).or_default().push(name.clone());
        }
    }
    let mut line = String::from(match found.is_empty() {
        true => "What happened is what was signed.",
        false => "What happened differs from what was signed.",
    });
    if apart > 0 {
        line += &format!(
            " Not known beforehand, and allowed apart from the outcome: {}.",
            words::count(apart, "call")
        );
    }
    let sentence = |((difference, deed), names): ((Difference, Deed), Vec<String>)| {
        let more = names.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        format!(
            "{} {}: {}{}",
            deed.counted(names.len() as u32),
            difference.in_words(names.len()),
            names[..names.len().min(MOST_NAMED)].join("; "),
            more.map(|more| format!("; and {more} more")).unwrap_or_default()
        )
    };
    AsSigned { holds: Some(found.is_empty()), line, differences: found.into_iter().map(sentence).collect() }
}
