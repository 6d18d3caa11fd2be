//! Saving, removing and testing connections. Every change to one is signed.

mod moving;
mod waiting;

pub use moving::KeyMove;

pub(crate) use moving::Moving;

use crate::authority::connections::{PREFIX, load};
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::home::handle;
use crate::tools::ToolError;
use crate::tools::connections::{Connection, Person, SecretSource, Tested, check, secrets};
use crate::tools::probe::probe;
use crate::tools::sign_in::Keeper;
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
        let old_secret = before.as_ref().and_then(|before| before.secret.as_ref());
        secrets::keep(&connection.name, old_secret, &mut connection.secret, secret)?;
        self.keeper(&connection).keep().map_err(|error| error.into_error(Code::NoKeychain))?;
        self.store.write(|tx| {
            settings::put(tx, signer, &format!("{PREFIX}{}", connection.name), Some(&connection))?;
            connection.sign_in.iter().try_for_each(|_| waiting::note_sign_in(tx, signer, &connection.name))
        })?;
        before.iter().for_each(|before| self.forget(before, Some(&connection)));
        Ok(())
    }

    pub fn remove(&self, signer: &Signer, name: &str) -> Result<()> {
        let before = match self.get(name) {
            Err(error) if error.is(Code::UnknownConnection) => return Err(error),
            found => found.ok(),
        };
        self.store.write(|tx| settings::put(tx, signer, &format!("{PREFIX}{name}"), None::<&Connection>))?;
        before.iter().for_each(|before| self.forget(before, None));
        Ok(())
    }

    /// The connection with the settings that follow from its others, such as the address in an API's description.
    pub fn complete(&self, connection: Connection) -> Result<Connection> {
        connection.completed().map_err(|error| error.into_error(Code::ConnectionFailed))
    }

    /// Has a person sign in with their browser, which takes minutes. Runs that wait for it can then go on.
    ///
    /// For settings that are not saved yet, the sign-in is kept once they are.
    pub fn sign_in(
        &self,
        signer: &Signer,
        connection: &Connection,
        secret: Option<&str>,
        person: &Person,
    ) -> Result<()> {
        check::settings(connection)?;
        let secret = self.secret_of(connection, secret)?;
        let failed = |error: ToolError| error.into_error(Code::ConnectionFailed);
        self.account(connection, secret.as_deref().map(String::as_str)).sign_in(person).map_err(failed)?;
        let keeper = self.keeper(connection);
        if self.saved_connection(&connection.name)?.is_some_and(|saved| self.keeper(&saved) == keeper) {
            keeper.keep().map_err(failed)?;
            self.store.write(|tx| waiting::note_sign_in(tx, signer, &connection.name))?;
        }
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
        let secret = self.secret_of(connection, secret)?;
        probe(self.account(connection, secret.as_deref().map(String::as_str)))
    }

    fn secret_of(&self, connection: &Connection, typed: Option<&str>) -> Result<Option<Zeroizing<String>>> {
        secrets::watch(&self.list()?);
        Ok(match (&connection.secret, typed.filter(|secret| !secret.is_empty())) {
            (None, _) => None,
            (Some(SecretSource::Keychain { .. }), Some(typed)) => {
                secrets::learn(typed);
                Some(Zeroizing::new(typed.to_owned()))
            }
            // Without a signature, a saved secret goes only where it went before.
            (Some(SecretSource::Keychain { .. }), None) => {
                let way = |it: &Connection| {
                    let provider = it.sign_in.as_ref().map(|it| (it.provider.clone(), it.token_url.clone()));
                    (it.service.address(), provider)
                };
                let unmoved =
                    self.saved_connection(&connection.name)?.filter(|it| way(it) == way(connection));
                Some(secrets::reveal(&unmoved.and_then(|it| it.secret).ok_or_else(secrets::enter_secret)?)?)
            }
            (Some(source), _) => Some(secrets::reveal(source)?),
        })
    }

    fn keeper(&self, connection: &Connection) -> Keeper<'_> {
        Keeper::of(connection, &self.data_folder)
    }

    /// Removes the secret and the sign-in that are no longer used.
    fn forget(&self, before: &Connection, now: Option<&Connection>) {
        secrets::forget_unused(before.secret.as_ref(), now.and_then(|now| now.secret.as_ref()));
        if now.is_none_or(|now| self.keeper(now) != self.keeper(before)) {
            self.keeper(before).forget();
        }
    }

    fn saved_connection(&self, name: &str) -> Result<Option<Connection>> {
        self.store.read(|conn| settings::get(conn, &format!("{PREFIX}{name}")))
    }
}
