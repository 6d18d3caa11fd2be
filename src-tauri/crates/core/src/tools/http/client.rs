//! One HTTP exchange, and what each way of failing says about whether it happened.

use crate::connections::secrets;
use crate::tools::net::Deadline;
use crate::tools::{ToolError, Verdict, net, words};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, StatusCode};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;
use url::Url;

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
const MAX_REPLY_BYTES: usize = 10_000_000;
const MAX_REDIRECTS: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

pub(in crate::tools) struct Request {
    pub(super) method: Method,
    pub(in crate::tools) url: Url,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
}

pub(in crate::tools) struct Reply {
    pub(in crate::tools) status: StatusCode,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) text: String,
    pub(super) truncated: bool,
    host: String,
    had_idempotency_key: bool,
}

/// A header is one line, so a line break in its value becomes a space and can start no other header.
pub(in crate::tools) fn header_text(value: &str) -> String {
    value.replace("\r\n", " ").replace(char::is_control, " ").trim().to_owned()
}

impl Request {
    pub(super) fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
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
        self.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(FORM.as_bytes()))
    }

    /// `kind` is the content type, unless one is set already.
    pub(super) fn body(&mut self, kind: &'static str, body: impl Into<Vec<u8>>) {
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
                    words::root_cause(&cause)
                ),
                "Check in that service whether it was carried out.",
            )
        };
        let mut request = self
            .client(deadline)?
            .request(self.method.clone(), self.url.clone())
            .headers(self.headers.clone());
        if let Some(body) = &self.body {
            request = request.body(body.clone());
        } else if !self.method.is_safe() {
            request = request.header("content-length", 0);
        }
        let mut response = request.send().await.map_err(lost)?;
        let mut body = Vec::new();
        while body.len() <= MAX_REPLY_BYTES
            && let Some(chunk) = response.chunk().await.map_err(lost)?
        {
            body.extend_from_slice(&chunk);
        }
        let truncated = body.len() > MAX_REPLY_BYTES;
        if truncated && self.method.is_safe() {
            return Err(crate::tools::limits::too_large("The reply", MAX_REPLY_BYTES as u64));
        }
        let mut headers = BTreeMap::<String, String>::new();
        for (name, value) in response.headers() {
            // A cookie is a key to the service that nobody told us about.
            let value = if name == "set-cookie" {
                "[secret]".into()
            } else {
                String::from_utf8_lossy(value.as_bytes())
            };
            headers
                .entry(name.to_string())
                .and_modify(|all| *all += &format!(", {value}"))
                .or_insert(value.into());
        }
        Ok(Reply {
            status: response.status(),
            headers,
            text: String::from_utf8_lossy(&body).into_owned(),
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

fn host_of(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

impl Reply {
    /// Null if the reply is not JSON.
    pub(in crate::tools) fn json(&self) -> Value {
        serde_json::from_str(self.text.trim_start_matches('\u{feff}')).unwrap_or_default()
    }

    pub(in crate::tools) fn failure(&self) -> Option<ToolError> {
        let unsure = "It may have been carried out all the same. Check in that service.";
        let (verdict, what, hint) = match self.status.as_u16() {
            200..300 | 303 | 304 => return None,
            429 => (Verdict::NotDone, "is getting too many requests", "Nothing was done. Try again later."),
            401 | 403 => (
                Verdict::Failed,
                "did not allow the request",
                "Check the connection's key, and what it may do.",
            ),
            404 | 410 => (Verdict::Failed, "has nothing at that address", "Check the address."),
            // An earlier attempt under the same key may still be under way.
            409 if self.had_idempotency_key => (Verdict::Unknown, "reported a conflict", unsure),
            400..500 => (Verdict::Failed, "refused the request", "Read its reply, and correct the step."),
            300..400 => (Verdict::Unknown, "pointed to another address", unsure),
            _ => (Verdict::Unknown, "had a problem of its own", unsure),
        };
        let message = format!("{} {what} ({}).{}", self.host, self.status, self.explanation());
        Some(ToolError { retry_after: self.retry_after(), ..ToolError::new(verdict, message, hint) })
    }

    /// The reply's values, or why there are none.
    pub(in crate::tools) fn into_json(self) -> Result<Value, ToolError> {
        self.failure().map_or_else(|| Ok(self.json()), Err)
    }

    fn explanation(&self) -> String {
        let json = self.json();
        let places = ["/error/message", "/message", "/error", "/detail", "/title"];
        let said = places.iter().find_map(|place| json.pointer(place)?.as_str());
        let mut said =
            said.unwrap_or(if self.text.trim_start().starts_with('<') { "" } else { &self.text }).to_owned();
        // Before it is shortened, which could leave half of a secret.
        secrets::scrub(&mut said);
        if said.trim().is_empty() {
            String::new()
        } else {
            format!(" It said: {}", words::excerpt(&said, 300))
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        let seconds = |name: &str, unit: f64| {
            Duration::try_from_secs_f64(self.headers.get(name)?.trim().parse::<f64>().ok()? * unit).ok()
        };
        seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0)).or_else(|| {
            let date = jiff::fmt::rfc2822::parse(self.headers.get("retry-after")?).ok()?;
            Some(date.timestamp().duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
        })
    }
}
