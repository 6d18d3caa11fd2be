//! An amount in a rule or a deputy's limit, with or without a currency.

use super::Stakes;
use crate::outcome::Amount;
use crate::plan::Money;
use crate::value::number::Written;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::{fmt, str::FromStr};

const SIGNS: [(&str, &str); 4] = [("£", "GBP"), ("€", "EUR"), ("₹", "INR"), ("$", "$")];
const DOLLARS: [&str; 6] = ["USD", "CAD", "AUD", "NZD", "SGD", "HKD"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Threshold {
    pub amount: Money,
    /// A code, or `$` for any dollar. Without one, it is compared with the bare number.
    pub currency: Option<String>,
}

impl Threshold {
    /// Whether a payment in this currency can be compared with it.
    pub(super) fn measures(&self, currency: &str) -> bool {
        let is_dollar = |code: &str| DOLLARS.contains(&code);
        self.currency.as_deref().is_none_or(|own| {
            own == currency || (own == "$" && is_dollar(currency)) || (currency == "$" && is_dollar(own))
        })
    }

    /// Whether so many runs with these stakes are known to pay no more than this.
    pub fn holds(&self, stakes: &Stakes, runs: u32) -> bool {
        let all = stakes.paid.and_then(|paid| paid.0.checked_mul(runs.max(1).into()));
        all.is_some_and(|all| all <= self.amount.0)
            && stakes.payments.iter().all(|it| self.measures(&it.currency))
            && !stakes.may_pay_unseen()
    }
}

/// "£5,000", "5,000 CHF" or "5,000"
impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = self.amount.to_string();
        let mut end = digits.find('.').unwrap_or(digits.len());
        while end > 3 {
            end -= 3;
            digits.insert(end, ',');
        }
        match (&self.currency, SIGNS.iter().find(|it| Some(it.1) == self.currency.as_deref())) {
            (_, Some((sign, _))) => write!(f, "{sign}{digits}"),
            (Some(code), None) => write!(f, "{digits} {code}"),
            (None, None) => f.write_str(&digits),
        }
    }
}

/// "1.000" and "1,50" mean different amounts in different countries, so neither is guessed at.
impl FromStr for Threshold {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let unclear = || format!("Write the amount “{typed}” like 1,000, £1,000 or 1000.50 CHF.");
        let (first, last) = (typed.find(char::is_numeric), typed.rfind(|it: char| it.is_ascii_digit()));
        let (first, last) = first.zip(last).ok_or_else(unclear)?;
        let currency = match (typed[..first].trim(), typed[last + 1..].trim()) {
            ("", "") => None,
            (named, "") | ("", named) => {
                let code = Amount::new(Money::default(), &named.to_uppercase()).currency;
                let is_code = code.len() == 3 && code.bytes().all(|it| it.is_ascii_uppercase());
                Some(Some(code).filter(|code| is_code || code == "$").ok_or_else(unclear)?)
            }
            _ => return Err(unclear()),
        };
        let digits = &typed[first..=last];
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let is_grouped_well = Written::parse(whole).and_then(|it| it.read('.')).is_some();
        let is_clear = fraction.len() <= 2 && (is_grouped_well || !digits.contains([',', ' ']));
        let amount = digits.replace([',', ' '], "").parse().ok().filter(|_| is_clear);
        Ok(Self { amount: amount.ok_or_else(unclear)?, currency })
    }
}
