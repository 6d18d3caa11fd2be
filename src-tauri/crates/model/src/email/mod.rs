//! What an email says, worked out from the arguments of `email.send`. The tool sends this, and the outcome shows it.

mod marks;
mod sample;
mod table;
#[cfg(test)]
mod tests;
mod writing;

pub(crate) use marks::push_as_text;
pub use sample::as_sample;
pub use table::{EmailColumn, EmailTable};

use crate::outcome::view::TextPart;
use crate::plan::Args;
use serde::Serialize;
use serde_json::Value;
use specta::Type;

pub const SEND_EMAIL: &str = "email.send";

/// The arguments that go into the message below its subject.
pub(crate) const CONTENT: [&str; 10] = [
    "body",
    "formatted",
    "table",
    "columns",
    "money",
    "currency",
    "total",
    "total_label",
    "money_style",
    "date_style",
];

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EmailBlock {
    Paragraph {
        text: Vec<TextPart>,
    },
    Heading {
        is_small: bool,
        text: Vec<TextPart>,
    },
    List {
        /// The number of its first item, if it is numbered.
        first: Option<u32>,
        items: Vec<Vec<TextPart>>,
    },
    Table {
        table: EmailTable,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Letter {
    pub blocks: Vec<EmailBlock>,
}

/// Whether the marks in the body count. The answer is the same before the arguments are filled in as after.
pub fn is_formatted(with: &Args) -> bool {
    with.get("formatted") == Some(&Value::Bool(true)) || with.contains_key("table")
}

impl Letter {
    /// The error is a sentence.
    pub fn of(with: &Args) -> Result<Self, String> {
        Self::with_body(with, vec![TextPart::plain(body(with))])
    }

    /// `body` is that argument in parts, which keep their marks.
    pub(crate) fn with_body(with: &Args, body: Vec<TextPart>) -> Result<Self, String> {
        if !is_formatted(with) {
            return Ok(Self { blocks: vec![EmailBlock::Paragraph { text: body }] });
        }
        Ok(Self { blocks: marks::blocks(&body, table::of(with)?.as_ref())? })
    }
}

fn body(with: &Args) -> &str {
    with.get("body").and_then(Value::as_str).unwrap_or_default()
}

/// The body as its reader sees it, without the table.
pub(crate) fn prose(with: &Args) -> String {
    let nothing = EmailBlock::Paragraph { text: Vec::new() };
    let blocks = is_formatted(with).then(|| marks::blocks(&[TextPart::plain(body(with))], Some(&nothing)));
    blocks.and_then(Result::ok).map_or_else(|| body(with).into(), |blocks| Letter { blocks }.text())
}

/// Each cell of the table as it is in the data, with the name of its column.
pub(crate) fn cells(with: &Args) -> impl Iterator<Item = (&str, &Value)> {
    let rows = with.get("table").and_then(Value::as_array).into_iter().flatten();
    rows.filter_map(Value::as_object).flatten().map(|(name, cell)| (name.as_str(), cell))
}

/// Drops the columns that are not sent. So they are not recorded, and no change in them makes it another email.
pub(crate) fn without_unsent_columns(mut with: Args) -> Args {
    let chosen: Vec<String> = table::names(&with, "columns").into_iter().map(String::from).collect();
    // A column that is not there is reported with the names of those that are.
    if !chosen.is_empty() && chosen.iter().all(|name| cells(&with).any(|(column, _)| column == name)) {
        let rows = with.get_mut("table").and_then(Value::as_array_mut).into_iter().flatten();
        for row in rows.filter_map(Value::as_object_mut) {
            row.retain(|name, _| chosen.contains(name) || table::names_currency(name));
        }
    }
    with
}
