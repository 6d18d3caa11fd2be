//! Values with large tables in them. Each table is an artifact of its own, which every step that has it shares.

use super::{Db, Tx, artifacts};
use crate::{Error, Result};
use countersign_model::run::StoredTables;
use countersign_model::table::{Table, Tabled};
use serde_json::Value;
use std::sync::{Arc, OnceLock};

/// The artifact for the rest of the value: its JSON, and the pointer and the hash of each table.
type Frame = (Value, Vec<(String, String)>);

pub(super) fn put(tx: &Tx, value: &Tabled) -> Result<StoredTables> {
    let places: Vec<(&str, &str)> = value.tables.iter().map(|(at, table)| (&**at, table.hash())).collect();
    for (_, table) in &value.tables {
        if !artifacts::exists(tx, table.hash())? {
            artifacts::put_named(tx, table.hash(), &table.to_bytes())?;
        }
    }
    let frame = serde_json::to_vec(&(&*value.json, &places))?;
    let bytes = frame.len() + value.tables.iter().map(|(_, table)| table.size_as_json()).sum::<usize>();
    Ok(StoredTables {
        name: artifacts::put(tx, &frame)?,
        bytes: bytes as u64,
        tables: places.into_iter().map(|(_, hash)| hash.into()).collect(),
        at_hand: Arc::new(OnceLock::from(value.clone())),
    })
}

fn frame(conn: &Db, name: &str) -> Result<Frame> {
    Ok(serde_json::from_slice(&artifacts::get(conn, name)?)?)
}

pub(crate) fn read(conn: &Db, name: &str) -> Result<Tabled> {
    let (json, places) = frame(conn, name)?;
    let table = |(pointer, hash): (String, String)| {
        let table = Table::from_bytes(&artifacts::get(conn, &hash)?);
        Ok((pointer, table.ok_or_else(|| Error::altered(format!("Artifact {hash}")))?))
    };
    Ok(Tabled { json: Arc::new(json), tables: places.into_iter().map(table).collect::<Result<_>>()? })
}

/// The value with references in place of its tables, which are not read.
pub(super) fn outline(conn: &Db, name: &str) -> Result<Value> {
    Ok(frame(conn, name)?.0)
}
