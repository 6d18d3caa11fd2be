//! Decimal arithmetic. A result keeps the places of the amounts that went into it.

use super::number::{rounded, with_places};
use super::{Cause, Content, Kind, Misfit, Value};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

const AVERAGE_PLACES: i32 = 6;
const MOST_REPEATS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    /// How often the one fits whole into the other.
    WholeTimes,
    Remainder,
    Power,
}

/// 2 for 100. Multiplying by such a number moves the decimal point, as between euros and cents.
fn zeros_of(number: Decimal) -> Option<u32> {
    let digits = number.mantissa().unsigned_abs();
    digits.checked_ilog10().filter(|zeros| number.scale() == 0 && *zeros > 0 && 10u128.pow(*zeros) == digits)
}

fn power(base: Decimal, exponent: Decimal) -> Option<Decimal> {
    match exponent.abs().to_u16().filter(|_| exponent.is_integer()) {
        Some(times) => {
            let product = (0..times).try_fold(Decimal::ONE, |product, _| product.checked_mul(base))?;
            if exponent.is_sign_negative() { Decimal::ONE.checked_div(product) } else { Some(product) }
        }
        // A root has no exact decimal.
        None => Decimal::from_scientific(&format!("{:.14e}", base.to_f64()?.powf(exponent.to_f64()?))).ok(),
    }
}

fn compute(one: Decimal, operator: Operator, other: Decimal) -> Option<Decimal> {
    // A quotient's long tail is not a number of places to keep.
    let places_of = |number: Decimal| Some(number.scale()).filter(|places| *places <= 8).unwrap_or(0);
    let places = places_of(one).max(places_of(other));
    let times = || Some(one.checked_div(other)?.floor());
    let (result, places) = match operator {
        Operator::Plus => (one.checked_add(other)?, places),
        Operator::Minus => (one.checked_sub(other)?, places),
        Operator::Times => {
            let moved = zeros_of(other).or(zeros_of(one)).filter(|zeros| *zeros >= places);
            (one.checked_mul(other)?, if moved.is_some() { 0 } else { places })
        }
        Operator::Over => (
            one.checked_div(other)?,
            if places == 0 && zeros_of(other) == Some(2) { 2 } else { places_of(one) },
        ),
        Operator::WholeTimes => (times()?, 0),
        Operator::Remainder => (one.checked_sub(times()?.checked_mul(other)?)?, places),
        Operator::Power => (power(one, other)?, 0),
    };
    Some(with_places(result, places))
}

impl Value {
    pub fn apply(&self, operator: Operator, other: &Self) -> Result<Self, Misfit> {
        let content = match (&self.content, operator, &other.content) {
            _ if self.could_be_anything() || other.could_be_anything() => Content::Unknown(None),
            (Content::List(one), Operator::Plus, Content::List(other)) => {
                Content::List([&one[..], &other[..]].concat())
            }
            (_, Operator::Plus, _) if [self, other].iter().all(|value| value.kind() == Kind::List) => {
                Content::Unknown(Some(Kind::List))
            }
            (Content::Text(one), Operator::Plus, Content::Text(second)) if !self.adds_to(other)? => {
                Content::Text(format!("{one}{second}").into())
            }
            (Content::Text(rule), Operator::Times, Content::Number(times))
                if self.marks.origin.is_none() && !rule.contains(char::is_alphanumeric) =>
            {
                let times = times.to_usize().filter(|times| times * rule.len() <= MOST_REPEATS);
                Content::Text(rule.repeat(times.ok_or_else(|| out_of_range(self, other))?).into())
            }
            _ if self.is_unknown() || other.is_unknown() => {
                self.number().and(other.number()).map(|_| Content::Unknown(Some(Kind::Number)))?
            }
            _ => Content::Number(
                compute(self.number()?, operator, other.number()?)
                    .ok_or_else(|| out_of_range(self, other))?,
            ),
        };
        Ok(Self::from(content).worked_out_from([self, other]))
    }

    /// Whether `+` between two texts adds them up, or else joins them.
    fn adds_to(&self, other: &Self) -> Result<bool, Misfit> {
        let is_amount = |value: &Self| value.kind() == Kind::Number && value.to_string().contains(['.', ',']);
        let is_data = |value: &Self| value.marks.origin.is_some();
        if [self, other].iter().all(|value| value.kind() == Kind::Number)
            && !is_amount(self)
            && !is_amount(other)
        {
            let message = format!(
                "{} and {} are digits in text, so + could add or join them. Write “| int” to add, or ~ to join",
                self.named(),
                other.named()
            );
            return Err(Misfit::new(Cause::Values, message));
        }
        let is_sum =
            |one: &Self, other: &Self| is_amount(one) && (is_data(other) || other.kind() == Kind::Number);
        Ok(is_sum(self, other) || is_sum(other, self))
    }

    pub(crate) fn worked_out_from<'a>(mut self, sources: impl IntoIterator<Item = &'a Self>) -> Self {
        self.marks.is_secret |= sources.into_iter().any(Self::is_secret);
        self
    }
}

fn out_of_range(one: &Value, other: &Value) -> Misfit {
    let message = match other.number().is_ok_and(|number| number.is_zero()) {
        true => format!("it divides by {}", other.named()),
        false => format!("{} and {} give a result that is too large", one.named(), other.named()),
    };
    Misfit::new(Cause::Values, message)
}

/// Empty cells are left out, as in a spreadsheet.
pub fn sum(values: &[Value]) -> Result<Decimal, Misfit> {
    let is_share = |value: &&Value| value.text().is_some_and(|text| text.trim_end().ends_with('%'));
    let counts = |value: &&Value| value.number().is_ok_and(|number| !number.is_zero());
    if let Some(share) = values.iter().filter(is_share).find(counts)
        && let Some(amount) = values.iter().filter(|value| !is_share(value)).find(counts)
    {
        let message = format!("{} is a percentage, but {} is not", share.named(), amount.named());
        return Err(Misfit::new(Cause::Values, message));
    }
    values.iter().filter(|value| !value.is_nothing()).try_fold(Decimal::ZERO, |sum, value| {
        compute(sum, Operator::Plus, value.number()?).ok_or_else(|| out_of_range(&sum.into(), value))
    })
}

/// Nothing if every cell is empty.
pub fn average(values: &[Value]) -> Result<Option<Decimal>, Misfit> {
    let (sum, count) = (sum(values)?, values.iter().filter(|value| !value.is_nothing()).count());
    Ok(sum
        .checked_div(count.into())
        .map(|average| with_places(rounded(average, AVERAGE_PLACES), sum.scale())))
}
