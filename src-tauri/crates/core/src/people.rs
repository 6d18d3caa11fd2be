//! The people who can sign, their keys, and checking what they signed.

use crate::store::{self, events};
use crate::{Error, Result};
use countersign_model::digest::canonical;
use countersign_model::signed::{FORMAT, NAMESPACE, Signed, Statement, Subject};
use rusqlite::{Connection, Transaction};
use serde::{Deserialize, Serialize};
use specta::Type;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use zeroize::Zeroizing;

const STREAM: &str = "people";

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", deny_unknown_fields)]
enum PeopleEvent {
    Founded { installation: String, name: String, public_key: String },
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Person {
    pub name: String,
    /// As `ssh-keygen -l` prints it.
    pub fingerprint: String,
    /// One OpenSSH line.
    pub public_key: String,
}

/// Whose signatures count in this installation.
pub(crate) struct Roster {
    installation: String,
    pub person: Person,
    key: PublicKey,
}

impl Roster {
    pub(crate) fn find(conn: &Connection) -> Result<Option<Self>> {
        let Some(first) = events::read(conn, STREAM, 0)?.into_iter().next() else { return Ok(None) };
        let PeopleEvent::Founded { installation, name, public_key } = first.event;
        let key = PublicKey::from_openssh(&public_key).map_err(|_| Error::altered("The public key"))?;
        let person = Person { name, fingerprint: key.fingerprint(HashAlg::Sha256).to_string(), public_key };
        Ok(Some(Self { installation, person, key }))
    }

    pub(crate) fn load(conn: &Connection) -> Result<Self> {
        Self::find(conn)?.ok_or_else(setup_needed)
    }

    /// The statement, if a known person signed exactly it for this installation. `what` names it in the error.
    pub(crate) fn check(&self, signed: &Signed, what: &str) -> Result<Statement> {
        SshSig::from_pem(&signed.signature)
            .and_then(|signature| self.key.verify(NAMESPACE, signed.statement.as_bytes(), &signature))
            .map_err(|_| Error::altered(what))?;
        let statement = serde_json::from_str::<Statement>(&signed.statement).ok();
        let statement = statement.filter(|statement| statement.format == FORMAT).ok_or_else(|| {
            let message = format!("{what} has terms that this Countersign does not know.");
            Error::refused("unknown_terms", message, "Update Countersign.")
        })?;
        if statement.installation != self.installation || statement.signer != self.person.fingerprint {
            return Err(Error::altered(what));
        }
        Ok(statement)
    }

    pub(crate) fn unlock(self, home: &Path, passphrase: &str) -> Result<Signer> {
        let path = key_path(home, &self.installation);
        let unusable = |why: String| {
            let message = format!("The key {} cannot be used: {why}.", path.display());
            Error::refused("key_unusable", message, "Put the key file back from a backup.")
        };
        let stored = fs::read(&path).map_err(|cause| unusable(cause.to_string()))?;
        let locked = PrivateKey::from_openssh(stored).map_err(|cause| unusable(cause.to_string()))?;
        if !locked.is_encrypted() || locked.public_key().key_data() != self.key.key_data() {
            return Err(unusable("it is not the protected key that was set up".into()));
        }
        let key = locked.decrypt(passphrase).map_err(|_| {
            Error::refused("wrong_passphrase", "That is not the right passphrase.", "Type it again.")
        })?;
        Ok(Signer { key, installation: self.installation, person: self.person })
    }
}

pub(crate) fn setup_needed() -> Error {
    Error::refused(
        "setup_needed",
        "Countersign is not set up yet.",
        "Choose a name, a passphrase and a working folder, in the window or with `countersign init`.",
    )
}

/// Who to credit with a change that is not signed: the person, or else the system's user name.
pub(crate) fn author(conn: &Connection) -> Result<String> {
    let login = || ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
    Ok(Roster::find(conn)?
        .map(|roster| roster.person.name)
        .or_else(login)
        .unwrap_or_else(|| "Someone".into()))
}

/// An unlocked key. Only the right passphrase gives one, and all that a person must decide takes one.
pub struct Signer {
    key: PrivateKey,
    installation: String,
    person: Person,
}

impl Signer {
    pub fn person(&self) -> &Person {
        &self.person
    }

    /// Makes the first person's key. It is on disk, encrypted, before anything is signed with it.
    pub(crate) fn create(home: &Path, name: &str, passphrase: &str) -> Result<Self> {
        let installation = hex::encode(store::random::<16>()?);
        let seed = Zeroizing::new(store::random::<32>()?);
        let key = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
        let locked = key.encrypt(&mut getrandom::SysRng, passphrase).map_err(key_failure)?;
        let path = key_path(home, &installation);
        let folder = home.join("keys");
        fs::create_dir_all(&folder).map_err(|cause| Error::file("create", &folder, &cause))?;
        locked.write_openssh_file(&path, LineEnding::LF).map_err(key_failure)?;
        let file = File::options().write(true).open(&path);
        file.and_then(|file| file.sync_all()).map_err(|cause| Error::file("write", &path, &cause))?;
        // Not every system can sync a folder, and those that cannot do not need it.
        let _ = File::open(&folder).and_then(|folder| folder.sync_all());
        let person = Person {
            name: name.into(),
            fingerprint: key.fingerprint(HashAlg::Sha256).to_string(),
            public_key: key.public_key().to_openssh().map_err(key_failure)?,
        };
        Ok(Self { key, installation, person })
    }

    pub(crate) fn found(&self, tx: &Transaction) -> Result<()> {
        let Person { name, public_key, .. } = self.person.clone();
        let event = PeopleEvent::Founded { installation: self.installation.clone(), name, public_key };
        events::append(tx, STREAM, store::now(), &event).map(drop)
    }

    pub(crate) fn sign(&self, subject: Subject) -> Result<Signed> {
        let statement = canonical(&Statement {
            format: FORMAT,
            installation: self.installation.clone(),
            nonce: hex::encode(store::random::<16>()?),
            signer: self.person.fingerprint.clone(),
            signed_at: store::now(),
            subject,
        })?;
        let signature = self.key.sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes());
        let signature = signature.and_then(|it| it.to_pem(LineEnding::LF)).map_err(key_failure)?;
        Ok(Signed { statement, signature })
    }
}

fn key_path(home: &Path, installation: &str) -> PathBuf {
    home.join("keys").join(format!("{installation}.key"))
}

fn key_failure(cause: ssh_key::Error) -> Error {
    Error::failed(
        "key",
        format!("The key could not be used: {cause}."),
        "Check the data folder and try again.",
    )
}
