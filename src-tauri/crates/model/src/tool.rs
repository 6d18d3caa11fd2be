//! What the rules need to know about tools. The tools themselves live in `countersign-core`.

use crate::plan::{Args, Span};
use crate::risk::{Effect, Risk};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;

/// Opens the words that stand for a value not known yet, as in `‹text from step 1›`.
pub const UNKNOWN_OPEN: char = '‹';
pub const UNKNOWN_CLOSE: char = '›';

/// Whether any of the text stands for a value not known yet.
pub fn is_unknown(text: &str) -> bool {
    text.contains(UNKNOWN_OPEN)
}

/// Whether the text is one value not known yet, with nothing around it.
pub fn is_only_unknown(text: &str) -> bool {
    let inside = text.trim().strip_prefix(UNKNOWN_OPEN).and_then(|rest| rest.strip_suffix(UNKNOWN_CLOSE));
    inside.is_some_and(|inside| !is_unknown(inside))
}

/// One step of a JSON pointer.
pub fn pointer_to(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct ToolSpec {
    /// As a plan writes it: `file.write`.
    pub name: String,
    /// What it does, for the picker: "Write a file".
    pub title: String,
    /// The picker's heading: "Files".
    pub group: String,
    pub description: String,
    /// JSON Schema of `with`. Each property has a `title` and a `description` in plain words.
    /// `"x-multiline": true` asks for a large text box, and `"x-connection": KIND` for a connection picker.
    #[specta(type = Unknown)]
    pub arguments: Value,
    /// JSON Schema of the output, likewise titled.
    #[specta(type = Unknown)]
    pub output: Value,
    /// For steps that name none.
    pub timeout: Span,
    pub max_calls_per_minute: Option<u32>,
    pub max_output_bytes: u32,
}

/// What one call would do, in the tool's own judgement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Action {
    /// For the approver: "Send 1 email to ana@example.com".
    pub sentence: String,
    pub effect: Effect,
    /// The tool has an undo of its own for this call.
    pub undoable: bool,
    /// Repeating the call under the same idempotency key is provably safe.
    pub idempotent: bool,
    /// The arguments that a person must see before they take effect.
    pub decisive: Vec<Decisive>,
    /// Working-folder paths that the call may run or attach. A signature binds those that exist.
    pub bound_files: Vec<String>,
    /// Shown to the approver: "This computer has no sandbox".
    pub warnings: Vec<String>,
    /// How a person can find out whether the call happened.
    pub how_to_check: String,
    /// Of its amounts, or empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub currency: String,
    /// The call writes its amounts in minor units. Those in `decisive` are whole all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_minor_units: bool,
    /// The pointers of amounts that another includes, such as the lines of a total. They are not added up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub restated: Vec<String>,
    /// The fields of a payment whose numbers could be money and are not counted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uncounted: Vec<String>,
    /// What it does besides `effect`. Rules about any of these cover it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_effects: Vec<Effect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// Set by [`Action::quoting`].
    #[serde(skip)]
    pub quoted: Vec<String>,
    /// Set by [`Action::implying`].
    #[serde(skip)]
    pub implied: Vec<String>,
}

impl Action {
    pub fn new(effect: Effect, sentence: impl Into<String>) -> Self {
        Self {
            sentence: sentence.into(),
            effect,
            undoable: false,
            idempotent: false,
            decisive: Vec::new(),
            bound_files: Vec::new(),
            warnings: Vec::new(),
            how_to_check: "Look in the system that this step acts on.".into(),
            currency: String::new(),
            in_minor_units: false,
            restated: Vec::new(),
            uncounted: Vec::new(),
            other_effects: Vec::new(),
            doubt: None,
            quoted: Vec::new(),
            implied: Vec::new(),
        }
    }

    /// Names the arguments whose values the sentence spells out, as `path` or `body/amount`. An approval shows every
    /// other argument beside the sentence, and these too if the sentence turns out not to hold all of one.
    pub fn quoting(mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.quoted.extend(arguments.into_iter().map(|it| format!("/{}", it.as_ref())));
        self
    }

    /// Names the arguments that the sentence puts in words of its own, which differ for every value. The tool is
    /// taken at its word, unless the whole argument is not known yet.
    pub fn implying(mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.implied.extend(arguments.into_iter().map(|it| format!("/{}", it.as_ref())));
        self
    }

    /// The same call, with these effects too.
    pub fn also(mut self, effects: impl IntoIterator<Item = Effect>) -> Self {
        for effect in effects {
            if !self.effects().any(|known| known == effect) {
                self.other_effects.push(effect);
            }
        }
        self
    }

    /// All that it is known to do.
    pub fn effects(&self) -> impl Iterator<Item = Effect> {
        std::iter::once(self.effect).chain(self.other_effects.iter().copied())
    }

    pub fn risk(&self) -> Risk {
        self.effect.risk(self.undoable)
    }

    /// It has an effect that the tool cannot take back.
    pub fn is_final(&self) -> bool {
        !self.is_read() && !self.undoable
    }

    pub fn is_read(&self) -> bool {
        self.effect == Effect::Read
    }
}

/// What a call might do, where there is no telling. Rules about those effects cover it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Doubt {
    /// "Countersign cannot tell what a command does"
    pub why: String,
    pub effects: Vec<Effect>,
}

impl Doubt {
    /// `what` is "a command".
    pub fn about(what: &str, effects: &[Effect]) -> Self {
        Self { why: format!("Countersign cannot tell what {what} does"), effects: effects.to_vec() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Decisive {
    /// A JSON pointer into the arguments: `/path`, `/body/amount`. Empty if a model will choose them all.
    pub pointer: String,
    pub decides: Decides,
    /// What limits are compared with: the paths, addresses, hosts or amounts that the argument holds.
    pub values: Vec<String>,
}

impl Decisive {
    fn names(&self) -> Vec<&str> {
        self.pointer.split('/').filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit())).collect()
    }

    /// What an approver calls it: `order.note` for `/body/order/0/note`.
    pub fn field(&self) -> String {
        match self.names().as_slice() {
            ["body" | "query" | "url" | "headers" | "input" | "params", inner @ ..] if !inner.is_empty() => {
                inner.join(".")
            }
            names => names.join("."),
        }
    }

    /// Whether it is that field, or lies inside it.
    pub fn is_in(&self, field: &str) -> bool {
        let holds =
            |name: String| name.strip_prefix(field).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        !field.is_empty() && (holds(self.field()) || holds(self.names().join(".")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Decides {
    File,
    Recipient,
    Amount,
    /// Which command or statement runs. No limit covers it.
    Command,
    /// Its name does not say what. Only an allowance for that field covers it.
    Other,
}

/// One way to lift a step's stop: an argument to give it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "StepAnswer")]
pub struct Answer {
    /// For a button: "Leave hidden rows out".
    pub label: String,
    pub key: String,
    #[specta(type = Unknown)]
    pub value: Value,
}

impl Answer {
    pub fn new(label: impl Into<String>, key: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { label: label.into(), key: key.into(), value: value.into() }
    }
}

/// The tools and connections that a plan can name.
pub trait Catalog {
    fn specs(&self) -> Vec<&ToolSpec>;

    fn spec(&self, tool: &str) -> Option<&ToolSpec>;

    /// What the call would do, or why it cannot be made, such as a connection that does not exist.
    ///
    /// Before a run, any argument may be text with [`UNKNOWN_OPEN`] in it. The answer then assumes the worst.
    fn action(&self, tool: &str, with: &Args) -> Result<Action, String>;
}
