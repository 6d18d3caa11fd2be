//! Running plug-ins. A server stays up between calls, since starting one is slow and some keep state.

use super::hosted;
use crate::tools::ToolError;
use crate::tools::connections::{HostedMcpService, McpService, McpTool, secrets};
use crate::tools::net::{self, Deadline};
use crate::tools::sandbox::{Policy, Process};
use crate::tools::sign_in::Pass;
use countersign_model::digest;
use countersign_model::words;
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, Peer};
use rmcp::transport::IntoTransport;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use tokio::sync::oneshot;
use zeroize::Zeroizing;

const IDLE_LIMIT: Duration = Duration::from_secs(300);
const LAST_WORDS: Duration = Duration::from_secs(1);

/// How a server is reached.
#[derive(serde::Serialize)]
pub(super) enum Server {
    /// Without its tools.
    Program(McpService),
    Hosted {
        url: String,
        header: Option<String>,
    },
}

impl Server {
    pub(super) fn program(McpService { command, variables, secret_variable, .. }: &McpService) -> Self {
        let (command, variables, secret_variable) =
            (command.clone(), variables.clone(), secret_variable.clone());
        Self::Program(McpService { command, variables, secret_variable, tools: Vec::new() })
    }

    pub(super) fn hosted(service: &HostedMcpService, pass: Pass) -> Self {
        Self::Hosted {
            url: service.url.clone(),
            header: service.header.clone().filter(|_| matches!(pass, Pass::Key(_))),
        }
    }
}

/// A running server, or a session with a hosted one. It is ended when the last handle is dropped.
pub(super) struct Session {
    pub(super) peer: Peer<RoleClient>,
    _alive: oneshot::Sender<()>,
}

/// By a digest of how each was started, with when it was last asked for.
type Running = BTreeMap<String, (Arc<Session>, Instant)>;

fn running() -> MutexGuard<'static, Running> {
    static RUNNING: Mutex<Running> = Mutex::new(BTreeMap::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub(super) async fn shared(
        server: Server,
        secret: Option<&str>,
        data_folder: &Path,
        deadline: Deadline<'_>,
    ) -> Result<Arc<Self>, ToolError> {
        let key = digest::of_value(&json!([server, secret, data_folder.to_string_lossy()]));
        let known = running().get(&key).map(|(session, _)| session.clone());
        let session = match known.filter(|session| !session.peer.is_transport_closed()) {
            Some(session) => session,
            None => Arc::new(Self::start(server, secret, data_folder, deadline).await?),
        };
        running().insert(key, (session.clone(), Instant::now()));
        Ok(session)
    }

    /// Ends the server once no call uses it, and has the next call start a new one.
    pub(super) fn retire(self: Arc<Self>) {
        running().retain(|_, (session, _)| !Arc::ptr_eq(session, &self));
    }

    pub(super) async fn start(
        server: Server,
        secret: Option<&str>,
        data_folder: &Path,
        deadline: Deadline<'_>,
    ) -> Result<Self, ToolError> {
        let (secret, policy) =
            (secret.map(|secret| Zeroizing::new(secret.to_owned())), Policy::plugin(data_folder));
        let ((ready, started), (alive, dropped)) = (oneshot::channel(), oneshot::channel());
        thread::spawn(move || {
            let mut ready = Some(ready);
            let mut tell = |news| drop(ready.take().map(|ready: oneshot::Sender<_>| ready.send(news)));
            let served = net::block_on(async {
                let announce = |peer| tell(Ok(peer));
                let serving = async {
                    match &server {
                        Server::Program(service) => {
                            serve(service, secret.as_deref(), &policy, announce).await
                        }
                        Server::Hosted { url, header } => {
                            hosted::attend(
                                url,
                                header.as_deref(),
                                secret.as_deref().map(String::as_str),
                                announce,
                            )
                            .await
                        }
                    }
                };
                tokio::select! {
                    served = serving => served,
                    _ = dropped => Ok(()),
                }
            });
            tell(Err(served.err().unwrap_or_else(|| did_not_start(""))));
        });
        let peer = deadline
            .before_effect("Starting the plug-in", async { started.await.map_err(|_| did_not_start(""))? });
        Ok(Self { peer: peer.await?, _alive: alive })
    }

    /// The tools as the server describes them now. Nothing that it claims about their effects is read.
    pub(super) async fn tools(&self, deadline: Deadline<'_>) -> Result<Vec<McpTool>, ToolError> {
        let list = async {
            let has_none = self.peer.peer_info().is_some_and(|server| server.capabilities.tools.is_none());
            self.peer.list_all_tools().await.or_else(|cause| {
                let known =
                    if let ServiceError::TransportSend(it) = &cause { hosted::turned_away(it) } else { None };
                let message = format!("The plug-in did not list its tools: {cause}.");
                match known {
                    None if has_none => Ok(Vec::new()),
                    known => Err(known.unwrap_or_else(|| {
                        ToolError::not_done(message, "Check its command or its address.")
                    })),
                }
            })
        };
        let describe = |tool: rmcp::model::Tool| {
            let mut described = json!([
                tool.title.as_deref().unwrap_or(&tool.name),
                tool.description,
                tool.input_schema,
                tool.output_schema
            ]);
            secrets::scrub_value(&mut described);
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            McpTool {
                name: tool.name.into_owned(),
                title: text(&described[0]),
                description: text(&described[1]),
                arguments: described[2].take(),
                output: described[3].take(),
                effect: None,
                operation: None,
            }
        };
        Ok(deadline
            .before_effect("Asking the plug-in for its tools", list)
            .await?
            .into_iter()
            .map(describe)
            .collect())
    }
}

