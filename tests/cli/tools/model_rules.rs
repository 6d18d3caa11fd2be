//! A scripted model behind the rules that Anthropic and OpenAI document for requests.

use super::servers::{Received, Recorder, reply};
use serde_json::{Value, json};

/// What a model is asked, whichever provider has it.
pub struct Question {
    pub prompt: String,
    /// Null if it is asked for plain text.
    pub schema: Value,
    pub max_tokens: u64,
    /// How many requests came before.
    pub before: usize,
}

pub enum Says {
    Answer(Value),
    /// It has used all its tokens on thinking.
    Nothing,
    /// The head of an HTTP reply.
    Fault(&'static str),
}

const NOT_FOR_ANTHROPIC: &str =
    "minimum maximum multipleOf minLength maxLength maxItems uniqueItems oneOf not propertyNames";
const NOT_WHEN_STRICT: &str = "oneOf allOf not if patternProperties propertyNames default";

/// The schema, and every schema in it.
fn all_in(schema: &Value) -> Vec<&Value> {
    let named =
        ["properties", "$defs"].iter().filter_map(|key| schema[key].as_object()).flat_map(|it| it.values());
    let inner = named.chain(schema["anyOf"].as_array().into_iter().flatten()).chain(schema.get("items"));
    [schema].into_iter().chain(inner.flat_map(all_in)).collect()
}

fn optional_in(schema: &Value) -> usize {
    schema["properties"]
        .as_object()
        .map_or(0, |it| it.len() - schema["required"].as_array().map_or(0, Vec::len))
}

fn fault_in(schema: &Value, refused: &str) -> Option<String> {
    all_in(schema).into_iter().find_map(|it| {
        let has = |keyword: &&str| it.get(keyword).is_some();
        if let Some(keyword) = refused.split(' ').find(has) {
            return Some(format!("“{keyword}” is not supported"));
        }
        let is_open = it["type"] == "object" && it["additionalProperties"] != false;
        let is_untyped = has(&"type") == has(&"anyOf") && !has(&"$ref");
        (is_open || is_untyped).then(|| format!("a schema is open or has no one type: {it}"))
    })
}

fn broken_rule(request: &Received, body: &Value) -> Option<String> {
    if request.target.ends_with("/messages") {
        let schema = body["output_config"]["format"].get("schema")?;
        let parts = all_in(schema);
        let unions = parts.iter().filter(|it| it["type"].is_array() || it["anyOf"].is_array()).count();
        let is_large = parts.iter().map(|it| optional_in(it)).sum::<usize>() > 24 || unions > 16;
        let has_long_list = parts.iter().any(|it| it["minItems"].as_u64() > Some(1));
        return fault_in(schema, NOT_FOR_ANTHROPIC)
            .or((is_large || has_long_list).then(|| "it is too complex".into()));
    }
    if body["model"] == "thinker" && body.get("max_tokens").is_some() {
        return Some(
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.".into(),
        );
    }
    let format = body["response_format"].get("json_schema")?;
    match (&format["schema"], format["strict"] == true) {
        (schema, _) if schema["type"] != "object" => Some("the schema must be of type object".into()),
        (schema, true) if all_in(schema).into_iter().any(|it| optional_in(it) > 0) => {
            Some("all must be required".into())
        }
        (schema, true) => fault_in(schema, NOT_WHEN_STRICT),
        (_, false) => None,
    }
}

/// It speaks both providers' APIs. Each answer takes 1,000 tokens.
pub fn start(script: impl Fn(&Question) -> Says + Send + 'static) -> Recorder {
    Recorder::start(move |request, before| {
        let body: Value = serde_json::from_str(&request.body).unwrap();
        if let Some(message) = broken_rule(request, &body) {
            return reply("400 Bad Request", json!({ "error": { "message": message } }));
        }
        let in_words = body["system"]
            .as_str()
            .and_then(|it| it.split_once("JSON Schema:\n"))
            .map(|it| it.1.parse().unwrap());
        let enforced = ["/output_config/format/schema", "/response_format/json_schema/schema"]
            .map(|at| body.pointer(at));
        let question = Question {
            prompt: body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().into(),
            schema: enforced.into_iter().flatten().next().cloned().or(in_words).unwrap_or_default(),
            max_tokens: body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()).unwrap(),
            before,
        };
        let (text, endings) = match script(&question) {
            Says::Answer(answer) => (answer.to_string(), ["end_turn", "stop"]),
            Says::Nothing => (String::new(), ["max_tokens", "length"]),
            Says::Fault(head) => return reply(head, json!({ "error": { "message": "Not now" } })),
        };
        let answer = json!({
            "content": [{ "type": "text", "text": text }], "stop_reason": endings[0],
            "choices": [{ "message": { "content": text }, "finish_reason": endings[1] }],
            "usage": { "prompt_tokens": 0, "input_tokens": 0, "completion_tokens": 1_000, "output_tokens": 1_000 },
        });
        reply("200 OK", answer)
    })
}

/// The settings of a connection for each way that a provider is spoken to.
pub fn providers(server: &Recorder) -> [String; 3] {
    let url = &server.url;
    [
        format!("model --anthropic --url {url} --model m"),
        format!("model --url {url}/openai/v1 --model thinker"),
        format!("model --url {url} --model m"),
    ]
}
