//! YAML and JSON as a tree that keeps lines and the source text of every value.
//!
//! A value's type is decided later, by whoever knows what is wanted there.

mod parse;
pub(super) mod write;

pub(super) use parse::{Parsed, Parser};

use serde_json::{Number, Value};

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub line: u32,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    /// `plain` is without quotes, so that it may be a number or a boolean.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: String,
    pub line: u32,
    pub value: Node,
}

impl Entry {
    /// The key as our own keys are spelled, whatever its letter case.
    pub fn name(&self) -> String {
        self.key.trim().to_lowercase().replace([' ', '-'], "_")
    }

    pub fn is_blank(&self) -> bool {
        self.value.text() == Some("")
    }

    pub fn as_markdown(&self) -> String {
        let gap = if self.value.text().is_some() { " " } else { "\n" };
        format!("**{}:**{gap}{}", self.key, self.value.as_markdown()).trim_end().into()
    }
}

impl Node {
    pub fn plain(text: String, line: u32) -> Self {
        Self { line, content: Content::Scalar { text, plain: true } }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.content, Content::Scalar { text, plain: true } if is_null(text))
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.content {
            Content::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.entries()?.iter().find(|entry| entry.name() == name).map(|entry| &entry.value)
    }

    /// The value as a nested Markdown list, for what means nothing to Countersign.
    pub fn as_markdown(&self) -> String {
        let bullet = |text: String| format!("- {}", super::text::indent(&text, 2).trim_start());
        let bullets: Vec<String> = match &self.content {
            Content::Scalar { text, .. } => return text.trim().into(),
            Content::List(items) => items.iter().map(|item| bullet(item.as_markdown())).collect(),
            Content::Map(entries) => entries.iter().map(|entry| bullet(entry.as_markdown())).collect(),
        };
        bullets.join("\n")
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

/// What an unquoted value is where any type will do. As in JSON, `no`, `on` and `007` are text.
pub(super) fn untyped(text: &str) -> Value {
    match text {
        _ if is_null(text) => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => text.parse::<Number>().map_or_else(|_| text.into(), Value::Number),
    }
}
