//! Replies whose status says that all is well, and whose content says that it is not.

use crate::tools::args::as_text;
use countersign_model::credentials::plain_name;
use serde_json::{Map, Value};

const SUCCESS: &[&str] = &["ok", "success", "succeeded", "successful", "issuccess", "issuccessful"];
const HAS_ERRORS: &[&str] = &["haserror", "haserrors", "iserror"];
const STATUS: &[&str] = &["status", "result", "resultcode", "responsestatus", "ack", "stat", "outcome"];
const FAILED: &[&str] = &["error", "err", "fail", "failed", "failure", "declined", "refused"];
const PAYMENT_STATUS: &[&str] = &["state", "paymentstatus", "transactionstatus", "transferstatus", "txsts"];
/// `RJCT` and `CANC` are ISO 20022's.
const UNPAID: &[&str] =
    &["rejected", "rjct", "denied", "blocked", "cancelled", "canceled", "canc", "insufficientfunds"];
/// The money may have left and come back.
const IN_DOUBT: &[&str] = &["requiresaction", "returned", "bounced", "expired"];
const PAID: &[&str] = &[
    "succeeded",
    "success",
    "successful",
    "paid",
    "completed",
    "settled",
    "captured",
    "authorised",
    "authorized",
    "approved",
];
const ERROR_CODES: &[&str] = &["errorcode", "errcode", "errno"];
const ERRORS: &[&str] = &[
    "error",
    "errors",
    "errormessage",
    "errormessages",
    "errormsg",
    "errmsg",
    "errordescription",
    "validationerrors",
    "fault",
    "exception",
];
/// What services put in a field for errors when there is none.
const NO_ERROR: &[&str] = &["", "ok", "success", "none", "null", "false", "noerror"];
const SAYINGS: &[&str] = &["message", "msg", "text", "detail", "description", "reason", "title"];
/// A reply with only these, and the names above, is about the request. One with others is a record.
const ENVELOPE: &[&str] = &[
    "code",
    "statuscode",
    "data",
    "extensions",
    "jsonrpc",
    "id",
    "requestid",
    "traceid",
    "time",
    "timestamp",
];

/// What a request was for.
#[derive(Clone, Copy)]
pub(in crate::tools) enum Purpose<'a> {
    /// The reply may describe something else that failed.
    Look,
    /// With the address and the content that were sent, in lower case.
    Change(&'a str),
    /// With the path that it was sent to. Its content is other people's text, and says nothing of what was meant.
    Payment(&'a str),
}

pub(in crate::tools) struct Refusal {
    pub(in crate::tools) reason: String,
    /// Some of what was asked for may have been done.
    pub(in crate::tools) is_partial: bool,
}

pub(in crate::tools) fn in_json(reply: &Value, purpose: Purpose) -> Option<Refusal> {
    plainly(reply, purpose).or_else(|| match purpose {
        Purpose::Payment(path) => doubt_of_payment(reply, path),
        _ => None,
    })
}

/// Signs that are too weak to say that nothing was paid, and too strong to say that it was.
fn doubt_of_payment(reply: &Value, path: &str) -> Option<Refusal> {
    let is_paid = named(reply, STATUS).any(|it| PAID.contains(&plain_name(&as_text(it)).as_str()));
    let is_sign = |name: &str, value: &Value| match plain_name(name).as_str() {
        "approved" | "authorized" | "authorised" | "accepted" => *value == false,
        "lastpaymenterror" | "failurecode" | "declinecode" | "refusalreason" => is_error(value),
        name if name.ends_with("status") || name.ends_with("state") => {
            is_error_status(value)
                || value
                    .as_str()
                    .is_some_and(|it| IN_DOUBT.contains(&&*plain_name(it)) || is_unpaid(it, path))
        }
        _ => false,
    };
    // Beside a plain yes, a failed address check or an earlier try says nothing.
    (!is_paid).then(|| holder_of(reply, &is_sign)).flatten().map(|holder| refusal(holder, true))
}

/// One of the results of a 207, each of which has a status of its own.
pub(super) fn among_statuses(reply: &Value) -> Option<Refusal> {
    let is_sign = |name: &str, value: &Value| {
        ["status", "statuscode", "code"].contains(&plain_name(name).as_str()) && is_error_status(value)
    };
    holder_of(reply, &is_sign).map(|holder| refusal(holder, true))
}

fn is_error_status(value: &Value) -> bool {
    as_text(value).parse().is_ok_and(|status: u16| (400..600).contains(&status))
}

/// The first set of named values, at any depth, with such a field.
fn holder_of<'a>(value: &'a Value, is_sign: &dyn Fn(&str, &Value) -> bool) -> Option<&'a Value> {
    match value {
        Value::Object(fields) if fields.iter().any(|(name, field)| is_sign(name, field)) => Some(value),
        Value::Object(fields) => fields.values().find_map(|field| holder_of(field, is_sign)),
        Value::Array(items) => items.iter().find_map(|item| holder_of(item, is_sign)),
        _ => None,
    }
}