/// Runs the server until it ends, or until this future is dropped.
async fn serve(
    service: &McpService,
    secret: Option<&String>,
    policy: &Policy,
    announce: impl FnOnce(Peer<RoleClient>),
) -> Result<(), ToolError> {
    let secret = secret.map(|secret| (&service.secret_variable, secret));
    let variables: Vec<(&str, &str)> =
        service.variables.iter().chain(secret).map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let mut process = Process::start(&service.command, &variables, policy)?;
    let (input, output, messages) = process.take_pipes();
    let (said, last_words) = oneshot::channel();
    thread::spawn(move || said.send(messages.map(telling_line).unwrap_or_default()));
    let output = output.and_then(|pipe| tokio::process::ChildStdout::from_std(pipe).ok());
    let pipes = output
        .zip(input.and_then(|pipe| tokio::process::ChildStdin::from_std(pipe).ok()))
        .ok_or_else(|| did_not_start(""))?;
    if converse(pipes, either_generation(), announce).await.is_ok() {
        return Ok(());
    }
    drop(process);
    Err(did_not_start(
        &tokio::time::timeout(LAST_WORDS, last_words).await.ok().and_then(Result::ok).unwrap_or_default(),
    ))
}

pub(super) fn either_generation() -> ClientLifecycleMode {
    ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    }
}

/// Greets the server, and stays until it ends.
pub(super) async fn converse<Cause: std::error::Error + Send + Sync + 'static, Adapter>(
    transport: impl IntoTransport<RoleClient, Cause, Adapter>,
    greeting: ClientLifecycleMode,
    announce: impl FnOnce(Peer<RoleClient>),
) -> Result<(), Box<ClientInitializeError>> {
    let client = ClientConfig::new(
        ClientCapabilities::default(),
        Implementation::new("Countersign", env!("CARGO_PKG_VERSION")),
    );
    let client = match greeting {
        ClientLifecycleMode::Initialize => {
            client.with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
        }
        _ => client,
    };
    let server = client.serve_with_lifecycle(transport, greeting).await?;
    announce(server.peer().clone());
    let retire_idle = async {
        loop {
            tokio::time::sleep(IDLE_LIMIT).await;
            running()
                .retain(|_, (session, used)| Arc::strong_count(session) > 1 || used.elapsed() < IDLE_LIMIT);
        }
    };
    tokio::select! {
        _ = server.waiting() => Ok(()),
        never = retire_idle => never,
    }
}

/// Reads a server's messages to their end, and gives the last that names an error, or else the last.
fn telling_line(messages: impl Read) -> String {
    let (mut messages, mut line, mut best) = (BufReader::new(messages), Vec::new(), String::new());
    let names_error = |line: &str| line.to_lowercase().contains("error");
    while messages.by_ref().take(1 << 16).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line).trim().to_owned();
        if names_error(&text) || !(text.is_empty() || names_error(&best)) {
            best = text;
        }
        line.clear();
    }
    secrets::scrub(&mut best);
    best
}

fn did_not_start(said: &str) -> ToolError {
    let said =
        if said.is_empty() { String::new() } else { format!(" It said: {}", words::excerpt(said, 300)) };
    ToolError::not_done(
        format!("The plug-in did not start.{said}"),
        "Check its command, which must start an MCP server.",
    )
}
