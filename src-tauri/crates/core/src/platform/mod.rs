//! What differs between systems about files. The sandbox has its own such files, in `tools::sandbox`.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

pub(crate) use system::*;

use std::io;
use std::path::{Path, PathBuf};

pub trait RealPath {
    /// The whole path without links, as people write it. The standard library's starts with `\\?\` on Windows.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    #[expect(clippy::disallowed_methods, reason = "this is its one use")]
    fn real(&self) -> io::Result<PathBuf> {
        self.canonicalize().map(as_people_write)
    }
}

/// Whether file events say when a writer has closed its file.
pub(crate) const TELLS_OF_CLOSING: bool = cfg!(target_os = "linux");
