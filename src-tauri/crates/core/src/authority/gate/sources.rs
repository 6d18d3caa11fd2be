//! Whether a read gave the same data as when it was signed.

use crate::tools::hiding;
use countersign_model::digest::of_value;
use serde_json::Value;

/// How a table spells its cells is no part of its data.
pub(crate) fn without_spelling(output: &Value) -> Value {
    let mut data = output.clone();
    if let Some(fields) = data.as_object_mut().filter(|fields| fields.contains_key("notes")) {
        fields.shift_remove("spelling");
    }
    data
}

/// Tells whether a read gave the same data again. A reply's headers hold the time of day, so they do not count.
pub(crate) fn digest(output: &Value) -> String {
    let mut data = without_spelling(output);
    if let Some(fields) = data.as_object_mut().filter(|fields| fields.contains_key("status")) {
        fields.remove("headers");
    }
    // Nor does which of a run's secrets a stand-in is for.
    let text = data.to_string();
    let plain = hiding::has_stand_in(&text).then(|| serde_json::from_str(&hiding::unnumbered(&text)).ok());
    of_value(&plain.flatten().unwrap_or(data))
}
