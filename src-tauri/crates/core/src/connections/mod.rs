//! Named, configured ways out, and their secrets. Every change to one is signed.

mod check;
mod connection;
mod moving;
pub(crate) mod secrets;

pub use connection::{
    Connection, EmailSecurity, EmailService, HttpAuth, HttpService, McpService, McpTool, ModelApi,
    ModelService, PostgresService, SecretSource, Service, SqliteService, TemporalService,
};

pub use moving::KeyMove;

pub(crate) use check::{name as check_name, secret as check_secret};
pub(crate) use moving::Moving;

use crate::api::{Desk, Signer};
use crate::tools::probe::probe;
use crate::{Error, Result, settings};
use serde::Serialize;
use specta::Type;
use zeroize::Zeroizing;

const PREFIX: &str = "connection/";
const TESTED_PLUGIN: &str = "tested-plugin";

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

/// All that decides what runs when a plug-in starts.
fn start_of(connection: &Connection) -> Option<McpService> {
    let Service::Mcp(service) = &connection.service else { return None };
    Some(McpService { tools: Vec::new(), ..service.clone() })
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
        check::name(&connection.name, "a connection's").and(check::settings(&connection))?;
        // Settings that were tampered with must not stand in the way of good ones.
        let before = self.saved_connection(&connection.name).ok().flatten();
        let before = before.and_then(|before| before.secret);
        secrets::keep(&connection.name, before.as_ref(), &mut connection.secret, secret)?;
        self.store.write(|tx| {
            settings::put(tx, signer, &format!("{PREFIX}{}", connection.name), Some(&connection))
        })?;
        secrets::forget_unused(before.as_ref(), connection.secret.as_ref());
        Ok(())
    }

    pub fn remove_connection(&self, signer: &Signer, name: &str) -> Result<()> {
        let before = match self.connection(name) {
            Err(error) if error.code == "unknown_connection" => return Err(error),
            found => found.ok(),
        };
        self.store.write(|tx| settings::put(tx, signer, &format!("{PREFIX}{name}"), None::<&Connection>))?;
        secrets::forget_unused(before.and_then(|before| before.secret).as_ref(), None);
        Ok(())
    }

    /// Tries settings, saved or not, without any effect. `secret` stands in for the one in the keychain.
    ///
    /// A plug-in is started only as it was saved, and so signed. [`Desk::sign_and_test`] tries any other.
    pub fn test_connection(&self, connection: &Connection, secret: Option<&str>) -> Result<Tested> {
        check::settings(connection)?;
        if let Some(start) = start_of(connection)
            && self.saved_connection(&connection.name)?.as_ref().and_then(start_of) != Some(start)
        {
            let message = "Testing a plug-in runs its command, and nobody has signed this one.";
            return Err(Error::refused(
                "unsigned_plugin",
                message,
                "Test it again, and type your passphrase.",
            ));
        }
        self.try_connection(connection, secret)
    }

    /// Like [`Desk::test_connection`]. A plug-in's command is signed and recorded before it runs.
    pub fn sign_and_test(
        &self,
        signer: &Signer,
        connection: &Connection,
        secret: Option<&str>,
    ) -> Result<Tested> {
        check::settings(connection)?;
        if let Some(start) = start_of(connection) {
            self.store.write(|tx| settings::put(tx, signer, TESTED_PLUGIN, Some(&start)))?;
        }
        self.try_connection(connection, secret)
    }

    fn try_connection(&self, connection: &Connection, secret: Option<&str>) -> Result<Tested> {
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
