//! What rules look at. It comes from the tools, never from a plan's own words.

use crate::assess::{Assessment, PlannedCall, StepAssessment, StepKind};
use crate::outcome::Amount;
use crate::plan::Money;
use crate::risk::{Effect, Risk};
use crate::signed::Terms;
use crate::tool::{Action, Doubt};
use crate::value::money;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stakes {
    pub risk: Risk,
    pub effects: Vec<Effect>,
    /// The payments of one run, added up as far as they are known. `None` if one has no readable amount.
    pub paid: Option<Money>,
    /// For each effect that a call might have, the first call that might.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// The single payments that are known, by currency.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub payments: Vec<Payments>,
    /// One of them is sent in minor units.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_minor_units: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Payments {
    /// Empty if the calls name none.
    pub currency: String,
    pub smallest: Money,
    pub largest: Money,
}

impl Default for Stakes {
    fn default() -> Self {
        let (effects, doubts, payments, in_minor_units) = Default::default();
        Self { risk: Risk::Low, effects, paid: Some(Money::default()), doubts, payments, in_minor_units }
    }
}

/// What the action pays: nothing if it is no payment, and `None` if its amount cannot be read.
pub fn amount_of(action: &Action) -> Option<Money> {
    if action.effect != Effect::Payment {
        return Some(Money::default());
    }
    // Money that moves the other way makes no room for more.
    money::total(money::amounts(action).map(|amount| amount.map(|amount| amount.abs())))
}

impl Stakes {
    /// What one run under these terms puts at stake. An amount that only the run will know counts as the
    /// signed limit. Without one it counts when the run asks about it.
    pub fn of_run(assessment: &Assessment, terms: Option<&Terms>) -> Self {
        let scope = terms.and_then(|terms| terms.scope.as_ref());
        let is_to_run = |step: &&StepAssessment| {
            step.kind != StepKind::Phase && scope.is_none_or(|ids| ids.contains(&step.id))
        };
        let is_claimed = assessment.steps.iter().all(|step| step.risk < assessment.risk);
        let mut stakes =
            Self { risk: if is_claimed { assessment.risk } else { Risk::Low }, ..Self::default() };
        let mut limit = terms.and_then(|terms| terms.limits.max_amount);
        for step in assessment.steps.iter().filter(is_to_run) {
            stakes.risk = stakes.risk.max(step.risk);
            let known = stakes.doubts.len();
            step.calls().for_each(|call| stakes.include(&call.action));
            stakes.doubts[known..].iter_mut().for_each(|it| it.why += &format!(" in step {}", step.number));
            let amount = |call: &PlannedCall| {
                amount_of(&call.action).or_else(|| call.asks.then(|| limit.take().unwrap_or_default()))
            };
            if let Some(amount) = step.call.as_ref().map(amount) {
                stakes.paid = stakes.paid.zip(amount).map(|(sum, amount)| sum + amount);
            }
        }
        stakes
    }

    /// Takes in the action's effects and risk.
    pub fn include(&mut self, action: &Action) {
        self.risk = self.risk.max(action.risk());
        for effect in action.effects() {
            if effect != Effect::Read && !self.effects.contains(&effect) {
                self.effects.push(effect);
            }
        }
        if let Some(amount) = amount_of(action).filter(|_| action.effect == Effect::Payment) {
            self.include_payment(&Amount::new(amount, &action.currency));
            self.in_minor_units |= action.in_minor_units;
        }
        let about_amount =
            money::why_unknown(action).map(|why| Doubt { why, effects: vec![Effect::Payment] });
        for doubt in action.doubt.clone().into_iter().chain(about_amount) {
            let is_new = |effect: &Effect| self.doubts.iter().all(|known| !known.effects.contains(effect));
            if doubt.effects.iter().any(is_new) {
                self.doubts.push(doubt);
            }
        }
    }

    pub fn include_payment(&mut self, payment: &Amount) {
        let (currency, size) = (payment.currency.to_uppercase(), Money(payment.amount.0.abs().normalize()));
        match self.payments.binary_search_by(|it| it.currency.cmp(&currency)) {
            Ok(at) => {
                let known = &mut self.payments[at];
                (known.smallest, known.largest) = (known.smallest.min(size), known.largest.max(size));
            }
            Err(at) => self.payments.insert(at, Payments { currency, smallest: size, largest: size }),
        }
    }

    /// Whether a call might pay without saying so.
    pub(super) fn may_pay_unseen(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.effects.contains(&Effect::Payment))
    }

    /// Takes in that the run pays at least this much.
    pub fn paying(self, total: Option<Money>) -> Self {
        Self { paid: self.paid.zip(total).map(|(known, total)| known.max(total)), ..self }
    }
}
