//! Fetching secrets, and keeping them out of everything that is stored or shown.
//!
//! What is known to be secret is shared by the whole process: a secret that one call fetched is
//! hidden in what any later call gives. One that is an ordinary word is not, since data holds such words too.

use super::{Connection, SecretSource};
use crate::platform::RealPath;
use crate::tools::hiding::without;
use crate::{Code, Error, Result};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use countersign_model::credentials::{HIDDEN, is_distinctive};
use countersign_model::format::text;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};
use zeroize::Zeroizing;

const KEYCHAIN_SERVICE: &str = "Countersign";
const PASSPHRASE_FILE: &str = "COUNTERSIGN_PASSPHRASE_FILE";
/// A piece of base64 shorter than this would match ordinary text.
const SHORTEST_PIECE: usize = 6;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

struct Known {
    sources: BTreeSet<SecretSource>,
    asked_for: BTreeSet<SecretSource>,
    /// Every spelling of every distinctive secret.
    spellings: BTreeSet<Vec<u8>>,
    /// Their lengths, by their first bytes, so that a search costs the same however many there are.
    lengths: BTreeMap<[u8; 4], BTreeSet<usize>>,
    /// For each first byte, which second bytes follow it, modulo 64.
    pairs: [u64; 256],
    ordinary: BTreeMap<SecretSource, Zeroizing<String>>,
}

fn known() -> MutexGuard<'static, Known> {
    static KNOWN: Mutex<Known> = Mutex::new(Known {
        sources: BTreeSet::new(),
        asked_for: BTreeSet::new(),
        spellings: BTreeSet::new(),
        lengths: BTreeMap::new(),
        pairs: [0; 256],
        ordinary: BTreeMap::new(),
    });
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes where the connections keep their secrets, and learns those that need no keychain.
pub(crate) fn watch(connections: &[Connection]) {
    for source in connections.iter().filter_map(|connection| connection.secret.as_ref()) {
        known().sources.insert(source.clone());
        if !matches!(source, SecretSource::Keychain { .. }) {
            // A missing secret is reported by the call that needs it.
            drop(reveal(source));
        }
    }
}

/// Learns the secrets in the keychain too, once each, before text goes to a model.
pub(crate) fn learn_all() {
    let unasked: Vec<SecretSource> = {
        let known = known();
        known.sources.difference(&known.asked_for).cloned().collect()
    };
    unasked.iter().for_each(|source| drop(reveal(source)));
}

/// The files that hold a secret or the passphrase. No tool may read them.
pub(crate) fn private_files() -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = env::var_os(PASSPHRASE_FILE).map(PathBuf::from).into_iter().collect();
    files.extend(known().sources.iter().filter_map(|source| match source {
        SecretSource::File { path } => Some(path.clone()),
        _ => None,
    }));
    files.iter().filter_map(|path| path.real().ok()).filter(|path| path.is_file()).collect()
}

fn read_text(path: &Path) -> io::Result<String> {
    let bytes = Zeroizing::new(fs::read(path)?);
    text::decode(&bytes).map(String::from).map_err(|_| io::Error::other("it is not text"))
}

pub(crate) fn reveal(source: &SecretSource) -> Result<Zeroizing<String>> {
    known().asked_for.insert(source.clone());
    let missing = |message: String, hint: &str| Error::bad_input(Code::MissingSecret, message, hint);
    let stored = Zeroizing::new(match source {
        SecretSource::Keychain { entry } => keychain(entry, keyring::Entry::get_password)?,
        SecretSource::Variable { name } => env::var(name).map_err(|_| {
            missing(
                format!("The environment variable {name}, which holds the secret, is not set."),
                "Set it, then start Countersign again.",
            )
        })?,
        SecretSource::File { path } => read_text(path).map_err(|cause| {
            missing(
                format!("The file {}, which holds the secret, cannot be read: {cause}.", path.display()),
                "Put the secret in that file, or change the connection.",
            )
        })?,
    });
    // Editors add a byte-order mark and a line ending.
    let secret = stored.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    if secret.is_empty() {
        return Err(missing("The connection's secret is empty.".into(), "Enter it again."));
    }
    learn(secret);
    let secret = Zeroizing::new(secret.to_owned());
    if !is_distinctive(&secret) {
        known().ordinary.insert(source.clone(), secret.clone());
    }
    Ok(secret)
}

