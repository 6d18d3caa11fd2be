//! What a task is made of: its states, its messages and what it hands over.

use super::{Item, Prompt, Reply};
use crate::{Result, record};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Working,
    /// The agent waits for the client's reply.
    Asking,
    /// The agent waits for someone at its own end, such as an approver.
    Held,
    /// The agent has not yet confirmed that it stopped.
    Cancelling,
    Completed,
    Failed,
    Rejected,
    Cancelled,
}

impl TaskState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Rejected | Self::Cancelled)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[serde(rename = "TaskSpeaker")]
pub enum Speaker {
    Client,
    Agent,
    /// Countersign's own remark to the person. It is sent nowhere.
    Desk,
}

/// One message, and the state that the task has after it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Turn {
    pub message: String,
    pub by: Speaker,
    pub at: Timestamp,
    pub state: TaskState,
    pub text: String,
    pub prompt: Option<Prompt>,
    pub reply: Option<Reply>,
    /// The id of the prompt that the reply says it is for.
    pub replies_to: Option<String>,
    pub found: Vec<Item>,
    /// The ids of previewed steps that the agent says it has done.
    pub steps_done: Vec<String>,
}

impl Turn {
    pub(super) fn new(by: Speaker, state: TaskState, text: impl Into<String>) -> Result<Self> {
        Ok(Self {
            message: record::new_id("message")?,
            by,
            // It gets its time when it is said.
            at: Timestamp::UNIX_EPOCH,
            state,
            text: text.into(),
            prompt: None,
            reply: None,
            replies_to: None,
            found: Vec::new(),
            steps_done: Vec::new(),
        })
    }
}

/// Something that the agent hands over: an artifact, in A2A's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Product {
    pub id: String,
    pub name: String,
    #[serde(rename = "pieces")]
    pub parts: Vec<ProductPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ProductPart {
    Text {
        text: String,
    },
    Data {
        #[specta(type = Unknown)]
        value: Value,
    },
    /// It is shown, and never fetched.
    Link {
        url: String,
    },
    /// [`Desk::artifact`](crate::api::Desk::artifact) gives its bytes.
    File {
        name: String,
        artifact: String,
    },
}

/// Why the agent cannot be reached just now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "TaskTrouble")]
pub struct Trouble {
    pub message: String,
    pub hint: String,
    /// Nothing more is tried until a person says so.
    pub needs_person: bool,
}

impl Product {
    /// Text that arrives in chunks is one text.
    pub fn push(&mut self, part: ProductPart) {
        match (self.parts.last_mut(), part) {
            (Some(ProductPart::Text { text }), ProductPart::Text { text: more }) => text.push_str(&more),
            (_, part) => self.parts.push(part),
        }
    }
}
