//! JSON-RPC calls to one agent. An answer may be one JSON value, or a stream of server-sent events.

use a2a::{JsonRpcId, JsonRpcRequest, JsonRpcResponse, SVC_PARAM_EXTENSIONS, SVC_PARAM_VERSION};
use countersign_core::features::a2a::{Card, Line, RemoteAgent};
use countersign_core::{Error, Result};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout;

const LARGEST_ANSWER: usize = 16_000_000;
/// A connection that is silent for this long may be dead, and is opened again.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

/// Why a call came to nothing, by what that says about whether it arrived.
pub(super) enum Fault {
    /// It did not arrive, and may later.
    Unreachable(String),
    /// It was turned away, and will be until a person acts.
    Refused(String),
    /// It may have arrived.
    Lost(String),
    /// The first message may have arrived, and there is no way to ask.
    Unsure,
    Answered {
        code: i32,
        message: String,
    },
    /// The agent was removed, or its token is missing.
    Unusable(Error),
    Ours(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        let why = Line::cause_of(&error);
        if error.is_connect() || error.is_builder() { Self::Unreachable(why) } else { Self::Lost(why) }
    }
}

async fn patiently<T>(work: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
    Ok(timeout(LONGEST_SILENCE, work).await.map_err(|_| Fault::Lost("it took too long".into()))??)
}

pub(super) struct Rpc {
    line: Line,
    card: Card,
}

impl Rpc {
    pub(super) fn new(agent: RemoteAgent) -> Result<Self> {
        Ok(Self { line: agent.line()?, card: agent.card })
    }

    pub(super) fn streams(&self) -> bool {
        self.card.streams
    }

    pub(super) fn extension(&self) -> Option<&str> {
        self.card.extension.as_deref()
    }

    pub(super) async fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, Fault> {
        self.open(method, params).await?.next().await?.ok_or_else(|| Fault::Lost("it sent no answer".into()))
    }

    pub(super) async fn open(&self, method: &str, mut params: Value) -> Result<Answers, Fault> {
        if let Some(tenant) = &self.card.tenant {
            params["tenant"] = tenant.as_str().into();
        }
        let mut request = (self.line.http.post(self.line.url.clone()))
            .header(SVC_PARAM_VERSION, a2a::VERSION)
            .header(ACCEPT, "application/json, text/event-stream")
            .json(&JsonRpcRequest::new(JsonRpcId::Number(1), method, Some(params)));
        if let Some(uri) = self.extension() {
            request = request.header(SVC_PARAM_EXTENSIONS, uri);
        }
        if let Some(token) = &self.line.token {
            request = request.bearer_auth(token.as_str());
        }
        let response = patiently(request.send()).await?;
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Fault::Refused("The agent did not accept the token.".into()))
            }
            StatusCode::TOO_MANY_REQUESTS => Err(Fault::Unreachable("it is too busy".into())),
            status if status.is_server_error() => Err(Fault::Lost(format!("it answered {status}"))),
            status if !status.is_success() => {
                Err(Fault::Refused(format!("The agent's address answered {status}.")))
            }
            _ => Ok(Answers::new(response)),
        }
    }
}

pub(super) struct Answers {
    response: Response,
    is_stream: bool,
    unread: Vec<u8>,
    /// How much of `unread` is known to hold no line end.
    searched: usize,
    /// The data lines of the event so far.
    event: Vec<u8>,
}

impl Answers {
    pub(super) fn new(response: Response) -> Self {
        let kind = response.headers().get(CONTENT_TYPE);
        let is_stream = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        Self { response, is_stream, unread: Vec::new(), searched: 0, event: Vec::new() }
    }

    /// Safe to break off: nothing that was read is lost.
    pub(super) async fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        let Some(bytes) = self.next_bytes().await? else { return Ok(None) };
        let unreadable = |cause| Fault::Lost(format!("it is not A2A 1.0 ({cause})"));
        match serde_json::from_slice::<JsonRpcResponse>(&bytes).map_err(unreadable)? {
            JsonRpcResponse { error: Some(error), .. } => {
                Err(Fault::Answered { code: error.code, message: error.message.chars().take(500).collect() })
            }
            JsonRpcResponse { result, .. } => {
                serde_json::from_value(result.into()).map(Some).map_err(unreadable)
            }
        }
    }

    /// The next event's data, or the whole body.
    pub(super) async fn next_bytes(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        loop {
            if let Some(event) = self.is_stream.then(|| self.whole_event()).flatten() {
                return Ok(Some(event));
            }
            let Some(chunk) = patiently(self.response.chunk()).await? else {
                return Ok(
                    Some(std::mem::take(&mut self.unread)).filter(|body| !self.is_stream && !body.is_empty())
                );
            };
            self.unread.extend(chunk);
            if self.unread.len() + self.event.len() > LARGEST_ANSWER {
                return Err(Fault::Lost("it is larger than 16 MB".into()));
            }
        }
    }

    fn whole_event(&mut self) -> Option<Vec<u8>> {
        while let Some(end) = self.unread[self.searched..].iter().position(|byte| *byte == b'\n') {
            let line: Vec<u8> = self.unread.drain(..=std::mem::take(&mut self.searched) + end).collect();
            if let Some(data) = line.strip_prefix(b"data:") {
                self.event.extend(data);
            } else if line.trim_ascii().is_empty() && !self.event.trim_ascii().is_empty() {
                return Some(std::mem::take(&mut self.event));
            }
        }
        self.searched = self.unread.len();
        None
    }
}
