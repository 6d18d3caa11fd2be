use cap_std::fs::{Metadata, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt as _};
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) const CAN_SYNC_FOLDERS: bool = true;

pub(crate) fn mode_of(metadata: &Metadata) -> Option<u32> {
    Some(metadata.permissions().mode() & 0o777)
}

pub(crate) fn permissions_of(mode: u32) -> Option<Permissions> {
    Some(Permissions::from_mode(mode))
}

pub(crate) fn never_block(options: &mut OpenOptions) {
    options.custom_flags(rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
}

/// The file's number, and a figure that differs after any change to it.
pub(crate) fn number_and_change(about: &fs::Metadata) -> (u64, i64) {
    (about.ino(), about.ctime_nsec())
}

pub(crate) fn keep_private(folder: &mut fs::DirBuilder) {
    folder.mode(0o700);
}

pub(crate) fn create_private(file: &Path) -> io::Result<fs::File> {
    fs::File::options().write(true).create_new(true).mode(0o600).open(file)
}

pub(super) fn as_people_write(path: PathBuf) -> PathBuf {
    path
}

pub(crate) fn name_fault(_: &str) -> Option<String> {
    None
}

pub(crate) fn once_free<T>(mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    change()
}
