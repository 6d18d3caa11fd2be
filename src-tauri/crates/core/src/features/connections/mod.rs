//! Saving, removing and testing connections. Every change to one is signed.

mod moving;

pub use moving::KeyMove;

pub(crate) use moving::Moving;

use crate::authority::connections::{PREFIX, load};
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::home::handle;
use crate::tools::connections::{Connection, SecretSource, Tested, check, secrets};
use crate::tools::probe::probe;
use crate::{Code, Error, Result};
use zeroize::Zeroizing;

handle! {
    /// Saving and testing connections.
    Connections
}

const TESTED_PLUGIN: &str = "tested-plugin";

impl Connections {
    /// In order of name.
    pub fn list(&self) -> Result<Vec<Connection>> {
        self.store.read(load)
    }

    pub fn get(&self, name: &str) -> Result<Connection> {
        self.saved_connection(name)?.ok_or_else(|| {
            let hint = "Look at the list of connections for its name.";
            Error::bad_input(
                Code::UnknownConnection,
                format!("There is no connection called “{name}”."),
                hint,
            )
        })
    }

    /// Adds the connection, or replaces the one with its name. Approvals that relied on other settings lapse.
    ///
    /// `secret` goes to the keychain, if that is where the connection keeps it. `None` leaves the one there.
    pub fn save(&self, signer: &Signer, mut connection: Connection, secret: Option<&str>) -> Result<()> {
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

    pub fn remove(&self, signer: &Signer, name: &str) -> Result<()> {
        let before = match self.get(name) {
            Err(error) if error.is(Code::UnknownConnection) => return Err(error),
            found => found.ok(),
        };
        self.store.write(|tx| settings::put(tx, signer, &format!("{PREFIX}{name}"), None::<&Connection>))?;
        secrets::forget_unused(before.and_then(|before| before.secret).as_ref(), None);
        Ok(())
    }

    /// Tries settings, saved or not, without any effect. `secret` stands in for the one in the keychain.
    ///
    /// A plug-in is started only as it was saved, and so signed. [`Connections::sign_and_test`] tries any other.
    pub fn test(&self, connection: &Connection, secret: Option<&str>) -> Result<Tested> {
        check::settings(connection)?;
        if let Some(start) = connection.service.program()
            && self.saved_connection(&connection.name)?.and_then(|saved| saved.service.program())
                != Some(start)
        {
            let message = "Testing a plug-in runs its command, and nobody has signed this one.";
            return Err(Error::refused(
                Code::UnsignedPlugin,
                message,
                "Test it again, and type your passphrase.",
            ));
        }
        self.try_connection(connection, secret)
    }

    /// Like [`Connections::test`]. A plug-in's command is signed and recorded before it runs.
    pub fn sign_and_test(
        &self,
        signer: &Signer,
        connection: &Connection,
        secret: Option<&str>,
    ) -> Result<Tested> {
        check::settings(connection)?;
        if let Some(start) = connection.service.program() {
            self.store.write(|tx| settings::put(tx, signer, TESTED_PLUGIN, Some(&start)))?;
        }
        self.try_connection(connection, secret)
    }

    fn try_connection(&self, connection: &Connection, secret: Option<&str>) -> Result<Tested> {
        secrets::watch(&self.list()?);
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
                Some(secrets::reveal(
                    &unmoved.and_then(|saved| saved.secret).ok_or_else(secrets::enter_secret)?,
                )?)
            }
            (Some(source), _) => Some(secrets::reveal(source)?),
        };
        probe(&connection.service, secret.as_deref().map(String::as_str), &self.data_folder)
    }

    fn saved_connection(&self, name: &str) -> Result<Option<Connection>> {
        self.store.read(|conn| settings::get(conn, &format!("{PREFIX}{name}")))
    }
}
