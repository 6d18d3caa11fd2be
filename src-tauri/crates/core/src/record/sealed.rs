//! Encrypts what must be kept for a while and must not be read from the database, a backup or a search of the disk.
//!
//! The key is a file in the data folder that no backup holds.

use super::random;
use crate::{Code, Error, Result};
use ssh_key::Cipher;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use zeroize::Zeroizing;

const KEY_FILE: &str = "sealing.key";
const MARK: &[u8] = b"countersign sealed 1\n";
const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

fn key(home: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let (path, fresh) = (home.join(KEY_FILE), random::<32>()?);
    let make = || {
        // A temporary file can be read by its owner alone.
        let mut new = tempfile::NamedTempFile::new_in(home)?;
        new.write_all(&fresh)?;
        new.as_file().sync_all()?;
        // If another process was first, its key stands.
        drop(new.persist_noclobber(&path));
        fs::read(&path)
    };
    let read = fs::read(&path)
        .or_else(|cause| if cause.kind() == ErrorKind::NotFound { make() } else { Err(cause) });
    read.map(Zeroizing::new).map_err(|cause| Error::file("use", &path, &cause))
}

pub(crate) fn is_sealed(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK)
}

pub(crate) fn seal(home: &Path, bytes: &[u8]) -> Result<Vec<u8>> {
    let (nonce, mut body) = (random::<NONCE_BYTES>()?, bytes.to_vec());
    let tag = Cipher::Aes256Gcm.encrypt(&key(home)?, &nonce, &mut body).ok().flatten().ok_or_else(|| {
        let message = format!("{} is damaged.", home.join(KEY_FILE).display());
        Error::failed(Code::SealingKey, message, "Delete it, and a new one is made.")
    })?;
    Ok([MARK, &nonce[..], &tag[..], &body[..]].concat())
}

/// `None` if it is damaged, or was sealed in another data folder.
pub(crate) fn open(home: &Path, sealed: &[u8]) -> Option<Vec<u8>> {
    let (nonce, rest) = sealed.strip_prefix(MARK)?.split_at_checked(NONCE_BYTES)?;
    let (tag, body) = rest.split_first_chunk::<TAG_BYTES>()?;
    let mut body = body.to_vec();
    Cipher::Aes256Gcm.decrypt(&key(home).ok()?, nonce, &mut body, Some((*tag).into())).ok()?;
    Some(body)
}
