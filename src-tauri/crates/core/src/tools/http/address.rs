//! The address of a request. What is shown for signing and what is sent both come from here.

use super::form::{self, Place};
use crate::tools::args::Arguments;
use crate::tools::connections::HttpService;
use countersign_model::plan::Args;
use countersign_model::tool::is_unknown;
use serde_json::Value;
use url::Url;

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

pub(in crate::tools) fn is_under(base: &Url, url: &Url) -> bool {
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(super) fn to_send(with: &Args, service: Option<&HttpService>) -> Result<Url, String> {
    let written = checked(&as_written(with, service), service)?;
    parse_url(&with_query(written.as_str(), with, Place::Address)?)
}

/// The whole address for people, and, if that is known yet, where it leads without the step's `query`.
pub(super) fn to_show(with: &Args, service: Option<&HttpService>) -> Result<(String, Option<Url>), String> {
    let text = as_written(with, service);
    if is_unknown(&text) {
        refuse_losses(&text)?;
        return Ok((with_query(&text, with, Place::ShownAddress)?, None));
    }
    let written = checked(&text, service)?;
    Ok((with_query(written.as_str(), with, Place::ShownAddress)?, Some(written)))
}

fn checked(text: &str, service: Option<&HttpService>) -> Result<Url, String> {
    let url = parse_url(text)?;
    match service {
        Some(service) if !is_under(&parse_url(&service.url)?, &url) => {
            Err(format!("{url} is not under the connection's address, {}.", service.url))
        }
        _ => refuse_losses(text).map(|()| url),
    }
}

fn with_query(address: &str, with: &Args, place: Place) -> Result<String, String> {
    let query = match with.get("query") {
        Some(Value::Object(fields)) => form::encode(fields, place)?,
        _ => with.text("query").into_owned(),
    };
    let joint = match address.split_once('?') {
        _ if query.is_empty() => "",
        None => "?",
        Some((_, own)) if own.is_empty() || own.ends_with('&') => "",
        Some(_) => "&",
    };
    Ok(format!("{address}{joint}{query}"))
}

/// The step's address, with the connection's before it unless it is a full one.
fn as_written(with: &Args, service: Option<&HttpService>) -> String {
    let written = with.text("url");
    let written = written.trim();
    let is_full =
        written.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
    match service {
        Some(service) if !is_full => {
            format!("{}/{}", service.url.trim_end_matches('/'), written.trim_start_matches('/'))
        }
        _ => written.into(),
    }
}

/// Refuses what the rules for addresses would drop, or turn into something else.
fn refuse_losses(address: &str) -> Result<(), String> {
    let path = address.split('?').next().unwrap_or_default();
    let is_dots = |part: &str| matches!(part.to_lowercase().replace("%2e", ".").as_str(), "." | "..");
    let why = if address.contains('#') {
        "a “#”, and what follows that is never sent. Write %23 for it, or leave that part out"
    } else if address.contains(char::is_control) {
        "a line break or a tab, which would be dropped"
    } else if path.contains('\\') {
        "a backslash, which would become a “/”. Write %5C for it"
    } else if path.split('/').any(is_dots) {
        "a part that is “.” or “..”, so the request would go elsewhere"
    } else {
        return Ok(());
    };
    Err(format!("The address “{}” has {why}.", address.replace(char::is_control, " ")))
}
