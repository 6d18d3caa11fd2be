//! The shapes that a model must answer in. They are small and bounded, so that a small model can fill them.

use countersign_model::words::one_line;
use serde_json::{Map, Value, json};

pub(in crate::features::planner) fn text(longest: usize) -> Value {
    json!({ "type": "string", "maxLength": longest })
}

pub(super) fn words(longest: usize) -> Value {
    json!({ "type": "string", "minLength": 3, "maxLength": longest })
}

pub(in crate::features::planner) fn choice<'a>(options: impl IntoIterator<Item = &'a str>) -> Value {
    json!({ "type": "string", "enum": options.into_iter().collect::<Value>() })
}

pub(in crate::features::planner) fn list(item: Value, least: usize, most: usize) -> Value {
    json!({ "type": "array", "items": item, "minItems": least, "maxItems": most })
}

pub(in crate::features::planner) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = fields.into_iter().map(|(key, field)| (key.into(), field)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// Removes the bounds, for a provider that refuses them. The draft is checked all the same.
pub(super) fn unbound(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    for bound in ["minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum"] {
        fields.shift_remove(bound);
    }
    for (keyword, inner) in fields {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(named)) => named.values_mut().for_each(unbound),
            ("anyOf", Value::Array(listed)) => listed.iter_mut().for_each(unbound),
            ("items", item) => unbound(item),
            _ => {}
        }
    }
}

/// A text of the answer, on one line.
pub(in crate::features::planner) fn line(value: &Value) -> String {
    one_line(value.as_str().unwrap_or_default())
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(in crate::features::planner) fn texts(value: &Value) -> Vec<String> {
    items(value).iter().map(line).filter(|text| !text.is_empty()).collect()
}
