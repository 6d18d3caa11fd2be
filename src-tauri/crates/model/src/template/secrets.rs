//! Stand-ins in the data. A template sees the secret that one stands for, marked so.

use super::held::refuse;
use crate::value::{Content, Marks, Value};
use minijinja::Error;
use serde_json::Value as Json;
use std::sync::Arc;

/// What the stand-ins in steps' results stand for.
pub trait Secrets: Send + Sync {
    /// `None` for a text that is no stand-in. The error is a clause, for one whose secret cannot be had.
    fn reveal(&self, text: &str) -> Option<Result<Json, String>>;

    /// What is stored for a single value that a template gave.
    fn conceal(&self, value: Json, is_secret: bool) -> Json;
}

#[derive(Clone)]
pub(super) struct Revealing {
    pub secrets: Arc<dyn Secrets>,
    /// Each secret is a value that is not known.
    pub is_blanked: bool,
}

impl Revealing {
    /// The secret, if this stands in for one.
    pub(super) fn secret_for(&self, json: &Json) -> Option<Result<Value, Error>> {
        let marked = |content| Value { content, marks: Marks { origin: None, is_secret: true } };
        Some(match self.secrets.reveal(json.as_str()?)? {
            _ if self.is_blanked => Ok(marked(Content::Unknown(None))),
            real => real.map(|real| marked(Value::from(&real).content)).map_err(refuse),
        })
    }

    /// The data with secrets in place of its stand-ins, and all else exactly as it is.
    pub(super) fn revealed(&self, json: &Json) -> Result<Json, Error> {
        match json {
            Json::Array(items) => items.iter().map(|item| self.revealed(item)).collect(),
            Json::Object(fields) => {
                fields.iter().map(|(name, it)| Ok((name.clone(), self.revealed(it)?))).collect()
            }
            single => {
                self.secret_for(single).map_or_else(|| Ok(single.clone()), |secret| Ok(secret?.to_json()))
            }
        }
    }

    /// The value with stand-ins in place of its secrets.
    pub(super) fn concealed(&self, value: &Value) -> Json {
        match &value.content {
            Content::List(items) if !value.marks.is_secret => {
                items.iter().map(|it| self.concealed(it)).collect()
            }
            Content::Record(fields) if !value.marks.is_secret => {
                fields.iter().map(|(name, field)| (name.clone(), self.concealed(field))).collect()
            }
            _ => self.secrets.conceal(value.to_json(), value.marks.is_secret),
        }
    }
}
