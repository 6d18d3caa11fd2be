//! JSON-RPC calls to one agent. An answer may be one JSON value, or a stream of server-sent events.

use a2a::{JsonRpcId, JsonRpcRequest, JsonRpcResponse, SVC_PARAM_EXTENSIONS, SVC_PARAM_VERSION};
use countersign_core::features::a2a::{Card, Line, RemoteAgent};
use countersign_core::{Error, Result};
use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{Stream, StreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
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

/// Each event's data, or else the whole body.
pub(super) struct Answers(Pin<Box<dyn Stream<Item = Result<Vec<u8>, Fault>> + Send>>);

/// A response that is read in parts.
struct Body {
    response: Response,
    unread: Vec<u8>,
    /// How much has come since the last whole answer.
    size: Arc<AtomicUsize>,
}

impl Body {
    /// Reads on until `is_enough` says so of a chunk. False at the end of the body.
    async fn read_until(&mut self, is_enough: impl Fn(&[u8]) -> bool) -> Result<bool, Fault> {
        while let Some(chunk) = patiently(self.response.chunk()).await? {
            if self.size.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len() > LARGEST_ANSWER {
                return Err(Fault::Lost("it is larger than 16 MB".into()));
            }
            self.unread.extend_from_slice(&chunk);
            if is_enough(&chunk) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn whole(mut self) -> Result<Vec<u8>, Fault> {
        self.read_until(|_| false).await.map(|_| self.unread)
    }

    /// The parser would scan half a line again with each chunk, and panics at a byte order mark.
    async fn whole_lines(mut self) -> Result<Option<(String, Self)>, Fault> {
        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let has_more = self.read_until(|chunk| chunk.iter().any(is_end)).await?;
        let rest = self.unread.split_off(self.unread.iter().rposition(is_end).map_or(0, |end| end + 1));
        let lines = String::from_utf8(std::mem::replace(&mut self.unread, rest)).map_err(unreadable)?;
        Ok(has_more.then(|| (lines.trim_start_matches('\u{feff}').into(), self)))
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Fault {
    Fault::Lost(format!("it is not A2A 1.0 ({cause})"))
}

impl Answers {
    pub(super) fn new(response: Response) -> Self {
        let kind = response.headers().get(CONTENT_TYPE);
        let is_stream = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        let size = Arc::<AtomicUsize>::default();
        let body = Body { response, unread: Vec::new(), size: size.clone() };
        if !is_stream {
            return Self(Box::pin(stream::once(body.whole())));
        }
        Self(Box::pin(stream::try_unfold(body, Body::whole_lines).eventsource().map(move |event| {
            size.store(0, Ordering::Relaxed);
            event.map(|event| event.data.into()).map_err(|error| match error {
                EventStreamError::Transport(fault) => fault,
                EventStreamError::Utf8(cause) => unreadable(cause),
                EventStreamError::Parser(_) => unreadable("no stream of events"),
            })
        })))
    }

    /// Safe to break off: nothing that was read is lost.
    pub(super) async fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>, Fault> {
        let Some(bytes) = self.next_bytes().await? else { return Ok(None) };
        match serde_json::from_slice::<JsonRpcResponse>(&bytes).map_err(unreadable)? {
            JsonRpcResponse { error: Some(error), .. } => {
                Err(Fault::Answered { code: error.code, message: error.message.chars().take(500).collect() })
            }
            JsonRpcResponse { result, .. } => {
                serde_json::from_value(result.into()).map(Some).map_err(unreadable)
            }
        }
    }

    pub(super) async fn next_bytes(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        while let Some(bytes) = self.0.next().await.transpose()? {
            if !bytes.trim_ascii().is_empty() {
                return Ok(Some(bytes));
            }
        }
        Ok(None)
    }
}
