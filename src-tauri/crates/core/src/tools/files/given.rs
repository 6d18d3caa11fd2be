//! A file that a person gave as an answer. The record keeps it, and file tools read it by a path of its own, so it is
//! erased with its run and no later change to the original reaches it.

use super::folder::MAX_FILE_BYTES;
use crate::platform::RealPath;
use crate::tools::connections::secrets;
use crate::tools::{Call, ToolError, root_cause};
use countersign_model::digest::sha256;
use countersign_model::words;
use serde_json::{Value, json};
use std::path::Path;

const FOLDER: &str = "@given/";
/// How much of the artifact's name the path holds: too much to guess.
const KEY_DIGITS: usize = 16;
/// It starts the artifact, so that such a path reaches nothing else in the record.
pub(crate) const MARK: &[u8] = b"A file that a person gave\n";

/// The name and the contents of the file that a person chose. The error is a sentence.
pub(crate) fn read(typed: &str, data_folder: &Path) -> Result<(String, Vec<u8>), String> {
    let cannot = |cause: std::io::Error| format!("{typed} cannot be read: {}.", root_cause(&cause));
    let real = Path::new(typed).real().map_err(cannot)?;
    if real.starts_with(data_folder) || secrets::private_files().contains(&real) {
        return Err(format!("{typed} belongs to Countersign's own data or secrets, which no step may use."));
    }
    let found = real.metadata().map_err(cannot)?;
    let name = Path::new(typed).file_name().filter(|_| found.is_file());
    let name = name.ok_or_else(|| format!("{typed} is not a file."))?;
    if found.len() > MAX_FILE_BYTES {
        return Err(format!(
            "{typed} is larger than the {} that a step can read.",
            words::size(MAX_FILE_BYTES)
        ));
    }
    Ok((name.to_string_lossy().into_owned(), std::fs::read(&real).map_err(cannot)?))
}

pub(crate) fn marked(bytes: &[u8]) -> Vec<u8> {
    [MARK, bytes].concat()
}

/// What later steps see of the file. `kept` is its artifact.
pub(crate) fn answer(name: &str, bytes: &[u8], kept: &[u8]) -> Value {
    let path = format!("{FOLDER}{}/{name}", &sha256(&[kept])[..KEY_DIGITS]);
    json!({ "name": name, "path": path, "bytes": bytes.len(), "sha256": sha256(&[bytes]) })
}

fn key_in(path: &str) -> Option<&str> {
    let (key, _) = path.strip_prefix(FOLDER)?.split_once('/')?;
    (key.len() == KEY_DIGITS && key.bytes().all(|it| it.is_ascii_hexdigit())).then_some(key)
}

/// The given files that the call's arguments name, by their paths.
pub(super) fn named_by(call: &Call) -> Result<Vec<(String, Vec<u8>)>, ToolError> {
    let values =
        call.with.values().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let fetch = |(path, key): (&str, &str)| {
        let found = call.host.given(key).map_err(|error| ToolError::not_done(error.message, error.hint))?;
        let gone = format!("{path} was given in a run that has been erased, or on another computer.");
        Ok((path.to_owned(), found.ok_or_else(|| ToolError::not_done(gone, "Ask for the file again."))?))
    };
    values.filter_map(Value::as_str).filter_map(|path| Some((path, key_in(path)?))).map(fetch).collect()
}
