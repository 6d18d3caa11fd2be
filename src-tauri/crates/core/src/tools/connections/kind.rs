//! What makes a kind of connection. The window's form and the command line's options are made from its description.

use super::{McpTool, Tested};
use crate::Result;
use crate::tools::ToolError;
use crate::tools::net::Deadline;
use crate::tools::sign_in::Pass;
use countersign_model::risk::Effect;
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use specta_typescript::Unknown;
use std::path::Path;

/// The settings of one kind of connection. Approvals bind their JSON, so a field that is added later must be left out
/// of it while it has its default.
pub(in crate::tools) trait Settings {
    fn describe() -> Kind
    where
        Self: Sized;

    /// Where it leads, and so where its secret goes.
    fn address(&self) -> String;

    /// Refuses settings that cannot work or are not safe. It reaches nothing.
    fn check(&self, has_secret: bool) -> Result<()>;

    /// Tries the service, without any effect on it.
    fn test(&self, trial: Trial) -> Result<Tested, ToolError>;

    /// The class that a person gave its changes, if it has one class for all.
    fn effect(&self) -> Option<Effect> {
        None
    }

    /// Its own tools as a person last saved them, if it brings any.
    fn tools(&self) -> &[McpTool] {
        &[]
    }

    fn tools_mut(&mut self) -> Option<&mut Vec<McpTool>> {
        None
    }

    /// If it runs a program on this computer, all that decides which. A person signs that before it is tried.
    fn program(&self) -> Option<Value> {
        None
    }
}

/// What a test of a connection is given.
pub(in crate::tools) struct Trial<'a> {
    pub pass: Pass<'a>,
    pub data_folder: &'a Path,
    pub deadline: Deadline<'a>,
}

/// A kind of connection, as a person meets it.
#[derive(Debug, Clone, Default, Serialize, Type)]
#[serde(rename = "ConnectionKind")]
pub struct Kind {
    /// The `kind` of its stored settings, and its word on the command line. The list of kinds fills it in.
    pub name: &'static str,
    /// The `x-connection` of the tools that can use it. The list of kinds fills it in.
    pub serves: &'static str,
    pub label: &'static str,
    /// The heading that it is offered under.
    pub topic: Topic,
    pub icon: Icon,
    pub purpose: &'static str,
    /// For the command line.
    #[serde(skip)]
    pub help: &'static str,
    pub example_name: &'static str,
    /// What tells one from others of its kind, with keys in braces: `{database} on {host}`.
    pub summary: &'static str,
    /// In the order of the form.
    pub fields: Vec<Setting>,
    /// It can sign in with OAuth 2, in place of a password or key.
    pub signs_in: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Type)]
#[serde(rename = "ConnectionTopic", rename_all = "snake_case")]
pub enum Topic {
    Messages,
    #[default]
    Services,
    Databases,
    Models,
}

impl Kind {
    pub fn has_secret(&self) -> bool {
        self.fields.iter().any(|field| field.input == Input::Secret)
    }

    /// The stored form of a new one.
    pub fn blank(&self) -> Value {
        let mut settings = json!({ "kind": self.name });
        for field in self.fields.iter().filter(|field| !field.key.is_empty()) {
            if field.only_if.as_ref().is_none_or(|it| it.holds_in(&settings)) {
                *place_of(&mut settings, field.key) = field.default.clone();
            }
        }
        settings
    }
}

/// Where stored settings keep a key. It is made if need be.
pub fn place_of<'a>(settings: &'a mut Value, key: &str) -> &'a mut Value {
    key.split('.').fold(settings, |outer, name| &mut outer[name])
}

#[derive(Debug, Clone, Copy, Default, Serialize, Type)]
#[serde(rename = "ConnectionIcon", rename_all = "snake_case")]
pub enum Icon {
    #[default]
    Plug,
    Mail,
    Chat,
    Globe,
    Database,
    Disk,
    Sparkles,
    Puzzle,
    Workflow,
}

