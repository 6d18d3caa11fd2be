//! A plug-in that someone hosts: an MCP server over streamable HTTP.

use super::session::{self, Server, Session};
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use crate::tools::connections::{McpTool, Tested, check, secrets};
use crate::tools::http::cause_of;
use crate::tools::{ToolError, Verdict, is_this_computer, net, parse_url};
use countersign_model::words;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::RoleClient;
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, Peer};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::time::Duration;
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const CHECK_THE_ADDRESS: &str = "Check its address, which often ends in /mcp.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct HostedMcpService {
    pub url: String,
    /// The header that carries a key, if that is no bearer token.
    pub header: Option<String>,
    /// As the server described them when a person last saved the connection.
    pub tools: Vec<McpTool>,
}

impl Settings for HostedMcpService {
    fn describe() -> Kind {
        Kind {
            label: "Online app",
            icon: Icon::Puzzle,
            purpose: "Use the tools of an app that has an MCP address, such as a help desk",
            help: "A hosted MCP server, which is asked now for its tools",
            example_name: "help-desk",
            summary: "{url}",
            signs_in: true,
            fields: vec![
                Setting::new("url", "Address", Input::Word)
                    .hint("From the app's manual, under “MCP”.")
                    .wide()
                    .example("https://mcp.example.com/mcp")
                    .required_flag("url URL", "The server's address"),
                Setting::secret("Key"),
                Setting::new("header", "Header for the key", Input::Word)
                    .default(None::<String>)
                    .example("Authorization")
                    .rare()
                    .with_secret()
                    .flag("header NAME", "Send the secret in this header, instead of as a bearer token"),
                Setting::new("tools", "Tools", Input::Tools),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, has_secret: bool) -> crate::Result<()> {
        self.header.iter().try_for_each(|name| check::header(name))?;
        check::address(&self.url)?;
        let is_open = parse_url(&self.url)
            .is_ok_and(|url| url.scheme() == "http" && !url.host_str().is_some_and(is_this_computer));
        check::require(
            !(has_secret && is_open),
            "The key would travel unencrypted.",
            "Use an https:// address.",
        )
    }

    fn test(&self, Trial { pass, data_folder, deadline }: Trial) -> Result<Tested, ToolError> {
        let offered = net::block_on(async {
            Session::start(Server::hosted(self, pass), pass.text(), data_folder, deadline)
                .await?
                .tools(deadline)
                .await
        })?;
        let message = format!("The app answered, and offers {}.", words::count(offered.len(), "tool"));
        Ok(Tested::offering(message, &self.tools, offered))
    }

    fn tools(&self) -> &[McpTool] {
        &self.tools
    }

    fn tools_mut(&mut self) -> Option<&mut Vec<McpTool>> {
        Some(&mut self.tools)
    }
}

/// Keeps up a session with the server until that ends, or until this future is dropped.
pub(super) async fn attend(
    address: &str,
    header: Option<&str>,
    secret: Option<&str>,
    mut announce: impl FnMut(Peer<RoleClient>),
) -> Result<(), ToolError> {
    let url: Url = parse_url(address).map_err(|why| ToolError::not_done(why, CHECK_THE_ADDRESS))?;
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    match header.zip(secret) {
        Some((name, key)) => {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(key).ok());
            let unfit = || ToolError::not_done("The key cannot be sent in a header.", "Enter it again.");
            config.custom_headers.extend([header.ok_or_else(unfit)?]);
        }
        None => config.auth_header = secret.map(String::from),
    }
    let client = net::http_client(&url, CONNECT_TIMEOUT)?;
    let transport = || StreamableHttpClientTransport::with_client(client.clone(), config.clone());
    let ended = match session::converse(transport(), session::either_generation(), &mut announce).await {
        // Some older servers answer what they do not know with an empty result, and not with an error.
        Err(cause) if matches!(*cause, ClientInitializeError::ExpectedInitResult(_)) => {
            session::converse(transport(), ClientLifecycleMode::Initialize, &mut announce).await
        }
        ended => ended,
    };
    ended.map_err(|cause| not_begun(&cause))
}

fn not_begun(cause: &ClientInitializeError) -> ToolError {
    let known = match cause {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => return not_begun(fallback),
        ClientInitializeError::TransportError { error, .. } => turned_away(error),
        _ => None,
    };
    known.unwrap_or_else(|| {
        let mut said = crate::tools::root_cause(cause);
        secrets::scrub(&mut said);
        let said = said.rsplit_once("error: ").map_or(said.as_str(), |(_, last)| last);
        let said =
            words::excerpt(said.split('<').next().unwrap_or_default().trim_end_matches([':', ' ']), 200);
        ToolError::not_done(format!("There is no MCP server at that address: {said}."), CHECK_THE_ADDRESS)
    })
}

/// The failure, if it proves that the server did not act on the message.
pub(super) fn turned_away(error: &DynamicTransportError) -> Option<ToolError> {
    let refused = |status: u16, challenge: &str| {
        let hint = "Nothing was done. Have the connection sign in with the browser, or check its key.";
        let error = ToolError::not_done(format!("The app did not let Countersign in ({status})."), hint);
        ToolError { cause: cause_of(status, challenge), ..error }
    };
    Some(match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>()? {
        StreamableHttpError::AuthRequired(it) => refused(401, &it.www_authenticate_header),
        StreamableHttpError::InsufficientScope(it) => refused(403, &it.www_authenticate_header),
        StreamableHttpError::UnexpectedServerResponse(it) if it.starts_with("HTTP 401") => refused(401, ""),
        StreamableHttpError::UnexpectedServerResponse(it) if it.starts_with("HTTP 403") => refused(403, ""),
        StreamableHttpError::HttpStatus(it) if it.status == 429 => {
            let (message, hint) =
                ("The app is getting too many requests.", "Nothing was done. Try again later.");
            let retry_after = it.retry_after.as_ref().and_then(|it| it.parse().ok()).map(Duration::from_secs);
            ToolError { retry_after, ..ToolError::new(Verdict::NotDone, message, hint) }
        }
        StreamableHttpError::Client(cause) if cause.is_connect() => {
            net::unreachable(cause.url().and_then(Url::host_str).unwrap_or("the app"), cause)
        }
        _ => return None,
    })
}
