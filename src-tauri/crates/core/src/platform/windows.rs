use cap_std::fs::{Metadata, OpenOptions, Permissions};
use std::fs;

/// A folder cannot be opened as a file.
pub(crate) const CAN_SYNC_FOLDERS: bool = false;

pub(crate) fn mode_of(_: &Metadata) -> Option<u32> {
    None
}

pub(crate) fn permissions_of(_: u32) -> Option<Permissions> {
    None
}

pub(crate) fn never_block(_: &mut OpenOptions) {}

pub(crate) fn number_and_change(_: &fs::Metadata) -> (u64, i64) {
    (0, 0)
}

/// A folder takes its permissions from the one that holds it.
pub(crate) fn keep_private(_: &mut fs::DirBuilder) {}
