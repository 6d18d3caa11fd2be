use super::{Args, ToolCall};
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

/// The tool that asks a model.
pub const ASK_MODEL: &str = "llm.generate";

/// A second look at a step's finding, by something other than what found it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "by", rename_all = "snake_case", deny_unknown_fields)]
pub enum Verify {
    Expression {
        check: String,
    },
    /// The call must succeed, and `check` sees what it gave as `evidence`.
    Tool {
        tool: String,
        #[specta(type = HashMap<String, Unknown>)]
        with: Args,
        check: Option<String>,
    },
    /// The model is shown the question, the finding and its sources.
    Model {
        connection: String,
        question: String,
    },
}

impl Verify {
    /// The call as it is written. A model's prompt gains the finding in the run.
    pub fn call(&self) -> Option<ToolCall> {
        match self {
            Self::Expression { .. } => None,
            Self::Tool { tool, with, .. } => Some(ToolCall { tool: tool.clone(), with: with.clone() }),
            Self::Model { connection, question } => {
                let with = [("connection", connection), ("prompt", question)];
                let with = with.map(|(name, text)| (name.to_string(), text.as_str().into()));
                Some(ToolCall { tool: ASK_MODEL.into(), with: Args::from_iter(with) })
            }
        }
    }

    pub fn check(&self) -> Option<&str> {
        match self {
            Self::Expression { check } => Some(check),
            Self::Tool { check, .. } => check.as_deref(),
            Self::Model { .. } => None,
        }
    }
}
