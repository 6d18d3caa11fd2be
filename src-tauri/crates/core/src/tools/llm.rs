//! `llm.generate`, for OpenAI-compatible servers and Anthropic.

pub(super) mod connection;

use super::args::Arguments;
use super::connections::{Connection, ModelApi, ModelService, Service, secrets};
use super::http::client::Request;
use super::net::{self, Deadline};
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, Verdict};
use countersign_model::plan::{Args, Money};
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use countersign_model::words;
use reqwest::Method;
use rust_decimal::Decimal;
use serde_json::{Value, json};

pub(super) const MODELS: Group =
    Group { name: "Language models", timeout_seconds: 300, calls_per_minute: 600 };
const ANTHROPIC_VERSION: &str = "2026-10-21";
const DEFAULT_MAX_TOKENS: u64 = 1024;
/// Few enough that a guess at the cost errs on the high side.
const BYTES_IN_A_TOKEN: u64 = 3;

pub(super) struct LlmGenerate(ToolSpec);

impl LlmGenerate {
    pub(super) fn new() -> Self {
        Self(
            MODELS.tool(
                [
                    "llm.generate",
                    "Ask a language model",
                    "Has a model write a text, or fill in values of a given shape.",
                ],
                [
                    Field::connection("model", "The model to ask."),
                    Field::long_text(
                        "prompt",
                        "Request",
                        "What the model is to do, with the material that it needs.",
                    ),
                    Field::long_text("system", "Standing instructions", "Such as the tone to use.")
                        .optional(),
                    Field::new(
                        "schema",
                        "Shape of the answer",
                        "A JSON Schema that the answer must fit.",
                        json!({ "type": "object" }),
                    )
                    .optional(),
                    longest_answer().with("default", DEFAULT_MAX_TOKENS),
                ],
                [
                    Field::text("text", "Answer", "What the model wrote."),
                    Field::any("json", "Answer values", "The checked values, if the step gives a shape."),
                    Field::text("model", "Model", "The model that answered."),
                    Field::whole_number("input_tokens", "Tokens read", "The length of the request."),
                    Field::whole_number("output_tokens", "Tokens written", "The length of the answer."),
                    Field::text("cost", "Cost", "From the prices on the connection."),
                    Field::switch(
                        "estimated",
                        "Estimated",
                        "Present if the server did not count the tokens.",
                    )
                    .optional(),
                ],
            ),
        )
    }
}

pub(super) fn longest_answer() -> Field {
    let field = Field::whole_number("max_tokens", "Longest answer", "In tokens. Four are about three words.");
    field.with("minimum", 1).optional()
}

fn service_of(connection: Option<&Connection>) -> Option<&ModelService> {
    match &connection?.service {
        Service::Model(service) => Some(service),
        _ => None,
    }
}

fn cost(service: &ModelService, read: u64, written: u64) -> Money {
    let priced =
        |price: Money, tokens: u64| Money((price.0 / Decimal::from(1_000_000)).saturating_mul(tokens.into()));
    Money((priced(service.input_price, read) + priced(service.output_price, written)).0.normalize())
}

/// What a call costs if the model writes all that it may. A call to anything but a model costs nothing.
pub(crate) fn most_cost(with: &Args, connection: Option<&Connection>) -> Money {
    let read = (json!(with).to_string().len() as u64).div_ceil(BYTES_IN_A_TOKEN);
    let written = with.number("max_tokens").unwrap_or(DEFAULT_MAX_TOKENS);
    service_of(connection).map(|service| cost(service, read, written)).unwrap_or_default()
}

/// A text for the model. No secret reaches it, wherever the text came from.
fn prompt_text(with: &Args, key: &str) -> String {
    let mut text = with.text(key).into_owned();
    secrets::learn_all();
    secrets::scrub(&mut text);
    text
}

impl Tool for LlmGenerate {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn most_cost(&self, with: &Args, connection: Option<&Connection>) -> Money {
        // No token is shorter than a byte, and the server adds a few of its own around each message.
        const FRAMING: u64 = 200;
        let read = Value::Object(with.clone()).to_string().len() as u64 + FRAMING;
        let written = with.number("max_tokens").unwrap_or(DEFAULT_MAX_TOKENS);
        service_of(connection).map(|service| cost(service, read, written)).unwrap_or_default()
    }

