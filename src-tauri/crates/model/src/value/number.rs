//! Numbers as people type them: `1,234.50`, `1.234,50 €`, `(12.50)`.

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Number, Value};

/// A spreadsheet holds this many digits exactly. Longer rows of digits are names, not amounts.
const MAX_DIGITS: u32 = 15;
const CURRENCIES: &[&str] = &[
    "US$", "R$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₺", "₽", "zł", "Kč", "kr.", "kr", "Fr.", "USD",
    "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "JPY", "CNY", "INR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF",
    "BRL", "MXN", "ZAR", "SGD", "HKD",
];
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// A cell that may be a number, taken apart.
pub struct Written<'a> {
    pub currency: Option<&'static str>,
    /// The power of ten in `1.2345E+03`. `19%` is 0.19, as in a spreadsheet.
    exponent: i32,
    negative: bool,
    /// A dash stands for the cents, as in `1.200,-`.
    is_dashed: bool,
    /// The digits, and the marks between them.
    digits: &'a str,
}

impl<'a> Written<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        // A table asks this of millions of cells, and most are plainly a number or plainly none.
        let digits = cell.strip_prefix('-').unwrap_or(cell);
        let is_plain = digits.ends_with(|c: char| c.is_ascii_digit())
            && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
        if is_plain {
            let negative = digits.len() < cell.len();
            return Self { currency: None, exponent: 0, negative, is_dashed: false, digits }.if_readable();
        } else if cell
            .as_bytes()
            .windows(3)
            .any(|it| matches!(it, [b'0'..=b'9', b'-' | b'/', b'0'..=b'9'] | [_, b'@', _]))
        {
            return None;
        }
        let (percent, mut negative, mut currency) = (cell.trim().strip_suffix('%'), false, None);
        let signed = percent.unwrap_or(cell).trim();
        let mut rest = signed.strip_prefix('+').unwrap_or(signed);
        let mut is_dashed = false;
        // The sign and the currency come in either order.
        for _ in 0..2 {
            let undashed = rest.trim_end_matches(['-', '–', '—']);
            if undashed != rest && matches!(undashed.as_bytes(), [.., b'0'..=b'9', b'.' | b',']) {
                (rest, is_dashed) = (undashed, true);
            }
            let bracketed = rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
            let unsigned = bracketed.or(rest.strip_prefix(['-', '−', '–'])).or(rest.strip_suffix('-'));
            if let Some(unsigned) = unsigned.filter(|_| !negative) {
                (rest, negative) = (unsigned.trim(), true);
            }
            let without =
                |name: &&'static str| Some((*name, rest.strip_prefix(name).or(rest.strip_suffix(name))?));
            let ends = |text: &str| (text.bytes().next(), text.bytes().next_back());
            let mut near =
                CURRENCIES.iter().filter(|name| ends(name).0 == ends(rest).0 || ends(name).1 == ends(rest).1);
            if let Some((name, bare)) = near.find_map(without).filter(|_| currency.is_none()) {
                (rest, currency) = (bare.trim(), Some(name));
            }
        }
        // `+4930123` is a telephone number, and `+12.50` an amount.
        let has_cents = rest.rfind(['.', ',']).is_some_and(|mark| rest.len() - mark <= 3);
        if signed.starts_with('+') && (negative || !(has_cents || currency.is_some() || percent.is_some())) {
            return None;
        }
        let is_power = |power: &&str| power.len() == 3 && power.starts_with(['+', '-']);
        let power = |(digits, power)| Some((digits, Some(power).filter(is_power)?.parse().ok()?));
        let (digits, exponent) = rest.split_once(['E', 'e']).and_then(power).unwrap_or((rest, 0));
        let written = Self {
            currency,
            exponent: exponent - if percent.is_some() { 2 } else { 0 },
            negative,
            is_dashed,
            digits,
        };
        let is_digit_or_mark =
            |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUP_MARKS.contains(&c);
        digits.chars().all(is_digit_or_mark).then_some(written)?.if_readable()
    }

    fn if_readable(self) -> Option<Self> {
        self.read('.').or_else(|| self.read(',')).map(|_| self)
    }

    /// The value, if `decimal_mark` is the mark before the decimals.
    pub fn read(&self, decimal_mark: char) -> Option<Decimal> {
        let mark = self.digits.bytes().position(|byte| char::from(byte) == decimal_mark);
        let (whole, decimals) =
            mark.map_or((self.digits, "0"), |at| (&self.digits[..at], &self.digits[at + 1..]));
        let is_dash = self.is_dashed && decimals.is_empty();
        let whole = if whole.is_empty() && !self.digits.is_empty() { "0" } else { whole };
        let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_grouped_well = || {
            let mut middle = whole.split(|c| GROUP_MARKS.contains(&c) || c == '.' || c == ',');
            let ends = middle.next().zip(middle.next_back());
            // In India, only the last group has three digits.
            let is_even = |size| middle.clone().all(|group| group.len() == size && are_digits(group));
            ends.is_some_and(|(first, last)| {
                last.len() == 3 && first.len() <= 3 && are_digits(first) && are_digits(last)
            }) && (is_even(3) || (is_even(2) && whole.contains(',')))
        };
        let is_code = whole.len() > 1 && whole.starts_with('0');
        if is_code || !(is_dash || are_digits(decimals)) || !(are_digits(whole) || is_grouped_well()) {
            return None;
        }
        let decimals = if mark.is_some() { decimals } else { "" };
        let mut digits = whole.bytes().filter(u8::is_ascii_digit).chain(decimals.bytes());
        let mantissa = digits
            .try_fold(0i128, |sum, digit| (sum < 1 << 96).then(|| sum * 10 + i128::from(digit - b'0')))?;
        let mut number = Decimal::try_from_i128_with_scale(mantissa, decimals.len().try_into().ok()?).ok()?;
        // `4.11111E+15` is what a spreadsheet leaves of a long code, so an exponent may not add digits.
        number.set_scale(number.scale().checked_add_signed(-self.exponent)?).ok()?;
        let is_short =
            self.digits.len() <= MAX_DIGITS as usize || digit_count(number.normalize()) <= MAX_DIGITS;
        is_short.then_some(if self.negative && !number.is_zero() { -number } else { number })
    }

    /// The decimal mark, if only one reading is possible.
    pub fn certain_mark(&self) -> Option<char> {
        match (self.read('.'), self.read(',')) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }

    /// `555 123 456` is as likely a telephone number.
    pub fn is_only_spaced(&self) -> bool {
        self.currency.is_none() && self.digits.contains(' ') && self.read('.') == self.read(',')
    }
}

