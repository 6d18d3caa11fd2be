//! What a person's step asks for.

use super::InputType;
use crate::words;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use specta::Type;

/// One value that a person enters during a run. Later steps read it as `steps.ID.output.NAME`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields, rename = "StepQuestion")]
pub struct Question {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: QuestionType,
    /// Shown in place of the name.
    pub description: String,
    pub required: bool,
    /// Of a choice.
    pub options: Vec<String>,
    /// Of decisions: an expression that gives the table.
    pub rows: Option<String>,
    /// Of decisions: the columns that are shown, or none for all.
    pub columns: Vec<String>,
    pub reason: ReasonRule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum QuestionType {
    Text,
    Number,
    Boolean,
    Date,
    Choice,
    File,
    /// Each row of a table is approved or rejected.
    Decisions,
}

/// Which decisions need a reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ReasonRule {
    #[default]
    Required,
    IfRejected,
    Optional,
}

impl QuestionType {
    /// The kinds that an input has too are read and checked as that.
    pub fn as_input(self) -> Option<InputType> {
        match self {
            Self::Text => Some(InputType::Text),
            Self::Number => Some(InputType::Number),
            Self::Boolean => Some(InputType::Boolean),
            Self::Date => Some(InputType::Date),
            Self::Choice | Self::File | Self::Decisions => None,
        }
    }
}

impl Question {
    pub fn new(name: impl Into<String>, kind: QuestionType) -> Self {
        Self {
            name: name.into(),
            kind,
            description: String::new(),
            required: true,
            options: Vec::new(),
            rows: None,
            columns: Vec::new(),
            reason: ReasonRule::default(),
        }
    }

    pub fn label(&self) -> String {
        match self.description.trim() {
            "" => crate::format::text::capitalized(&self.name.replace('_', " ")),
            description => description.into(),
        }
    }

    /// What is wanted, as in "a date". `table` puts the expression of its rows into words.
    pub fn wanted(&self, table: &dyn Fn(&str) -> String) -> String {
        let quoted = |texts: &[String]| texts.iter().map(|it| format!("“{it}”")).collect::<Vec<_>>();
        let kind = match self.kind {
            QuestionType::Text => "text".into(),
            QuestionType::Number => "a number".into(),
            QuestionType::Boolean => "yes or no".into(),
            QuestionType::Date => "a date".into(),
            QuestionType::Choice => format!("one of {}", words::list(&quoted(&self.options))),
            QuestionType::File => "a file".into(),
            QuestionType::Decisions => {
                let shown = match self.columns.as_slice() {
                    [] => String::new(),
                    columns => format!(", seeing {}", words::list(&quoted(columns))),
                };
                let reason = match self.reason {
                    ReasonRule::Required => ", with a reason",
                    ReasonRule::IfRejected => ", with a reason for rejecting",
                    ReasonRule::Optional => "",
                };
                let table = table(self.rows.as_deref().unwrap_or_default());
                format!("a decision on each of {table}{shown}{reason}")
            }
        };
        if self.required { kind } else { format!("{kind}, or nothing") }
    }

    /// The JSON Schema of its answer.
    fn shape(&self) -> Value {
        let [text, table] = ["string", "array"].map(|kind| json!({ "type": kind }));
        let record = |parts: Value| json!({ "type": "object", "properties": parts });
        match self.kind {
            QuestionType::File => {
                record(json!({ "name": text, "path": text, "bytes": { "type": "number" }, "sha256": text }))
            }
            QuestionType::Decisions => record(json!({ "rows": table, "approved": table, "rejected": table })),
            kind => kind.as_input().map_or(text, InputType::shape),
        }
    }
}

/// The JSON Schema of the result of a step that asks these.
pub(crate) fn shape_of_answers(questions: &[Question]) -> Value {
    let answers: Map<_, _> = questions.iter().map(|it| (it.name.clone(), it.shape())).collect();
    json!({ "type": "object", "properties": answers })
}

/// All that is set on the questions, a line each, so that two that differ never read alike.
pub(crate) fn questions_in_words(questions: &[Question], table: &dyn Fn(&str) -> String) -> Vec<String> {
    let line = |it: &Question| match it.description.as_str() {
        "" => format!("{}: {}", it.name, it.wanted(table)),
        description => format!("{} (“{description}”): {}", it.name, it.wanted(table)),
    };
    questions.iter().map(line).collect()
}