fn plainly(reply: &Value, purpose: Purpose) -> Option<Refusal> {
    let (is_change, pays) = (!matches!(purpose, Purpose::Look), matches!(purpose, Purpose::Payment(_)));
    if let Value::Array(results) = reply {
        // A search gives records, so only the plainest signs count.
        let refused = |result: &Value| match says(result, SUCCESS, false) {
            true => Some(refusal(result, false)),
            false => of_result(result).or_else(|| of_object(result, Purpose::Look)),
        };
        return of_list(results, refused).filter(|_| is_change);
    }
    of_graphql(reply).or_else(|| of_object(reply, purpose)).or_else(|| {
        reply.as_object()?.iter().find_map(|(name, inner)| {
            let name = plain_name(name);
            let is_wrapper = ["status", "result", "response"].iter().any(|it| name.ends_with(it));
            match inner {
                Value::Array(results) if is_change => of_list(results, of_result),
                _ if name == "messages" || name == "response" => of_object(inner, purpose),
                _ if pays && ["payment", "transaction", "transfer"].contains(&name.as_str()) => {
                    of_object(inner, purpose)
                }
                _ if is_change && (is_wrapper || name == "data") => of_object(inner, purpose),
                _ => None,
            }
        })
    })
}

/// A SOAP fault, which is the first thing in the envelope's body.
pub(super) fn in_xml(reply: &str) -> Option<Refusal> {
    let tags = reply.trim_start().strip_prefix('<')?.split('<').filter_map(|tag| tag.split_once('>'));
    let mut elements = tags.filter(|(tag, _)| !tag.starts_with(['/', '?', '!'])).filter_map(|(tag, text)| {
        Some((tag.split_whitespace().next()?.trim_end_matches('/').rsplit(':').next()?, text))
    });
    elements.next().filter(|(name, _)| *name == "Envelope")?;
    elements.find(|(name, _)| *name == "Body")?;
    elements.next().filter(|(name, _)| *name == "Fault")?;
    let said = elements.find(|(name, _)| ["faultstring", "Text"].contains(name));
    Some(Refusal { reason: said.map_or("", |(_, text)| text.trim()).into(), is_partial: false })
}

/// What a failed reply says to people.
pub(super) fn message(reply: &Value) -> Option<&str> {
    match reply {
        Value::String(text) => Some(text.as_str()).filter(|text| !text.is_empty()),
        Value::Array(items) => items.iter().find_map(message),
        _ => {
            let detailed = named(reply, ERRORS).filter(|error| !error.is_string());
            let others = [SAYINGS, &["errordescription"], ERRORS].into_iter().flat_map(|it| named(reply, it));
            detailed.chain(others).find_map(message)
        }
    }
}

/// The message of a reply that is an object. A list or a bare text has none.
pub(super) fn own_message(reply: &Value) -> Option<&str> {
    message(reply).filter(|_| reply.is_object())
}

fn of_graphql(reply: &Value) -> Option<Refusal> {
    let results = || reply["data"].as_object().into_iter().flat_map(Map::values);
    // Many GraphQL services report a refused change in its result.
    let refused = results().map(|result| &result["userErrors"]).find(|errors| is_error(errors));
    let has_errors = reply.get("data").is_some() && reply["errors"][0]["message"].is_string();
    let errors = refused.or(has_errors.then_some(&reply["errors"]))?;
    Some(refusal(errors, results().any(|result| !result.is_null() && !is_error(&result["userErrors"]))))
}

