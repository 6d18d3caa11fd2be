//! Money has a unit. Tables, totals, limits and policy count whole units, with the currency's own places.

use super::number;
use crate::plan::Money;
use crate::tool::{Action, Decides};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use specta::Type;

/// As ISO 4217 has them, and the ariary, whose fifths nobody counts. All others have two.
const NO_PLACES: &[&str] = &[
    "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "UGX", "UYI", "VND", "VUV",
    "XAF", "XOF", "XPF",
];
const THREE_PLACES: &[&str] = &["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];
const FOUR_PLACES: &[&str] = &["CLF", "UYW"];
/// Some services count hundredths of these, and others none.
const DISPUTED: &[&str] = &["ISK", "MGA", "UGX"];

/// Stands for the currency of a call that has more than one.
pub const MIXED: &str = "in several currencies";

/// How a service writes 12.50 EUR.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum AmountUnit {
    /// As 12.50.
    Whole,
    /// As 1250.
    Minor,
}

/// How many digits follow the point in the currency with this code.
pub fn places(currency: &str) -> u32 {
    let lists = [(NO_PLACES, 0), (THREE_PLACES, 3), (FOUR_PLACES, 4)];
    lists.into_iter().find(|(codes, _)| codes.contains(&currency)).map_or(2, |(_, places)| places)
}

pub fn is_disputed(currency: &str) -> bool {
    DISPUTED.contains(&currency)
}

/// 12.50 for 1250 and two places.
pub fn from_minor(count: Decimal, places: u32) -> Decimal {
    count * Decimal::new(1, places)
}

/// With at least the currency's places. Nothing is rounded away.
pub fn in_currency(amount: Decimal, currency: &str) -> Decimal {
    if currency.is_empty() { amount } else { number::with_places(amount, places(currency)) }
}

/// The amounts that the call names, in whole units. `None` stands for one that cannot be read, or not yet.
pub fn amounts(action: &Action) -> impl Iterator<Item = Option<Decimal>> {
    let named = action.decisive.iter().filter(|it| it.decides == Decides::Amount);
    let counted = named.filter(|it| !action.restated.contains(&it.pointer));
    counted.flat_map(|it| &it.values).map(|text| number::plain(text))
}

/// Why the payment may be for more than its amounts, as a sentence without its full stop.
pub fn why_unknown(action: &Action) -> Option<String> {
    let names = Some(action.uncounted.join("” or “")).filter(|_| !action.uncounted.is_empty())?;
    Some(format!("Countersign cannot tell whether the number in “{names}” adds to what is paid"))
}

/// Nothing if there are no amounts, or one cannot be read.
pub fn total(amounts: impl Iterator<Item = Option<Decimal>>) -> Option<Money> {
    amounts.reduce(|sum, next| Some(sum?.saturating_add(next?)))?.map(Money)
}
