//! What differs between systems about files. The sandbox has its own such files, in `tools::sandbox`.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod system;

pub(crate) use system::*;

/// Whether file events say when a writer has closed its file.
pub(crate) const TELLS_OF_CLOSING: bool = cfg!(target_os = "linux");