/// One field of the form, with its option on the command line.
#[derive(Debug, Clone, Serialize, Type)]
#[serde(rename = "ConnectionSetting")]
pub struct Setting {
    /// In the stored settings, with a dot for one inside another: `auth.name`. Empty for what every connection has.
    pub key: &'static str,
    pub label: &'static str,
    pub input: Input,
    #[specta(type = Unknown)]
    pub default: Value,
    pub hint: Option<&'static str>,
    /// The first whose condition holds is shown in the empty field.
    pub examples: Vec<(Option<Condition>, &'static str)>,
    /// It takes the whole width of the form, instead of half.
    pub is_wide: bool,
    /// Few people need it, so it is under "More settings".
    pub is_rare: bool,
    /// It is asked for only when the connection has a secret.
    pub goes_with_secret: bool,
    /// It exists only then. To give its option on the command line makes the condition hold.
    pub only_if: Option<Condition>,
    #[serde(skip)]
    pub flag: Option<Flag>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename = "SettingInput", tag = "type", rename_all = "snake_case")]
pub enum Input {
    /// A name or an address, without spaces at its ends.
    Word,
    Text,
    Port,
    Price,
    /// Stored with its whole path.
    File,
    /// A file with its whole path, or a web address.
    FileOrAddress,
    Tick,
    /// Each stored value with its label.
    Choice {
        options: Vec<(&'static str, &'static str)>,
    },
    /// What its changes count as.
    Class,
    /// A program and its arguments.
    Command,
    /// Names with values.
    Variables,
    /// The tools that a test finds, each with its class.
    Tools,
    /// Where the password or key is kept.
    Secret,
    /// How long the service remembers a request.
    KeyLifetime,
}

/// That a setting has a certain value.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[serde(rename = "SettingCondition")]
pub struct Condition {
    pub key: &'static str,
    #[specta(type = Unknown)]
    pub is: Value,
}

impl Condition {
    fn holds_in(&self, settings: &Value) -> bool {
        *self.key.split('.').fold(settings, |outer, name| &outer[name]) == self.is
    }
}

#[derive(Debug, Clone)]
pub struct Flag {
    /// Without its dashes. A command follows `--` instead.
    pub name: &'static str,
    pub value_name: &'static str,
    pub help: &'static str,
    pub is_required: bool,
    /// For an option that takes no value, what it sets the setting to.
    pub sets: Option<Value>,
}

impl Setting {
    pub(in crate::tools) fn new(key: &'static str, label: &'static str, input: Input) -> Self {
        let default = match &input {
            Input::Tick => json!(false),
            Input::Port => json!(0),
            Input::Price => json!("0"),
            Input::Class => json!(Effect::Write),
            Input::Choice { options } => json!(options.first().map(|(value, _)| value)),
            Input::Command | Input::Tools => json!([]),
            Input::Variables => json!({}),
            Input::Word
            | Input::Text
            | Input::File
            | Input::FileOrAddress
            | Input::Secret
            | Input::KeyLifetime => json!(""),
        };
        Self {
            key,
            label,
            input,
            default,
            hint: None,
            examples: Vec::new(),
            is_wide: false,
            is_rare: false,
            goes_with_secret: false,
            only_if: None,
            flag: None,
        }
    }

    /// The first is the default.
    pub(in crate::tools) fn choice(
        key: &'static str,
        label: &'static str,
        options: &[(&'static str, &'static str)],
    ) -> Self {
        Self::new(key, label, Input::Choice { options: options.to_vec() })
    }

    /// `label` is "Password" or "Key".
    pub(in crate::tools) fn secret(label: &'static str) -> Self {
        Self::new("", label, Input::Secret)
    }

    pub(in crate::tools) fn key_lifetime() -> Self {
        let hint = "After that, you are asked before one is sent again.";
        Self::new("", "Hours that it remembers a request", Input::KeyLifetime).hint(hint).example("24").rare()
    }

    pub(in crate::tools) fn class(help: &'static str) -> Self {
        let hint = "Payments, permissions and deployments are Critical risk. The others are High.";
        Self::new("effect", "What it does", Input::Class).hint(hint).wide().flag("effect EFFECT", help)
    }

