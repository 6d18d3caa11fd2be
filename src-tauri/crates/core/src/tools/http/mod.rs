//! `http.request`.

mod action;
mod address;
pub(super) mod client;
pub(super) mod connection;
mod decode;
pub(super) mod form;
mod graphql;
mod more;
mod owed;
mod pages;
pub(super) mod refusal;
mod reply;
mod signs;
mod whole;

use super::args::{Arguments, as_text};
use super::connections::{Connection, HttpAuth, HttpService, Service};
use super::sign_in::Pass;
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, net};
pub(super) use action::{action_as, stricter_connection};
pub(super) use address::is_under;
pub(crate) use address::parse_url;
use base64::Engine;
use client::Request;
use countersign_model::plan::Args;
use countersign_model::tool::{Action, ToolSpec};
pub(super) use reply::cause_of;
use reqwest::Method;
use serde_json::{Value, json};

pub(super) const NAME: &str = "http.request";
const WEB: Group = Group { name: "Web", timeout_seconds: 60, calls_per_minute: 6_000 };
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
/// These say where a request goes, what it is and where it ends, which the step has said already.
pub(super) const RESERVED_HEADERS: [&str; 8] = [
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
                [NAME, "Call a web service", "Sends a request to a web address, and keeps the reply."],
                [
                    Field::connection(
                        "http",
                        "The service, with its address and key. Not needed for an open address.",
                    )
                    .usual(true),
                    Field::text(
                        "method",
                        "Method",
                        "GET fetches. POST, PUT, PATCH and DELETE change something.",
                    )
                    .with("examples", METHODS.to_vec())
                    .with("default", "GET")
                    .usual(true),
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
                    .with(
                        "additionalProperties",
                        json!({ "type": ["string", "number", "boolean", "array", "object", "null"] }),
                    )
                    .optional(),
                    Field::named_texts("headers", "Headers", "Extra headers. Keys belong in a connection.")
                        .optional(),
                    Field::any("body", "Content", "Text is sent as it is, and named values as JSON.")
                        .with("x-multiline", true)
                        .with("x-usual-type", "object")
                        .usual("method"),
                    pages::choice(),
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
                    Field::whole_number("pages", "Pages read", "Present if the reply came in several pages.")
                        .optional(),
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
        form::refuse_other_kinds(with)?;
        action::describe(with, connection, None)
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let bare = request(call)?;
        let (reply, pages) = call.with_pass(|pass| {
            let mut request = bare.clone();
            if let Some(service) = service_of(call.connection) {
                authorise(&mut request, &service.auth, pass)?;
                if service.honours_idempotency_key && !request.method.is_safe() {
                    request.header("idempotency-key", call.idempotency_key)?;
                }
            }
            net::block_on(pages::Reading::new(call, request).whole())
        })?;
        let mut output = reply.output();
        if pages > 1 {
            output["pages"] = pages.into();
        }
        Ok(output.into())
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
            Some(Value::Object(_)) if request.is_form() => {
                String::from_utf8_lossy(&request.identity().1.unwrap_or_default()).into_owned()
            }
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

/// The request as the step describes it, without the connection's secret.
fn request(call: &Call) -> Result<Request, ToolError> {
    let refuse = |why| ToolError::not_done(why, "Nothing was sent. Correct the step.");
    form::refuse_other_kinds(call.with).map_err(refuse)?;
    action::describe(call.with, call.connection, None).map_err(refuse)?;
    let url = address::to_send(call.with, service_of(call.connection)).map_err(refuse)?;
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
            request.body(client::FORM, form::encode(fields, form::Place::Body).map_err(refuse)?);
        }
        Some(_) if request.is_form() => return Err(refuse("A form takes named values.".into())),
        Some(values) => request.json(values),
    }
    Ok(request)
}

pub(super) fn authorise(request: &mut Request, auth: &HttpAuth, pass: Pass) -> Result<(), ToolError> {
    let secret = match pass {
        Pass::Nothing => return Ok(()),
        Pass::Token(token) => return request.bearer(token),
        Pass::Key(key) => key,
    };
    match auth {
        HttpAuth::Bearer => request.bearer(secret),
        HttpAuth::Header { name } => request.header(name, secret),
        HttpAuth::Basic { user } => {
            let pair = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{secret}"));
            crate::tools::connections::secrets::learn(&pair);
            request.header("authorization", &format!("Basic {pair}"))
        }
    }
}
