//! Whether the server is on, and whose tokens it takes. A change is signed, and only a token's hash is kept.

use crate::api::AgentDesk;
use crate::api::{Desk, Signer};
use crate::connections::{self, secrets};
use crate::{Error, Result, settings, store};
use countersign_model::digest::sha256;
use serde::{Deserialize, Serialize};
use specta::Type;
use zeroize::Zeroizing;

const SHORTEST_HIDDEN: usize = 16;
const SERVER: &str = "a2a-server";
const CLIENT: &str = "a2a-client/";

/// Whoever holds one token. Its tasks are its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    /// The hash of its token.
    pub(super) id: String,
    pub(super) name: String,
}

impl Client {
    pub fn new(name: &str, token: &str) -> Self {
        // Hiding a short token would also change ordinary words in a run's outputs.
        if token.len() >= SHORTEST_HIDDEN {
            secrets::learn(token);
        }
        Self { id: hash(token), name: name.into() }
    }

    pub fn new_token() -> Result<Zeroizing<String>> {
        Ok(Zeroizing::new(format!("cs_{}", hex::encode(store::random::<24>()?))))
    }

    /// Hashes are compared, so the time that it takes tells nothing about the token.
    pub fn has_token(&self, token: &str) -> bool {
        self.id == hash(token)
    }

    pub fn id(&self) -> &str {
        &self.id
    }
}

fn hash(token: &str) -> String {
    sha256(&[b"countersign a2a token\n", token.as_bytes()])
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Serving {
    /// The port that the window serves on, when that is switched on.
    pub port: Option<u16>,
    /// The names of those who have a token.
    pub clients: Vec<String>,
}

impl Desk {
    pub fn serving(&self) -> Result<Serving> {
        self.store.read(|conn| {
            let clients =
                settings::all::<Client>(conn, CLIENT)?.into_iter().map(|client| client.name).collect();
            Ok(Serving { port: settings::get(conn, SERVER)?, clients })
        })
    }

    /// `None` switches it off.
    pub fn set_serving(&self, signer: &Signer, port: Option<u16>) -> Result<()> {
        if port == Some(0) {
            return Err(Error::bad_input("bad_port", "0 is not a port.", "Choose one from 1024 to 65535."));
        }
        self.store.write(|tx| settings::put(tx, signer, SERVER, port.as_ref()))
    }

    /// Gives the new client's token, which cannot be shown again.
    pub fn add_client(&self, signer: &Signer, name: &str) -> Result<Zeroizing<String>> {
        connections::check_name(name, "a client's")?;
        let (token, key) = (Client::new_token()?, format!("{CLIENT}{name}"));
        self.store.write(|tx| match settings::get::<Client>(tx, &key)? {
            None => settings::put(tx, signer, &key, Some(&Client::new(name, &token))),
            Some(_) => Err(Error::bad_input(
                "client_exists",
                format!("“{name}” has a token already."),
                "Choose another name, or revoke that token first.",
            )),
        })?;
        Ok(token)
    }

    /// Its token stops working at once, and its unfinished tasks are cancelled.
    pub fn remove_client(&self, signer: &Signer, name: &str) -> Result<()> {
        let key = format!("{CLIENT}{name}");
        let open = self.store.write(|tx| {
            let client = settings::get::<Client>(tx, &key)?.ok_or_else(|| {
                let hint = "List them with `countersign client list`.";
                Error::bad_input("unknown_client", format!("There is no client called “{name}”."), hint)
            })?;
            settings::put(tx, signer, &key, None::<&Client>)?;
            super::task::ids(tx, "SELECT id FROM tasks WHERE open AND client = ?1", [client.id])
        })?;
        open.iter().try_for_each(|task| self.cancel_task(task))
    }
}

impl AgentDesk {
    /// The client that a person gave this token to.
    pub fn client_with(&self, token: &str) -> Result<Option<Client>> {
        let clients = self.desk.store.read(|conn| settings::all::<Client>(conn, CLIENT))?;
        Ok(clients.into_iter().find(|client| client.has_token(token)))
    }
}
