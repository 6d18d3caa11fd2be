//! Whether the server is on, and whose tokens it takes. A change is signed, and only a token's hash is kept.

mod reads;

pub use reads::Reads;
pub(crate) use reads::Sight;

use crate::authority::people::Signer;
use crate::authority::settings;
use crate::features::connections::Connections;
use crate::features::installation::Installation;
use crate::home::handle;
use crate::record::{self, Tx};
use crate::tools::connections::{check, secrets};
use crate::tools::is_inside;
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use reads::WHOLE_FOLDER;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use zeroize::Zeroizing;

handle! {
    /// The agents that may send tasks here.
    Clients
}

const SHORTEST_HIDDEN: usize = 16;
const SERVER: &str = "a2a-server";
pub(crate) const CLIENT: &str = "a2a-client/";

/// Whoever holds one token. Its tasks are its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    /// The hash of its token.
    pub(crate) id: String,
    pub(crate) name: String,
    #[serde(default, skip_serializing_if = "Reads::is_empty")]
    reads: Reads,
    /// The working folder whose folders were granted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    granted_in: Option<PathBuf>,
}

impl Client {
    pub fn new(name: &str, token: &str) -> Self {
        // Hiding a short token would also change ordinary words in a run's outputs.
        if token.len() >= SHORTEST_HIDDEN {
            secrets::learn(token);
        }
        Self { id: hash(token), name: name.into(), reads: Reads::default(), granted_in: None }
    }

    pub fn new_token() -> Result<Zeroizing<String>> {
        Ok(Zeroizing::new(format!("cs_{}", hex::encode(record::random::<24>()?))))
    }

    /// Hashes are compared, so the time that it takes tells nothing about the token.
    pub fn has_token(&self, token: &str) -> bool {
        self.id == hash(token)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// What it may read while this is the working folder.
    pub(crate) fn reads_in(&self, folder: Option<&Path>) -> Reads {
        let folders =
            if self.granted_in.as_deref() == folder { self.reads.folders.clone() } else { Vec::new() };
        Reads { folders, ..self.reads.clone() }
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
    /// What each of them may read.
    pub reads: BTreeMap<String, Reads>,
}

fn unknown_client(name: &str) -> Error {
    let hint = "Choose one from the list of clients.";
    Error::bad_input(Code::UnknownClient, format!("There is no client called “{name}”."), hint)
}

impl Clients {
    pub fn serving(&self) -> Result<Serving> {
        self.store.read(|conn| {
            let (all, folder) =
                (settings::all::<Client>(conn, CLIENT)?, settings::get::<PathBuf>(conn, settings::FOLDER)?);
            Ok(Serving {
                port: settings::get(conn, SERVER)?,
                reads: all
                    .iter()
                    .map(|client| (client.name.clone(), client.reads_in(folder.as_deref())))
                    .collect(),
                clients: all.into_iter().map(|client| client.name).collect(),
            })
        })
    }

    /// `None` switches it off.
    pub fn set_serving(&self, signer: &Signer, port: Option<u16>) -> Result<()> {
        if port == Some(0) {
            return Err(Error::bad_input(
                Code::BadPort,
                "0 is not a port.",
                "Choose one from 1024 to 65535.",
            ));
        }
        self.store.write(|tx| settings::put(tx, signer, SERVER, port.as_ref()))
    }

    /// Gives the new client's token, which cannot be shown again.
    pub fn add(&self, signer: &Signer, name: &str) -> Result<Zeroizing<String>> {
        check::name(name, "a client's")?;
        let (token, key) = (Client::new_token()?, format!("{CLIENT}{name}"));
        self.store.write(|tx| match settings::get::<Client>(tx, &key)? {
            None => settings::put(tx, signer, &key, Some(&Client::new(name, &token))),
            Some(_) => Err(Error::bad_input(
                Code::ClientExists,
                format!("“{name}” has a token already."),
                "Choose another name, or revoke that token first.",
            )),
        })?;
        Ok(token)
    }

    /// The working folder's own folders, and the connections.
    pub fn grantable(&self) -> Result<Reads> {
        let entries = Installation::of(self)
            .setup()?
            .folder
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut folders: Vec<String> =
            inner.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        folders.retain(|name| !name.starts_with('.'));
        folders.sort();
        Ok(Reads {
            folders,
            connections: Connections::of(self).list()?.into_iter().map(|it| it.name).collect(),
        })
    }

    /// Replaces what the client may read.
    pub fn grant_reads(&self, signer: &Signer, name: &str, reads: Reads) -> Result<()> {
        reads.connections.iter().try_for_each(|name| Connections::of(self).get(name).map(drop))?;
        let key = format!("{CLIENT}{name}");
        self.store.write(|tx| {
            let client = settings::get::<Client>(tx, &key)?.ok_or_else(|| unknown_client(name))?;
            let granted_in = settings::get::<PathBuf>(tx, settings::FOLDER)?;
            let is_there = |path: &str| {
                granted_in.as_ref().is_some_and(|root| {
                    !path.is_empty() && is_inside(root, WHOLE_FOLDER, path) && root.join(path).exists()
                })
            };
            if let Some(path) = reads.folders.iter().find(|path| !is_there(path)) {
                let message = format!("There is no “{path}” in the working folder.");
                return Err(Error::bad_input(Code::BadGrant, message, "Choose a folder inside it."));
            }
            settings::put(tx, signer, &key, Some(&Client { reads, granted_in, ..client }))
        })
    }

    /// Its token stops working at once. Gives its id.
    pub(crate) fn remove(tx: &Tx, signer: &Signer, name: &str) -> Result<String> {
        let key = format!("{CLIENT}{name}");
        let client = settings::get::<Client>(tx, &key)?.ok_or_else(|| unknown_client(name))?;
        settings::put(tx, signer, &key, None::<&Client>)?;
        Ok(client.id)
    }
}
