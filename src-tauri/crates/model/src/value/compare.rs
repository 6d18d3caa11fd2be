//! Whether one value equals, exceeds or holds another.

use super::key::{folded, normalised};
use super::meaning::Meaning;
use super::{Cause, Content, Kind, Matching, Misfit, Value};
use std::cmp::Ordering;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Equal,
    MoreThan,
    AtLeast,
    LessThan,
    AtMost,
    /// An item of a list, a name of a record, or letter for letter a part of a text.
    In,
    /// The text has the other in it, whatever their case and spacing.
    Containing,
}

impl Test {
    fn admits(self, order: Ordering) -> bool {
        match self {
            Self::MoreThan => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::LessThan => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal | Self::In | Self::Containing => order.is_eq(),
        }
    }
}

pub(super) fn unlike(one: &Value, other: &Value) -> Misfit {
    let (kind, other_kind) = (one.kind(), other.kind());
    let message = format!(
        "{} is {kind} and {} is {other_kind}, so they cannot be compared",
        one.named(),
        other.named()
    );
    Misfit::new(Cause::Kinds, message)
}

impl Value {
    /// With a `matching`, texts are compared in that way, and values of different kinds are simply not equal.
    pub fn is(&self, test: Test, other: &Self, matching: Option<Matching>) -> Result<bool, Misfit> {
        match (test, &other.content) {
            _ if self.could_be_anything() || other.could_be_anything() => Ok(false),
            (Test::Equal, _) => self.equals(other, matching),
            (Test::In, Content::List(items)) => self.is_among(items, matching),
            (Test::In, Content::Record(fields)) => {
                Ok(fields.iter().any(|(name, _)| *name == self.to_string()))
            }
            (Test::In, Content::Unknown(Some(Kind::List | Kind::Record)) | Content::Blank) => Ok(false),
            (Test::In, _) => other.has_part(self, |text| normalised(text).into_owned()),
            (Test::Containing, _) => match &self.content {
                Content::List(items) => other.is_among(items, Some(Matching::Loose)),
                _ if matching == Some(Matching::Exact) => other.is(Test::In, self, matching),
                _ => self.has_part(other, |text| folded(text, " ")),
            },
            _ => self.passes(test, other),
        }
    }

    fn has_part(&self, part: &Self, spelling: impl Fn(&str) -> String) -> Result<bool, Misfit> {
        match (part.kind(), spelling(&part.to_string())) {
            (Kind::List | Kind::Record, _) => Err(part.is_not("text to look for")),
            // It would be found in every text.
            (_, wanted) if wanted.is_empty() => Err(part.is_not("text to look for")),
            (_, wanted) => Ok(spelling(&self.to_string()).contains(&wanted)),
        }
    }

