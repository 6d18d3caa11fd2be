//! The options for a connection that signs in, and the sign-in itself.

use clap::{Args, ValueEnum};
use countersign_core::Result;
use countersign_core::api::{Desk, Signer};
use countersign_core::connections::{Connection, Person, SignIn, SignInPage};
use countersign_model::visible::reveal;
use std::io::{self, IsTerminal};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Flow {
    /// A person signs in with this computer's browser
    Browser,
    /// A person signs in on another device, with a code
    Device,
    /// No person: the client's id and secret alone
    ClientCredentials,
}

#[derive(Args)]
#[command(next_help_heading = "Signing in with OAuth 2, where the secret is the client's")]
pub struct Options {
    /// Sign in, instead of sending a password or key
    #[arg(long, global = true, value_name = "HOW")]
    pub sign_in: Option<Flow>,
    /// google, microsoft, or another provider's address; a hosted MCP server names its own
    #[arg(long, global = true, value_name = "WHO")]
    provider: Option<String>,
    /// The id under which your organisation has registered Countersign there
    #[arg(long, global = true, value_name = "ID")]
    client_id: Option<String>,
    /// What to ask for, with spaces between
    #[arg(long, global = true)]
    scopes: Option<String>,
    /// Microsoft's id or domain for your organisation [default: the sender's domain]
    #[arg(long, global = true)]
    tenant: Option<String>,
    /// Where people sign in, if the provider does not publish it
    #[arg(long, global = true, value_name = "URL")]
    authorize_url: Option<String>,
    /// Where tokens come from, if the provider does not publish it
    #[arg(long, global = true, value_name = "URL")]
    token_url: Option<String>,
    /// The port that the browser comes back to, if the provider needs a fixed one
    #[arg(long, global = true, value_name = "PORT")]
    redirect_port: Option<u16>,
    /// Keep the tokens encrypted in the data folder, on a computer without a keychain
    #[arg(long, global = true)]
    no_keychain: bool,
}

impl Options {
    /// Any of the options asks for a sign-in.
    pub fn settings(self) -> Option<SignIn> {
        let provider = self.provider.unwrap_or_default();
        let settings = SignIn {
            as_application: self.sign_in == Some(Flow::ClientCredentials),
            provider: if provider.contains('/') { provider } else { provider.to_lowercase() },
            client_id: self.client_id.unwrap_or_default(),
            scopes: self.scopes.unwrap_or_default(),
            tenant: self.tenant.unwrap_or_default(),
            authorize_url: self.authorize_url.unwrap_or_default(),
            token_url: self.token_url.unwrap_or_default(),
            redirect_port: self.redirect_port,
            without_keychain: self.no_keychain,
        };
        (self.sign_in.is_some() || settings != SignIn::default()).then_some(settings)
    }
}

pub fn now(
    desk: &Desk,
    signer: &Signer,
    connection: &Connection,
    secret: Option<&str>,
    is_elsewhere: bool,
) -> Result<()> {
    let show = |SignInPage { address, code, .. }| match code {
        Some(code) => eprintln!("On any device, open {} and enter {}", reveal(&address), reveal(&code)),
        None => {
            eprintln!("Sign in with your browser: {address}");
            if io::stderr().is_terminal() {
                // The address is on show if no browser opens.
                drop(open::that_detached(address));
            }
        }
    };
    desk.connections().sign_in(
        signer,
        connection,
        secret,
        &Person { is_elsewhere, show: &show, is_cancelled: &|| false },
    )
}
