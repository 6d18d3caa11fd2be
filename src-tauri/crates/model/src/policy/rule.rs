use super::Stakes;
use crate::plan::{Money, Span};
use crate::risk::{Effect, Risk};
use crate::tool::Doubt;
use serde::{Deserialize, Serialize};
use specta::Type;

/// One rule. It is written and read as a sentence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rule {
    Signatures { about: Matter, people: u32, group: Option<String> },
    NotOwnVersion,
    Lasts { about: Matter, at_most: Span },
    Never { about: Matter },
}

/// What a rule is about.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Matter {
    Everything,
    /// This class or a higher one.
    Risk {
        risk: Risk,
    },
    Effect {
        effect: Effect,
    },
    /// All payments of one run together.
    PaymentsOver {
        amount: Money,
    },
}

impl Rule {
    /// A call of which there is no telling whether it breaks this rule.
    pub(super) fn doubt<'a>(&self, stakes: &'a Stakes) -> Option<&'a Doubt> {
        let (Self::Signatures { about, .. } | Self::Lasts { about, .. } | Self::Never { about }) = self
        else {
            return None;
        };
        let breaks = |possible: &Effect| match *about {
            Matter::Everything => true,
            // Who signs, and for how long, follows the class that the approver is shown.
            Matter::Risk { risk } => matches!(self, Self::Never { .. }) && possible.risk(false) >= risk,
            Matter::Effect { effect } => *possible == effect,
            Matter::PaymentsOver { .. } => *possible == Effect::Payment,
        };
        stakes.doubts.iter().find(|doubt| doubt.effects.iter().any(breaks))
    }
}

impl Matter {
    /// `None` when there is no telling.
    pub(super) fn concerns(self, stakes: &Stakes) -> Option<bool> {
        match self {
            Self::Everything => Some(true),
            Self::Risk { risk } => Some(stakes.risk >= risk),
            Self::Effect { effect } => Some(stakes.effects.contains(&effect)),
            Self::PaymentsOver { amount } => Some(stakes.paid? > amount),
        }
    }
}