    pub fn is_among<'a>(
        &self,
        items: impl IntoIterator<Item = &'a Self>,
        matching: Option<Matching>,
    ) -> Result<bool, Misfit> {
        let (mut doubt, mut unlike, mut is_comparable) = (None, None, false);
        for item in items {
            match self.is(Test::Equal, item, matching) {
                Ok(true) => return Ok(true),
                Ok(false) => is_comparable = true,
                Err(misfit) if misfit.cause == Cause::Kinds => unlike = unlike.or(Some(misfit)),
                Err(misfit) => doubt = doubt.or(Some(misfit)),
            }
        }
        doubt.or(unlike.filter(|_| !is_comparable)).map_or(Ok(false), Err)
    }

    fn equals(&self, other: &Self, matching: Option<Matching>) -> Result<bool, Misfit> {
        let are_texts = self.text().is_some() && other.text().is_some();
        if are_texts && self.text() == other.text() {
            return Ok(true);
        }
        let all = |pairs: &mut dyn Iterator<Item = (&Self, Option<&Self>)>| {
            for (one, other) in pairs {
                if !other.map_or(Ok(false), |other| one.is(Test::Equal, other, matching))? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        match (self.meaning_beside(other), other.meaning_beside(self)) {
            (Meaning::Blank, Meaning::Blank) => Ok(true),
            (Meaning::Blank, _) | (_, Meaning::Blank) => Ok(false),
            (Meaning::List(one), Meaning::List(other)) => {
                Ok(one.len() == other.len() && all(&mut one.iter().zip(other.iter().map(Some)))?)
            }
            (Meaning::Record(one), Meaning::Record(other)) => {
                let field =
                    |wanted: &str| other.iter().find(|(name, _)| name == wanted).map(|(_, field)| field);
                Ok(one.len() == other.len() && all(&mut one.iter().map(|(name, own)| (own, field(name))))?)
            }
            _ if are_texts && matching == Some(Matching::Exact) => self.is_spelled_as(other, matching),
            (Meaning::YesNo(one), Meaning::YesNo(other)) => Ok(one == other),
            (Meaning::Number(_, Some(one)), Meaning::Number(_, Some(other))) if one != other => Ok(false),
            (Meaning::Number(..), Meaning::Number(..)) | (Meaning::Date(_), Meaning::Date(_)) => {
                self.passes(Test::Equal, other)
            }
            _ if matching.is_some() => self.is_spelled_as(other, matching),
            _ if !are_texts && (self.is_gap() || other.is_gap()) => Ok(false),
            (Meaning::Date(_), _) | (_, Meaning::Date(_)) if !self.is_gap() && !other.is_gap() => {
                Err(unlike(self, other))
            }
            _ if are_texts => self.is_spelled_as(other, matching),
            _ => Err(unlike(self, other)),
        }
    }

    fn is_spelled_as(&self, other: &Self, matching: Option<Matching>) -> Result<bool, Misfit> {
        let (own, others) = (self.key(false), other.key(false));
        match matching {
            Some(matching) => Ok(own.under(matching) == others.under(matching)),
            None if own.exact != others.exact && own.loose == others.loose => Err(self.nearly(other)),
            None => Ok(own.exact == others.exact),
        }
    }

    /// A blank or “n/a” passes no threshold. A value with two readings passes if both do.
    fn passes(&self, test: Test, other: &Self) -> Result<bool, Misfit> {
        if self.is_gap() || other.is_gap() {
            return Ok(false);
        }
        let cannot = |why: &str| {
            Misfit::new(
                Cause::Values,
                format!("{} and {} cannot be compared: {why}", self.named(), other.named()),
            )
        };
        let orders = match (self.meaning_beside(other), other.meaning_beside(self)) {
            (Meaning::Number(_, Some(one)), Meaning::Number(_, Some(other))) if one != other => {
                return Err(cannot("their currencies differ"));
            }
            (Meaning::Number(one, _), Meaning::Number(other, _)) => [0, 1].map(|at| one[at].cmp(&other[at])),
            (Meaning::Date(one), Meaning::Date(other)) => match [0, 1].map(|at| one[at].compare(other[at])) {
                [Some(first), Some(second)] => [first, second],
                _ => return Err(cannot("only one of them names its time zone")),
            },
            (Meaning::Text, Meaning::Text) => {
                let [one, other] = [self, other].map(|value| folded(&value.to_string(), " "));
                // By the alphabet, 9% would be more than 10%.
                let shape = |text: &str| {
                    text.split(|c: char| !c.is_ascii_digit())
                        .map(str::len)
                        .filter(|run| *run > 0)
                        .collect::<Vec<_>>()
                };
                if shape(&one) != shape(&other) {
                    return Err(cannot("they have digits in them, and are neither numbers nor dates"));
                }
                [one.cmp(&other); 2]
            }
            (Meaning::YesNo(_), Meaning::YesNo(_)) | (Meaning::List(_), Meaning::List(_)) => {
                return Err(self.is_not("a number or a date"));
            }
            _ => return Err(unlike(self, other)),
        };
        match orders.map(|order| test.admits(order)) {
            [one, other] if one == other => Ok(one),
            _ => Err(if self.is_unclear() { self } else { other }.unclear()),
        }
    }
}
