//! One question to a model, in the form that its provider takes.

use super::shape::{self, Rules};
use super::{DEFAULT_MAX_TOKENS, prompt_text};
use crate::tools::args::Arguments;
use crate::tools::connections::{ModelApi, ModelService, secrets};
use crate::tools::http::client::{Reply, Request};
use crate::tools::net::Deadline;
use crate::tools::{ToolError, Verdict, parse_url};
use countersign_model::plan::Args;
use reqwest::Method;
use serde_json::{Value, json};
use std::time::Duration;

const ANTHROPIC_VERSION: &str = "2026-10-21";
/// OpenAI's and Azure's current models take only the second. Ollama reads only the first.
const LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
const MOST_WAITS: u32 = 5;

impl ModelService {
    fn rules(&self) -> Rules {
        let is_openai = |url: url::Url| {
            let is_its_host = |host: &str| host.ends_with("api.openai.com") || host.ends_with(".azure.com");
            url.host_str().is_some_and(is_its_host) || url.path().starts_with("/openai/")
        };
        match self.api {
            ModelApi::Anthropic => Rules::Anthropic,
            _ if parse_url(&self.url).is_ok_and(is_openai) => Rules::OpenAi,
            _ => Rules::Compatible,
        }
    }

    /// Whether its server holds a model to lengths and ranges.
    pub(crate) fn enforces_bounds(&self) -> bool {
        self.rules() == Rules::Compatible
    }
}

pub(super) fn request(
    method: Method,
    service: &ModelService,
    path: &[&str],
    secret: Option<&str>,
) -> Result<Request, ToolError> {
    // People give the address with or without its version.
    let is_bare = parse_url(&service.url).is_ok_and(|url| url.path() == "/");
    let version: &[&str] = match service.url.contains(".azure.com") && service.api == ModelApi::Openai {
        _ if !is_bare => &[],
        true => &["openai", "v1"],
        false => &["v1"],
    };
    let mut request = Request::to(method, &service.url, version.iter().chain(path).copied())?;
    if service.api == ModelApi::Anthropic {
        request.header("anthropic-version", ANTHROPIC_VERSION)?;
        secret.map(|key| request.header("x-api-key", key)).transpose()?;
    } else {
        secret.map(|key| request.bearer(key)).transpose()?;
    }
    Ok(request)
}

/// Without the limit on its length.
pub(super) fn body(service: &ModelService, with: &Args) -> Value {
    let mut messages = vec![json!({ "role": "user", "content": prompt_text(with, "prompt") })];
    let mut system = with.get("system").map(|_| prompt_text(with, "system"));
    let mut schema = with.get("schema").cloned();
    schema.iter_mut().for_each(secrets::scrub_value);
    let mut body = json!({ "model": service.model });
    if service.api == ModelApi::Anthropic {
        match schema.map(|schema| shape::for_anthropic(&schema).ok_or(schema)) {
            Some(Ok(schema)) => {
                body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } })
            }
            Some(Err(schema)) => {
                let told = format!(
                    "Answer with one JSON value and nothing else. It must fit this JSON Schema:\n{schema}"
                );
                system = Some(system.into_iter().chain([told]).collect::<Vec<_>>().join("\n\n"));
            }
            None => {}
        }
        system.into_iter().for_each(|system| body["system"] = system.into());
    } else {
        messages.splice(..0, system.map(|system| json!({ "role": "system", "content": system })));
        if let Some(schema) = schema {
            let format = shape::for_openai(&schema, service.rules());
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        }
    }
    body["messages"] = messages.into();
    body
}

/// Asks again while the provider is busy, for as long as it says and the step has time.
pub(super) async fn ask(
    service: &ModelService,
    with: &Args,
    body: &Value,
    secret: Option<&str>,
    deadline: Deadline<'_>,
) -> Result<Value, ToolError> {
    let path: &[&str] =
        if service.api == ModelApi::Anthropic { &["messages"] } else { &["chat", "completions"] };
    let mut limit = usize::from(service.rules() == Rules::OpenAi);
    let (mut waits, mut may_switch) = (0, service.api != ModelApi::Anthropic);
    loop {
        let (mut request, mut body) = (request(Method::POST, service, path, secret)?, body.clone());
        body[LIMITS[limit]] = with.number("max_tokens").unwrap_or(DEFAULT_MAX_TOKENS).into();
        request.json(&body);
        let reply = request.send(deadline).await?;
        // Behind a gateway, only the refusal shows which model it is.
        if may_switch && matches!(reply.status.as_u16(), 400 | 422) && reply.text.contains(LIMITS[1]) {
            (limit, may_switch) = (1 - limit, false);
            continue;
        }
        let wait = reply.retry_after().unwrap_or(Duration::from_secs(1 << waits));
        if !may_pass(&reply, service) || waits == MOST_WAITS || wait >= deadline.left() {
            let is_overloaded = reply.status.as_u16() == 529;
            return reply.into_json().map_err(|error| match is_overloaded {
                true => ToolError {
                    verdict: Verdict::NotDone,
                    hint: "The provider is overloaded. Try again later.".into(),
                    ..error
                },
                false => error,
            });
        }
        let waited = deadline.within(tokio::time::sleep(wait)).await;
        waited.ok_or_else(|| deadline.error(Verdict::NotDone, "Waiting for the model"))?;
        waits += 1;
    }
}

/// Whether asking again may work, and repeats nothing that took an approval.
fn may_pass(reply: &Reply, service: &ModelService) -> bool {
    let is_final = reply.headers.get("x-should-retry").is_some_and(|it| it == "false")
        || reply.json()["error"]["code"] == "insufficient_quota";
    match reply.status.as_u16() {
        429 | 529 => !is_final,
        408 | 409 | 500.. => !is_final && service.is_read,
        _ => false,
    }
}
