//! Signing in with OAuth 2. A connection that does is given a short-lived token in place of a password.

mod discovery;
mod flows;
mod grant;
mod providers;
mod redirect;

pub use flows::{Person, SignInPage};
pub use providers::SignIn;

pub(super) use discovery::challenged;
pub(crate) use discovery::issuer_of;
pub(crate) use grant::Keeper;
pub(crate) use providers::{GOOGLE, MICROSOFT};

use super::connections::Connection;
use super::net::Deadline;
use super::{Call, Cause, ToolError};
use grant::Grant;
use jiff::Timestamp;
use std::path::Path;
use zeroize::Zeroizing;

/// What a connection shows to its service.
#[derive(Clone, Copy)]
pub(crate) enum Pass<'a> {
    Nothing,
    Key(&'a str),
    Token(&'a str),
}

impl<'a> Pass<'a> {
    pub(super) fn text(self) -> Option<&'a str> {
        match self {
            Self::Nothing => None,
            Self::Key(text) | Self::Token(text) => Some(text),
        }
    }
}

/// A connection with all that it takes to use it.
#[derive(Clone, Copy)]
pub(crate) struct Account<'a> {
    pub connection: &'a Connection,
    /// Its password or key. If it signs in, the client's secret.
    pub secret: Option<&'a str>,
    pub data_folder: &'a Path,
    pub now: Timestamp,
}

impl Call<'_> {
    /// Does the work with the key or the token of the call's connection.
    pub(super) fn with_pass<T>(&self, work: impl Fn(Pass) -> Result<T, ToolError>) -> Result<T, ToolError> {
        let Some(connection) = self.connection else { return work(Pass::Nothing) };
        let (secret, data_folder, now) = (self.secret()?, self.data_folder, self.host.now());
        Account { connection, secret: secret.as_deref().map(String::as_str), data_folder, now }
            .with_pass(self.time_limit(), work)
    }
}

impl Account<'_> {
    /// A service that refuses a token has done nothing, so the work is done once more with a new one.
    pub(super) fn with_pass<T>(
        self,
        deadline: Deadline,
        work: impl Fn(Pass) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let Some(settings) = &self.connection.sign_in else {
            return work(self.secret.map_or(Pass::Nothing, Pass::Key));
        };
        let token = self.token(settings, None, deadline)?;
        let result = match work(Pass::Token(&token)) {
            Err(error) if error.cause == Some(Cause::KeyRefused) => {
                work(Pass::Token(&self.token(settings, Some(&token), deadline)?))
            }
            result => result,
        };
        match result {
            Err(ToolError { cause: Some(Cause::LacksScopes(scopes)), .. }) if !settings.as_application => {
                Err(self.ask_for_more(&scopes, deadline)?)
            }
            result => result,
        }
    }

    /// Has the person sign in, or signs in as the application.
    pub(crate) fn sign_in(self, person: &Person) -> Result<(), ToolError> {
        let settings = self.connection.sign_in.as_ref().ok_or_else(|| {
            let message = format!("The connection {} does not sign in.", self.connection.name);
            ToolError::not_done(message, "Change how it proves who it is, in its settings.")
        })?;
        let keeper = self.keeper();
        let earlier = keeper.load()?.map(|grant| grant.scopes).unwrap_or_default();
        keeper.hold(flows::begin(self, settings, &earlier, person)?);
        Ok(())
    }

    fn keeper(&self) -> Keeper<'_> {
        Keeper::of(self.connection, self.data_folder)
    }

    fn token(
        self,
        settings: &SignIn,
        refused: Option<&str>,
        deadline: Deadline,
    ) -> Result<Zeroizing<String>, ToolError> {
        let keeper = self.keeper();
        let usable = |grant: &Grant| grant.token_at(self.now).filter(|token| Some(token.as_str()) != refused);
        if let Some(token) = keeper.load()?.as_ref().and_then(usable) {
            return Ok(token);
        }
        // A provider may take a refresh token only once, and end the whole sign-in if it comes twice.
        let _turn = keeper.lock(deadline)?;
        let grant = keeper.load()?;
        if let Some(token) = grant.as_ref().and_then(usable) {
            return Ok(token);
        }
        let renewed = match grant {
            _ if settings.as_application => flows::as_application(self, settings)?,
            Some(grant) => flows::refresh(self, grant)?,
            None => return Err(self.signed_out(format!("Nobody has signed in to {}.", self.connection.name))),
        };
        let token = renewed.token();
        keeper.replace(renewed)?;
        Ok(token)
    }

    /// Notes the scopes for the next sign-in, and gives the error that asks for one.
    fn ask_for_more(self, scopes: &str, deadline: Deadline) -> Result<ToolError, ToolError> {
        let keeper = self.keeper();
        let _turn = keeper.lock(deadline)?;
        if let Some(grant) = keeper.load()? {
            keeper.replace(Grant { scopes: providers::joined([&grant.scopes, scopes]), ..grant })?;
        }
        Ok(self.signed_out(format!("{} needs a further permission for this.", self.connection.name)))
    }

    fn signed_out(self, message: String) -> ToolError {
        let hint = match self.connection.sign_in.as_ref().is_some_and(|it| it.as_application) {
            true => "Nothing was sent. Check its client id and secret, which may have expired.",
            false => "Nothing was sent. Sign in to it.",
        };
        ToolError::not_done(message, hint).because(Cause::SignedOut(self.connection.name.as_str().into()))
    }
}