fn of_object(reply: &Value, purpose: Purpose) -> Option<Refusal> {
    let fields = reply.as_object()?;
    let is_record = named(reply, &["id"]).any(|id| !id.is_null()) && !fields.contains_key("jsonrpc");
    let is_known = |name: &str| {
        let lists = [SUCCESS, HAS_ERRORS, STATUS, ERROR_CODES, ERRORS, SAYINGS, ENVELOPE];
        lists.iter().any(|names| names.contains(&name))
    };
    let is_about_request = |(name, field): (&String, &Value)| {
        is_known(&plain_name(name)) || field.is_null() || field.as_array().is_some_and(Vec::is_empty)
    };
    let is_envelope = !is_record && fields.iter().all(is_about_request);
    let statuses = named(reply, STATUS).filter_map(Value::as_str).map(plain_name);
    let failed: Vec<String> = statuses.filter(|status| FAILED.contains(&status.as_str())).collect();
    let has_error = has_error(reply) && !says(reply, SUCCESS, true);
    let is_partial = match purpose {
        Purpose::Look if is_record => return None,
        _ if says(reply, SUCCESS, false) || (is_envelope && has_error) => false,
        Purpose::Look => {
            // A request is in error, and a payment or a job has failed.
            let is_error = failed.iter().any(|status| ["error", "err", "fail"].contains(&status.as_str()));
            let has_message = named(reply, &["message"]).any(Value::is_string);
            let signs = [is_error, is_envelope, has_message].into_iter().filter(|sign| *sign).count();
            return (!failed.is_empty() && signs > 1).then(|| refusal(reply, false));
        }
        // Whoever declines an offer is told that it is declined.
        Purpose::Change(sent) if failed.iter().any(|it| is_asked_for(it, sent)) => return None,
        Purpose::Change(_) if !failed.is_empty() => false,
        Purpose::Payment(path) if says_unpaid(reply, path) => false,
        _ if has_error => true,
        _ => return None,
    };
    Some(refusal(reply, is_partial))
}

fn is_asked_for(status: &str, sent: &str) -> bool {
    status.strip_suffix("ed").is_some_and(|deed| sent.contains(deed))
}

fn says_unpaid(reply: &Value, path: &str) -> bool {
    let statuses = named(reply, STATUS).chain(named(reply, PAYMENT_STATUS));
    statuses.filter_map(Value::as_str).any(|status| is_unpaid(status, path))
}

fn is_unpaid(status: &str, path: &str) -> bool {
    let deed = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_lowercase();
    let status = plain_name(status);
    let is_asked_for = deed.len() > 3 && status.starts_with(&deed);
    [FAILED, UNPAID].iter().any(|all| all.contains(&status.as_str())) && !is_asked_for
}

/// One of several results, if it says both that it failed and why.
fn of_result(result: &Value) -> Option<Refusal> {
    let is_no = says(result, SUCCESS, false) || says(result, HAS_ERRORS, true);
    (is_no && has_error(result)).then(|| refusal(result, false))
}

fn of_list(results: &[Value], refused: impl Fn(&Value) -> Option<Refusal>) -> Option<Refusal> {
    let refusals: Vec<Refusal> = results.iter().filter_map(refused).collect();
    let is_partial = refusals.len() < results.len();
    refusals.into_iter().next().map(|first| Refusal { is_partial, ..first })
}

fn refusal(reply: &Value, is_partial: bool) -> Refusal {
    Refusal { reason: message(reply).map_or_else(|| reply.to_string(), String::from), is_partial }
}

fn has_error(reply: &Value) -> bool {
    match named(reply, ERROR_CODES).find(|code| !code.is_null()) {
        Some(code) => is_error(code),
        None => named(reply, ERRORS).any(is_error) || says(reply, HAS_ERRORS, true),
    }
}

fn is_error(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(is_error) && value["code"] != 0,
        single => {
            let text = as_text(single).to_lowercase().replace([' ', '_', '.'], "");
            !NO_ERROR.contains(&text.trim_start_matches('0'))
        }
    }
}

fn says(reply: &Value, names: &[&str], answer: bool) -> bool {
    named(reply, names).any(|flag| as_text(flag).to_lowercase().parse() == Ok(answer))
}

/// The fields with these plain names, in the order of the names.
fn named<'a>(reply: &'a Value, names: &[&str]) -> std::vec::IntoIter<&'a Value> {
    let fields = reply.as_object().into_iter().flatten();
    let rank = |name: &str| {
        let plain = plain_name(name);
        names.iter().position(|it| *it == plain)
    };
    let mut found: Vec<_> = fields.filter_map(|(name, field)| Some((rank(name)?, field))).collect();
    found.sort_by_key(|(rank, _)| *rank);
    Vec::from_iter(found.into_iter().map(|(_, field)| field)).into_iter()
}
