//! The connections that a person has signed.

use super::settings;
use crate::Result;
use crate::record::Db;
use crate::tools::connections::Connection;

pub(crate) const PREFIX: &str = "connection/";

/// In order of name.
pub(crate) fn load(conn: &Db) -> Result<Vec<Connection>> {
    settings::all(conn, PREFIX)
}
