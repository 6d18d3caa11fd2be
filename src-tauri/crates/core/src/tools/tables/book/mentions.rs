//! What a formula mentions: cells, names, tables and functions.

use super::address::{Address, Spot};
use super::xml::spliced;
use std::ops::Range;

pub(super) enum Meant<'a> {
    Cells(Address),
    /// A defined name, or a whole table.
    Name(&'a str),
    Function(&'a str),
    /// A table's name, which is empty inside it, and what stands between the brackets.
    Columns(&'a str, &'a str),
    /// A range whose corners are worked out, as in `A1:INDEX(…)`.
    Between,
}

pub(super) struct Mention<'a> {
    /// Without the sheet.
    place: Range<usize>,
    /// What stands before `!`: a sheet, several as in `Jan:Dec`, or another workbook's as in `[1]Rates`.
    pub(super) sheet: Option<String>,
    pub(super) meant: Meant<'a>,
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_.\\$?".contains(c))
        .unwrap_or(text.len())
}

/// Of text between two of this mark, in which the mark itself is doubled.
fn quoted_length(text: &str, mark: char) -> usize {
    let mut length = 0;
    while text[length..].starts_with(mark) {
        length = text[length + 1..].find(mark).map_or(text.len(), |at| length + at + 2);
    }
    length
}

/// Of text in brackets, which may hold more of them. An apostrophe makes the next character plain.
pub(super) fn bracketed_length(text: &str) -> usize {
    let (mut depth, mut characters) = (0, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            '\'' => drop(characters.next()),
            '[' => depth += 1,
            ']' if depth <= 1 => return at + 1,
            ']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// Of the sheet's name at the start of the text, without the `!` that must follow it.
fn sheet_length(text: &str) -> Option<usize> {
    let mut length = quoted_length(text, '\'');
    if length == 0 {
        length = if text.starts_with('[') { bracketed_length(text) } else { 0 };
        length += word_length(&text[length..]);
        if length > 0 && text[length..].starts_with(':') && Address::parse(&text[..length]).is_none() {
            length += 1 + word_length(&text[length + 1..]);
        }
    }
    (length > 0 && text[length..].starts_with('!')).then_some(length)
}

/// What the text starts with, and how long that is.
fn first(text: &str) -> (Option<Meant<'_>>, usize) {
    let (word, rest) = text.split_at(word_length(text));
    let range = rest.strip_prefix(':').map(|after| word.len() + 1 + word_length(after));
    let range = range.filter(|end| !text[*end..].starts_with(['(', '!', '[']));
    if let Some((address, end)) = range.and_then(|end| Some((Address::parse(&text[..end])?, end))) {
        return (Some(Meant::Cells(address)), end);
    }
    match (word, rest.chars().next()) {
        (_, Some('[')) => {
            let length = bracketed_length(rest);
            (Some(Meant::Columns(word, rest.get(1..length - 1).unwrap_or_default())), word.len() + length)
        }
        ("", Some(mark @ ('"' | '\''))) => (None, quoted_length(text, mark)),
        ("", Some(':')) => (Some(Meant::Between), 1),
        ("", Some('#')) => (None, 1 + word_length(&text[1..])),
        ("", _) => (None, 1),
        (_, Some('(')) => (Some(Meant::Function(word)), word.len()),
        _ => (Some(Address::parse(word).map_or(Meant::Name(word), Meant::Cells)), word.len()),
    }
}

pub(super) fn mentions(formula: &str) -> Vec<Mention<'_>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < formula.len() {
        let sheet = sheet_length(&formula[at..]).map(|length| &formula[at..at + length]);
        at += sheet.map_or(0, |sheet| sheet.len() + 1);
        let (meant, length) = first(&formula[at..]);
        let sheet = sheet.map(|sheet| {
            let inside = sheet.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
            inside.unwrap_or(sheet).replace("''", "'")
        });
        found.extend(meant.map(|meant| Mention { place: at..at + length, sheet, meant }));
        at += length;
    }
    found
}

/// The formula with each of its addresses changed. `change` is also given the sheet, if one is named.
pub(super) fn rewritten(formula: &str, change: impl Fn(Option<&str>, Address) -> Address) -> String {
    let splice = |mention: Mention| {
        let Meant::Cells(old) = mention.meant else { return None };
        let new = change(mention.sheet.as_deref(), old);
        (new != old).then(|| (mention.place, new.to_string()))
    };
    spliced(formula, mentions(formula).into_iter().filter_map(splice).collect())
}

pub(super) fn copied(formula: &str, from: Spot, to: Spot) -> String {
    rewritten(formula, |_, address| address.copied(from, to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_only_addresses() {
        for (formula, below) in [
            ("A1+$B$2*C$3-$D4", "A2+$B$2*C$3-$D5"),
            (r#"IF(A1="B2 ""C3""",LOG10(A1),1E5)"#, r#"IF(A2="B2 ""C3""",LOG10(A2),1E5)"#),
            ("SUM('Q1 ''26'!A1:B2,Jan:Dec!C3,A:A,2:3)", "SUM('Q1 ''26'!A2:B3,Jan:Dec!C4,A:A,3:4)"),
            (
                "Tab1[[#This Row],[Q1 ']A1]]*[1]Größe!B7&Tax_A1",
                "Tab1[[#This Row],[Q1 ']A1]]*[1]Größe!B8&Tax_A1",
            ),
            ("A1:INDEX(B:B,C1)+#REF!", "A2:INDEX(B:B,C2)+#REF!"),
        ] {
            assert_eq!(copied(formula, (1, 0), (2, 0)), below);
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_can_be_copied_in_place(formula in r#"[A-C1-3$:!'"\[\]#(,é ]{0,24}"#) {
            proptest::prop_assert_eq!(copied(&formula, (5, 5), (5, 5)), formula);
        }
    }
}
