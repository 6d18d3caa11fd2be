//! `http.request`.

mod action;
pub(super) mod client;

use super::args::{Arguments, as_text};
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, net};
use crate::connections::{Connection, HttpAuth, HttpService, Service};
pub(super) use action::{action_as, stricter_connection};
use base64::Engine;
use client::Request;
use countersign_model::plan::Args;
use countersign_model::tool::{Action, ToolSpec};
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

const NAME: &str = "http.request";
const WEB: Group = Group { name: "Web", timeout_seconds: 60, calls_per_minute: 6_000 };
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// These say where a request goes, what it is and where it ends, which the step has said already.
const RESERVED_HEADERS: [&str; 8] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "x-http-method",
    "x-method-override",
    "x-http-method-override",
];

pub(super) struct HttpRequest(ToolSpec);

impl HttpRequest {
    pub(super) fn new() -> Self {
        Self(
            WEB.tool(
                [NAME, "Call a web service", "Sends one request to a web address, and keeps the reply."],
                [
                    Field::connection(
                        "http",
                        "The service, with its address and key. Not needed for an open address.",
                    )
                    .optional(),
                    Field::text(
                        "method",
                        "Method",
                        "GET fetches. POST, PUT, PATCH and DELETE change something.",
                    )
                    .with("examples", METHODS.to_vec())
                    .with("default", "GET")
                    .optional(),
                    Field::text(
                        "url",
                        "Address",
                        "The full address, or with a connection only its end, such as /refunds.",
                    ),
                    Field::named_texts(
                        "query",
                        "Address values",
                        "Values to add after a “?” in the address.",
                    )
                    .optional(),
                    Field::named_texts("headers", "Headers", "Extra headers. Keys belong in a connection.")
                        .optional(),
                    Field::any("body", "Content", "Text is sent as it is, and named values as JSON.")
                        .with("x-multiline", true)
                        .optional(),
                ],
                [
                    Field::whole_number("status", "Status", "The reply's status, such as 200."),
                    Field::named_texts(
                        "headers",
                        "Headers",
                        "The reply's headers, with names in lower case.",
                    ),
                    Field::text("text", "Reply", "The reply as text."),
                    Field::any("json", "Reply values", "The reply's values, if it is JSON."),
                    Field::switch("truncated", "Cut short", "Present if the reply was longer than is kept.")
                        .optional(),
                ],
            ),
        )
    }
}

impl Tool for HttpRequest {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        action::describe(with, connection, None)
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let mut request = request(call)?;
        if let Some(service) = service_of(call.connection) {
            authorise(&mut request, service, call.secret()?.as_deref().map(String::as_str))?;
            if service.honours_idempotency_key && !request.method.is_safe() {
                request.header("idempotency-key", call.idempotency_key)?;
            }
        }
        let reply = net::block_on(request.send(call.time_limit()))?;
        let mut value = json!({ "status": reply.status.as_u16(), "headers": reply.headers, "text": reply.text, "json": reply.json() });
        if reply.truncated {
            value["truncated"] = true.into();
        }
        match reply.failure() {
            Some(error) => Err(ToolError { output: Some(Box::new(value.into())), ..error }),
            None => Ok(value.into()),
        }
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let request = request(call)?;
        let mut fields = vec![("Request".to_owned(), format!("{} {}", request.method, request.url))];
        fields.extend(
            call.with
                .entries("headers")
                .map(|(name, value)| (name.clone(), client::header_text(&as_text(value)))),
        );
        let body = match call.with.get("body") {
            Some(values @ (Value::Object(_) | Value::Array(_))) => format!("{values:#}"),
            _ => call.with.text("body").into_owned(),
        };
        Ok(Some(Preview::Message { fields, body }))
    }
}

fn service_of(connection: Option<&Connection>) -> Option<&HttpService> {
    match &connection?.service {
        Service::Http(service) => Some(service),
        _ => None,
    }
}

