//! Dates and amounts as a letter writes them. A style is named by an example of it.

use super::meaning::Meaning;
use super::number::{are_one_currency, rounded};
use super::{Cause, Content, Misfit, Value, date, money};
use crate::words;
use rust_decimal::Decimal;

/// The example, and its `strftime` form. `%B` is put into the example's language.
const DATES: [(&str, &str); 10] = [
    ("31 December 2026", "%-d %B %Y"),
    ("December 31, 2026", "%B %-d, %Y"),
    ("31 Dec 2026", "%-d %b %Y"),
    ("31/12/2026", "%d/%m/%Y"),
    ("12/31/2026", "%m/%d/%Y"),
    ("31.12.2026", "%d.%m.%Y"),
    ("2026-12-31", "%Y-%m-%d"),
    ("December 2026", "%B %Y"),
    ("31. Dezember 2026", "%-d. %B %Y"),
    ("31 décembre 2026", "%-d %B %Y"),
];

/// The example, and its marks between thousands and before the decimals. After a decimal comma, the currency follows.
const AMOUNTS: [(&str, (char, char)); 4] =
    [("1,234.56", (',', '.')), ("1'234.56", ('\'', '.')), ("1.234,56", ('.', ',')), ("1 234,56", (' ', ','))];

const SIGNS: [(&str, &str); 5] = [("GBP", "£"), ("EUR", "€"), ("USD", "$"), ("JPY", "¥"), ("INR", "₹")];

pub fn date_styles() -> [&'static str; DATES.len()] {
    DATES.map(|(example, _)| example)
}

pub fn money_styles() -> [&'static str; AMOUNTS.len()] {
    AMOUNTS.map(|(example, _)| example)
}

/// Without a wish, the first.
fn style<T: Copy>(styles: &[(&'static str, T)], wanted: Option<&Value>) -> Result<(&'static str, T), Misfit> {
    let Some(wanted) = wanted.filter(|it| !it.is_unknown()) else { return Ok(styles[0]) };
    styles.iter().copied().find(|(example, _)| wanted.text() == Some(example)).ok_or_else(|| {
        let examples: Vec<String> = styles.iter().map(|(example, _)| words::quoted(example)).collect();
        Misfit::new(Cause::Kinds, format!("{} is none of the styles {}", wanted.named(), examples.join(", ")))
    })
}

fn code_of(currency: &Value) -> Result<String, Misfit> {
    let text = currency.to_string().trim().to_uppercase();
    match SIGNS.iter().find(|(_, sign)| *sign == text) {
        Some((code, _)) => Ok((*code).into()),
        None if text.len() == 3 && text.bytes().all(|it| it.is_ascii_uppercase()) => Ok(text),
        None => Err(currency.is_not("a currency’s code, such as EUR")),
    }
}

fn grouped(amount: Decimal, (thousands, point): (char, char)) -> String {
    let digits = amount.abs().to_string();
    let (whole, decimals) = digits.split_once('.').map_or((&*digits, None), |(a, b)| (a, Some(b)));
    let mut text = String::new();
    for (at, digit) in whole.char_indices() {
        text.extend((at > 0 && (whole.len() - at).is_multiple_of(3)).then_some(thousands));
        text.push(digit);
    }
    text.extend(decimals.map(|decimals| format!("{point}{decimals}")));
    text
}

impl Value {
    pub fn as_date(&self, wanted: Option<&Self>) -> Result<Self, Misfit> {
        let (example, form) = style(&DATES, wanted)?;
        let Some(day) = self.day()? else { return Ok(Content::Blank.into()) };
        let form = date::month_as_in(example, day.month()).map_or(form.into(), |it| form.replace("%B", &it));
        Ok(day.strftime(&form).to_string().as_str().into())
    }

    /// Without a currency, it has two places and no sign.
    pub fn as_money(&self, currency: Option<&Self>, wanted: Option<&Self>) -> Result<Self, Misfit> {
        let (_, marks) = style(&AMOUNTS, wanted)?;
        if self.is_nothing() || self.could_be_anything() {
            return Ok(Content::Blank.into());
        }
        let code = currency.filter(|it| !it.is_unknown()).map(code_of).transpose()?.unwrap_or_default();
        let amount = match self.meaning() {
            Meaning::Number([one, other], Some(own)) if one == other && are_one_currency(own, &code) => one,
            _ => self.number()?,
        };
        let amount = rounded(amount, money::places(&code) as i32);
        let (minus, digits) = (if amount < Decimal::ZERO { "-" } else { "" }, grouped(amount, marks));
        let sign = SIGNS.iter().find(|(known, _)| *known == code).map(|(_, sign)| *sign);
        let text = match sign {
            _ if code.is_empty() => format!("{minus}{digits}"),
            _ if marks.1 == ',' => format!("{minus}{digits} {}", sign.unwrap_or(&code)),
            Some(sign) => format!("{minus}{sign}{digits}"),
            None => format!("{code} {minus}{digits}"),
        };
        Ok(text.as_str().into())
    }
}
