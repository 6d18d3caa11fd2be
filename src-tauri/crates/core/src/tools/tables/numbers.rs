//! Numbers as people type them: `1,234.50`, `1.234,50 €`, `(12.50)`.

use rust_decimal::Decimal;
use serde_json::{Number, Value};

/// A double holds this many digits exactly. Longer rows of digits are names, not amounts.
const MAX_DIGITS: usize = 15;
const CURRENCIES: &[&str] = &["US$", "R$", "$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "CHF", "CAD", "AUD"];
const GROUP_MARKS: [char; 3] = [' ', '\'', '’'];

/// A cell that may be a number, taken apart.
pub(super) struct Written<'a> {
    pub(super) currency: Option<&'static str>,
    negative: bool,
    /// The digits, and the marks between them.
    digits: &'a str,
}

impl<'a> Written<'a> {
    pub(super) fn parse(cell: &'a str) -> Option<Self> {
        let (mut rest, mut negative, mut currency) = (cell.trim(), false, None);
        // The sign and the currency come in either order.
        for _ in 0..2 {
            let bracketed = rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
            let unsigned = bracketed.or(rest.strip_prefix(['-', '−', '–'])).or(rest.strip_suffix('-'));
            if let Some(unsigned) = unsigned.filter(|_| !negative) {
                (rest, negative) = (unsigned.trim(), true);
            }
            let without =
                |name: &&'static str| Some((*name, rest.strip_prefix(name).or(rest.strip_suffix(name))?));
            if let Some((name, bare)) = CURRENCIES.iter().find_map(without).filter(|_| currency.is_none()) {
                (rest, currency) = (bare.trim(), Some(name));
            }
        }
        let written = Self { currency, negative, digits: rest };
        (written.read('.').is_some() || written.read(',').is_some()).then_some(written)
    }

    /// The value, if `decimal_mark` is the mark before the decimals.
    pub(super) fn read(&self, decimal_mark: char) -> Option<Decimal> {
        let (whole, decimals) = self.digits.split_once(decimal_mark).unwrap_or((self.digits, "0"));
        let groups: Vec<&str> = whole.split(|c| GROUP_MARKS.contains(&c) || c == '.' || c == ',').collect();
        let are_digits = |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_grouped_well = match groups.as_slice() {
            [first, middle @ .., last] => {
                // In India, only the last group has three digits.
                let is_even = |size| middle.iter().all(|group| group.len() == size);
                first.len() <= 3 && last.len() == 3 && (is_even(3) || (is_even(2) && whole.contains(',')))
            }
            _ => true,
        };
        let is_code = whole.len() > 1 && whole.starts_with('0');
        if !groups.iter().all(are_digits) || !are_digits(&decimals) || !is_grouped_well || is_code {
            return None;
        }
        let number = Decimal::from_str_exact(&format!("{}.{decimals}", groups.concat())).ok()?.normalize();
        fits(number).then_some(if self.negative { -number } else { number })
    }

    /// The decimal mark, if only one reading is possible.
    pub(super) fn certain_mark(&self) -> Option<char> {
        match (self.read('.'), self.read(',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }

    /// `555 123 456` is as likely a telephone number.
    pub(super) fn is_only_spaced(&self) -> bool {
        self.currency.is_none() && self.digits.contains(' ') && self.read('.') == self.read(',')
    }
}

fn fits(number: Decimal) -> bool {
    number.mantissa().unsigned_abs().to_string().len() <= MAX_DIGITS
}

/// A JSON number, or text if a number would lose digits.
pub(in crate::tools) fn to_value(number: Decimal) -> Value {
    let short = number.normalize();
    let exact = short.to_string().parse::<Number>().ok().filter(|_| fits(short));
    exact.map_or_else(|| number.to_string().into(), Value::Number)
}

/// A number, or text that is plainly one. A double counts with the digits that a spreadsheet shows.
pub(super) fn of(value: &Value) -> Option<Decimal> {
    match value {
        Value::Number(number) if number.is_f64() => {
            Decimal::from_scientific(&format!("{:.14e}", number.as_f64()?))
                .ok()
                .map(|number| number.normalize())
        }
        Value::Number(number) => number.to_string().parse().ok(),
        Value::String(text) => {
            let digits = text.trim().trim_start_matches('-').as_bytes();
            let is_code = matches!(digits, [b'0', b'0'..=b'9', ..] | [b'+', ..]) || digits.contains(&b'_');
            Decimal::from_str_exact(text.trim()).ok().filter(|_| !is_code)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_amounts_and_leaves_codes() {
        for (cell, mark, value) in [
            ("$1,234.50", '.', "1234.5"),
            ("-1.234,50 €", ',', "-1234.5"),
            ("$(12.50)", '.', "-12.5"),
            ("1 234,5", ',', "1234.5"),
            ("CHF 1'234.05", '.', "1234.05"),
            ("12,34,567", '.', "1234567"),
        ] {
            let written = Written::parse(cell).unwrap();
            assert_eq!(
                (written.certain_mark(), written.read(mark).unwrap().to_string()),
                (Some(mark), value.into())
            );
        }
        assert_eq!(Written::parse("1,234").unwrap().certain_mark(), None);
        for code in ["007", "+4930123", "1.2.3", "4111111111111111", "2026-11", "1e5", "", "-"] {
            assert!(Written::parse(code).is_none(), "{code}");
        }
    }
}
