//! Replies whose status says that all is well, and whose content says that it is not.

use serde_json::{Map, Value};

/// A reply with only these is about the request. One with others is a record, whose `status` is data.
const ENVELOPE: &[&str] = &[
    "status",
    "code",
    "message",
    "data",
    "error",
    "errors",
    "error_code",
    "error_message",
    "error_description",
    "extensions",
    "jsonrpc",
    "id",
    "request_id",
];

/// What the reply gives as the reason, which may be nothing, if it reports a failure.
pub(super) fn reason(reply: &Value) -> Option<String> {
    let fields = reply.as_object()?;
    let is_no = |name: &str| reply[name] == false || reply[name] == "false";
    let status = reply["status"].as_str().unwrap_or_default().to_lowercase();
    let says_error = is_filled(&reply["error"])
        || is_filled(&reply["errors"])
        || ["error", "fail", "failed", "failure"].contains(&status.as_str());
    let is_graphql = fields.contains_key("data") && reply["errors"][0]["message"].is_string();
    // Many GraphQL services report a refused change in its result.
    let results = reply["data"].as_object().into_iter().flat_map(Map::values);
    let refused = results.map(|result| &result["userErrors"]).find(|errors| is_filled(errors));
    if !(is_no("ok")
        || is_no("success")
        || is_graphql
        || refused.is_some()
        || (says_error && is_envelope(fields)))
    {
        return None;
    }
    let errors = refused.unwrap_or(&reply["errors"]);
    let said = errors[0]["message"].as_str().or(errors[0].as_str()).or_else(|| message(reply));
    Some(said.map_or_else(|| reply.to_string(), String::from))
}

/// Whether some of a GraphQL request was carried out in spite of its errors.
pub(super) fn is_partial(reply: &Value) -> bool {
    let is_done = |result: &Value| !result.is_null() && !is_filled(&result["userErrors"]);
    reply["data"].as_object().is_some_and(|results| results.values().any(is_done))
}

/// What a failed reply says to people.
pub(super) fn message(reply: &Value) -> Option<&str> {
    let places = ["/error/message", "/message", "/error_description", "/error", "/detail", "/title"];
    places.iter().find_map(|place| reply.pointer(place)?.as_str())
}

fn is_envelope(fields: &Map<String, Value>) -> bool {
    let is_record = fields.contains_key("id") && !fields.contains_key("jsonrpc");
    !is_record && fields.keys().all(|name| ENVELOPE.contains(&name.as_str()))
}

fn is_filled(value: &Value) -> bool {
    match value {
        Value::Bool(yes) => *yes,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        Value::Null | Value::Number(_) => false,
    }
}
