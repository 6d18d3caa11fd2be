//! What makes two rows the same customer, invoice or charge.

use super::meaning::Meaning;
use super::{Cause, Misfit, Value, number};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// They come along when text is copied from a web page.
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{2060}', '\u{feff}'];

/// What a step said about texts that differ only in case or spacing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Exact,
    Loose,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    pub exact: String,
    /// Without case and spacing.
    pub loose: String,
}

impl Key {
    pub fn under(&self, matching: Matching) -> &str {
        match matching {
            Matching::Exact => &self.exact,
            Matching::Loose => &self.loose,
        }
    }
}

pub(super) fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// In lower case, with `between` in place of each run of spaces.
pub fn folded(text: &str, between: &str) -> String {
    normalised(text)
        .replace(INVISIBLE, "")
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(between)
}

fn is_email_address(text: &str) -> bool {
    let has_parts =
        |(user, host): (&str, &str)| !user.is_empty() && host.contains('.') && !host.contains(['@', '/']);
    text.split_once('@').is_some_and(has_parts) && !text.contains(char::is_whitespace)
}

impl Value {
    /// `among_numbers`: the column also has real numbers, so `"12.50"` is 12.5, and `007` may be 7.
    /// In a column of text alone, `1.1` and `1.10` are two codes.
    pub fn key(&self, among_numbers: bool) -> Key {
        let same = |key: String| Key { loose: key.clone(), exact: key };
        match (self.meaning(), self.text()) {
            (Meaning::Blank, _) => same(String::new()),
            (Meaning::YesNo(yes), None) => same(yes.to_string()),
            (Meaning::YesNo(yes), Some(text)) if text.eq_ignore_ascii_case(&yes.to_string()) => {
                same(yes.to_string())
            }
            (Meaning::Number([one, other], None), text)
                if one == other && (among_numbers || text.is_none()) =>
            {
                same(one.normalize().to_string())
            }
            (Meaning::Date([one, other]), _) if one == other => same(one.to_string()),
            (_, None) => same(self.to_string()),
            (_, Some(text)) if is_email_address(text) => same(folded(text, "")),
            (_, Some(text)) => {
                let digits = number::digits(text).filter(|_| among_numbers);
                let loose = digits.map_or_else(|| folded(text, ""), |digits| digits.normalize().to_string());
                Key { exact: normalised(text).into_owned(), loose }
            }
        }
    }

    /// That the two have one loose key and different exact ones.
    pub fn nearly(&self, other: &Self) -> Misfit {
        let is_zeros = folded(&self.to_string(), "") != folded(&other.to_string(), "");
        let what = if is_zeros { "zeros" } else { "capitals or spaces" };
        Misfit::new(Cause::Spelling, format!("{} and {} differ only in {what}", self.named(), other.named()))
    }
}
