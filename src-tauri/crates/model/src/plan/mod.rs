//! The parsed form of a plan, which is what a version stores.

mod budget;
mod input;
mod key;
mod outline;
mod period;
mod question;
mod span;
mod step;
mod verify;

pub use budget::{Budget, Money};
pub use input::{Input, InputType, resolve_inputs};
pub(crate) use key::{Governs, Holds, Key};
pub use outline::{Node, Outline};
pub use period::Period;
pub use question::{Question, QuestionType, ReasonRule};
pub(crate) use question::{questions_in_words, shape_of_answers};
pub use span::Span;
pub(crate) use step::KEYS;
pub use step::{Args, FailurePolicy, Step, Then, ToolCall};
pub use verify::{ASK_MODEL, Verify};

use crate::risk::Risk;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub title: String,
    pub budget: Budget,
    pub inputs: Vec<Input>,
    /// The policy of every step that has none of its own.
    pub on_failure: Option<FailurePolicy>,
    /// The class that the plan claims. It can only raise the one that its tools give.
    pub risk: Option<Risk>,
    /// It is meant to do the same again in each such period, so that doing so is no concern.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recurring: Option<Period>,
    /// Front matter that means nothing to Countersign, as YAML.
    pub front_matter: String,
    /// Markdown that stands before the first section.
    pub intro: String,
    /// In the order written. The steps follow the body of the first [`SectionKind::Steps`] section.
    pub sections: Vec<Section>,
    pub steps: Vec<Step>,
    pub checks: Vec<PlanCheck>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Section {
    pub kind: SectionKind,
    /// The heading as written, without its marks.
    pub heading: String,
    /// Markdown, sub-headings included.
    pub body: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SectionKind {
    Objective,
    Scope,
    Assumptions,
    Risks,
    Steps,
    ToolsRequired,
    ApprovalPoints,
    Validation,
    Rollback,
    DoneCondition,
    Other,
}

impl SectionKind {
    /// The ten sections of the plan format, in order, with their headings.
    pub const STANDARD: [(SectionKind, &'static str); 10] = [
        (Self::Objective, "Objective"),
        (Self::Scope, "Scope"),
        (Self::Assumptions, "Assumptions"),
        (Self::Risks, "Risks"),
        (Self::Steps, "Steps"),
        (Self::ToolsRequired, "Tools required"),
        (Self::ApprovalPoints, "Approval points"),
        (Self::Validation, "Validation"),
        (Self::Rollback, "Rollback or recovery"),
        (Self::DoneCondition, "Done condition"),
    ];
}

/// An assumption or a validation that the executor can test.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct PlanCheck {
    pub kind: CheckKind,
    /// The claim in words.
    pub text: String,
    /// The claim as an expression over `inputs` and `steps`.
    pub check: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    /// Tested as soon as the steps that it names have finished.
    Assumption,
    /// Tested after the last step.
    Validation,
}

impl Plan {
    /// The text of the first section of this kind that has any.
    pub fn section(&self, kind: SectionKind) -> Option<&str> {
        self.sections.iter().filter(|s| s.kind == kind).map(|s| s.body.trim()).find(|body| !body.is_empty())
    }
}
