//! The Plan Mode extension on the wire. We write it one way, and read every spelling that is known.

pub(super) mod prompts;
pub(super) mod replies;

use a2a::{Message, Part, PartContent};
use countersign_core::features::a2a::Ask;
use countersign_model::schedule::Timing;
use serde_json::{Value, json};

pub(super) const URI: &str = "urn:countersign:a2a:plan-mode:v1";

/// The proposal's name for the state that `input-required` stands for.
pub(super) fn state_of(ask: &Ask) -> Option<&'static str> {
    match ask {
        Ask::Words => None,
        Ask::Questions { .. } => Some("clarification-required"),
        Ask::Selection { .. } => Some("selection-required"),
        Ask::Preview { .. } => Some("approval-required"),
        Ask::Schedule { .. } => Some("schedule-proposed"),
    }
}

pub(super) fn is_plan_mode(uri: &str) -> bool {
    uri.to_lowercase().replace(['-', '_'], "").contains("planmode")
}

pub(super) fn data_in(parts: &[Part]) -> impl Iterator<Item = &Value> {
    parts.iter().filter_map(|part| match &part.content {
        PartContent::Data(data) => Some(data),
        _ => None,
    })
}

/// Where a message may carry the extension's fields: in its data parts, or in its metadata.
pub(super) fn payloads(message: &Message) -> impl Iterator<Item = &Value> {
    let metadata = message.metadata.iter().flatten().filter(|(key, _)| is_plan_mode(key));
    data_in(&message.parts).chain(metadata.map(|(_, value)| value))
}

pub(super) fn words_in(message: &Message) -> String {
    message.parts.iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n\n")
}

/// A text or a number as text, and anything else as nothing.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Protocol buffers make every number a float.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// The first of these fields that holds a text.
pub(super) fn first_text(object: &Value, fields: &[&str]) -> String {
    fields.iter().map(|field| text(&object[field])).find(|text| !text.is_empty()).unwrap_or_default()
}

pub(super) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Without a time zone, it is UTC. A cron line is not checked here.
pub(super) fn read_timing(object: &Value) -> Option<Timing> {
    let (zone, interval) = (object["timezone"].as_str().unwrap_or("UTC"), &object["interval"]);
    match object["scheduleType"].as_str() {
        Some("interval") => {
            let units = [("minute", 1.0), ("hour", 60.0), ("day", 1_440.0), ("week", 10_080.0)];
            let (_, minutes) =
                units.into_iter().find(|(unit, _)| text(&interval["unit"]).trim_end_matches('s') == *unit)?;
            Timing::every((interval["value"].as_f64()? * minutes) as u32, zone).ok()
        }
        Some("one_time") => {
            let at = object["oneTimeAt"].as_str()?;
            at.parse().map_or_else(|_| Timing::read(at, zone), |at| Timing::once(at, zone)).ok()
        }
        _ => Some(Timing { cron: object["cron"].as_str()?.into(), zone: zone.into(), once: None }),
    }
}

fn write_timing(Timing { cron, zone, once }: &Timing) -> Value {
    match once {
        Some(at) => json!({"scheduleType": "one_time", "oneTimeAt": at, "timezone": zone}),
        None => json!({"scheduleType": "cron", "cron": cron, "timezone": zone}),
    }
}

/// The object without the fields that say nothing.
fn tidy(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != "");
    }
    object
}

/// One object with the fields of both.
pub(super) fn joined(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}
