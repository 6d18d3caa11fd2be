//! A connection's settings. They say where its secret is kept, and never hold it.

use countersign_model::risk::Effect;
use serde::{Deserialize, Serialize};
use specta::Type;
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
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Service {
    Http(HttpService),
}

impl Service {
    /// The name that a tool's `x-connection` uses.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Http(_) => "http",
        }
    }
}

/// Where a connection's password, token or key is kept.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(tag = "from", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum SecretSource {
    Keychain { entry: String },
    Variable { name: String },
    File { path: PathBuf },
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