/// What a statement or a ledger writes in place of a sign. Which is negative depends on whose books they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Credit,
    Debit,
}

/// Splits `12.50 CR` or `12,50 H` into its amount and its side.
pub fn without_side(cell: &str) -> (&str, Option<Side>) {
    let marked = cell.strip_suffix('.').unwrap_or(cell);
    let amount = marked.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let (mark, amount) = (&marked[amount.len()..], amount.trim_end());
    // `8 H` may be hours, and `10 S` a size.
    let has_cents = || {
        let digits = amount.trim_end_matches(|c: char| c.is_alphabetic() || c == '€' || c == ' ');
        matches!(digits.as_bytes(), [.., b',' | b'.', b'0'..=b'9', b'0'..=b'9'] | [.., b',', b'-'])
    };
    match mark {
        "CR" | "Cr" | "cr" | "Haben" => (amount, Some(Side::Credit)),
        "DR" | "Dr" | "dr" | "Soll" => (amount, Some(Side::Debit)),
        "H" if has_cents() => (amount, Some(Side::Credit)),
        "S" if has_cents() => (amount, Some(Side::Debit)),
        _ => (cell, None),
    }
}

/// Whether two signs or codes can stand for the same currency, as `€` and `EUR` do.
pub fn are_one_currency(one: &str, other: &str) -> bool {
    const SIGNS: &[(&str, &str)] = &[
        ("$", "US$ R$ A$ C$ USD CAD AUD NZD SGD HKD MXN"),
        ("US$", "USD"),
        ("R$", "BRL"),
        ("A$", "AUD"),
        ("C$", "CAD"),
        ("€", "EUR"),
        ("£", "GBP"),
        ("¥", "JPY CNY"),
        ("₹", "INR"),
        ("zł", "PLN"),
        ("Kč", "CZK"),
        ("kr", "kr. SEK NOK DKK"),
        ("kr.", "SEK NOK DKK"),
        ("Fr.", "CHF"),
    ];
    let stands_for = |sign: &str, code: &str| {
        SIGNS.iter().any(|(own, codes)| *own == sign && codes.split(' ').any(|it| it == code))
    };
    one == other || stands_for(one, other) || stands_for(other, one)
}

pub(crate) fn digit_count(number: Decimal) -> u32 {
    number.mantissa().unsigned_abs().checked_ilog10().unwrap_or(0) + 1
}

/// A JSON number with the same places.
pub fn to_json(number: Decimal) -> Value {
    number.to_string().parse::<Number>().map_or_else(|_| number.to_string().into(), Value::Number)
}

