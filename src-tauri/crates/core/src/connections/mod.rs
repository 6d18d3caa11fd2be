//! Named, configured ways out, and their secrets.

mod connection;
pub(crate) mod secrets;

pub use connection::{Connection, HttpAuth, HttpService, SecretSource, Service};

pub(crate) fn load(_conn: &rusqlite::Connection) -> crate::Result<Vec<Connection>> {
    Ok(Vec::new())
}
