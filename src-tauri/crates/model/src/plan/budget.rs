use super::Span;
use crate::value::number;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::{fmt, ops::Add, str::FromStr};

/// An exact amount in the installation's currency. It is text in JSON, so that no float touches it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Type)]
#[serde(transparent)]
pub struct Money(#[specta(type = String)] pub Decimal);

impl Money {
    /// Reads an amount as a person types it.
    pub fn typed(text: &str) -> Result<Self, String> {
        number::typed(text)?.to_string().parse()
    }

    /// The same amount, without a last zero that would make it look like thousands in a file.
    pub(crate) fn for_file(self) -> Self {
        if number::doubt(&self.to_string()).is_some() { Self(self.0.normalize()) } else { self }
    }
}

/// Other programs send a JSON number, which [`Decimal`] cannot read while numbers keep their text.
impl<'de> Deserialize<'de> for Money {
    fn deserialize<D: serde::Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let amount = number::of(&serde_json::Value::deserialize(json)?);
        amount.map(Self).ok_or_else(|| serde::de::Error::custom("expected an amount, such as 2.50"))
    }
}

impl FromStr for Money {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Decimal::from_str_exact(text.trim())
            .ok()
            .filter(|amount| !amount.is_sign_negative())
            .map(Self)
            .ok_or_else(|| format!("“{text}” is not an amount, such as 2.50"))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// What one run may use. `None` is no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub max_steps: Option<u32>,
    pub max_cost: Option<Money>,
    /// Leaves out waiting for people.
    pub max_wall_time: Option<Span>,
}

impl Budget {
    /// The stricter of each limit.
    pub fn tightest(self, other: Self) -> Self {
        fn least<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
            a.into_iter().chain(b).min()
        }
        Self {
            max_steps: least(self.max_steps, other.max_steps),
            max_cost: least(self.max_cost, other.max_cost),
            max_wall_time: least(self.max_wall_time, other.max_wall_time),
        }
    }

    /// Whether no limit is looser than in `other`.
    pub fn is_within(self, other: Self) -> bool {
        self.tightest(other) == self
    }
}
