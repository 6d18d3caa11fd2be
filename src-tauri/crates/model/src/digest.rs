//! SHA-256 digests and canonical JSON (RFC 8785).

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The SHA-256 of the parts, one after another, in hexadecimal.
pub fn sha256(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    parts.iter().for_each(|part| hasher.update(part));
    hex::encode(hasher.finalize())
}

pub fn canonical(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json_canonicalizer::to_string(value)
}

/// A digest that ignores the order of keys and an amount's places. Unlike canonical JSON, it keeps large integers apart.
pub fn of_value(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    drop_places(&mut sorted);
    sha256(&[sorted.to_string().as_bytes()])
}

/// Writes 1200.50 as 1200.5, and 7.00 as 7. A lone `.0` stays, as it does in stored digests.
pub fn drop_places(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let text = number.as_str();
            if text.contains('.')
                && !text.contains(['e', 'E'])
                && text.ends_with('0')
                && !text.ends_with(".0")
            {
                *number = text
                    .trim_end_matches('0')
                    .trim_end_matches('.')
                    .parse()
                    .unwrap_or_else(|_| number.clone());
            }
        }
        Value::Array(items) => items.iter_mut().for_each(drop_places),
        Value::Object(fields) => fields.values_mut().for_each(drop_places),
        _ => {}
    }
}

/// Whether every number in the value survives canonical JSON and JavaScript, which know only doubles.
pub(crate) fn is_exact(value: &Value) -> bool {
    const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|n| n.abs() <= LARGEST_EXACT),
        Value::Array(items) => items.iter().all(is_exact),
        Value::Object(fields) => fields.values().all(is_exact),
        _ => true,
    }
}
