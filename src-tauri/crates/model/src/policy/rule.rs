use super::{Payments, Stakes, Threshold};
use crate::plan::Span;
use crate::risk::{Effect, Risk};
use crate::tool::Doubt;

/// One rule. It is written and read as a sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Rule {
    Signatures {
        about: Matter,
        by: Signers,
    },
    NotOwnVersion,
    Lasts {
        about: Matter,
        at_most: Span,
    },
    Never {
        about: Matter,
    },
    /// The one rule that allows something.
    WithoutSandbox,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Signers {
    /// "two people from Finance"
    Some { people: u32, group: Option<String> },
    /// "the CFO": a person, or anyone in a group.
    Named(String),
}

/// What a rule is about.
#[derive(Debug, Clone, PartialEq)]
pub enum Matter {
    Everything,
    /// This class or a higher one.
    Risk(Risk),
    Effect(Effect),
    /// All payments of one run together.
    PaymentsOver(Threshold),
    EachPaymentOver(Threshold),
}

impl Signers {
    pub fn count(&self) -> u32 {
        if let Self::Some { people, .. } = self { *people } else { 1 }
    }
}

impl Rule {
    pub(super) fn matter(&self) -> Option<&Matter> {
        match self {
            Self::Signatures { about, .. } | Self::Lasts { about, .. } | Self::Never { about } => Some(about),
            Self::NotOwnVersion | Self::WithoutSandbox => None,
        }
    }

    pub fn has_amount(sentence: &str) -> bool {
        sentence.parse().is_ok_and(|rule: Self| rule.matter().and_then(Matter::threshold).is_some())
    }

    /// Whether it holds up only the payments that it is about.
    pub(super) fn is_for_single_payments(&self) -> bool {
        matches!(self, Self::Signatures { about: Matter::EachPaymentOver(_), .. })
    }

    /// The other's threshold, if the two rules differ in nothing else.
    pub(super) fn twin<'a>(&self, other: &'a Self) -> Option<&'a Threshold> {
        let asks_the_same = match (self, other) {
            (Self::Signatures { by, .. }, Self::Signatures { by: other, .. }) => by == other,
            (Self::Lasts { at_most, .. }, Self::Lasts { at_most: other, .. }) => at_most == other,
            (own, other) => matches!((own, other), (Self::Never { .. }, Self::Never { .. })),
        };
        match (self.matter()?, other.matter()?) {
            (Matter::PaymentsOver(_), Matter::PaymentsOver(theirs))
            | (Matter::EachPaymentOver(_), Matter::EachPaymentOver(theirs)) => {
                asks_the_same.then_some(theirs)
            }
            _ => None,
        }
    }

    /// A call of which there is no telling whether it breaks this rule.
    pub(super) fn doubt<'a>(&self, stakes: &'a Stakes) -> Option<&'a Doubt> {
        let about = self.matter()?;
        let breaks = |possible: &Effect| match about {
            Matter::Everything => true,
            // Who signs, and for how long, follows the class that the approver is shown.
            Matter::Risk(risk) => matches!(self, Self::Never { .. }) && possible.risk(false) >= *risk,
            Matter::Effect(effect) => possible == effect,
            Matter::PaymentsOver(_) | Matter::EachPaymentOver(_) => *possible == Effect::Payment,
        };
        stakes.doubts.iter().find(|doubt| doubt.effects.iter().any(breaks))
    }
}

impl Matter {
    pub(super) fn threshold(&self) -> Option<&Threshold> {
        if let Self::PaymentsOver(it) | Self::EachPaymentOver(it) = self { Some(it) } else { None }
    }

    /// By the payments that can be compared with it. `None` when there is no telling.
    pub(super) fn concerns(&self, stakes: &Stakes) -> Option<bool> {
        let measured = |over: &Threshold| -> Vec<&Payments> {
            stakes.payments.iter().filter(|it| over.measures(&it.currency)).collect()
        };
        match self {
            Self::Everything => Some(true),
            Self::Risk(risk) => Some(stakes.risk >= *risk),
            Self::Effect(effect) => Some(stakes.effects.contains(effect)),
            Self::PaymentsOver(over) => {
                Some(stakes.paid? > over.amount && (stakes.payments.is_empty() || !measured(over).is_empty()))
            }
            Self::EachPaymentOver(over) => {
                stakes.paid.map(|_| measured(over).iter().any(|it| it.largest > over.amount))
            }
        }
    }
}