    fn action(&self, with: &Args, connection: Option<&Connection>) -> Result<Action, String> {
        let service = service_of(connection).ok_or("Choose the model's connection.")?;
        let host = super::parse_url(&service.url)?.host_str().unwrap_or_default().to_owned();
        let place =
            if net::is_this_computer(&host) { "on this computer".into() } else { format!("at {host}") };
        let sentence = format!(
            "Ask the model {} {place}: {}",
            service.model,
            words::quoted(&words::excerpt(&with.text("prompt"), 160))
        );
        Ok(Action {
            how_to_check:
                "Look at the provider's list of usage. Asking again costs again, and changes nothing else."
                    .into(),
            ..Action::new(if service.is_read { Effect::Read } else { Effect::Send }, sentence)
                .quoting(["prompt"])
        })
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let service = service_of(call.connection).ok_or_else(net::no_connection)?;
        let shape = call.with.get("schema").map(jsonschema::validator_for).transpose().map_err(|cause| {
            ToolError::not_done(
                format!("The shape of the answer is not a JSON Schema: {cause}."),
                "Correct the step.",
            )
        })?;
        let path: &[&str] =
            if service.api == ModelApi::Anthropic { &["messages"] } else { &["chat", "completions"] };
        let mut request =
            request(Method::POST, service, path, call.secret()?.as_deref().map(String::as_str))?;
        let body = body(service, call.with, request.url.host_str() == Some("api.openai.com"));
        request.json(&body);
        let reply = net::block_on(request.send(call.time_limit()))?.into_json()?;
        let answer = Answer::read(service.api, &reply).ok_or_else(|| {
            ToolError::new(
                Verdict::Failed,
                "The server's reply is not a model's answer.",
                "Check the connection's address and kind.",
            )
        })?;

        let guess = |text: &str| (text.len() as u64).div_ceil(BYTES_IN_A_TOKEN);
        let (read, written) =
            answer.tokens.unwrap_or_else(|| (guess(&body.to_string()), guess(&answer.text)));
        let cost = cost(service, read, written);
        let values = shape.as_ref().map(|shape| checked(&answer.text, shape)).transpose();
        let mut value = json!({
            "text": answer.text,
            "json": values.as_ref().ok(),
            "model": reply["model"].as_str().unwrap_or(&service.model),
            "input_tokens": read,
            "output_tokens": written,
            "cost": cost,
        });
        if answer.tokens.is_none() {
            value["estimated"] = true.into();
        }
        match answer.unfinished().or(values.err()) {
            Some(error) => {
                Err(ToolError { output: Some(Box::new(Output { cost, ..value.into() })), ..error })
            }
            None => Ok(Output { cost, ..value.into() }),
        }
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let service = service_of(call.connection).ok_or_else(net::no_connection)?;
        let mut fields =
            vec![("To".to_owned(), service.url.clone()), ("Model".into(), service.model.clone())];
        fields.extend(
            call.with
                .get("system")
                .map(|_| ("Standing instructions".into(), prompt_text(call.with, "system"))),
        );
        Ok(Some(Preview::Message { fields, body: prompt_text(call.with, "prompt") }))
    }
}

fn request(
    method: Method,
    service: &ModelService,
    path: &[&str],
    secret: Option<&str>,
) -> Result<Request, ToolError> {
    // People give the address with or without its version.
    let is_bare = super::parse_url(&service.url).is_ok_and(|url| url.path() == "/");
    let mut request =
        Request::to(method, &service.url, is_bare.then_some("v1").into_iter().chain(path.iter().copied()))?;
    if service.api == ModelApi::Anthropic {
        request.header("anthropic-version", ANTHROPIC_VERSION)?;
        secret.map(|key| request.header("x-api-key", key)).transpose()?;
    } else {
        secret.map(|key| request.bearer(key)).transpose()?;
    }
    Ok(request)
}

