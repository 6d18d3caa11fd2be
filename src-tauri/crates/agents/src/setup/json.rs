//! Edits a JSON settings file, and leaves its comments and layout alone.

use super::entries::{Entries, NAME, is_our_hook};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Value, json};

const SERVERS: &str = "mcpServers";
const HOOKS: &str = "hooks";

const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The text with these entries of ours and no others, or why it cannot be understood.
pub(super) fn with_entries(text: &str, entries: &Entries) -> Result<String, String> {
    let document = CstRootNode::parse(text, &WITH_COMMENTS).map_err(|cause| cause.to_string())?;
    if document.value().is_none() && entries.server.is_none() && entries.hooks.is_empty() {
        return Ok(text.into());
    }
    let root = document.object_value_or_create().ok_or("it does not hold settings between braces")?;
    set_server(&root, entries)?;
    set_hooks(&root, entries)?;
    Ok(document.to_string())
}

/// What the text says, or nothing if it cannot be understood.
pub(super) fn value(text: &str) -> Value {
    let document = CstRootNode::parse(text, &WITH_COMMENTS).ok();
    document.and_then(|document| document.value()?.to_serde_value()).unwrap_or_default()
}

fn set_server(root: &CstObject, entries: &Entries) -> Result<(), String> {
    let Some((program, arguments)) = &entries.server else {
        let servers = find(root, SERVERS)?.and_then(|servers| servers.object_value());
        if let Some(ours) = servers.map(|servers| find(&servers, NAME)).transpose()?.flatten() {
            ours.remove();
            remove_if_empty(root, SERVERS);
        }
        return Ok(());
    };
    // Whatever else a person has set for this server stays.
    let server = object_in(&object_in(root, SERVERS)?, NAME)?;
    for (key, value) in [("command", json!(program)), ("args", json!(arguments))] {
        match find(&server, key)? {
            Some(present) if present.to_serde_value().as_ref() == Some(&value) => {}
            Some(present) => present.set_value(input(&value)),
            None => drop(server.append(key, input(&value))),
        }
    }
    Ok(())
}

fn set_hooks(root: &CstObject, entries: &Entries) -> Result<(), String> {
    let mut missing: Vec<_> = entries.hooks.iter().collect();
    let events = find(root, HOOKS)?.and_then(|hooks| hooks.object_value());
    let mut touched = Vec::new();
    for event in events.iter().flat_map(CstObject::properties) {
        let name = event.decoded_name().unwrap_or_default();
        for group in event.array_value().iter().flat_map(|groups| groups.elements()) {
            let present = group.to_serde_value();
            match missing
                .iter()
                .position(|(event, wanted)| *event == name && present.as_ref() == Some(wanted))
            {
                Some(index) => drop(missing.remove(index)),
                None => touched.extend(remove_ours(group).then(|| name.clone())),
            }
        }
    }
    for (event, group) in missing {
        let events = object_in(root, HOOKS)?;
        find(&events, event)?;
        events.array_value_or_create(event).ok_or(format!("“{event}” is not a list"))?.append(input(group));
    }
    if let Some(events) = events.filter(|_| !touched.is_empty()) {
        touched.iter().for_each(|event| remove_if_empty(&events, event));
        remove_if_empty(root, HOOKS);
    }
    Ok(())
}

/// Takes our hooks out of a group, and the group too if it has no others. Says whether there were any.
fn remove_ours(group: CstNode) -> bool {
    let hooks = group.as_object().and_then(|group| group.array_value(HOOKS)).map(|hooks| hooks.elements());
    let is_ours = |hook: &CstNode| {
        hook.to_serde_value().is_some_and(|hook| hook["command"].as_str().is_some_and(is_our_hook))
    };
    let (ours, others): (Vec<_>, Vec<_>) = hooks.into_iter().flatten().partition(is_ours);
    let had_any = !ours.is_empty();
    if had_any && others.is_empty() {
        group.remove()
    } else {
        ours.into_iter().for_each(CstNode::remove)
    }
    had_any
}

/// One that still holds a comment is not empty.
fn remove_if_empty(object: &CstObject, key: &str) {
    let is_empty =
        |value: CstNode| value.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    object.get(key).filter(|it| it.value().is_some_and(is_empty)).into_iter().for_each(CstObjectProp::remove);
}

/// Programs disagree on which of two equal keys counts.
fn find(object: &CstObject, key: &str) -> Result<Option<CstObjectProp>, String> {
    let mut found = object.properties().into_iter().filter(|it| it.decoded_name().as_deref() == Some(key));
    match (found.next(), found.next()) {
        (only, None) => Ok(only),
        _ => Err(format!("“{key}” is in it twice")),
    }
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    match find(parent, key)? {
        Some(present) if present.to_serde_value() == Some(Value::Null) => Ok(present.object_value_or_set()),
        _ => {
            parent.object_value_or_create(key).ok_or(format!("“{key}” does not hold settings between braces"))
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