/// A number, or text that is plainly one.
pub fn of(value: &Value) -> Option<Decimal> {
    match value {
        Value::Number(number) => of_json_digits(number.as_str()),
        Value::String(text) => plain(text),
        _ => None,
    }
}

pub(crate) fn of_json_digits(text: &str) -> Option<Decimal> {
    let exact = if text.contains(['e', 'E']) {
        Decimal::from_scientific(text)
    } else {
        Decimal::from_str_exact(text)
    };
    exact.ok().map(without_binary_noise)
}

/// Digits with a point, as programs write numbers. `007` and `+4930` are codes.
pub fn plain(text: &str) -> Option<Decimal> {
    let is_code =
        matches!(text.trim().trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
    digits(text).filter(|_| !is_code)
}

/// Like [`plain`], for a place where only a number can be meant.
pub(super) fn digits(text: &str) -> Option<Decimal> {
    let text = text.trim();
    Decimal::from_str_exact(text).ok().filter(|_| !text.contains('_') && !text.ends_with('.'))
}

/// A number that a person typed into a field. The error is a sentence.
pub fn typed(text: &str) -> Result<Decimal, String> {
    let text = text.trim();
    let written = Written::parse(text).filter(|written| written.currency.is_none() && written.exponent == 0);
    match written.map_or((digits(text), None), |written| (written.read('.'), written.read(','))) {
        (Some(one), Some(other)) if one != other => {
            let (small, large) = if one.abs() < other.abs() { (one, other) } else { (other, one) };
            let small =
                if small.normalize().scale() == 3 { with_places(small, 4) } else { small.normalize() };
            Err(format!("“{text}” can be read in two ways. Type {large} or {small}."))
        }
        (one, other) => {
            one.or(other).ok_or_else(|| format!("“{text}” is not a number, such as 1200 or 12.50."))
        }
    }
}

/// Why a number in a file is not taken as it stands. There the point is the decimal mark, so 1.125 is plain, but
/// nobody needs the last zero of 1.500 unless it counts thousands.
pub fn doubt(text: &str) -> Option<String> {
    let written = Written::parse(text)?;
    let has_two_readings = written.read('.').zip(written.read(',')).is_some_and(|(one, other)| one != other);
    typed(text).err().filter(|_| has_two_readings && (text.contains(',') || text.trim().ends_with('0')))
}

/// A number that a person wrote in a plan's or a goal's file. The error is a sentence.
pub fn in_file(text: &str) -> Result<Decimal, String> {
    doubt(text).map_or_else(|| digits(text).map_or_else(|| typed(text), Ok), Err)
}

/// With exactly these places, and halves rounded away from zero as a spreadsheet does. -2 rounds to hundreds.
pub fn rounded(number: Decimal, places: i32) -> Decimal {
    rounded_by(number, places, RoundingStrategy::MidpointAwayFromZero)
}

pub(crate) fn rounded_by(number: Decimal, places: i32, strategy: RoundingStrategy) -> Decimal {
    let (number, count) = (settled(number), places.unsigned_abs().min(Decimal::MAX_SCALE));
    if places >= 0 {
        return with_places(number.round_dp_with_strategy(count, strategy), count);
    }
    let unit = Decimal::from(10u128.pow(count));
    (number / unit).round_dp_with_strategy(0, strategy).saturating_mul(unit).normalize()
}

/// The same value with at least these places, and no zeros beyond them.
pub(super) fn with_places(number: Decimal, places: u32) -> Decimal {
    let mut number = number.normalize();
    number.rescale(number.scale().max(places));
    number
}

/// A quotient is worked with at full length, and shown and compared at a spreadsheet's: 100 / 3 * 3 is 100.
pub(crate) fn settled(number: Decimal) -> Decimal {
    if number.scale() > 18 || digit_count(number) > 24 { shortened(number) } else { number }
}

fn shortened(number: Decimal) -> Decimal {
    let places = number.scale().saturating_sub(digit_count(number).saturating_sub(MAX_DIGITS));
    number.round_dp_with_strategy(places.max(2), RoundingStrategy::MidpointAwayFromZero).normalize()
}

/// Other programs compute in binary, and send 3.3000000000000003 for 3.3.
fn without_binary_noise(number: Decimal) -> Decimal {
    let is_a_double = matches!(digit_count(number), 16 | 17) && number.scale() > 6;
    is_a_double.then(|| shortened(number)).filter(|short| digit_count(*short) <= 12).unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_amounts_and_leaves_codes() {
        for (cell, mark, value) in [
            ("$1,234.50", '.', "1234.50"),
            ("-1.234,50 €", ',', "-1234.50"),
            ("$(12.50)", '.', "-12.50"),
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
