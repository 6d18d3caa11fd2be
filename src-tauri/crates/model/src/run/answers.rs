//! What a person entered at a step that asks, as the record holds it.

use super::{ERASED, Stored};
use crate::digest::of_value;
use crate::signed::Signed;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answered {
    pub step: String,
    pub by: String,
    /// The step's owner, if at that time `by` was neither that person nor in that group.
    pub in_place_of: Option<String>,
    /// The answers in a line.
    pub summary: String,
    /// One, or one for each item of a repeated step.
    pub results: Vec<AnsweredItem>,
    /// The artifacts that hold the files which were given, and what was typed at another computer.
    pub files: Vec<String>,
    pub signed: Signed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AnsweredItem {
    pub packet: u32,
    /// A digest of the questions and of the data that they were about. A later run keeps the answer only for the same.
    pub about: String,
    pub output: Stored,
}

impl Answered {
    /// What is signed in place of the contents, so that those can be erased.
    pub fn digest_of(summary: &str, results: &[AnsweredItem], files: &[String]) -> String {
        of_value(&json!([summary, results, files]))
    }

    pub fn is_erased(&self) -> bool {
        self.summary == ERASED && self.files.is_empty() && self.results.iter().all(|it| it.output.is_erased())
    }

    pub(super) fn erase(&mut self) {
        (self.summary, self.files) = (ERASED.into(), Vec::new());
        for result in &mut self.results {
            (result.about, result.output) = (String::new(), Stored::Value(Value::Null));
        }
    }
}
