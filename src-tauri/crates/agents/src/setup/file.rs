//! One settings file of another program: reading it, editing its text, and replacing it safely.

use super::entries::{EXTENSION_MANIFEST, Entries};
use super::{json, toml};
use countersign_core::platform::RealPath;
use countersign_core::{Code, Error, Result};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 32 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct SettingsFile {
    pub path: PathBuf,
    /// `None` if there is no such file.
    pub text: Option<String>,
}

impl SettingsFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => None,
            Ok(found) if !found.is_file() => return Err(unreadable(path, "it is not an ordinary file")),
            Ok(found) if found.len() > MOST_BYTES => return Err(unreadable(path, "it is larger than 32 MB")),
            _ => Some(fs::read(path).map_err(|cause| Error::file("read", path, &cause))?),
        };
        let text = bytes.map(|bytes| String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')));
        let text =
            text.map(|text| text.ok_or_else(|| unreadable(path, "it is not saved as UTF-8"))).transpose()?;
        Ok(Self { path: path.into(), text })
    }

    pub(super) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The text without a byte order mark.
    pub(super) fn body(&self) -> &str {
        self.text().trim_start_matches(BYTE_ORDER_MARK)
    }

    /// `text`, in this file's language, with these entries of ours and no others.
    pub(super) fn edit(&self, text: &str, entries: &Entries) -> Result<String> {
        if self.path.ends_with(EXTENSION_MANIFEST) {
            return Ok(entries.manifest.clone().unwrap_or_default());
        }
        let body = text.trim_start_matches(BYTE_ORDER_MARK);
        let edited = match self.path.extension().is_some_and(|extension| extension == "toml") {
            true => toml::with_entries(body, entries),
            false => json::with_entries(body, entries),
        };
        Ok(text[..text.len() - body.len()].to_owned()
            + &edited.map_err(|why| unreadable(&self.path, &why))?)
    }

    pub(super) fn is_connected(&self) -> Result<bool> {
        Ok(self.edit(self.text(), &Entries::default())? != self.text())
    }

    pub(super) fn backup_path(&self) -> PathBuf {
        self.path.with_added_extension("before-countersign")
    }

    /// The backup is readable only by its owner, since settings often hold keys.
    pub(super) fn back_up(&self) -> Result<()> {
        let backup = self.backup_path();
        write_whole(&backup, self.text(), None).map_err(|cause| Error::file("write", &backup, &cause))
    }

    /// Replaces the content all at once, or removes the file. A link stays a link.
    pub(super) fn replace(&self, text: Option<&str>) -> Result<()> {
        let replace = || match (text, self.text.is_some()) {
            (None, _) => fs::remove_file(&self.path),
            (Some(text), false) => write_whole(&self.path, text, None),
            (Some(text), true) => {
                write_whole(&self.path.real()?, text, Some(fs::metadata(&self.path)?.permissions()))
            }
        };
        replace().map_err(|cause| Error::file("write", &self.path, &cause))
    }
}

fn write_whole(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> io::Result<()> {
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    permissions.into_iter().try_for_each(|permissions| new.as_file().set_permissions(permissions))?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}

fn unreadable(path: &Path, why: &str) -> Error {
    let message = format!("{} cannot be understood: {why}.", path.display());
    Error::bad_input(Code::SettingsUnreadable, message, "It was left as it is. Correct it, and try again.")
}
