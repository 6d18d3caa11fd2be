//! One HTTP exchange.

use super::decode;
pub(in crate::tools) use super::reply::Reply;
use crate::tools::net::{self, Deadline};
use crate::tools::{ToolError, Verdict, root_cause};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;
use url::Url;

pub(in crate::tools) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MAX_REPLY_BYTES: usize = 10_000_000;
const MAX_REDIRECTS: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub(in crate::tools) struct Request {
    pub(super) method: Method,
    pub(in crate::tools) url: Url,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
    /// Of the reply.
    pub(in crate::tools) most_bytes: usize,
}

/// A header is one line, so a line break in its value becomes a space and can start no other header.
pub(in crate::tools) fn header_text(value: &str) -> String {
    value.replace("\r\n", " ").replace(char::is_control, " ").trim().to_owned()
}

impl Request {
    pub(in crate::tools) fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None, most_bytes: MAX_REPLY_BYTES }
    }

    /// A request to `base` with the parts added to its path, each as one part whatever it holds.
    pub(in crate::tools) fn to<'a>(
        method: Method,
        base: &str,
        parts: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, ToolError> {
        let mut url =
            super::parse_url(base).map_err(|why| ToolError::not_done(why, "Correct the connection."))?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(parts);
        }
        Ok(Self::new(method, url))
    }

    pub(in crate::tools) fn header(&mut self, name: &str, value: &str) -> Result<(), ToolError> {
        let parsed = HeaderName::try_from(name.trim())
            .ok()
            .zip(HeaderValue::try_from(header_text(value).into_bytes()).ok());
        let (name, value) = parsed.ok_or_else(|| {
            ToolError::not_done(format!("“{name}” is not a header name."), "Use letters, digits and hyphens.")
        })?;
        self.headers.insert(name, value);
        Ok(())
    }

    pub(in crate::tools) fn bearer(&mut self, token: &str) -> Result<(), ToolError> {
        self.header("authorization", &format!("Bearer {token}"))
    }

    pub(super) fn is_form(&self) -> bool {
        let kind = self.headers.get(CONTENT_TYPE).map(|kind| kind.as_bytes().to_ascii_lowercase());
        kind.is_some_and(|kind| kind.starts_with(FORM.as_bytes()))
    }

    /// Under the same key, a service would answer with the first page again.
    pub(super) fn for_another_page(&self) -> Self {
        let mut request = self.clone();
        request.headers.remove("idempotency-key");
        request
    }

    /// What tells it from the request for another page.
    pub(super) fn identity(&self) -> (Url, Option<Vec<u8>>) {
        (self.url.clone(), self.body.clone())
    }

    /// `kind` is the content type, unless one is set already.
    pub(in crate::tools) fn body(&mut self, kind: &'static str, body: impl Into<Vec<u8>>) {
        self.headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
        self.body = Some(body.into());
    }

    pub(in crate::tools) fn json(&mut self, values: &Value) {
        self.body("application/json", values.to_string());
    }

    /// Follows redirects on the same host only, and never sends again what may have been acted on.
    pub(in crate::tools) async fn send(mut self, deadline: Deadline<'_>) -> Result<Reply, ToolError> {
        for _ in 0..=MAX_REDIRECTS {
            let exchange = deadline.within(self.exchange(deadline)).await;
            let reply = exchange.ok_or_else(|| {
                deadline.error(Verdict::Unknown, &format!("The request to {}", self.host()))
            })??;
            let location = reply.headers.get("location").filter(|_| reply.status.is_redirection());
            let Some(next) = location.and_then(|location| self.url.join(location).ok()) else {
                return Ok(reply);
            };
            let is_upgrade =
                next.scheme() == "https" && next.host() == self.url.host() && next.port().is_none();
            if next.origin() != self.url.origin() && !is_upgrade {
                return Err(ToolError::new(
                    Verdict::Failed,
                    format!(
                        "{} redirected the request to another host, {}, which was refused.",
                        self.host(),
                        host_of(&next)
                    ),
                    "If that address is the right one, put it in the step and have the plan approved again.",
                ));
            }
            if !self.method.is_safe() && !matches!(reply.status.as_u16(), 307 | 308) {
                return Ok(reply);
            }
            self.url = next;
        }
        let message = format!("{} redirected the request again and again.", self.host());
        Err(ToolError::new(Verdict::Failed, message, "Check the address."))
    }

    fn host(&self) -> String {
        host_of(&self.url)
    }

    fn client(&self, deadline: Deadline) -> Result<Client, ToolError> {
        // Giving up on connecting before the step's time is up proves that nothing was sent.
        net::http_client(&self.url, CONNECT_TIMEOUT.min(deadline.left().mul_f32(0.9)))
    }

    async fn exchange(&self, deadline: Deadline<'_>) -> Result<Reply, ToolError> {
        let lost = |cause: reqwest::Error| {
            if cause.is_connect() || cause.is_builder() {
                return net::unreachable(&self.host(), &cause);
            }
            ToolError::new(
                Verdict::Unknown,
                format!(
                    "The request went to {}, but its reply was lost: {}.",
                    self.host(),
                    root_cause(&cause)
                ),
                "Check in that service whether it was carried out.",
            )
        };
        let mut request = self
            .client(deadline)?
            .request(self.method.clone(), self.url.clone())
            .headers(self.headers.clone());
        if !self.headers.contains_key("accept-encoding") {
            request = request.header("accept-encoding", "gzip, deflate, br");
        }
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        } else if !self.method.is_safe() {
            request = request.header("content-length", 0);
        }
        let mut response = request.send().await.map_err(lost)?;
        let mut body = Vec::new();
        while body.len() <= self.most_bytes
            && let Some(chunk) = response.chunk().await.map_err(lost)?
        {
            body.extend_from_slice(&chunk);
        }
        if response.headers().get("content-encoding").is_some_and(|it| it == "gzip")
            && let Some(unpacked) = decode::gunzip(&body, self.most_bytes)
        {
            body = unpacked;
            response.headers_mut().remove("content-encoding");
            response.headers_mut().remove("content-length");
        }
        let truncated = body.len() > self.most_bytes;
        if truncated && self.method.is_safe() {
            return Err(crate::tools::limits::too_large("The reply", self.most_bytes as u64));
        }
        let mut headers = BTreeMap::<String, String>::new();
        for (name, value) in response.headers() {
            let value = String::from_utf8_lossy(value.as_bytes());
            headers
                .entry(name.to_string())
                .and_modify(|all| *all += &format!(", {value}"))
                .or_insert(value.into());
        }
        // What is cut off can end in the middle of a letter.
        let text = decode::text_of(&headers, &body)
            .or_else(|why| if truncated { Ok(String::from_utf8_lossy(&body).into()) } else { Err(why) });
        let (text, unreadable) = text.map_or_else(|why| (String::new(), Some(why)), |text| (text, None));
        Ok(Reply {
            status: response.status(),
            url: self.url.clone(),
            headers,
            text,
            unreadable,
            was_safe: self.method.is_safe(),
            truncated,
            host: self.host(),
            had_idempotency_key: self.headers.contains_key("idempotency-key"),
        })
    }
}

/// For Countersign's own telemetry, which is no step and has no effect on a plan's world.
pub(crate) fn post_protobuf(
    base: &str,
    path: [&str; 2],
    headers: &[(String, String)],
    body: Vec<u8>,
    timeout: Duration,
) -> Result<(), ToolError> {
    let mut request = Request::to(Method::POST, base, path)?;
    headers.iter().try_for_each(|(name, value)| request.header(name, value))?;
    request.body("application/x-protobuf", body);
    net::block_on(request.send(Deadline::after(timeout)))?.failure().map_or(Ok(()), Err)
}

/// For what Countersign itself tells a person.
pub(in crate::tools) fn post_json(url: Url, values: &Value, timeout: Duration) -> Result<(), ToolError> {
    let mut request = Request::new(Method::POST, url);
    request.json(values);
    net::block_on(request.send(Deadline::after(timeout)))?.failure().map_or(Ok(()), Err)
}

fn host_of(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}
