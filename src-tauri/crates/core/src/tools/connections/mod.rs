//! A connection's settings. They say where its secret is kept, and never hold it.

pub(crate) mod check;
pub(crate) mod secrets;

use countersign_model::digest::canonical;
use countersign_model::plan::{Money, Span};
use countersign_model::risk::Effect;
use countersign_model::value::money::AmountUnit;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use specta_typescript::Unknown;
use std::collections::BTreeMap;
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
        }
    }

    pub fn makes_payments(&self) -> bool {
        match &self.service {
            Service::Mcp(service) => service.tools.iter().any(|tool| tool.effect == Some(Effect::Payment)),
            service => service.effect() == Some(Effect::Payment),
        }
    }

    pub(crate) fn remembers_keys_for(&self) -> Span {
        self.key_lifetime.unwrap_or(Span::from_secs(24 * 3600))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Service {
    Http(HttpService),
    Sqlite(SqliteService),
    Postgres(PostgresService),
    Email(EmailService),
    Model(ModelService),
    Mcp(McpService),
    Temporal(TemporalService),
}

impl Service {
    /// The name that a tool's `x-connection` uses.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Http(_) => "http",
            Self::Sqlite(_) | Self::Postgres(_) => "database",
            Self::Email(_) => "email",
            Self::Model(_) => "model",
            Self::Mcp(_) => "mcp",
            Self::Temporal(_) => "temporal",
        }
    }

    /// Where it leads, and so where its secret goes.
    pub fn address(&self) -> String {
        match self {
            Self::Http(HttpService { url, .. })
            | Self::Model(ModelService { url, .. })
            | Self::Temporal(TemporalService { url, .. }) => url.clone(),
            Self::Sqlite(service) => service.path.display().to_string(),
            Self::Postgres(service) => format!("{}:{}/{}", service.host, service.port, service.database),
            Self::Email(service) => format!("{}:{}", service.host, service.port),
            Self::Mcp(service) => service.command.join(" "),
        }
    }

    /// The class that a person gave its changes, for the kinds that have one class for all.
    pub(crate) fn effect(&self) -> Option<Effect> {
        match self {
            Self::Http(HttpService { effect, .. })
            | Self::Sqlite(SqliteService { effect, .. })
            | Self::Postgres(PostgresService { effect, .. })
            | Self::Temporal(TemporalService { effect, .. }) => Some(*effect),
            Self::Email(_) | Self::Model(_) | Self::Mcp(_) => None,
        }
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
pub struct HttpService {
    /// Every request stays under this address.
    pub url: String,
    pub auth: HttpAuth,
    /// The class of every call that is not a read.
    pub effect: Effect,
    /// A person's word that GET and HEAD change nothing here, and that the service may see what they carry.
    pub get_is_read: bool,
    pub honours_idempotency_key: bool,
}

/// How a request carries the connection's secret, if it has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "as", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum HttpAuth {
    Bearer,
    Header { name: String },
    Basic { user: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct SqliteService {
    pub path: PathBuf,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct PostgresService {
    pub host: String,
    pub port: u16,
    pub database: String,
    pub user: String,
    /// TLS with a checked certificate. It never falls back to plain text.
    pub encrypted: bool,
    /// The authority to trust, if this computer does not know it.
    pub certificate: Option<PathBuf>,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct EmailService {
    pub host: String,
    pub port: u16,
    pub security: EmailSecurity,
    /// The authority to trust, if this computer does not know it.
    pub certificate: Option<PathBuf>,
    /// Signs in with the connection's secret, if it has one.
    pub user: String,
    /// The sender of every message: `Billing <billing@example.com>`.
    pub from: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EmailSecurity {
    Starttls,
    Tls,
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct ModelService {
    pub api: ModelApi,
    pub url: String,
    pub model: String,
    /// For a million tokens read.
    pub input_price: Money,
    /// For a million tokens written.
    pub output_price: Money,
    /// A person's word that the model may see data before a plan is approved.
    pub is_read: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelApi {
    Openai,
    Anthropic,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct McpService {
    /// The program, then its arguments.
    pub command: Vec<String>,
    /// Environment variables that are not secret.
    pub variables: BTreeMap<String, String>,
    /// The environment variable that gets the connection's secret, if it has one.
    pub secret_variable: String,
    /// As the server described them when a person last saved the connection.
    pub tools: Vec<McpTool>,
}

impl McpService {
    /// The offered tools, with the classes of those that have not changed.
    pub(crate) fn with_classes(&self, offered: Vec<McpTool>) -> Vec<McpTool> {
        let class_of = |tool: &McpTool| self.tools.iter().find(|known| known.is_same_tool(tool))?.effect;
        offered.into_iter().map(|tool| McpTool { effect: class_of(&tool), ..tool }).collect()
    }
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
}

impl McpTool {
    /// Whether the server describes both alike. Numbers compare as they are signed, where `1.0` is `1`.
    pub(crate) fn is_same_tool(&self, other: &Self) -> bool {
        let described =
            |tool: &Self| canonical(&(&tool.name, &tool.description, &tool.arguments, &tool.output)).ok();
        self.name == other.name && described(self) == described(other)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct TemporalService {
    /// The cluster's HTTP API, usually on port 7243.
    pub url: String,
    pub namespace: String,
    pub task_queue: String,
    pub effect: Effect,
}

/// What a successful test of a connection found.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Tested {
    pub message: String,
    /// What a plug-in offers now. A tool that has not changed keeps its class.
    pub tools: Vec<McpTool>,
}