fn method_of(with: &Args) -> String {
    Some(with.text("method").trim().to_uppercase())
        .filter(|method| !method.is_empty())
        .unwrap_or("GET".into())
}

pub(crate) fn parse_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    match url {
        None => Err(format!("“{text}” is not a web address, such as https://example.com/prices.")),
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("A web address must not hold a user name or a password. Put them in a connection.".into())
        }
        Some(url) => Ok(url),
    }
}

fn is_under(base: &Url, url: &Url) -> bool {
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The address as the step writes it, with the connection's before it unless it is a full one.
fn written_address(with: &Args, service: Option<&HttpService>) -> String {
    let written = with.text("url");
    let is_full =
        written.split_once("://").is_some_and(|(scheme, _)| scheme.trim().chars().all(char::is_alphabetic));
    match service {
        Some(service) if !is_full => {
            format!("{}/{}", service.url.trim_end_matches('/'), written.trim_start_matches('/'))
        }
        _ => written.into_owned(),
    }
}

fn address(with: &Args, service: Option<&HttpService>) -> Result<Url, String> {
    let url = parse_url(&written_address(with, service))?;
    match service {
        Some(service) if !is_under(&parse_url(&service.url)?, &url) => {
            Err(format!("{url} is not under the connection's address, {}.", service.url))
        }
        _ => Ok(url),
    }
}

/// The request as the step describes it, without the connection's secret.
fn request(call: &Call) -> Result<Request, ToolError> {
    let refuse = |why| ToolError::not_done(why, "Nothing was sent. Correct the step.");
    action::describe(call.with, call.connection, None).map_err(refuse)?;
    let mut url = address(call.with, service_of(call.connection)).map_err(refuse)?;
    for (name, value) in call.with.entries("query") {
        url.query_pairs_mut().append_pair(name, &as_text(value));
    }
    let method = method_of(call.with);
    let method =
        Method::from_bytes(method.as_bytes()).map_err(|_| refuse(format!("“{method}” is not a method.")))?;
    let mut request = Request::new(method, url);
    for (name, value) in call.with.entries("headers") {
        request.header(name, &as_text(value))?;
    }
    match call.with.get("body") {
        None | Some(Value::Null) => {}
        Some(Value::String(text)) => request.body("text/plain; charset=utf-8", text.clone()),
        Some(Value::Object(fields)) if request.is_form() => {
            let mut form = url::form_urlencoded::Serializer::new(String::new());
            request.body(
                client::FORM,
                form.extend_pairs(fields.iter().map(|(name, value)| (name, as_text(value)))).finish(),
            );
        }
        Some(values) => request.json(values),
    }
    Ok(request)
}

fn authorise(request: &mut Request, service: &HttpService, secret: Option<&str>) -> Result<(), ToolError> {
    let Some(secret) = secret else { return Ok(()) };
    match &service.auth {
        HttpAuth::Bearer => request.bearer(secret),
        HttpAuth::Header { name } => request.header(name, secret),
        HttpAuth::Basic { user } => {
            let pair = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{secret}"));
            crate::connections::secrets::learn(&pair);
            request.header("authorization", &format!("Basic {pair}"))
        }
    }
}

/// Fetches the connection's own address. Most services have nothing there, which still shows that they answer.
pub(super) fn probe(
    service: &HttpService,
    secret: Option<&str>,
    deadline: net::Deadline,
) -> Result<String, ToolError> {
    let mut request = Request::to(Method::GET, &service.url, [])?;
    authorise(&mut request, service, secret)?;
    let reply = net::block_on(request.send(deadline))?;
    match reply.failure() {
        None => Ok("The service answered.".into()),
        Some(_) if matches!(reply.status.as_u16(), 400 | 404 | 405) => {
            Ok("The service answered. It has no page at this exact address, so the key may be unchecked."
                .into())
        }
        Some(error) => Err(ToolError { hint: "Check the address and the key.".into(), ..error }),
    }
}
