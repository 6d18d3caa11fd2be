//! What differs between systems about agents.

use std::fs::File;
use std::io;
use std::path::PathBuf;

#[cfg(unix)]
pub(crate) fn as_file(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
pub(crate) fn as_file(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Hooks are run by a POSIX shell on Windows too.
pub(crate) fn for_a_hook(word: String) -> String {
    if cfg!(windows) { word.replace('\\', "/") } else { word }
}

/// On Windows, Gemini CLI runs hooks with PowerShell.
pub(crate) const GEMINI_USES_BASH: bool = !cfg!(windows);

/// Installed as a Windows package, Claude Desktop reads its settings from a folder of the package's own.
pub(crate) fn packaged_claude() -> Option<PathBuf> {
    let packages = dirs::data_local_dir().filter(|_| cfg!(windows))?.join("Packages").read_dir().ok()?;
    let ours = packages.flatten().filter(|it| it.file_name().to_string_lossy().starts_with("Claude_"));
    ours.map(|package| package.path().join("LocalCache/Roaming/Claude")).find(|folder| folder.is_dir())
}
