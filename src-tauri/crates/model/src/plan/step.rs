use super::key::Governs::{Safeguard, WhatRuns, Who, Wording};
use super::key::{About, Holds, Key, Slot, keys};
use super::{Question, Span, Verify};
use crate::words::count;
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::HashMap;

/// The arguments of a tool call.
pub type Args = serde_json::Map<String, serde_json::Value>;

/// One bounded piece of work.
///
/// With a `tool` the executor does it. With `children` it is a phase, which finishes when they have.
/// With neither, a person does it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Unique in the whole plan.
    pub id: String,
    /// One line of inline Markdown.
    pub title: String,
    /// Markdown.
    pub description: String,
    /// Always spelled out: the importer fills in the default, the sibling before.
    /// A child also waits for whatever its phase needs.
    pub needs: Vec<String>,
    pub tool: Option<String>,
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
    pub expect: Option<String>,
    pub check: Option<String>,
    pub undo: Option<ToolCall>,
    pub on_failure: Option<FailurePolicy>,
    /// What the person who does the step enters.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<Question>,
    pub owner: Option<String>,
    pub due: Option<String>,
    pub timeout: Option<Span>,
    /// The run stops before this step for a signature of its own.
    pub approval: bool,
    /// An expression. Unless it holds, the step and all inside it are skipped.
    pub when: Option<String>,
    /// An expression that gives a list. The step, or its whole group, is done once for each `item`: a packet.
    pub for_each: Option<String>,
    /// An expression that names an item, so that it is known again when its other values have changed.
    pub item_key: Option<String>,
    /// How many packets or independent reads may be under way at once, here and in the steps inside.
    pub workers: Option<u32>,
    /// The packets' effects may overlap too.
    pub parallel_effects: bool,
    pub verify: Option<Verify>,
    /// The state of the step's checkbox, if it was written with one. It is information only.
    pub ticked: Option<bool>,
    pub children: Vec<Step>,
}

// A new key is a field with `#[serde(default)]`, since stored plans lack it, and a row here.
keys! {
    for_each: List, About::new("For each item in", WhatRuns).called("the list of items");
    item_key: Expression, About::new("Each item is known by", WhatRuns).called("what an item is known by");
    when: Condition, About::new("Only if", WhatRuns).called("the condition");
    workers: Count, About::new("At a time", WhatRuns).called("the number at a time").shown("up to {}");
    parallel_effects: Flag, About::new("Changes at a time", WhatRuns).shown("several");
    tool: Tool, About::new("Done by", WhatRuns);
    ask: Questions, About::new("Asks for", WhatRuns).called("what it asks for");
    expect: Prose, About::new("Expected result", Wording);
    check: Check, About::new("Check", Safeguard);
    verify: Verify, About::new("Verified by", Safeguard).called("the verification");
    undo: Call, About::new("Undone by", Safeguard).called("the undo");
    on_failure: Policy, About::new("If it fails", Safeguard).called("what happens on failure");
    owner: Text, About::new("Owner", Who);
    due: Text, About::new("Due", Wording).called("the due date");
    timeout: Span, About::new("Time limit", Safeguard);
    approval: Flag, About::new("Approval point", Safeguard).shown("the run stops here for a signature");
}

impl Step {
    pub fn call(&self) -> Option<ToolCall> {
        self.tool.clone().map(|tool| ToolCall { tool, with: self.with.clone() })
    }

    /// Whether a person answers this step with values, and does not just tick it off.
    pub fn asks(&self) -> bool {
        !self.ask.is_empty()
    }

    /// The expressions that give the tables which a person decides on.
    pub fn tables_to_decide(&self) -> impl Iterator<Item = &str> {
        self.ask.iter().filter_map(|question| question.rows.as_deref())
    }

    /// Whether the run waits for a person to tick this step off, or to answer it.
    pub fn is_manual(&self) -> bool {
        self.tool.is_none() && (self.children.is_empty() || self.owner.is_some())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub tool: String,
    #[specta(type = HashMap<String, Unknown>)]
    pub with: Args,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct FailurePolicy {
    pub retries: u32,
    /// The wait before the first retry. Each later wait doubles.
    pub backoff: Option<Span>,
    /// The author's word that doing the step twice does no harm.
    pub repeatable: bool,
    pub then: Then,
}

impl FailurePolicy {
    pub fn in_words(self) -> String {
        let FailurePolicy { retries, backoff, repeatable, then } = self;
        let words = [
            (retries > 0).then(|| format!("try again {}", count(retries, "time"))),
            backoff.map(|wait| format!("waiting {} at first", wait.in_words())),
            repeatable.then(|| "even if it may have happened already".into()),
            Some(
                match then {
                    Then::Stop => "stop the run",
                    Then::Skip => "skip the step",
                    Then::Rollback => "undo the finished steps",
                }
                .into(),
            ),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// What follows when a step has failed for good.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Then {
    #[default]
    Stop,
    Skip,
    Rollback,
}
