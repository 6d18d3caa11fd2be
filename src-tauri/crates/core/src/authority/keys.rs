//! OpenSSH keys and SSHSIG signatures. Nothing here knows whose key counts.

use crate::{Code, Error, Result, record};
use countersign_model::digest::{canonical, sha256};
use countersign_model::signed::{FORMAT, NAMESPACE, Signed, Statement, Subject};
use jiff::Timestamp;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use zeroize::Zeroizing;

/// The hashes of statements and signatures that were found to match. Every look at the roster checks its whole log.
static VERIFIED: Mutex<BTreeSet<(String, String)>> = Mutex::new(BTreeSet::new());
const MOST_REMEMBERED: usize = 10_000;

/// As `ssh-keygen -l` prints it.
pub(crate) fn fingerprint(public_key: &str) -> Result<String> {
    let key = PublicKey::from_openssh(public_key).map_err(|_| Error::altered("A public key"))?;
    Ok(key.fingerprint(HashAlg::Sha256).to_string())
}

/// 80 bits of a fingerprint, short enough to read aloud: `7K3M-9X2P-4DQA-H5TW`.
pub(crate) fn code(fingerprint: &str) -> String {
    const LETTERS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    let hash = hex::decode(sha256(&[fingerprint.as_bytes()])).unwrap_or_default();
    let group = |bytes: &[u8]| bytes.iter().map(|it| char::from(LETTERS[usize::from(it % 32)])).collect();
    hash.chunks(4).take(4).map(group).collect::<Vec<String>>().join("-")
}

/// The statement, if the key that it names signed exactly it. `what` names it in the error.
pub(crate) fn open(signed: &Signed, what: &str) -> Result<Statement> {
    let signature = SshSig::from_pem(&signed.signature).map_err(|_| Error::altered(what))?;
    let key = PublicKey::from(signature.public_key().clone());
    let pair = (sha256(&[signed.statement.as_bytes()]), sha256(&[signed.signature.as_bytes()]));
    let known = || VERIFIED.lock().unwrap_or_else(PoisonError::into_inner);
    if !known().contains(&pair) {
        key.verify(NAMESPACE, signed.statement.as_bytes(), &signature).map_err(|_| Error::altered(what))?;
        let mut known = known();
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(pair);
    }
    let statement = serde_json::from_str::<Statement>(&signed.statement).ok();
    let statement =
        statement.filter(|statement| statement.format == FORMAT).ok_or_else(|| unknown_terms(what))?;
    if statement.signer != key.fingerprint(HashAlg::Sha256).to_string() {
        return Err(Error::altered(what));
    }
    Ok(statement)
}

pub(crate) fn unknown_terms(what: &str) -> Error {
    let message = format!("{what} has terms that this Countersign does not know.");
    Error::refused(Code::UnknownTerms, message, "Update Countersign.")
}

pub(crate) fn sign(key: &PrivateKey, statement: String) -> Result<Signed> {
    let signature = key.sign(NAMESPACE, HashAlg::Sha512, statement.as_bytes());
    let signature = signature.and_then(|it| it.to_pem(LineEnding::LF)).map_err(failure)?;
    Ok(Signed { statement, signature })
}

/// Signs something that counts only in that installation or team.
pub(crate) fn state(
    key: &PrivateKey,
    installation: &str,
    now: Timestamp,
    subject: Subject,
) -> Result<Signed> {
    let statement = Statement {
        format: FORMAT,
        installation: installation.into(),
        nonce: hex::encode(record::random::<16>()?),
        signer: key.fingerprint(HashAlg::Sha256).to_string(),
        signed_at: now,
        subject,
    };
    sign(key, canonical(&statement)?)
}

pub(super) fn for_reading(key: &PrivateKey) -> Result<age::ssh::Identity> {
    let text = key.to_openssh(LineEnding::LF).map_err(failure)?;
    age::ssh::Identity::from_buffer(text.as_bytes(), None).map_err(failure)
}

/// A new key and its public line.
pub(crate) fn generate() -> Result<(PrivateKey, String)> {
    let seed = Zeroizing::new(record::random::<32>()?);
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&seed));
    let public_key = key.public_key().to_openssh().map_err(failure)?;
    Ok((key, public_key))
}

/// Puts the key on disk, encrypted, so that it survives a power cut.
pub(crate) fn store(key: &PrivateKey, path: &Path, passphrase: &str) -> Result<()> {
    if passphrase.trim().is_empty() {
        let hint = "Choose a few words that only you know.";
        return Err(Error::bad_input(Code::Passphrase, "The passphrase is empty.", hint));
    }
    let locked = key.encrypt(&mut getrandom::SysRng, passphrase).map_err(failure)?;
    write(&locked, path)
}

pub(super) fn write(key: &PrivateKey, path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, &cause))?;
    key.write_openssh_file(path, LineEnding::LF).map_err(failure)?;
    let file = File::options().write(true).open(path);
    file.and_then(|file| file.sync_all()).map_err(|cause| Error::file("write", path, &cause))?;
    // Not every system can sync a folder, and those that cannot do not need it.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

pub(crate) fn unlock(path: &Path, fingerprint: &str, passphrase: &str) -> Result<PrivateKey> {
    let unusable = |why: String| {
        let message = format!("The key {} cannot be used: {why}.", path.display());
        Error::refused(Code::KeyUnusable, message, "Put the key file back from a backup.")
    };
    let stored = fs::read(path).map_err(|cause| unusable(cause.to_string()))?;
    let locked = PrivateKey::from_openssh(stored).map_err(|cause| unusable(cause.to_string()))?;
    if !locked.is_encrypted() || locked.fingerprint(HashAlg::Sha256).to_string() != fingerprint {
        return Err(unusable("it is not the protected key that was set up".into()));
    }
    let wrong =
        |_| Error::refused(Code::WrongPassphrase, "That is not the right passphrase.", "Type it again.");
    locked.decrypt(passphrase).map_err(wrong)
}

pub(super) fn failure(cause: impl std::fmt::Display) -> Error {
    Error::failed(
        Code::Key,
        format!("The key could not be used: {cause}."),
        "Check the data folder and try again.",
    )
}

/// Whether the text is this key's fingerprint, or its code as someone might type it.
pub(crate) fn is_named(fingerprint: &str, typed: &str) -> bool {
    let bare =
        |code: &str| code.to_uppercase().replace(['-', ' '], "").replace('O', "0").replace(['I', 'L'], "1");
    typed.trim() == fingerprint || bare(typed.trim()) == bare(&code(fingerprint))
}
