//! The other agents that a person can give tasks to. Adding and removing one is signed, like a connection.

use super::{Phase, Tasks};
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::tools::connections::{SecretSource, check, secrets};
use crate::tools::{http_client, is_this_computer, parse_url, root_cause};
use crate::{Code, Error, Result};

use serde::{Deserialize, Serialize};
use specta::Type;
use std::time::Duration;
use url::Url;
use zeroize::Zeroizing;

const PREFIX: &str = "remote-agent/";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RemoteAgent {
    /// What the person calls it.
    pub name: String,
    /// Where its card was read.
    pub address: String,
    /// Where its bearer token is kept, if it needs one.
    pub secret: Option<SecretSource>,
    /// As it was when the person added it.
    pub card: Card,
}

/// What an agent says about itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "AgentCard")]
pub struct Card {
    pub name: String,
    pub description: String,
    pub version: String,
    /// Where tasks go.
    pub endpoint: String,
    pub tenant: Option<String>,
    pub streams: bool,
    pub needs_token: bool,
    /// Empty for an agent without Plan Mode.
    pub phases: Vec<Phase>,
    /// The URI by which it declares Plan Mode.
    pub extension: Option<String>,
    pub skills: Vec<Skill>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename = "AgentSkill")]
pub struct Skill {
    pub name: String,
    pub description: String,
}

/// A way to one address. It follows no redirect and repeats nothing by itself.
pub struct Line {
    pub url: Url,
    pub http: reqwest::Client,
    pub token: Option<Zeroizing<String>>,
}

fn bad_address(message: impl Into<String>, hint: &str) -> Error {
    Error::bad_input(Code::BadAddress, message, hint)
}

fn is_local(url: &Url) -> bool {
    url.host_str().is_some_and(is_this_computer)
}

/// An address as people type it. Without a scheme it is HTTPS, unless it is this computer's.
fn read_address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let with = |scheme: &str| parse_url(&format!("{scheme}://{typed}"));
    let url = match typed.contains("://") {
        true => parse_url(typed),
        false => with("http").and_then(|plain| if is_local(&plain) { Ok(plain) } else { with("https") }),
    };
    url.map_err(|_| {
        let hint = "Give one such as https://agent.example.com, without a user name or a password.";
        bad_address("That is not an agent's address.", hint)
    })
}

impl Line {
    pub fn to(address: &str) -> Result<Self> {
        let url = read_address(address)?;
        let http = http_client(&url, CONNECT_TIMEOUT)
            .map_err(|it| Error::failed(Code::Network, it.message, it.hint))?;
        Ok(Self { url, http, token: None })
    }

    /// What lies at the bottom of a failed request, in a few words.
    pub fn cause_of(error: &reqwest::Error) -> String {
        root_cause(error)
    }
}

impl RemoteAgent {
    pub fn line(&self) -> Result<Line> {
        let token = self.secret.as_ref().map(secrets::reveal).transpose()?;
        Ok(Line { token, ..Line::to(&self.card.endpoint)? })
    }

    /// A card is the agent's own word, so it must not steer tasks or a token somewhere else.
    fn check(&self) -> Result<()> {
        let (address, endpoint) = (read_address(&self.address)?, read_address(&self.card.endpoint)?);
        if address.host() != endpoint.host() && !(is_local(&address) && is_local(&endpoint)) {
            let message = format!("The agent's card sends tasks to another host: {endpoint}.");
            return Err(bad_address(message, "If you trust that host, add the agent by its address there."));
        }
        if self.secret.is_some() && endpoint.scheme() == "http" && !is_local(&endpoint) {
            return Err(bad_address("The token would travel unencrypted.", "Use an address with https."));
        }
        Ok(())
    }
}

fn key(name: &str) -> String {
    format!("{PREFIX}{name}")
}

impl Tasks {
    /// In order of name.
    pub fn remote_agents(&self) -> Result<Vec<RemoteAgent>> {
        self.store.read(|conn| settings::all(conn, PREFIX))
    }

    pub(crate) fn remote_agent(&self, name: &str) -> Result<RemoteAgent> {
        self.store.read(|conn| settings::get(conn, &key(name)))?.ok_or_else(|| {
            let hint = "Add it first.";
            Error::bad_input(Code::UnknownAgent, format!("There is no agent called “{name}”."), hint)
        })
    }

    /// Adds the agent, or replaces the one with its name. `token` goes to the keychain, if it is kept there.
    pub fn save_remote_agent(
        &self,
        signer: &Signer,
        mut agent: RemoteAgent,
        token: Option<&str>,
    ) -> Result<()> {
        check::name(&agent.name, "an agent's").and(agent.check())?;
        check::secret(agent.secret.as_ref())?;
        let before = self.remote_agent(&agent.name).ok().and_then(|before| before.secret);
        secrets::keep(&agent.name, before.as_ref(), &mut agent.secret, token)?;
        self.store.write(|tx| settings::put(tx, signer, &key(&agent.name), Some(&agent)))?;
        secrets::forget_unused(before.as_ref(), agent.secret.as_ref());
        Ok(())
    }

    pub fn remove_remote_agent(&self, signer: &Signer, name: &str) -> Result<()> {
        let agent = self.remote_agent(name)?;
        self.store.write(|tx| settings::put(tx, signer, &key(name), None::<&RemoteAgent>))?;
        secrets::forget_unused(agent.secret.as_ref(), None);
        Ok(())
    }
}
