//! Values in a request's address, in a body that is written as text, or in a formatted email. Each is encoded for
//! its place, so that data cannot change where the request goes, add fields to it, or become a mark.

use super::engine::add;
use super::held::{hold, ours, refuse};
use super::numbers;
use super::rewrite::Form;
use crate::email::{self, SEND_EMAIL};
use crate::plan::Args;
use crate::value::{Content, Kind, Value};
use minijinja::{Environment, Error, Value as Jinja};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Stands before and after each value, until its place is known. A value is encoded, so none holds it.
const APART: char = '\u{1f}';

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Address,
    Form,
    Json,
    Xml,
    Email,
}

/// How a text that is the whole of this argument is filled in.
pub(super) fn form_of(tool: &str, argument: &str, with: &Args) -> Form {
    let mut headers = with.get("headers").and_then(serde_json::Value::as_object).into_iter().flatten();
    let declared = headers.find(|(name, _)| name.trim().eq_ignore_ascii_case("content-type"));
    let declared = declared.and_then(|(_, kind)| kind.as_str()).unwrap_or_default().to_lowercase();
    let kinds = [("x-www-form-urlencoded", Encoding::Form), ("json", Encoding::Json), ("xml", Encoding::Xml)];
    match (tool, argument, kinds.iter().find(|(word, _)| declared.contains(word))) {
        ("http.request", "url", _) => Form::Encoded(Encoding::Address),
        ("http.request", "body", Some((_, encoding))) => Form::Encoded(*encoding),
        (SEND_EMAIL, "body", _) if email::is_formatted(with) => Form::Encoded(Encoding::Email),
        _ => Form::Text,
    }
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
    engine.add_filter("_single", |value: Jinja| match ours(&value)? {
        list if matches!(list.kind(), Kind::List | Kind::Record) => Err(refuse(format!(
            "{} is {}. Give it under “Address values” (query), or join its items",
            list.named(),
            list.kind()
        ))),
        _ => Ok(value),
    });
    engine.add_filter("_encoded", move |value: &Jinja| -> Result<Jinja, Error> {
        let value = ours(value)?;
        let Content::Record(fields) = &value.content else { return Ok(set_apart(value)) };
        let pair =
            |(name, value): &(String, Value)| format!("{}={}", apart(name.clone()), apart(value.to_string()));
        Ok(fields.iter().map(pair).collect::<Vec<_>>().join("&").into())
    });
    add(engine, "_format_apart", None, |_, arguments| Ok(numbers::format(arguments, apart)?.into()));
}

/// Encodes the values that were set apart in the text. The error is a clause.
pub(super) fn assemble(text: &str, encoding: Encoding) -> Result<String, String> {
    if encoding == Encoding::Address {
        return address(text);
    }
    let (mut body, mut is_quoted, mut is_escaped) = (String::new(), false, false);
    for (at, piece) in text.split(APART).enumerate() {
        let value = percent_decode_str(piece).decode_utf8_lossy();
        match encoding {
            _ if at % 2 == 0 => {
                for character in piece.chars() {
                    is_quoted ^= character == '"' && !is_escaped;
                    is_escaped = character == '\\' && !is_escaped;
                }
                body += piece;
            }
            Encoding::Json if is_quoted => {
                let quoted = serde_json::Value::from(&*value).to_string();
                body += &quoted[1..quoted.len() - 1];
            }
            Encoding::Json if serde_json::from_str::<serde_json::Value>(&value).is_ok() => body += &value,
            Encoding::Json => {
                return Err(format!(
                    "{} would not be valid there. Put it in quotes",
                    Value::from(&*value).named()
                ));
            }
            Encoding::Xml => body += &quick_xml::escape::escape(value),
            Encoding::Email => email::push_as_text(&mut body, &value),
            Encoding::Form | Encoding::Address => body += piece,
        }
    }
    Ok(body)
}

fn address(text: &str) -> Result<String, String> {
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
    // An empty filter often means “all”, and an empty name the whole collection.
    if value.trim().is_empty() {
        return Err(
            "a value in it is blank, which changes what is asked for. If it may be, write “| safe” after it"
                .into(),
        );
    } else if before.contains(['?', '#']) {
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