    pub(in crate::tools) fn server(example: &'static str) -> Self {
        Self::new("host", "Server", Input::Word)
            .example(example)
            .flag("host HOST", "The server's name or address")
    }

    pub(in crate::tools) fn port(usual: u16) -> Self {
        Self::new("port", "Port", Input::Port).default(usual).flag("port PORT", "The server's port")
    }

    pub(in crate::tools) fn certificate(help: &'static str) -> Self {
        let file = Self::new("certificate", "Certificate to trust", Input::File).default(Value::Null);
        file.hint("Only if your organisation signs its own servers.")
            .wide()
            .rare()
            .flag("certificate FILE", help)
    }

    pub(in crate::tools) fn default(self, value: impl Serialize) -> Self {
        Self { default: json!(value), ..self }
    }

    pub(in crate::tools) fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub(in crate::tools) fn example(mut self, example: &'static str) -> Self {
        self.examples.push((None, example));
        self
    }

    pub(in crate::tools) fn example_if(
        mut self,
        key: &'static str,
        is: impl Serialize,
        example: &'static str,
    ) -> Self {
        self.examples.insert(0, (Some(Condition { key, is: json!(is) }), example));
        self
    }

    pub(in crate::tools) fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    pub(in crate::tools) fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    pub(in crate::tools) fn with_secret(self) -> Self {
        Self { goes_with_secret: true, ..self }
    }

    /// The setting that it depends on comes before it.
    pub(in crate::tools) fn only_if(self, key: &'static str, is: impl Serialize) -> Self {
        Self { only_if: Some(Condition { key, is: json!(is) }), ..self }
    }

    /// `usage` is the option's name, then a word for its value: `task-queue NAME`.
    pub(in crate::tools) fn flag(self, usage: &'static str, help: &'static str) -> Self {
        let (name, value_name) = usage.split_once(' ').unwrap_or((usage, "VALUE"));
        Self { flag: Some(Flag { name, value_name, help, is_required: false, sets: None }), ..self }
    }

    pub(in crate::tools) fn required_flag(self, usage: &'static str, help: &'static str) -> Self {
        self.flag(usage, help).required()
    }

    pub(in crate::tools) fn required(self) -> Self {
        Self { flag: self.flag.map(|flag| Flag { is_required: true, ..flag }), ..self }
    }

    /// An option without a value.
    pub(in crate::tools) fn switch(
        self,
        name: &'static str,
        sets: impl Serialize,
        help: &'static str,
    ) -> Self {
        let flag = Flag { name, value_name: "", help, is_required: false, sets: Some(json!(sets)) };
        Self { flag: Some(flag), ..self }
    }
}

/// Makes [`super::Service`] from rows of a variant, its [`Settings`], their module, the kind's name, and the
/// `x-connection` of the tools that can use it.
macro_rules! list_kinds {
    ($($variant:ident($settings:ident) in $($module:ident)::+, $name:literal for $serves:literal;)*) => {
        mod kinds {
            use super::connections::kind::{Kind, Settings};
            $(pub use super::$($module)::+::*;)*

            #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, specta::Type)]
            #[serde(tag = "kind")]
            #[non_exhaustive]
            pub enum Service {
                $(#[serde(rename = $name)] $variant($settings),)*
            }

            impl Service {
                /// Every kind, in the order that they are offered in.
                #[doc(hidden)]
                pub fn kinds() -> Vec<Kind> {
                    vec![$(Kind { name: $name, serves: $serves, ..$settings::describe() }),*]
                }

                /// The name that a tool's `x-connection` uses.
                pub fn kind(&self) -> &'static str {
                    match self { $(Self::$variant(_) => $serves,)* }
                }

                pub(in crate::tools) fn settings(&self) -> &dyn Settings {
                    match self { $(Self::$variant(settings) => settings,)* }
                }

                pub(super) fn settings_mut(&mut self) -> &mut dyn Settings {
                    match self { $(Self::$variant(settings) => settings,)* }
                }
            }
        }
    };
}

pub(in crate::tools) use list_kinds;
