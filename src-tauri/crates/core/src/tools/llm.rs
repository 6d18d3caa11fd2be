//! `llm.generate`, for OpenAI-compatible servers and Anthropic.

mod asking;
pub(super) mod connection;
mod shape;

use super::args::Arguments;
use super::connections::{Connection, ModelApi, ModelService, Service, secrets};
use super::net::{self, Deadline};
use super::spec::{Field, Group};
use super::{Call, Cause, Output, Preview, Tool, ToolError, Verdict};
use countersign_model::plan::{Args, Money};
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, ToolSpec};
use countersign_model::words;
use reqwest::Method;
use rust_decimal::Decimal;
use serde_json::{Value, json};

pub(super) const MODELS: Group =
    Group { name: "Language models", timeout_seconds: 300, calls_per_minute: 600 };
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
        let (body, secret) = (asking::body(service, call.with), call.secret()?);
        let secret = secret.as_deref().map(String::as_str);
        let reply = net::block_on(asking::ask(service, call.with, &body, secret, call.time_limit()))?;
        let mut answer = Answer::read(service.api, &reply).ok_or_else(|| {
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
        if let Some(schema) = call.with.get("schema").filter(|_| service.api != ModelApi::Anthropic) {
            answer.text = shape::unwrapped(answer.text, schema);
        }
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
                let hint =
                    "Raise the step's “Longest answer”. A model that thinks first spends much of it on that.";
                return Some(
                    ToolError::new(Verdict::Failed, "The model's answer was cut off.", hint)
                        .because(Cause::CutOff),
                );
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
    let fenced = match text.split("```").collect::<Vec<_>>().as_slice() {
        [_, only, _] => only.trim_start_matches("json"),
        _ => "",
    };
    let values = serde_json::from_str(text).or_else(|_| serde_json::from_str(fenced));
    let values: Value = values.map_err(|_| unfit("it is plain text".into()))?;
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
    let reply = net::block_on(asking::request(Method::GET, service, &["models"], secret)?.send(deadline))?
        .into_json()?;
    let listed = reply["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
    Ok(listed.map(String::from).collect())
}

/// The models of a server that needs no key, if it answers at once.
pub(crate) fn offered_models(service: &ModelService) -> Option<Vec<String>> {
    models(service, None, Deadline::after(std::time::Duration::from_secs(5))).ok()
}
