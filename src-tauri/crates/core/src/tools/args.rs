//! Reading a call's arguments. Before a run any of them may be text that stands for a value not known yet.

use countersign_model::plan::Args;
use countersign_model::tool::{Decides, Decisive, is_unknown, pointer_to};
use serde_json::Value;
use std::borrow::Cow;

/// Text as it is, nothing as empty text, and anything else as JSON.
pub(super) fn as_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

pub(super) trait Arguments {
    fn text(&self, key: &str) -> Cow<'_, str>;

    /// A list of texts. A single text is a list of one.
    fn texts(&self, key: &str) -> Vec<String>;

    /// Whether the switch is on, or may turn out to be.
    fn may_be_on(&self, key: &str) -> bool;

    fn number(&self, key: &str) -> Option<u64>;

    /// The named values of an argument that is a set of them.
    fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Value)>;

    fn decisive(&self, key: &str, decides: Decides) -> Decisive {
        Decisive { pointer: pointer_to("", key), decides, values: self.texts(key) }
    }
}

impl Arguments for Args {
    fn text(&self, key: &str) -> Cow<'_, str> {
        self.get(key).map(as_text).unwrap_or_default()
    }

    fn texts(&self, key: &str) -> Vec<String> {
        match self.get(key) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(items)) => items.iter().map(|item| as_text(item).into_owned()).collect(),
            Some(single) => vec![as_text(single).into_owned()],
        }
    }

    fn may_be_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| *value == true || value.as_str().is_some_and(is_unknown))
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.text(key).parse().ok()
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.get(key).and_then(Value::as_object).into_iter().flatten()
    }
}
