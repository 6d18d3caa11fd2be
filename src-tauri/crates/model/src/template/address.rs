//! Values in a web address. Each is encoded for its place, so that data cannot change where a request goes.

use super::engine::add;
use super::held::{hold, ours};
use super::numbers;
use crate::value::{Content, Value};
use minijinja::{Environment, Error, Value as Jinja};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Stands before and after each value, until its place is known. A value is encoded, so none holds it.
const APART: char = '\u{1f}';

pub(super) fn is_address(tool: &str, argument: &str) -> bool {
    (tool, argument) == ("http.request", "url")
}

fn apart(value: String) -> String {
    format!("{APART}{}{APART}", utf8_percent_encode(&value, RESERVED))
}

pub(super) fn add_to(engine: &mut Environment<'static>) {
    let set_apart = |value: Value| match value.is_unknown() {
        true => hold(value),
        false => hold(Value::from(apart(value.to_string()).as_str()).worked_out_from([&value])),
    };
    engine.add_filter("_apart", move |value: &Jinja| ours(value).map(set_apart));
    engine.add_filter("_encoded", move |value: &Jinja| -> Result<Jinja, Error> {
        let value = ours(value)?;
        let Content::Record(fields) = &value.content else { return Ok(set_apart(value)) };
        let pair =
            |(name, value): &(String, Value)| format!("{}={}", apart(name.clone()), apart(value.to_string()));
        Ok(fields.iter().map(pair).collect::<Vec<_>>().join("&").into())
    });
    add(engine, "_format_address", None, |_, arguments| Ok(numbers::format(arguments, apart)?.into()));
}

/// The address, from a text whose values were set apart. The error is a clause.
pub(super) fn assemble(text: &str) -> Result<String, String> {
    let (mut address, mut has_value) = (String::new(), false);
    let mut pieces = text.split(APART).peekable();
    while let Some(typed) = pieces.next() {
        let Some(encoded) = pieces.next() else { return Ok(address + typed) };
        address += typed;
        let follows_start = !has_value || typed.is_empty();
        let ends_part = pieces.peek().is_none_or(|next| next.is_empty() || next.starts_with(['/', '?', '#']));
        address += &placed(&address, encoded, follows_start, ends_part)?;
        has_value = true;
    }
    Ok(address)
}

fn placed(before: &str, encoded: &str, follows_start: bool, ends_part: bool) -> Result<String, String> {
    let value = percent_decode_str(encoded).decode_utf8_lossy();
    let misplaced = |why: &str| Err(format!("{} {why}", Value::from(&*value).named()));
    let host = before.split_once("://").map(|(_, host)| host).filter(|host| !host.contains(['/', '?', '#']));
    let is_full = ["http://", "https://"].iter().any(|start| value.trim().to_lowercase().starts_with(start));
    let is_start = before.trim().is_empty();
    if before.contains(['?', '#']) {
        let is_whole_query = before.ends_with(['?', '&']) && ends_part && value.contains('=');
        return if is_whole_query { misplaced(AS_IT_IS) } else { Ok(encoded.into()) };
    }
    // A value that is the whole address, or its whole path, is used as it is.
    let is_path =
        value.starts_with('/') && (is_start || (follows_start && host.is_some_and(|it| !it.is_empty())));
    if is_path || (is_start && is_full) {
        return Ok(value.trim().into());
    }
    let part = format!("{}{value}", before.rsplit('/').next().unwrap_or_default());
    match host {
        _ if value.trim().is_empty() && (host.is_some() || part.trim().is_empty()) => {
            Err("a value in it is blank, so the request would go somewhere else".into())
        }
        Some(_) if value.chars().all(|c| c.is_alphanumeric() || ".-_:".contains(c)) => Ok(value.into()),
        Some(_) => misplaced("cannot be part of a server’s name"),
        None if is_start && value.contains(['/', '?']) => misplaced(AS_IT_IS),
        None if ends_part && matches!(part.as_str(), "." | "..") => {
            misplaced("would send the request somewhere else")
        }
        None => Ok(encoded.into()),
    }
}

const AS_IT_IS: &str =
    "may be one value or several parts of the address. If it is several, write “| safe” after it";