/// The secret that was fetched from there, if it is one that [`find`] does not look for.
pub(crate) fn ordinary(source: &SecretSource) -> Option<Zeroizing<String>> {
    known().ordinary.get(source).cloned()
}

fn keychain_entry(source: Option<&SecretSource>) -> Option<&str> {
    match source {
        Some(SecretSource::Keychain { entry }) => Some(entry),
        _ => None,
    }
}

/// If `source` is the keychain, names its entry and puts what was typed there. `None` leaves the one there.
pub(crate) fn keep(
    name: &str,
    before: Option<&SecretSource>,
    source: &mut Option<SecretSource>,
    typed: Option<&str>,
) -> Result<()> {
    let Some(SecretSource::Keychain { entry }) = source else { return Ok(()) };
    let old_entry = keychain_entry(before);
    *entry = old_entry.map_or_else(|| new_entry(name), |old| Ok(old.into()))?;
    match typed.filter(|secret| !secret.is_empty()) {
        Some(secret) => {
            learn(secret);
            keychain(entry, |entry| entry.set_password(secret))
        }
        None => old_entry.map(drop).ok_or_else(enter_secret),
    }
}

/// Two data folders on one computer may each have a connection of this name.
fn new_entry(name: &str) -> Result<String> {
    let unique = getrandom::u64().map_err(|cause| {
        Error::failed(Code::NoRandomness, format!("The system gave no random number: {cause}."), "Try again.")
    })?;
    Ok(format!("{name} ({unique:016x})"))
}

/// Removes the secret that was in the keychain, if it is no longer kept there.
pub(crate) fn forget_unused(before: Option<&SecretSource>, now: Option<&SecretSource>) {
    if let (Some(entry), None) = (keychain_entry(before), keychain_entry(now)) {
        delete_entry(entry);
    }
}

pub(crate) fn read_entry(entry: &str) -> Result<Option<Vec<u8>>> {
    keychain(entry, |entry| match entry.get_secret() {
        Err(keyring::Error::NoEntry) => Ok(None),
        found => found.map(Some),
    })
}

pub(crate) fn fits_in_keychain(bytes: &[u8]) -> bool {
    const MOST_ON_WINDOWS: usize = 2560;
    !cfg!(windows) || bytes.len() <= MOST_ON_WINDOWS
}

pub(crate) fn write_entry(entry: &str, bytes: &[u8]) -> Result<()> {
    keychain(entry, |entry| entry.set_secret(bytes))
}

pub(crate) fn delete_entry(entry: &str) {
    if let Err(error) = keychain(entry, keyring::Entry::delete_credential) {
        tracing::warn!(%error, "a secret that is no longer used stays in the keychain");
    }
}

/// Asks for an entry that nobody has made, which stores nothing.
pub(crate) fn reach_keychain() -> Result<()> {
    read_entry("(no connection)").map(drop)
}

fn keychain<T>(entry: &str, act: impl FnOnce(&keyring::Entry) -> keyring::Result<T>) -> Result<T> {
    keyring::Entry::new(KEYCHAIN_SERVICE, entry).and_then(|entry| act(&entry)).map_err(|cause| match cause {
        keyring::Error::NoEntry => Error::bad_input(
            Code::MissingSecret,
            "The connection's secret is no longer in this computer's keychain.",
            "Enter it again under Settings, Connections.",
        ),
        _ => Error::failed(
            Code::NoKeychain,
            "This computer's keychain is locked or not available.",
            "Unlock it, or keep the secret in an environment variable or a file instead.",
        ),
    })
}

/// From now on, a distinctive secret is removed from all that passes through [`scrub`].
pub(crate) fn learn(secret: &str) {
    let mut known = known();
    if !is_distinctive(secret) || known.spellings.contains(secret.as_bytes()) {
        return;
    }
    for spelling in spellings(secret).into_iter().map(String::into_bytes) {
        if let Some(&start) = spelling.first_chunk::<4>() {
            known.pairs[usize::from(start[0])] |= 1 << (start[1] % 64);
            known.lengths.entry(start).or_default().insert(spelling.len());
            known.spellings.insert(spelling);
        }
    }
}