fn body(service: &ModelService, with: &Args, is_openai_itself: bool) -> Value {
    let mut messages = vec![json!({ "role": "user", "content": prompt_text(with, "prompt") })];
    let system = with.get("system").map(|_| prompt_text(with, "system"));
    let mut schema = with.get("schema").cloned();
    schema.iter_mut().for_each(secrets::scrub_value);
    let is_strict = schema.as_mut().is_some_and(close_objects);
    let mut body = json!({ "model": service.model });
    body[if is_openai_itself { "max_completion_tokens" } else { "max_tokens" }] =
        with.number("max_tokens").unwrap_or(DEFAULT_MAX_TOKENS).into();
    if service.api == ModelApi::Anthropic {
        if let Some(system) = system {
            body["system"] = system.into();
        }
        if let Some(schema) = schema {
            body["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
        }
    } else {
        messages.splice(..0, system.map(|system| json!({ "role": "system", "content": system })));
        if let Some(schema) = schema {
            let format = json!({ "name": "answer", "strict": is_strict, "schema": schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        }
    }
    body["messages"] = messages.into();
    body
}

/// Forbids unnamed properties, as providers want. Says whether all are required, as strict mode wants.
fn close_objects(schema: &mut Value) -> bool {
    let Some(fields) = schema.as_object_mut() else { return true };
    let mut is_strict = true;
    if let Some(named) =
        fields.get("properties").and_then(Value::as_object).map(|properties| properties.len())
    {
        is_strict = fields.get("required").and_then(Value::as_array).map_or(0, Vec::len) == named;
        fields.entry("additionalProperties").or_insert(false.into());
    }
    for (keyword, value) in fields {
        let inner: Vec<&mut Value> = match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().collect(),
            ("anyOf" | "oneOf" | "prefixItems", Value::Array(listed)) => listed.iter_mut().collect(),
            ("items", single) => vec![single],
            _ => Vec::new(),
        };
        inner.into_iter().for_each(|inner| is_strict &= close_objects(inner));
    }
    is_strict
}

struct Answer {
    text: String,
    ending: String,
    /// Read and written.
    tokens: Option<(u64, u64)>,
}

impl Answer {
    fn read(api: ModelApi, reply: &Value) -> Option<Self> {
        let count = |name: &str| reply["usage"][name].as_u64();
        let (text, ending, tokens) = if api == ModelApi::Anthropic {
            let text =
                reply["content"].as_array()?.iter().filter_map(|block| block["text"].as_str()).collect();
            let cached =
                ["cache_read_input_tokens", "cache_creation_input_tokens"].into_iter().filter_map(count);
            let read = count("input_tokens").map(|read| cached.fold(read, u64::saturating_add));
            (text, reply["stop_reason"].as_str(), read.zip(count("output_tokens")))
        } else {
            let (choice, tokens) =
                (reply["choices"].get(0)?, count("prompt_tokens").zip(count("completion_tokens")));
            let ending =
                choice["message"]["refusal"].as_str().map(|_| "refusal").or(choice["finish_reason"].as_str());
            (choice["message"]["content"].as_str().unwrap_or_default().to_owned(), ending, tokens)
        };
        Some(Self { text, ending: ending.unwrap_or("stop").into(), tokens })
    }

    fn unfinished(&self) -> Option<ToolError> {
        let (message, hint) = match self.ending.as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" => return None,
            "length" | "max_tokens" => {
                ("The model's answer was cut off.".into(), "Raise the step's “Longest answer”.")
            }
            "refusal" | "content_filter" => {
                ("The model declined to answer.".into(), "Word the request differently.")
            }
            other => (
                format!("The model did not finish its answer ({other})."),
                "Try again, or with another model.",
            ),
        };
        Some(ToolError::new(Verdict::Failed, message, hint))
    }
}

fn checked(text: &str, shape: &jsonschema::Validator) -> Result<Value, ToolError> {
    let unfit = |why: String| {
        let message = format!("The model's answer does not have the required shape: {why}.");
        ToolError::new(Verdict::Failed, message, "Describe the answer more exactly, or use a stronger model.")
    };
    let unfenced = text.trim().trim_start_matches("```json").trim_matches('`');
    let values: Value = serde_json::from_str(unfenced).map_err(|_| unfit("it is plain text".into()))?;
    let mistake =
        shape.validate(&values).err().map(|error| format!("{} {}", error.instance_path(), error.masked()));
    mistake.map_or(Ok(values), |why| Err(unfit(why.trim().into())))
}

/// Asks for the list of models, which is free.
fn models(
    service: &ModelService,
    secret: Option<&str>,
    deadline: Deadline,
) -> Result<Vec<String>, ToolError> {
    let reply =
        net::block_on(request(Method::GET, service, &["models"], secret)?.send(deadline))?.into_json()?;
    let listed = reply["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
    Ok(listed.map(String::from).collect())
}

/// The models of a server that needs no key, if it answers at once.
pub(crate) fn offered_models(service: &ModelService) -> Option<Vec<String>> {
    models(service, None, Deadline::after(std::time::Duration::from_secs(5))).ok()
}
