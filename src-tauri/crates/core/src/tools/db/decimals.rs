//! Amounts keep their value and their places on the way into a database and out of it.

use countersign_model::value::number;
use rust_decimal::Decimal;
use serde_json::{Number, Value};

/// A double holds this many digits exactly, and so do most programs that read JSON.
const EXACT_DIGITS: usize = 15;
/// A double that comes out this short at 15 digits was that short number, with noise from adding up.
const ROUND_DIGITS: usize = 12;
/// A quotient may lose digits beyond these places.
const PLACES_THAT_MATTER: u32 = 4;

fn digit_count(number: Decimal) -> usize {
    number.normalize().mantissa().unsigned_abs().to_string().len()
}

/// A double as the decimal that it stands for: 0.1 + 0.2 is 0.3.
pub(super) fn of_double(double: f64) -> Option<Decimal> {
    let rounded = Decimal::from_scientific(&format!("{double:.14e}")).ok();
    let tidy = rounded.filter(|rounded| digit_count(*rounded) <= ROUND_DIGITS && double.abs() < 1e12);
    tidy.or_else(|| Decimal::from_str_exact(&double.to_string()).ok()).map(|it| it.normalize())
}

/// With at least the places that its column declares.
pub(super) fn with_places(mut exact: Decimal, places: u32) -> Value {
    exact.rescale(exact.scale().max(places));
    number::to_json(exact)
}

/// A PostgreSQL `numeric`. One that no column gave its places has 16 or so after a division, which are dropped.
pub(super) fn of_numeric(text: &str, has_declared_places: bool) -> Option<Value> {
    let exact = Decimal::from_str_exact(text).ok().filter(|exact| digit_count(*exact) <= EXACT_DIGITS)?;
    Some(number::to_json(if exact.scale() >= 12 && !has_declared_places { exact.normalize() } else { exact }))
}

/// `1999` for `1999.00`.
pub(super) fn whole(number: &Number) -> Option<i64> {
    let (whole, places) = number.as_str().split_once('.').unwrap_or((number.as_str(), ""));
    whole.parse().ok().filter(|_| places.bytes().all(|digit| digit == b'0'))
}

/// Whether a double, which is all that SQLite has for a decimal, is still the same amount.
pub(super) fn fits_double(number: &Number) -> bool {
    let amount = |text: &str| Decimal::from_str_exact(text).ok().map(|it| it.round_dp(PLACES_THAT_MATTER));
    let Some(double) = number.as_f64() else { return false };
    double.abs() < 1e11 || number.as_str().contains(['e', 'E']) || {
        amount(number.as_str()).is_some_and(|exact| Some(exact) == amount(&double.to_string()))
    }
}