/// The secret as it is, and as a URL, JSON, HTML or base64 would carry it.
pub(crate) fn spellings(secret: &str) -> BTreeSet<String> {
    let in_url = utf8_percent_encode(secret, URL_ESCAPED).to_string();
    let lower_case_escapes = |byte: u8| match percent_encoding::percent_encode(&[byte], URL_ESCAPED).next() {
        Some(escape) if escape.len() > 1 => escape.to_lowercase(),
        _ => char::from(byte).to_string(),
    };
    let quoted = Value::from(secret).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let ascii_only = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let mut all = BTreeSet::from([
        secret.to_owned(),
        in_url.replace("%2F", "/"),
        in_url,
        secret.bytes().map(lower_case_escapes).collect(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        in_json.to_owned(),
        in_json.replace('/', "\\/"),
        in_json.encode_utf16().map(ascii_only).collect(),
        secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
    ]);
    for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
        // Inside longer data a secret starts at one of three offsets, and shares its outermost letters.
        let pieces = (0..3_usize).filter_map(|offset| {
            let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
            engine.encode(&shifted).get((offset * 4).div_ceil(3)..shifted.len() * 4 / 3).map(str::to_owned)
        });
        all.extend(pieces.chain([engine.encode(secret)]).filter(|piece| piece.len() >= SHORTEST_PIECE));
    }
    all
}

/// Where the text holds a known secret.
pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let (known, bytes, mut found) = (known(), text.as_bytes(), Vec::new());
    if known.spellings.is_empty() {
        return found;
    }
    for (at, start) in bytes.windows(4).enumerate() {
        if known.pairs[usize::from(start[0])] & (1 << (start[1] % 64)) != 0 {
            let spans = known.lengths.get(start).into_iter().flatten().map(|length| at..at + length);
            found.extend(
                spans.filter(|span| bytes.get(span.clone()).is_some_and(|it| known.spellings.contains(it))),
            );
        }
    }
    found
}

/// Hides known secrets for good, so it is for messages and not for data that a step may use.
pub(crate) fn scrub(text: &mut String) {
    let spans = find(text);
    if !spans.is_empty() {
        *text = without(text, spans);
    }
}

pub(crate) fn scrub_value(value: &mut Value) {
    if known().spellings.is_empty() {
        return;
    }
    match value {
        Value::String(text) => scrub(text),
        Value::Number(number) => {
            let mut digits = number.to_string();
            scrub(&mut digits);
            if digits == HIDDEN {
                *value = digits.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(scrub_value),
        Value::Object(fields) => {
            for (mut key, mut field) in std::mem::take(fields) {
                scrub(&mut key);
                scrub_value(&mut field);
                fields.insert(key, field);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

pub(crate) fn enter_secret() -> Error {
    Error::bad_input(Code::MissingSecret, "The connection has no password or key yet.", "Enter it.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::engine::general_purpose::STANDARD;

    #[test]
    fn removes_a_secret_however_it_is_spelled() {
        let secret = "sk/live \"é\"+4242&x";
        learn(secret);
        let echoes = [
            secret.to_owned(),
            "sk%2Flive%20%22%C3%A9%22%2B4242%26x".into(),
            "sk%2flive%20%22%c3%a9%22%2b4242%26x".into(),
            "sk%2Flive+%22%C3%A9%22%2B4242%26x".into(),
            r#"sk/live \"\u00e9\"+4242&x"#.into(),
            r#"sk\/live \"é\"+4242&x"#.into(),
        ];
        for mut echo in echoes {
            scrub(&mut echo);
            assert_eq!(echo, HIDDEN);
        }
        for user in ["", "a:", "ab:", "abc:"] {
            let mut echo = STANDARD.encode(format!("{user}{secret}!"));
            scrub(&mut echo);
            assert!(echo.replace(HIDDEN, "").len() <= 10, "{echo}");
        }
    }
}
