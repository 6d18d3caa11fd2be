//! What a value is, and how two compare. Templates, checks, table tools, totals, limits and policy all ask here.
//!
//! Every answer is what a person evidently means, or a [`Misfit`] that names the value and the cause.

mod arithmetic;
mod calendar;
mod compare;
pub mod date;
mod key;
mod letters;
mod marks;
mod meaning;
pub mod money;
mod now;
pub mod number;
mod order;

pub use arithmetic::{Operator, average, sum};
pub use calendar::Period;
pub use compare::Test;
pub use key::{Key, Matching, folded};
pub use letters::{date_styles, money_styles};
pub use marks::{Marks, Origin, Part, blank_result, blanks_in};
pub use meaning::is_gap;
pub use now::Now;
pub use order::{Rank, ranks, sort_by_rank};

use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};
use rust_decimal::Decimal;
use serde_json::Value as Json;
use std::fmt;
use std::sync::Arc;

/// What stands in for a secret wherever one would be shown.
const HIDDEN: &str = "[secret]";

#[derive(Debug, Clone)]
pub struct Value {
    pub content: Content,
    pub marks: Marks,
}

#[derive(Debug, Clone)]
pub enum Content {
    Blank,
    YesNo(bool),
    /// With its places: 1200.50 stays so.
    Number(Decimal),
    /// As it was written. Text that plainly spells a number, a date, or yes or no counts as that.
    Text(Arc<str>),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// Only a run can tell, though its kind may be known.
    Unknown(Option<Kind>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Blank,
    YesNo,
    Number,
    Date,
    Text,
    List,
    Record,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Blank => "blank",
            Self::YesNo => "a yes or no",
            Self::Number => "a number",
            Self::Date => "a date",
            Self::Text => "text",
            Self::List => "a list",
            Self::Record => "a set of named values",
        })
    }
}

/// Why values cannot be used as was asked. The message is a clause, with no full stop.
#[derive(Debug, Clone, PartialEq)]
pub struct Misfit {
    pub cause: Cause,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// No values of these kinds could be.
    Kinds,
    /// Two texts are the same only if case and spacing are ignored.
    Spelling,
    /// These particular values cannot be, as in a division by zero.
    Values,
}

impl Misfit {
    pub(crate) fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into() }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Misfit {}

impl From<Content> for Value {
    fn from(content: Content) -> Self {
        Self { content, marks: Marks::default() }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Content::Text(text.into()).into()
    }
}

impl From<Decimal> for Value {
    fn from(number: Decimal) -> Self {
        Content::Number(number).into()
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        Self::from(match json {
            Json::Null => Content::Blank,
            Json::Bool(yes) => Content::YesNo(*yes),
            // One that is too long for arithmetic is a name, and keeps its digits.
            Json::Number(long) => {
                number::of(json).map_or_else(|| Content::Text(long.to_string().into()), Content::Number)
            }
            Json::String(text) => Content::Text(text.as_str().into()),
            Json::Array(items) => Content::List(items.iter().map(Self::from).collect()),
            Json::Object(fields) => {
                Content::Record(fields.iter().map(|(name, field)| (name.clone(), field.into())).collect())
            }
        })
    }
}

impl Value {
    /// The value, marked as copied from there.
    pub fn at(mut self, origin: Origin) -> Self {
        self.marks.origin = Some(origin);
        self
    }

    pub fn to_json(&self) -> Json {
        match &self.content {
            Content::Blank => Json::Null,
            Content::YesNo(yes) => (*yes).into(),
            Content::Number(exact) => number::to_json(number::settled(*exact)),
            Content::Text(_) | Content::Unknown(_) => self.to_string().into(),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Record(fields) => {
                fields.iter().map(|(name, field)| (name.clone(), field.to_json())).collect()
            }
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.content, Content::Unknown(_))
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.marks.is_secret
            || match &self.content {
                Content::List(items) => items.iter().any(Self::is_secret),
                Content::Record(fields) => fields.iter().any(|(_, field)| field.is_secret()),
                _ => false,
            }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// How a message names it: `“pending” (amount in row 4)`.
    pub fn named(&self) -> String {
        const SHOWN: usize = 60;
        let origin = self.marks.origin.as_ref().map(Origin::to_string);
        let shown = match &self.content {
            Content::Unknown(_) | Content::List(_) | Content::Record(_) => None,
            _ if self.marks.is_secret => Some(HIDDEN.into()),
            _ if self.kind() == Kind::Blank => None,
            Content::Text(text) => {
                let cut = if text.chars().nth(SHOWN).is_some() { "…" } else { "" };
                Some(format!("“{}{cut}”", text.chars().take(SHOWN).collect::<String>()))
            }
            _ => Some(self.to_string()),
        };
        match (shown, origin) {
            (Some(shown), Some(origin)) => format!("{shown} ({origin})"),
            (shown, origin) => shown.or(origin).unwrap_or_else(|| "a value".into()),
        }
    }

    fn is_not(&self, wanted: &str) -> Misfit {
        Misfit::new(Cause::Kinds, format!("{} is {}, not {wanted}", self.named(), self.kind()))
    }
}

/// As it is filled into text.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content {
            Content::Blank => Ok(()),
            Content::Text(text) => f.write_str(text),
            Content::Unknown(_) if self.marks.is_secret => f.write_str(HIDDEN),
            Content::Unknown(_) => match self.marks.origin.as_ref().and_then(Origin::as_blank) {
                Some(name) => f.write_str(&name),
                None => write!(f, "{UNKNOWN_OPEN}a value worked out in the run{UNKNOWN_CLOSE}"),
            },
            _ => write!(f, "{}", self.to_json()),
        }
    }
}
