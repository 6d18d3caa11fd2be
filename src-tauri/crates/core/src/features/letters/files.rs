//! Reading and writing the files. Each is JSON with a statement and its signature, encrypted if it holds a plan or data.

use super::Letter;
use super::encryption::Encrypted;
use crate::authority::{keys, settings};
use crate::record::Db;
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::format::text::decode;
use countersign_model::signed::{Signed, Subject};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The setting that names the team's shared folder.
pub(crate) const SHARED_FOLDER: &str = "shared_folder";
pub(crate) const EXTENSION: &str = "countersign";
/// In the data folder, for files that have no shared folder to go to.
pub(crate) const TO_SEND: &str = "to-send";
const LARGEST_BYTES: u64 = 32 * 1024 * 1024;

/// A letter whose signature holds. Whose key that is has not been asked yet.
pub(crate) struct Envelope {
    pub signed: Signed,
    pub letter: Letter,
    pub installation: String,
    pub signer: String,
    pub signed_at: Timestamp,
}

pub(crate) enum Contents {
    Clear(Signed),
    Encrypted(Encrypted),
}

impl Envelope {
    /// Nothing, if the file is encrypted.
    pub(crate) fn read_clear(file: &Path) -> Result<Option<Self>> {
        match Contents::read(file)? {
            Contents::Clear(signed) => Self::open(signed).map(Some),
            Contents::Encrypted(_) => Ok(None),
        }
    }

    pub(crate) fn open(signed: Signed) -> Result<Self> {
        let statement = keys::open(&signed, "The file")
            .map_err(|it| if it.is(Code::Altered) { altered() } else { it })?;
        let Subject::Letter(letter) = statement.subject else {
            let hint = "If it is a checkpoint, check the record against it.";
            return Err(Error::bad_input(
                Code::WrongFile,
                "The file is no request, decision, card or team.",
                hint,
            ));
        };
        let letter = serde_json::from_value(letter).map_err(|_| keys::unknown_terms("The file"))?;
        Ok(Self {
            signed,
            letter,
            installation: statement.installation,
            signer: statement.signer,
            signed_at: statement.signed_at,
        })
    }
}

pub(crate) fn altered() -> Error {
    Error::refused(
        Code::FileAltered,
        "The file was changed after it was signed.",
        "Ask the sender for it again.",
    )
}

pub(crate) fn unknown_key() -> Error {
    let hint =
        "If they should be in the team, an administrator adds their card and sends everyone the team's file.";
    Error::refused(Code::UnknownKey, "The file was signed with a key that is not in your team.", hint)
}

fn too_large() -> Error {
    Error::bad_input(
        Code::FileTooLarge,
        "Such a file can have up to 32 MB.",
        "Split the plan, send it without a rehearsal, or attach a smaller file.",
    )
}

impl Contents {
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let json = read_json(file)?;
        let is_ours = json.get("signature").is_some() || json.get("age").is_some();
        match json.get("age") {
            Some(_) => serde_json::from_value(json).map(Self::Encrypted),
            None => serde_json::from_value(json).map(Self::Clear),
        }
        .map_err(|_| if is_ours { altered() } else { foreign() })
    }
}

fn foreign() -> Error {
    let hint = "Choose one that ends in .countersign.";
    Error::bad_input(Code::WrongFile, "That is not a file that Countersign wrote.", hint)
}

fn read_json(file: &Path) -> Result<Value> {
    let about = fs::metadata(file).map_err(|cause| Error::file("read", file, &cause))?;
    // Opening a pipe or a device could wait for ever.
    if !about.is_file() {
        return Err(foreign());
    }
    if about.len() > LARGEST_BYTES {
        return Err(too_large());
    }
    let bytes = fs::read(file).map_err(|cause| Error::file("read", file, &cause))?;
    // Some sync tools give a file its full length first, and fill it in later.
    let written = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    let text = decode(&bytes).or_else(|_| decode(&bytes[..written])).map_err(|_| foreign())?;
    serde_json::from_str(&text).map_err(|cause| match cause.is_eof() {
        true => Error::refused(
            Code::FileTruncated,
            "The file is cut short.",
            "Wait until it has arrived in full, or ask for it again.",
        ),
        false if text.contains("SSH SIGNATURE") || text.contains("AGE ENCRYPTED") => altered(),
        false => foreign(),
    })
}

pub(crate) fn shared_folder(conn: &Db) -> Result<Option<PathBuf>> {
    settings::get(conn, SHARED_FOLDER)
}

/// Writes to `file`, or else into the shared folder, under a name that no other file has.
pub(crate) fn post(conn: &Db, signed: &Signed, kind: &str, file: Option<&Path>) -> Result<PathBuf> {
    write(conn, signed, signed, kind, file)
}

/// `contents` is what stands in the file for `signed`.
pub(super) fn write(
    conn: &Db,
    signed: &Signed,
    contents: &impl Serialize,
    kind: &str,
    file: Option<&Path>,
) -> Result<PathBuf> {
    let text = serde_json::to_string_pretty(contents)? + "\n";
    if text.len() as u64 > LARGEST_BYTES {
        return Err(too_large());
    }
    let name = format!("{kind}-{}.{EXTENSION}", &sha256(&[signed.statement.as_bytes()])[..10]);
    let path = match file {
        Some(folder) if folder.is_dir() => folder.join(name),
        Some(file) if file.extension().is_none() => file.with_extension(EXTENSION),
        Some(file) => file.into(),
        None => shared_folder(conn)?.map(|folder| folder.join(name)).ok_or_else(|| {
            Error::bad_input(
                Code::NoDestination,
                "There is no shared folder to put the file in.",
                "Name a file, or choose a shared folder.",
            )
        })?,
    };
    write_whole(&path, text.as_bytes()).map_err(|cause| Error::file("write", &path, &cause))?;
    Ok(path)
}

/// Nobody sees half of it, and those who share the folder can read it.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut new = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failed| failed.error)
}
