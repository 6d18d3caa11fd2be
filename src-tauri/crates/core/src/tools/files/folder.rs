//! The working folder, which file tools cannot leave.
//!
//! A path is first resolved, to learn which file it really names. It is then opened through
//! `cap-std`, so a link swapped in between the two still cannot lead outside.

use super::digests::sha256_of;
use super::given;
use crate::platform::{self, RealPath};
use crate::tools::connections::secrets;
use crate::tools::{Call, ToolError, Verdict, limits, root_cause};
use cap_std::fs::{Dir, File, Metadata, OpenOptions, Permissions};
use sha2::{Digest, Sha256};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

/// The largest file that a tool reads whole, or keeps for an undo.
pub(super) const MAX_FILE_BYTES: u64 = 100_000_000;

pub(in crate::tools) struct Folder {
    dir: Dir,
    root: PathBuf,
    private: Vec<PathBuf>,
    /// The files that a person gave and that the call names, by their paths. They can only be read.
    given: Vec<(String, Vec<u8>)>,
}

/// A path in the working folder, which may not exist yet.
pub(in crate::tools) struct Place<'a> {
    folder: &'a Folder,
    /// As the plan wrote it.
    pub(in crate::tools) name: String,
    /// Relative to the folder, without links.
    real: PathBuf,
}

/// Whether the path leaves the folder as it is written.
pub(super) fn leaves(path: &str) -> bool {
    Path::new(path).components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The real path under `root`, or `None` if it lies outside or behind a link that leads nowhere.
pub(super) fn resolve(root: &Path, relative: &str) -> Option<PathBuf> {
    if leaves(relative) || platform::name_fault(relative).is_some() {
        return None;
    }
    let written = root.join(relative);
    let existing = written.ancestors().find(|path| path.symlink_metadata().is_ok())?;
    let real = existing.real().ok()?.join(written.strip_prefix(existing).ok()?);
    Some(real.strip_prefix(root).ok()?.components().collect())
}

/// Whether the path, with links resolved, lies in the sub-folder `limit`.
pub(crate) fn is_inside(folder: &Path, limit: &str, relative: &str) -> bool {
    let Ok(root) = folder.real() else { return false };
    resolve(&root, limit).zip(resolve(&root, relative)).is_some_and(|(limit, path)| path.starts_with(limit))
}

/// The SHA-256 of a regular file inside the working folder.
///
/// Unlike a file tool, a command can name such a file by its full path or through `..`.
pub(crate) fn hash_file(folder: &Path, data_folder: &Path, relative: &str) -> Option<String> {
    let folder = Folder::open(folder, data_folder).ok()?;
    let real = folder.root.join(relative).real().ok()?;
    folder.place(real.strip_prefix(&folder.root).ok()?.to_str()?).ok()?.hash().ok()?
}

/// What a file inside the working folder holds, if a tool could read it.
pub(crate) fn read_inside(folder: &Path, data_folder: &Path, relative: &str) -> Option<Vec<u8>> {
    Folder::open(folder, data_folder).ok()?.place(relative).ok()?.read().ok()
}

impl Folder {
    pub(in crate::tools) fn of(call: &Call) -> Result<Self, ToolError> {
        let folder = Self::open(call.folder, call.data_folder).map_err(|cause| {
            ToolError::not_done(
                format!(
                    "The working folder {} cannot be opened: {}.",
                    call.folder.display(),
                    root_cause(&cause)
                ),
                "Check that it still exists, and that its drive is connected.",
            )
        })?;
        Ok(Self { given: given::named_by(call)?, ..folder })
    }

    fn open(folder: &Path, data_folder: &Path) -> io::Result<Self> {
        let root = folder.real()?;
        let mut private = secrets::private_files();
        private.extend(data_folder.real());
        Ok(Self {
            dir: Dir::open_ambient_dir(&root, cap_std::ambient_authority())?,
            root,
            private,
            given: Vec::new(),
        })
    }

    pub(in crate::tools) fn place(&self, name: &str) -> Result<Place<'_>, ToolError> {
        if let Some(fault) = platform::name_fault(name).filter(|_| !leaves(name)) {
            return Err(ToolError::not_done(
                format!("No file can be called {name}: {fault}."),
                "Use another name.",
            ));
        }
        if let Some(inside) = Path::new(name).strip_prefix(&self.root).ok().and_then(Path::to_str)
            && !inside.is_empty()
            && !leaves(inside)
        {
            let message = format!("{name} is a full path, and a step names files from the working folder.");
            return Err(ToolError::not_done(message, format!("Write {inside}.")));
        }
        let real = resolve(&self.root, name).ok_or_else(|| {
            ToolError::not_done(
                format!("{name} is outside the working folder, or is a link that leads outside it."),
                "Use a name inside the working folder, without “..” and without a leading “/”.",
            )
        })?;
        if self.private.iter().any(|private| self.root.join(&real).starts_with(private)) {
            return Err(ToolError::not_done(
                format!("{name} belongs to Countersign's own data or secrets, which no step may use."),
                "Choose another file.",
            ));
        }
        Ok(Place { folder: self, name: name.into(), real })
    }

    /// Like [`Folder::place`], for deleting and moving, where a link and its target are easily confused.
    pub(super) fn place_without_link(&self, name: &str) -> Result<Place<'_>, ToolError> {
        let place = self.place(name)?;
        if self.root.join(name).is_symlink() {
            let hint = "Name the file that it leads to.";
            return Err(ToolError::not_done(format!("{name} is a link, not a file."), hint));
        }
        Ok(place)
    }
}

