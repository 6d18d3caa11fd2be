//! Inputs and outputs on their way into the record and back.

use super::{Db, Store, Tx, artifacts};
use crate::Result;
use countersign_model::run::Stored;
use serde_json::Value;

/// A larger value becomes an artifact, so that reading a run stays quick.
pub(crate) const INLINE_BYTES: usize = 16 * 1024;
/// JSON readers refuse nesting deeper than 128, and the record adds a few levels of its own.
const INLINE_DEPTH: usize = 100;

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Whether the record can hold the value and read it back.
pub(crate) fn is_storable(value: &Value) -> bool {
    depth(value) <= INLINE_DEPTH
}

pub(crate) fn put(tx: &Tx, value: &Value) -> Result<Stored> {
    let json = serde_json::to_vec(value)?;
    if json.len() <= INLINE_BYTES {
        return Ok(Stored::Value(value.clone()));
    }
    Ok(Stored::Artifact { name: artifacts::put(tx, &json)?, bytes: json.len() as u64 })
}

pub(crate) fn get(store: &Store, stored: &Stored) -> Result<Value> {
    match stored {
        Stored::Value(value) => Ok(value.clone()),
        Stored::Artifact { .. } => store.read(|conn| read(conn, stored)),
    }
}

/// The same, inside a transaction.
pub(crate) fn read(conn: &Db, stored: &Stored) -> Result<Value> {
    match stored {
        Stored::Value(value) => Ok(value.clone()),
        Stored::Artifact { name, .. } => Ok(serde_json::from_slice(&artifacts::get(conn, name)?)?),
    }
}

/// A value as a person reads it: text without its quotes.
pub(crate) fn in_words(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
