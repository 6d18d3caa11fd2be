//! Inputs and outputs on their way into the record and back.

use super::{Db, Store, Tx, artifacts, tables};
use crate::Result;
use countersign_model::run::Stored;
use countersign_model::table::Tabled;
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

pub(crate) fn put_tabled(tx: &Tx, value: &Tabled) -> Result<Stored> {
    if value.tables.is_empty() { put(tx, &value.json) } else { tables::put(tx, value).map(Stored::Tables) }
}

/// All of the value, with each table as the list of its rows.
pub(crate) fn get(store: &Store, stored: &Stored) -> Result<Value> {
    open(store, stored).map(Tabled::into_json)
}

/// The value with its large tables beside it, which are read only once.
pub(crate) fn open(store: &Store, stored: &Stored) -> Result<Tabled> {
    match stored {
        Stored::Value(value) => Ok(value.clone().into()),
        Stored::Tables(stored) if let Some(value) = stored.at_hand.get() => Ok(value.clone()),
        _ => store.read(|conn| read(conn, stored)),
    }
}

/// The same, inside a transaction.
pub(crate) fn read(conn: &Db, stored: &Stored) -> Result<Tabled> {
    let Stored::Tables(stored) = stored else { return outline(conn, stored).map(Tabled::from) };
    let value = stored.at_hand.get().cloned().map_or_else(|| tables::read(conn, &stored.name), Ok)?;
    Ok(stored.at_hand.get_or_init(|| value).clone())
}

/// The value as a signature binds it, with a reference for each large table. That costs the same at any size.
pub(crate) fn outline(conn: &Db, stored: &Stored) -> Result<Value> {
    match stored {
        Stored::Value(value) => Ok(value.clone()),
        Stored::Artifact { name, .. } => Ok(serde_json::from_slice(&artifacts::get(conn, name)?)?),
        Stored::Tables(stored) => match stored.at_hand.get() {
            Some(value) => Ok(Value::clone(&value.json)),
            None => tables::outline(conn, &stored.name),
        },
    }
}

/// The same, outside a transaction.
pub(crate) fn get_outline(store: &Store, stored: &Stored) -> Result<Value> {
    match stored {
        Stored::Value(value) => Ok(value.clone()),
        _ => store.read(|conn| outline(conn, stored)),
    }
}

/// A value as a person reads it: text without its quotes.
pub(crate) fn in_words(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
