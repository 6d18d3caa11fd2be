//! Files that hold a plan or data are encrypted with age, to the keys of those who may read them.

use super::files::{self, Contents, Envelope, altered, unknown_key};
use crate::authority::courier::Courier;
use crate::authority::keys;
use crate::authority::people::{Roster, Signer};
use crate::authority::team::Member;
use crate::home::Home;
use crate::record::Db;
use crate::{Code, Error, Result};
use age::armor::{ArmoredReader, ArmoredWriter, Format};
use countersign_model::signed::Signed;
use countersign_model::words;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

/// What stands beside the ciphertext is not signed, and only says what to try.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Encrypted {
    /// The id of the request or the step.
    pub about: String,
    /// The fingerprints of the keys that open it.
    to: BTreeSet<String>,
    /// It is signed by itself, and is of use to an auditor who has no key.
    pub checkpoint: Option<Signed>,
    age: String,
}

pub(crate) struct Address<'a> {
    /// The start of the file's name.
    pub kind: &'a str,
    pub about: &'a str,
    /// Members' ids. The sender can read it too.
    pub to: &'a [String],
    pub checkpoint: Option<&'a Signed>,
}

fn cannot_encrypt(cause: impl std::fmt::Display) -> Error {
    Error::failed(Code::Key, format!("The file could not be encrypted: {cause}."), "Check the team's keys.")
}

/// Like [`files::post`], so that only these people can read it.
#[expect(deprecated, reason = "age prefers post-quantum keys, and the keys that people have are Ed25519")]
pub(crate) fn post_to(conn: &Db, signed: &Signed, address: Address, file: Option<&Path>) -> Result<PathBuf> {
    let roster = Roster::load(conn)?;
    let reads = |it: &&Member| address.to.contains(&it.id) || it.has_key_on(&roster.installation);
    let keys = roster.team.present().filter(reads).flat_map(Member::active_keys);
    let lines: Vec<&String> = keys.flat_map(|key| key.courier.iter().chain([&key.public_key])).collect();
    let recipients =
        lines.iter().map(|line| line.parse().map_err(|_| cannot_encrypt("a key is of no use for it")));
    let recipients: Vec<age::ssh::Recipient> = recipients.collect::<Result<_>>()?;
    let encryptor = age::Encryptor::with_recipients(recipients.iter().map(|it| it as &dyn age::Recipient));
    let (encryptor, json) = (encryptor.map_err(cannot_encrypt)?, serde_json::to_vec(signed)?);
    let encrypt = || {
        let mut out = encryptor.wrap_output(ArmoredWriter::wrap_output(Vec::new(), Format::AsciiArmor)?)?;
        out.write_all(&json)?;
        out.finish()?.finish()
    };
    let encrypted = Encrypted {
        about: address.about.into(),
        to: lines.iter().map(|line| keys::fingerprint(line)).collect::<Result<_>>()?,
        checkpoint: address.checkpoint.cloned(),
        age: String::from_utf8_lossy(&encrypt().map_err(cannot_encrypt)?).into(),
    };
    files::write(conn, signed, &encrypted, address.kind, file)
}

impl Encrypted {
    fn open(&self, key: &age::ssh::Identity) -> Option<Signed> {
        let decryptor = age::Decryptor::new_buffered(ArmoredReader::new(self.age.as_bytes())).ok()?;
        let mut json = Vec::new();
        decryptor.decrypt([key as &dyn age::Identity].into_iter()).ok()?.read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }

    fn not_for_us(&self, roster: &Roster) -> Error {
        let names: BTreeSet<String> =
            self.to.iter().filter_map(|key| Some(roster.key(key)?.0.name.clone())).collect();
        if names.is_empty() {
            return unknown_key();
        }
        let names = words::list(&Vec::from_iter(names));
        let message = format!("This file is meant for another computer: only {names} can read it.");
        Error::refused(Code::OtherInstallation, message, "Pass it on to them.")
    }
}

impl Envelope {
    /// It takes a signer only if the sender did not know this computer's own key. The error is then `locked`.
    pub(crate) fn read(home: &Home, file: &Path, signer: Option<&Signer>) -> Result<Self> {
        let encrypted = match Contents::read(file)? {
            Contents::Clear(signed) => return Self::open(signed),
            Contents::Encrypted(encrypted) => encrypted,
        };
        let is_listed =
            |it: &Courier| keys::fingerprint(&it.public_key).is_ok_and(|it| encrypted.to.contains(&it));
        let key = match Courier::all(&home.data_folder).into_iter().find(is_listed) {
            Some(courier) => courier.reading_key()?,
            None => {
                let roster = home.store.read(Roster::load)?;
                if !encrypted.to.contains(&roster.person.fingerprint) {
                    return Err(encrypted.not_for_us(&roster));
                }
                let locked = || {
                    Error::refused(
                        Code::Locked,
                        "The file is encrypted to your key.",
                        "Give your passphrase.",
                    )
                };
                signer.ok_or_else(locked)?.reading_key()?
            }
        };
        Self::open(encrypted.open(&key).ok_or_else(altered)?)
    }
}
