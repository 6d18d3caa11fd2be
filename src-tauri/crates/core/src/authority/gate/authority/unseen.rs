//! Whether a call may go ahead with values that were filled in after it was approved.

use super::{Authority, Need, Place, Proposal, Remedy};
use crate::authority::gate::limits;
use crate::tools;
use countersign_model::plan::Money;
use countersign_model::risk::Effect;
use countersign_model::run::{LimitUse, WaitReason};
use countersign_model::signed::{Grant, Terms};
use countersign_model::tool::Decides;
use std::path::Path;

impl Authority {
    /// Lets through what the approver saw, what they signed for this run, and what fits their limits.
    pub(crate) fn values(
        &self,
        place: &Place,
        proposal: &Proposal,
        by_limits: bool,
    ) -> Result<Option<LimitUse>, Box<Need>> {
        let (step, action) = (place.step(), &proposal.action);
        let grant = Grant::Values { target: place.target(), call: proposal.digest.clone() };
        // Undoing, verifying and a model's own choices are in no outcome.
        let is_bound = self.outcomes.is_bound
            && place.spot.part == 0
            && !place.spot.undo
            && proposal.tool != tools::BY_MODEL;
        if self.has(&grant) || (is_bound && self.signed_effect(&step.id, proposal).is_some()) {
            return Ok(None);
        }
        let is_unsigned = is_bound && !self.coverings().any(|it| it.outcome.asks_at(&step.id));
        let (terms, name) = (self.terms(), place.program.name(&step.id));
        let ask =
            |reason, message: String| Err(place.need(reason, Remedy::Grant(grant.clone()), message).into());
        if let Some(signed) =
            terms.and_then(|terms| terms.steps.get(&step.id)).filter(|it| action.risk() > it.risk)
        {
            let (now, signed) = (action.risk().label(), signed.risk.label());
            return ask(
                WaitReason::HigherRisk,
                format!("{name} now has {now} risk, and {signed} was approved."),
            );
        }
        let is_models_choice = place.spot.part > 0 && place.target().is_work();
        // Nobody could see how many packets there would be.
        let is_in_batch =
            place.spot.packet > 0 && place.spot.part == 0 && !place.spot.undo && action.is_final();
        let planned = if place.spot.undo { step.undo.as_deref() } else { step.call.as_ref() };
        let unseen: Vec<_> = match place.spot.part {
            0 => planned.iter().flat_map(|planned| planned.unseen(action)).collect(),
            _ => action.decisive.iter().collect(),
        };
        if unseen.is_empty() && !is_models_choice && !is_in_batch && !is_bound {
            return Ok(None);
        }
        let (all, own) = (place.state.limits_used.clone(), place.state.limits_share(&place.target()));
        let used =
            LimitUse { amount: Money(all.amount.0 - own.amount.0), count: all.count - own.count, ..all };
        // Limits cover what a model chose only if they bound both its arguments and how often.
        let is_bounded = |terms: &&Terms| match is_models_choice {
            true => terms.limits.max_count.is_some() && !unseen.is_empty(),
            false => terms.limits.max_count.is_some() || !unseen.is_empty(),
        };
        if is_unsigned {
            return ask(
                WaitReason::RunTimeValues,
                format!("{name} is not in the signed outcome: {}", action.sentence),
            );
        }
        let terms = terms.filter(|_| by_limits).filter(is_bounded);
        if let Some(share) =
            terms.and_then(|it| limits::fit(&it.limits, &used, action, &unseen, Path::new(&it.folder)))
        {
            return Ok(Some(share));
        }
        let has_unclear_limit = |it: &Terms| it.limits.max_amount.is_some() && !it.limits.in_whole_units;
        let has_unseen_cents = action.in_minor_units && unseen.iter().any(|it| it.decides == Decides::Amount);
        if has_unseen_cents && terms.is_some_and(has_unclear_limit) {
            let why = "The signed limit may be in cents or in whole units, so sign it again for later runs.";
            return ask(
                WaitReason::RunTimeValues,
                format!("{why} {name} would do this: {}", action.sentence),
            );
        }
        let telling = unseen.iter().map(|it| it.decides).min_by_key(|it| *it == Decides::Other);
        let what = match telling.filter(|_| !is_models_choice) {
            None if is_in_batch => "its items",
            None if !is_models_choice => "all its values",
            None => "what the model wants to do",
            Some(Decides::File) => "which file it changes",
            Some(Decides::Recipient) => "who it goes to",
            Some(Decides::Amount) => "how much it is for",
            Some(Decides::Command) => "what it runs",
            Some(Decides::Other) => "what it sends",
        };
        let doubts = action.warnings.iter().filter(|_| action.effect == Effect::Payment);
        let doubts: String = doubts.map(|doubt| format!(" ({doubt})")).collect();
        ask(WaitReason::RunTimeValues, format!("{name} only now knows {what}: {}{doubts}", action.sentence))
    }
}
