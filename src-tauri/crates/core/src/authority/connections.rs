//! The connections that a person has signed.

use super::settings;
use crate::Result;
use crate::record::{Db, events, streams};
use crate::tools::connections::Connection;

pub(crate) const PREFIX: &str = "connection/";

/// In order of name.
pub(crate) fn load(conn: &Db) -> Result<Vec<Connection>> {
    settings::all(conn, PREFIX)
}

/// It is another after any change to a connection, and empty while there has been none.
pub(crate) fn mark(conn: &Db) -> Result<String> {
    events::hash_at(conn, streams::last_before(conn, &format!("{}{PREFIX}", settings::PREFIX), i64::MAX)?)
}
