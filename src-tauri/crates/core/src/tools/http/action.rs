//! What an HTTP request would do, in words and in class.

use super::address::{self, is_under};
use super::{METHODS, NAME, RESERVED_HEADERS, method_of, parse_url, service_of};
use crate::tools::args::Arguments;
use crate::tools::connections::Connection;
use crate::tools::fields::{self, Sent};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Decisive, is_unknown, pointer_to};
use serde_json::Value;

/// The classes that a sentence about a request need not name.
const PLAIN: [Effect; 2] = [Effect::Read, Effect::Send];

/// Another connection whose address the call reaches, and whose class is higher than the call's own.
pub(in crate::tools) fn stricter_connection<'a>(
    tool: &str,
    with: &Args,
    connections: &'a [Connection],
    action: &Action,
) -> Option<&'a Connection> {
    if tool != NAME || with.contains_key("connection") {
        return None;
    }
    let url = parse_url(&with.text("url")).ok()?;
    connections.iter().find(|connection| {
        service_of(Some(connection)).is_some_and(|service| {
            let is_read = service.get_is_read && only_fetches(with);
            let is_stricter = !is_read && service.effect.risk(false) > action.risk();
            is_stricter && parse_url(&service.url).is_ok_and(|base| is_under(&base, &url))
        })
    })
}

/// The call's action with the class of `stricter`.
pub(in crate::tools) fn action_as(
    with: &Args,
    own: Option<&Connection>,
    stricter: &Connection,
) -> Result<Action, String> {
    describe(with, own, service_of(Some(stricter)).map(|service| service.effect))
}

fn only_fetches(with: &Args) -> bool {
    matches!(method_of(with).as_str(), "GET" | "HEAD") && with.get("body").is_none_or(Value::is_null)
}

pub(super) fn describe(
    with: &Args,
    connection: Option<&Connection>,
    class: Option<Effect>,
) -> Result<Action, String> {
    let (service, method) = (service_of(connection), method_of(with));
    if !is_unknown(&method) && !METHODS.contains(&method.as_str()) {
        return Err(format!("“{method}” is not a method. Use one of {}.", METHODS.join(", ")));
    }
    let headers: Vec<String> = with.entries("headers").map(|(name, _)| name.trim().to_lowercase()).collect();
    if let Some(name) = headers.iter().find(|name| RESERVED_HEADERS.contains(&name.as_str())) {
        return Err(format!("A step cannot set the header “{name}”."));
    }
    let (shown, url) = address::to_show(with, service)?;
    let effect = class.unwrap_or(match service {
        Some(service) if service.get_is_read && only_fetches(with) => Effect::Read,
        Some(service) => service.effect,
        None => Effect::Send,
    });

    let mut sent = with.get("body").map(body_values).unwrap_or_default();
    if effect != Effect::Read {
        let in_headers = with.get("headers").map(|headers| fields::sent("/headers", headers));
        sent.extend(in_headers.into_iter().flatten());
    }
    let is_told = |it: &Sent| !it.pointer.starts_with("/headers/") || !is_routine(&it.name.to_lowercase());
    let (mut sent, routine): (Vec<Sent>, Vec<Sent>) = sent.into_iter().partition(is_told);
    let request = match method.as_str() {
        "GET" | "HEAD" => format!("Fetch {shown}"),
        "POST" => format!("Send a request to {shown}"),
        "PUT" | "PATCH" => format!("Update {shown}"),
        "DELETE" => format!("Delete {shown}"),
        _ => format!("Send a request ({method}) to {shown}"),
    } + &fields::in_words(&sent);
    let sentence = fields::classed(effect, &PLAIN, connection, request);

    // A header reads like a field of the body, HEAD like GET, and PATCH like PUT.
    let in_body = fields::said(&sent).filter(|field| field.starts_with("body"));
    let mut action = Action::new(effect, sentence)
        .quoting(in_body.chain(["url"]))
        .implying((!matches!(method.as_str(), "HEAD" | "PATCH")).then_some("method"))
        .implying((!PLAIN.contains(&effect) && connection.is_some()).then_some("connection"));
    let host = url.as_ref().and_then(|url| url.host_str()).map_or(shown, String::from);
    action.how_to_check = format!("Look in the records of the service at {host}.");
    if effect != Effect::Read {
        let in_address = url
            .iter()
            .flat_map(|url| url.query_pairs())
            .map(|(name, value)| Sent::named("/url", &name, &value));
        sent.extend(in_address);
        sent.extend(with.get("query").map(|query| fields::sent("/query", query)).unwrap_or_default());
        sent.extend(routine);
        action.decisive = vec![Decisive {
            pointer: pointer_to("", "url"),
            decides: Decides::Recipient,
            values: vec![host],
        }];
        action
            .decisive
            .extend(with.contains_key("method").then(|| with.decisive("method", Decides::Command)));
        action.decisive.extend(fields::decisive(&sent, effect));
        let carries_key = !is_unknown(&method) && !matches!(method.as_str(), "GET" | "HEAD" | "OPTIONS");
        action.idempotent = carries_key && service.is_some_and(|service| service.honours_idempotency_key);
    }
    if headers.iter().any(|name| is_key(name)) {
        let warning =
            "This step spells out a key, which everyone who reads the plan can see. Use a connection.";
        action.warnings.push(warning.into());
    }
    Ok(action)
}

fn is_key(header: &str) -> bool {
    header == "authorization" || header.ends_with("api-key")
}

/// Headers that a sentence about the request is better without.
fn is_routine(header: &str) -> bool {
    is_key(header) || ["content-type", "accept"].contains(&header)
}

/// The values in a body, also when it is JSON or a form written out as text.
fn body_values(body: &Value) -> Vec<Sent> {
    let text = match body {
        Value::Null => return Vec::new(),
        Value::String(text) if !is_unknown(text) => text,
        other => return fields::sent("/body", other),
    };
    if let Ok(values @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
        fields::sent("/body", &values)
    } else if text.contains('=') && !text.trim().contains(char::is_whitespace) {
        url::form_urlencoded::parse(text.trim().as_bytes())
            .map(|(name, value)| Sent::named("/body", &name, &value))
            .collect()
    } else {
        fields::sent("/body", body)
    }
}
