//! Named, configured ways out, and their secrets. Every change to one is signed.

mod check;
mod connection;
pub(crate) mod secrets;

pub use connection::{
    Connection, EmailSecurity, EmailService, HttpAuth, HttpService, McpService, McpTool, ModelApi,
    ModelService, PostgresService, SecretSource, Service, SqliteService, TemporalService,
};

use crate::api::{Desk, Signer};
use crate::tools::probe::probe;
use crate::{Error, Result, settings};
use serde::Serialize;
use specta::Type;
use zeroize::Zeroizing;

const PREFIX: &str = "connection/";

/// What a successful test of a connection found.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Tested {
    pub message: String,
    /// What a plug-in offers now. A tool that has not changed keeps its class.
    pub tools: Vec<McpTool>,
}

pub(crate) fn load(conn: &rusqlite::Connection) -> Result<Vec<Connection>> {
    settings::all(conn, PREFIX)
}

fn keychain_entry(connection: &Connection) -> Option<&str> {
    match &connection.secret {
        Some(SecretSource::Keychain { entry }) => Some(entry),
        _ => None,
    }
}

fn enter_secret() -> Error {
    Error::bad_input("missing_secret", "The connection has no password or key yet.", "Enter it.")
}

impl Desk {
    /// In order of name.
    pub fn connections(&self) -> Result<Vec<Connection>> {
        self.store.read(load)
    }

    pub fn connection(&self, name: &str) -> Result<Connection> {
        self.saved_connection(name)?.ok_or_else(|| {
            let hint = "Look at the list of connections for its name.";
            Error::bad_input("unknown_connection", format!("There is no connection called “{name}”."), hint)
        })
    }

    /// Adds the connection, or replaces the one with its name. Approvals that relied on other settings lapse.
    ///
    /// `secret` goes to the keychain, if that is where the connection keeps it. `None` leaves the one there.
    pub fn save_connection(
        &self,
        signer: &Signer,
        mut connection: Connection,
        secret: Option<&str>,
    ) -> Result<()> {
        check::name(&connection.name).and(check::settings(&connection))?;
        // Settings that were tampered with must not stand in the way of good ones.
        let before = self.saved_connection(&connection.name).ok().flatten();
        let old_entry = before.as_ref().and_then(keychain_entry);
        if let Some(SecretSource::Keychain { entry }) = &mut connection.secret {
            *entry = old_entry.map_or_else(|| new_entry(&connection.name), |old| Ok(old.into()))?;
            match secret.filter(|secret| !secret.is_empty()) {
                Some(secret) => secrets::keep_in_keychain(entry, secret)?,
                None if old_entry.is_none() => return Err(enter_secret()),
                None => {}
            }
        }
        self.store.write(|tx| {
            settings::put(tx, signer, &format!("{PREFIX}{}", connection.name), Some(&connection))
        })?;
        old_entry
            .filter(|_| keychain_entry(&connection).is_none())
            .into_iter()
            .for_each(secrets::remove_from_keychain);
        Ok(())
    }

    pub fn remove_connection(&self, signer: &Signer, name: &str) -> Result<()> {
        let before = match self.connection(name) {
            Err(error) if error.code == "unknown_connection" => return Err(error),
            found => found.ok(),
        };
        self.store.write(|tx| settings::put(tx, signer, &format!("{PREFIX}{name}"), None::<&Connection>))?;
        before.as_ref().and_then(keychain_entry).into_iter().for_each(secrets::remove_from_keychain);
        Ok(())
    }

    /// Tries settings, saved or not, without any effect. `secret` stands in for the one in the keychain.
    pub fn test_connection(&self, connection: &Connection, secret: Option<&str>) -> Result<Tested> {
        check::settings(connection)?;
        secrets::watch(&self.connections()?);
        let secret = match (&connection.secret, secret.filter(|secret| !secret.is_empty())) {
            (None, _) => None,
            (Some(SecretSource::Keychain { .. }), Some(typed)) => {
                secrets::learn(typed);
                Some(Zeroizing::new(typed.to_owned()))
            }
            // Without a signature, a saved secret goes only where it went before.
            (Some(SecretSource::Keychain { .. }), None) => {
                let saved = self.saved_connection(&connection.name)?;
                let unmoved = saved.filter(|saved| saved.service.address() == connection.service.address());
                Some(secrets::reveal(&unmoved.and_then(|saved| saved.secret).ok_or_else(enter_secret)?)?)
            }
            (Some(source), _) => Some(secrets::reveal(source)?),
        };
        probe(&connection.service, secret.as_deref().map(String::as_str), &self.home)
    }

    fn saved_connection(&self, name: &str) -> Result<Option<Connection>> {
        self.store.read(|conn| settings::get(conn, &format!("{PREFIX}{name}")))
    }
}

/// Two data folders on one computer may each have a connection of this name.
fn new_entry(name: &str) -> Result<String> {
    let unique = getrandom::u64().map_err(|cause| {
        Error::failed("no_randomness", format!("The system gave no random number: {cause}."), "Try again.")
    })?;
    Ok(format!("{name} ({unique:016x})"))
}
