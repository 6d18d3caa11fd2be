//! A signature on an outcome covers exactly its ticked effects.

use super::{Authority, Need, Place, Proposal, Remedy, Spot};
use crate::Result;
use crate::authority::approvals::Held;
use crate::authority::outcomes;
use crate::record::Db;
use countersign_model::id::{OutcomeId, RunId};
use countersign_model::outcome::{Indexed, OutcomeBounds, OutcomeEffect, decided};
use countersign_model::run::{Failure, OutcomeCheck, RunState, WaitReason};
use jiff::Timestamp;
use serde_json::Value;
use std::collections::HashSet;
use std::sync::Arc;

pub(crate) struct Covering {
    pub id: OutcomeId,
    pub outcome: Arc<Indexed>,
    pub left_out: HashSet<u32>,
    until: Timestamp,
}

/// The outcomes that a run is held to.
#[derive(Default)]
pub(super) struct Outcomes {
    /// Oldest first.
    coverings: Vec<Covering>,
    /// It stays so when the signature ends or the outcome is erased, so that the run then asks.
    pub(super) is_bound: bool,
    /// By the id of the repeating step and the item's key. Saying no outlasts the approval that holds it.
    unticked: HashSet<(String, String)>,
}

fn in_force_until(held: &Held) -> Timestamp {
    if held.withdrawn || !held.verdict.is_met() { Timestamp::MIN } else { held.approval.expires }
}

impl Outcomes {
    pub(super) fn load(conn: &Db, run: &RunId, state: &RunState, all: &[Held]) -> Result<Self> {
        let (mut found, is_over) = (Self::default(), state.status.has_ended());
        let fitted = state.outcome_check.as_ref().filter(|check| check.misfit.is_none() && !is_over);
        for held in all {
            let (signed, bounds, until) =
                (held.approval.outcome(), held.approval.bounds(), in_force_until(held));
            found.is_bound |= signed.is_some() || bounds.is_some();
            if let Some(signed) = signed.filter(|signed| !is_over || !signed.left_out.is_empty())
                && let Some(outcome) = outcomes::find(conn, &signed.outcome)?
            {
                let left_out: HashSet<u32> = signed.left_out.iter().copied().collect();
                let unticked = outcome.items.iter().filter(|item| left_out.contains(&item.number));
                found.unticked.extend(unticked.flat_map(|item| item.keys.iter().cloned()));
                found.coverings.push(Covering { id: signed.outcome.clone(), outcome, left_out, until });
            }
            // The record says that it fitted, and nobody signed that, so it is tested again.
            if let (Some(bounds), Some(id)) = (bounds, fitted.and_then(|check| check.outcome.as_ref()))
                && let Some(outcome) = outcomes::find(conn, id)?
                && outcome.run.as_ref() == Some(run)
                && outcome.misfit(bounds).is_none()
            {
                found.coverings.push(Covering { id: id.clone(), outcome, left_out: HashSet::new(), until });
            }
        }
        Ok(found)
    }
}

impl Authority {
    /// Those that are in force, newest first.
    pub(crate) fn coverings(&self) -> impl Iterator<Item = &Covering> {
        self.outcomes.coverings.iter().rev().filter(|it| self.clock.now() < it.until)
    }

    pub(crate) fn bounds(&self) -> Option<&OutcomeBounds> {
        self.held
            .iter()
            .filter(|it| self.clock.now() < in_force_until(it))
            .find_map(|it| it.approval.bounds())
    }

    /// The signed effect that the call is.
    pub(super) fn signed_effect(&self, step: &str, call: &Proposal) -> Option<&OutcomeEffect> {
        self.coverings().find_map(|Covering { outcome, left_out, .. }| {
            let effect = outcome.effect_at(step, call.item.as_deref())?;
            let is_ticked = outcome.item_of(effect).is_none_or(|item| !left_out.contains(&item.number));
            (is_ticked && effect.covers(&call.tool, &call.with, &call.digest, decided(&call.action)))
                .then_some(effect)
        })
    }

    /// The approver was told that this call would fail, so it does, and is not made.
    pub(crate) fn foretold_failure(&self, step: &str, call: &Proposal) -> Option<&Failure> {
        let told = self.coverings().next()?.outcome.failure_at(step, call.item.as_deref())?;
        (!call.action.is_read() && self.signed_effect(step, call).is_none()).then_some(&told.failure)
    }

    /// What a model answered to this call when the outcome was worked out.
    pub(crate) fn signed_answer(&self, call: &Proposal) -> Option<&Value> {
        self.coverings().find_map(|it| it.outcome.answer_to(&call.digest, call.item.as_deref()))
    }

    pub(crate) fn has_unticked(&self, list: &str, key: impl FnOnce() -> Option<String>) -> bool {
        let unticked = &self.outcomes.unticked;
        !unticked.is_empty() && key().is_some_and(|key| unticked.contains(&(list.into(), key)))
    }

    /// Whether a signed outcome has effects of the step that the run will not ask about.
    pub(crate) fn has_signed_effects(&self, step: &str) -> bool {
        self.coverings()
            .any(|it| !it.outcome.asks_at(step) && it.outcome.effects.iter().any(|it| it.step == step))
    }

    pub(super) fn misfit(place: &Place) -> Option<Need> {
        let OutcomeCheck { outcome, misfit, .. } = place.state.outcome_check.as_ref()?;
        let (message, at_step) = (misfit.as_ref()?, Place { spot: Spot::work(place.spot.index), ..*place });
        let remedy = outcome.clone().map_or(Remedy::Renewal, Remedy::Outcome);
        Some(at_step.need(WaitReason::SourceChanged, remedy, message))
    }
}
