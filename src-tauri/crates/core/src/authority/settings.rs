//! Settings that decide what can run, such as working folders and connections. Each change is signed.

use super::people::{Roster, Signer};
use crate::record::{Db, Tx, events, streams};
use crate::{Error, Result};
use countersign_model::id::PlanId;
use countersign_model::signed::{Signed, Subject};
use serde::{Serialize, de::DeserializeOwned};
use std::path::PathBuf;

pub(crate) const PREFIX: &str = "setting:";
pub(crate) const FOLDER: &str = "folder";

/// Stores the value under the key. `None` removes it.
pub(crate) fn put(tx: &Tx, signer: &Signer, key: &str, value: Option<&impl Serialize>) -> Result<()> {
    let signed = signer.sign(Subject::Setting { key: key.into(), value: serde_json::to_value(value)? })?;
    events::append(tx, &format!("{PREFIX}{key}"), &signed).map(drop)
}

pub(crate) fn get<T: DeserializeOwned>(conn: &Db, key: &str) -> Result<Option<T>> {
    let last = events::read::<Signed>(conn, &format!("{PREFIX}{key}"), 0)?.pop();
    last.map_or(Ok(None), |last| value_of(conn, key, &last.event))
}

/// Every value that the key has had, oldest first.
pub(crate) fn history<T: DeserializeOwned>(conn: &Db, key: &str) -> Result<Vec<T>> {
    let changes = events::read::<Signed>(conn, &format!("{PREFIX}{key}"), 0)?;
    changes.iter().filter_map(|change| value_of(conn, key, &change.event).transpose()).collect()
}

fn value_of<T: DeserializeOwned>(conn: &Db, key: &str, change: &Signed) -> Result<Option<T>> {
    let what = format!("The setting “{key}”");
    match Roster::load(conn)?.check(change, &what)?.subject {
        Subject::Setting { key: signed, value } if signed == key => Ok(serde_json::from_value(value)?),
        _ => Err(Error::altered(what)),
    }
}

/// The values of all keys that start with `prefix`, by key.
pub(crate) fn all<T: DeserializeOwned>(conn: &Db, prefix: &str) -> Result<Vec<T>> {
    let names: Vec<String> = streams::under(conn, &format!("{PREFIX}{prefix}"))?;
    names.iter().filter_map(|name| get(conn, &format!("{prefix}{name}")).transpose()).collect()
}

pub(crate) fn plan_folder_key(plan: &PlanId) -> String {
    format!("{FOLDER}/{plan}")
}

/// The plan's own working folder, or else everyone's.
pub(crate) fn folder_of(conn: &Db, plan: &PlanId) -> Result<Option<PathBuf>> {
    get(conn, &plan_folder_key(plan))?.map_or_else(|| get(conn, FOLDER), |own| Ok(Some(own)))
}