impl Place<'_> {
    pub(in crate::tools) fn failure(&self, verb: &str, cause: &io::Error) -> ToolError {
        let name = &self.name;
        let (message, hint) = match cause.kind() {
            ErrorKind::NotFound => {
                (format!("There is no {name} in the working folder."), "Check the name, or put it there.")
            }
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                (format!("The disk is too full to {verb} {name}."), "Free some space and try again.")
            }
            _ => (
                format!("Cannot {verb} {name}: {}.", root_cause(cause)),
                "Check that you may use it, and that no other program has it open.",
            ),
        };
        ToolError::not_done(message, hint)
    }

    pub(super) fn missing(&self) -> ToolError {
        self.failure("find", &ErrorKind::NotFound.into())
    }

    pub(super) fn is_written_as_folder(&self) -> bool {
        self.name.ends_with(['/', '\\'])
    }

    /// `None` if nothing is there. Anything but a regular file is an error.
    pub(super) fn metadata(&self) -> Result<Option<Metadata>, ToolError> {
        if self.is_written_as_folder() {
            return Err(ToolError::not_done(
                format!("{} is a folder, not a file.", self.name),
                "Name a file.",
            ));
        }
        match self.folder.dir.symlink_metadata(Path::new(".").join(&self.real)) {
            Ok(metadata) if metadata.is_file() => Ok(Some(metadata)),
            Ok(metadata) => {
                let what = if metadata.is_dir() { "a folder, not a file" } else { "not an ordinary file" };
                Err(ToolError::not_done(format!("{} is {what}.", self.name), "Name a file."))
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.failure("find", &cause)),
        }
    }

    fn open(&self, options: &mut OpenOptions) -> io::Result<File> {
        // A pipe swapped in after the check must not block the open.
        platform::never_block(options);
        let file = self.folder.dir.open_with(&self.real, options)?;
        if file.metadata()?.is_file() {
            Ok(file)
        } else {
            Err(io::Error::other("it is not an ordinary file"))
        }
    }

    fn given(&self) -> Option<&[u8]> {
        self.folder.given.iter().find(|(path, _)| *path == self.name).map(|(_, bytes)| bytes.as_slice())
    }

    pub(in crate::tools) fn read_if_present(&self) -> Result<Option<Vec<u8>>, ToolError> {
        if let Some(bytes) = self.given() {
            return Ok(Some(bytes.to_vec()));
        }
        let Some(metadata) = self.metadata()? else { return Ok(None) };
        if metadata.len() > MAX_FILE_BYTES {
            return Err(limits::too_large(&self.name, MAX_FILE_BYTES));
        }
        let mut bytes = Vec::new();
        let read = self.open(OpenOptions::new().read(true)).and_then(|mut file| file.read_to_end(&mut bytes));
        read.map(|_| Some(bytes)).map_err(|cause| self.failure("read", &cause))
    }

    pub(in crate::tools) fn read(&self) -> Result<Vec<u8>, ToolError> {
        self.read_if_present()?.ok_or_else(|| self.missing())
    }

    /// `None` if there is no file.
    pub(super) fn hash(&self) -> Result<Option<String>, ToolError> {
        let hash = || self.open(OpenOptions::new().read(true)).and_then(sha256_of);
        self.metadata()?.map(|_| hash().map_err(|cause| self.failure("read", &cause))).transpose()
    }

    /// Replaces the file in one step. It keeps its permissions, unless others are given.
    pub(super) fn write(&self, bytes: &[u8], permissions: Option<Permissions>) -> Result<(), ToolError> {
        if self.given().is_some() {
            let message = format!("{} is a file that a person gave, which is kept as it was.", self.name);
            return Err(ToolError::not_done(
                message,
                "Copy it into the working folder, and change the copy.",
            ));
        }
        let existing = self.metadata()?.map(|metadata| metadata.permissions());
        if existing.as_ref().is_some_and(Permissions::readonly) {
            return Err(self.failure("replace", &io::Error::other("it is marked read-only")));
        }
        // The name is the same each time, so that a second attempt clears what a crash left.
        let unique = hex::encode(
            &Sha256::new()
                .chain_update(self.real.as_os_str().as_encoded_bytes())
                .chain_update(bytes)
                .finalize()[..8],
        );
        let (dir, temporary) =
            (&self.folder.dir, self.real.with_file_name(format!(".countersign-{unique}.tmp")));
        let write = || {
            self.create_folders()?;
            drop(dir.remove_file(&temporary));
            let mut file = dir.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?;
            permissions.or(existing).map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
            file.write_all(bytes)?;
            file.sync_all()?;
            drop(file);
            platform::once_free(|| dir.rename(&temporary, dir, &self.real))
        };
        write().map_err(|cause| {
            drop(dir.remove_file(&temporary));
            self.failure("write", &cause)
        })?;
        self.make_durable()
    }

    /// Adds to the end of an existing file, all or nothing.
    pub(super) fn append(&self, bytes: &[u8]) -> Result<(), ToolError> {
        let failure = |cause| self.failure("add to", &cause);
        let mut file = platform::once_free(|| self.open(OpenOptions::new().append(true))).map_err(failure)?;
        let length = file.metadata().map_err(failure)?.len();
        file.write_all(bytes).and_then(|()| file.sync_all()).map_err(|cause| match file.set_len(length) {
            Ok(()) => failure(cause),
            Err(_) => ToolError { verdict: Verdict::Unknown, ..failure(cause) },
        })
    }

    pub(super) fn delete(&self) -> Result<(), ToolError> {
        self.metadata()?.ok_or_else(|| self.missing())?;
        let deleted = platform::once_free(|| self.folder.dir.remove_file(&self.real));
        deleted.map_err(|cause| self.failure("delete", &cause))?;
        self.make_durable()
    }

    pub(in crate::tools) fn is_same_as(&self, other: &Place) -> bool {
        self.real == other.real
    }

    /// A spreadsheet program puts a small file beside one that it has open, and would save over any change.
    pub(in crate::tools) fn check_not_open(&self) -> Result<(), ToolError> {
        let file = self.real.file_name().unwrap_or_default().to_string_lossy();
        let signs = [("Excel", format!("~${file}")), ("LibreOffice", format!(".~lock.{file}#"))];
        let is_there = |(_, sign): &(&str, String)| self.folder.dir.exists(self.real.with_file_name(sign));
        signs.into_iter().find(is_there).map_or(Ok(()), |(program, sign)| {
            Err(ToolError::not_done(
                format!("{} is open in {program}, so it cannot be changed now.", self.name),
                format!("Close it there, and try again. If nobody has it open, delete the hidden file {sign} beside it."),
            ))
        })
    }

    /// Renames the file in one step, replacing what is at `target`.
    pub(super) fn move_to(&self, target: &Place) -> Result<(), ToolError> {
        self.metadata()?.ok_or_else(|| self.missing())?;
        target.metadata()?;
        let dir = &self.folder.dir;
        let rename = || dir.rename(&self.real, dir, &target.real);
        let moved = target.create_folders().and_then(|()| platform::once_free(rename));
        moved.map_err(|cause| self.failure("move", &cause))?;
        target.make_durable().and_then(|()| self.make_durable())
    }

    /// What this folder holds, by name. Links are described as links, not followed.
    pub(super) fn entries(&self) -> Result<Vec<(String, Metadata)>, ToolError> {
        let entries = self.folder.dir.read_dir(Path::new(".").join(&self.real));
        let described = entries.map_err(|cause| self.failure("look in", &cause))?.flatten();
        let mut all: Vec<_> = described
            .filter_map(|entry| entry.file_name().into_string().ok().zip(entry.metadata().ok()))
            .collect();
        all.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(all)
    }

    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.real.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
    }

    /// How many of the folders above the file do not exist yet.
    pub(super) fn missing_folders(&self) -> usize {
        self.folders().take_while(|folder| !self.folder.dir.exists(folder)).count()
    }

    fn create_folders(&self) -> io::Result<()> {
        let missing: Vec<&Path> = self.folders().take(self.missing_folders()).collect();
        missing.into_iter().rev().try_for_each(|folder| {
            self.folder.dir.create_dir_all(folder)?;
            self.sync_parent_of(folder)
        })
    }

    /// Removes the innermost folders above the file, as far as they are empty.
    pub(super) fn remove_folders(&self, count: usize) {
        drop(self.folders().take(count).try_for_each(|folder| self.folder.dir.remove_dir(folder)));
    }

    fn make_durable(&self) -> Result<(), ToolError> {
        let synced = self.sync_parent_of(&self.real);
        synced.map_err(|cause| ToolError { verdict: Verdict::Unknown, ..self.failure("save", &cause) })
    }

    fn sync_parent_of(&self, path: &Path) -> io::Result<()> {
        if !platform::CAN_SYNC_FOLDERS {
            return Ok(());
        }
        let parent = Path::new(".").join(path.parent().unwrap_or(path));
        match self.folder.dir.open(parent)?.sync_all() {
            // Some shared drives cannot.
            Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            result => result,
        }
    }
}
