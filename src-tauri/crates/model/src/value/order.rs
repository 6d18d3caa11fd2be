//! Putting a whole list in order.

use super::compare::unlike;
use super::key::folded;
use super::meaning::Meaning;
use super::{Cause, Kind, Misfit, Value};
use jiff::civil::DateTime;
use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A value's place among the others of its list.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    YesNo(bool),
    Number(Decimal),
    Date(DateTime),
    Text(String),
    Several(Vec<Rank>),
    /// A blank or “n/a”, which is neither the lowest nor the highest.
    Gap,
}

/// Blanks come last in either direction, and equals keep their order.
pub fn sort_by_rank(places: &mut [usize], ranks: &[Rank], highest_first: bool) {
    places.sort_by(|one, other| match (&ranks[*one], &ranks[*other]) {
        (one, other) if highest_first && *one != Rank::Gap && *other != Rank::Gap => other.cmp(one),
        (one, other) => one.cmp(other),
    });
}

/// Émile stands beside Emile, and not after Zoe.
fn in_a_dictionary(text: &str) -> String {
    let bare = text.nfd().filter(|it| !is_combining_mark(*it));
    bare.chain(['\0']).chain(text.chars().filter(|it| !it.is_ascii())).collect()
}

/// The rank of each value. They must be of one kind, except that codes sort as text even if some are all digits.
pub fn ranks(values: &[Value], minds_case: bool) -> Result<Vec<Rank>, Misfit> {
    let filled = || values.iter().filter(|value| !value.is_gap());
    let Some(first) = filled().next() else { return Ok(vec![Rank::Gap; values.len()]) };
    let kind = first.kind();
    let odd = filled().find(|value| value.kind() != kind);
    // One word among amounts or dates does not make them words.
    let measures = filled().filter(|value| matches!(value.kind(), Kind::Number | Kind::Date)).count();
    let are_codes = filled().all(|value| value.text().is_some()) && measures * 2 < filled().count();
    if let Some(odd) = odd.filter(|_| !are_codes) {
        return Err(unlike(first, odd));
    }
    let mut currency = None;
    let rank = |value: &Value| match value.meaning() {
        Meaning::Blank => Ok(Rank::Gap),
        _ if value.is_gap() && kind != Kind::Text => Ok(Rank::Gap),
        Meaning::List(items) => {
            let each = items.chunks(1).map(|item| ranks(item, minds_case));
            Ok(Rank::Several(each.collect::<Result<Vec<_>, _>>()?.concat()))
        }
        Meaning::Record(_) => Err(value.is_not("something to sort by")),
        _ if odd.is_none() && value.is_unclear() => Err(value.unclear()),
        Meaning::Number(_, Some(own)) if odd.is_none() && *currency.get_or_insert(own) != own => {
            Err(Misfit::new(Cause::Values, format!("{} is in another currency", value.named())))
        }
        Meaning::YesNo(yes) if odd.is_none() => Ok(Rank::YesNo(yes)),
        Meaning::Number([number, _], _) if odd.is_none() => Ok(Rank::Number(number)),
        Meaning::Date([moment, _]) if odd.is_none() => Ok(Rank::Date(moment.start())),
        _ if minds_case => Ok(Rank::Text(value.to_string())),
        _ => Ok(Rank::Text(in_a_dictionary(&folded(&value.to_string(), " ")))),
    };
    values.iter().map(rank).collect()
}
