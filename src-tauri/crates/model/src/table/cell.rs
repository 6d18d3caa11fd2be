//! One cell of a table.

use crate::value::{Content, Value, number};
use rust_decimal::Decimal;
use serde_json::Value as Json;

/// A JSON value that is borrowed from its column. Two are equal if they are written alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell<'a> {
    Null,
    YesNo(bool),
    /// As JSON writes it, with its places.
    Number(&'a str),
    Text(&'a str),
    /// A list or a record, as JSON.
    Nested(&'a str),
}

impl<'a> Cell<'a> {
    /// Text as it is, nothing as empty text, and anything else as JSON.
    pub fn text(self) -> &'a str {
        match self {
            Self::Null => "",
            Self::YesNo(true) => "true",
            Self::YesNo(false) => "false",
            Self::Number(text) | Self::Text(text) | Self::Nested(text) => text,
        }
    }

    /// Its text, if it is text.
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// Its number, if it is one and no text.
    pub fn number(self) -> Option<Decimal> {
        if let Self::Number(digits) = self { number::of_json_digits(digits) } else { None }
    }

    /// Like [`number::of`]: a number, or text that is plainly one.
    pub fn plain_number(self) -> Option<Decimal> {
        self.as_str().map_or_else(|| self.number(), number::plain)
    }

    pub fn to_json(self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::YesNo(yes) => yes.into(),
            Self::Text(text) => text.into(),
            Self::Number(json) | Self::Nested(json) => json.parse().unwrap_or_else(|_| json.into()),
        }
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell) -> Self {
        match (cell, cell.number()) {
            (_, Some(number)) => number.into(),
            (Cell::Null, _) => Content::Blank.into(),
            (Cell::YesNo(yes), _) => Content::YesNo(yes).into(),
            // A number that is too long for arithmetic is a name, and keeps its digits.
            (Cell::Text(text) | Cell::Number(text), _) => text.into(),
            (Cell::Nested(_), _) => Self::from(&cell.to_json()),
        }
    }
}
