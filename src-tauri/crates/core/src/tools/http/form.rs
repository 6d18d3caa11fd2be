//! Named values as a form or an address writes them: `a[]=1&a[]=2&b[c]=3`.

use crate::tools::args::{Arguments, as_text};
use countersign_model::plan::Args;
use countersign_model::tool::is_unknown;
use serde_json::Value;

/// Where the values go.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::tools) enum Place {
    Address,
    /// An address that is only shown, where a value that is not known yet keeps its words.
    ShownAddress,
    Body,
}

pub(in crate::tools) fn encode(fields: &Args, place: Place) -> Result<String, String> {
    let mut pairs = Vec::new();
    fields.iter().try_for_each(|(name, value)| add(escaped(name), value, place, &mut pairs))?;
    Ok(pairs.join("&"))
}

/// Named values go out as JSON or as such a form, so a header must not say that they are something else.
pub(super) fn refuse_other_kinds(with: &Args) -> Result<(), String> {
    let header = with.entries("headers").find(|(name, _)| name.trim().eq_ignore_ascii_case("content-type"));
    let kind = header.map(|(_, kind)| as_text(kind).to_lowercase()).unwrap_or_default();
    let kind = kind.split(';').next().unwrap_or_default().trim();
    let is_other = kind.starts_with("multipart/") || ["xml", "csv"].iter().any(|it| kind.ends_with(it));
    if is_other && with.get("body").is_some_and(|body| body.is_object() || body.is_array()) {
        return Err(format!(
            "Named values cannot be sent as {kind}. Write the content out as text, or change the header to \
             application/json or {}.",
            super::client::FORM
        ));
    }
    Ok(())
}

pub(super) fn escaped(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn add(name: String, value: &Value, place: Place, pairs: &mut Vec<String>) -> Result<(), String> {
    let is_nested = |value: &Value| value.is_array() || value.is_object();
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                add(format!("{name}[{}]", escaped(key)), field, place, pairs)?;
            }
        }
        Value::Array(items) if !items.is_empty() => {
            // Without a number, a server cannot tell where one item's fields end.
            let (name, is_numbered) = (name.trim_end_matches("%5B%5D"), items.iter().any(is_nested));
            for (at, item) in items.iter().enumerate() {
                let at = if is_numbered { at.to_string() } else { String::new() };
                add(format!("{name}[{at}]"), item, place, pairs)?;
            }
        }
        blank
            if place != Place::Body
                && (blank.is_null() || blank.as_str().is_some_and(|it| it.trim().is_empty())) =>
        {
            let name = percent_encoding::percent_decode_str(&name).decode_utf8_lossy().replace('+', " ");
            return Err(format!(
                "The address value “{name}” is blank, and without it the request may mean everything. \
                 Give it a value, or leave it out."
            ));
        }
        empty if is_nested(empty) && place != Place::Body => {
            return Err(format!(
                "“{name}” is an empty list. An address cannot say so, and without it the request may mean everything."
            ));
        }
        empty if is_nested(empty) => pairs.push(format!("{name}=")),
        Value::String(words) if place == Place::ShownAddress && is_unknown(words) => {
            pairs.push(format!("{name}={words}"));
        }
        single => pairs.push(format!("{name}={}", escaped(&as_text(single)))),
    }
    Ok(())
}
