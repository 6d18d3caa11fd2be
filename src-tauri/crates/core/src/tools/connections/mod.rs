//! A connection's settings. They say where its secret is kept, and never hold it.

pub(crate) mod check;
mod complete;
#[doc(hidden)]
pub mod kind;
#[doc(hidden)]
pub mod offers;
pub(crate) mod secrets;

pub use super::api::operation::{Encoding, Operation, Parameter, Place};
pub use super::kinds::*;
pub use super::sign_in::{Person, SignIn, SignInPage};

use countersign_model::digest::canonical;
use countersign_model::plan::Span;
use countersign_model::risk::Effect;
use countersign_model::value::money::AmountUnit;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::path::PathBuf;

/// A named, configured way out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// As a plan writes it.
    pub name: String,
    pub service: Service,
    pub secret: Option<SecretSource>,
    /// Replaces the tool's own rate limit.
    pub max_calls_per_minute: Option<u32>,
    /// How it takes amounts whose name does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amounts: Option<AmountUnit>,
    /// The code of the currency of a call that names none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// How long the service remembers an idempotency key, if not for 24 hours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_lifetime: Option<Span>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<SignIn>,
}

impl Connection {
    /// Without a secret, and with the usual settings.
    pub fn new(name: impl Into<String>, service: Service) -> Self {
        let name = name.into();
        Self {
            name,
            service,
            secret: None,
            max_calls_per_minute: None,
            amounts: None,
            currency: None,
            key_lifetime: None,
            sign_in: None,
        }
    }

    /// The same connection to a service with other settings.
    pub(crate) fn with_service(&self, service: Service) -> Self {
        Self {
            name: self.name.clone(),
            service,
            secret: self.secret.clone(),
            currency: self.currency.clone(),
            sign_in: self.sign_in.clone(),
            ..*self
        }
    }

    pub fn makes_payments(&self) -> bool {
        let of_tools = self.service.settings().tools().iter().filter_map(|tool| tool.effect);
        of_tools.chain(self.service.effect()).any(|effect| effect == Effect::Payment)
    }

    pub(crate) fn remembers_keys_for(&self) -> Span {
        self.key_lifetime.unwrap_or(Span::from_secs(24 * 3600))
    }
}

impl Service {
    /// Where it leads, and so where its secret goes.
    pub fn address(&self) -> String {
        self.settings().address()
    }

    /// Its own tools as a person last saved them, for the kinds that bring any.
    pub(crate) fn tools(&self) -> &[McpTool] {
        self.settings().tools()
    }

    #[doc(hidden)]
    pub fn tools_mut(&mut self) -> Option<&mut Vec<McpTool>> {
        self.settings_mut().tools_mut()
    }

    /// If it runs a program on this computer, all that decides which.
    #[doc(hidden)]
    pub fn program(&self) -> Option<Value> {
        self.settings().program()
    }

    /// The class that a person gave its changes, for the kinds that have one class for all.
    pub(crate) fn effect(&self) -> Option<Effect> {
        self.settings().effect()
    }
}

/// Where a connection's password, token or key is kept.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum SecretSource {
    /// Countersign names the entry when the connection is saved.
    Keychain {
        entry: String,
    },
    Variable {
        name: String,
    },
    File {
        path: PathBuf,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct McpTool {
    pub name: String,
    pub title: String,
    pub description: String,
    /// JSON Schema.
    #[specta(type = Unknown)]
    pub arguments: Value,
    /// JSON Schema, or null.
    #[specta(type = Unknown)]
    pub output: Value,
    /// Until a person sets it, the tool is High risk.
    pub effect: Option<Effect>,
    /// The request that it stands for, if it comes from the description of an API.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
}

impl McpTool {
    /// Whether the server describes both alike. Numbers compare as they are signed, where `1.0` is `1`.
    pub(crate) fn is_same_tool(&self, other: &Self) -> bool {
        let described =
            |tool: &Self| canonical(&(&tool.name, &tool.description, &tool.arguments, &tool.output)).ok();
        self.name == other.name && self.operation == other.operation && described(self) == described(other)
    }
}

/// What a successful test of a connection found.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Tested {
    pub message: String,
    /// What a plug-in offers now. A tool that has not changed keeps its class.
    pub tools: Vec<McpTool>,
    /// The message says what may still be wrong.
    pub is_doubtful: bool,
}

impl Tested {
    /// The offered tools, with the classes of those that were `saved` and have not changed.
    pub(in crate::tools) fn offering(
        mut message: String,
        saved: &[McpTool],
        mut offered: Vec<McpTool>,
    ) -> Self {
        let mut unchanged = 0;
        for tool in &mut offered {
            let same = saved.iter().find(|known| known.is_same_tool(tool));
            unchanged += usize::from(same.is_some());
            tool.effect = same.and_then(|known| known.effect);
        }
        let changed = saved.len().saturating_sub(unchanged);
        if changed > 0 {
            let verb = if changed == 1 { "has" } else { "have" };
            message += &format!(" Of those that were saved, {changed} {verb} changed or gone.");
        }
        Self { message, tools: offered, is_doubtful: changed > 0 }
    }
}

impl From<String> for Tested {
    fn from(message: String) -> Self {
        Self { message, tools: Vec::new(), is_doubtful: false }
    }
}
