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

/// Gemini CLI and Codex run hooks in PowerShell on Windows, and Claude Code can be told to.
pub(crate) const HOOKS_USE_POWERSHELL: bool = cfg!(windows);

/// The line for an agent's shell. With a `denial`, any failure says that and exits with 2.
pub(crate) fn hook_line(words: &[String], denial: Option<&str>) -> String {
    if !HOOKS_USE_POWERSHELL {
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        return line + &denial.map(|it| format!(" || {{ echo '{it}' >&2; exit 2; }}")).unwrap_or_default();
    }
    // PowerShell also ends a text at a curled quote, and its older versions garble a last backslash.
    let quoted = |word: &String| {
        let doubled =
            "'‘’‚‛".chars().fold(word.replace('\\', "/"), |it, q| it.replace(q, &format!("{q}{q}")));
        format!("'{doubled}'")
    };
    // By itself it would exit with 1 for every failure, or with 0 if the program is missing.
    let otherwise = denial.map_or("if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 127".into(), |it| {
        format!("Write-Error '{it}'; exit 2")
    });
    format!("& {}; if (-not $?) {{ {otherwise} }}", words.iter().map(quoted).collect::<Vec<_>>().join(" "))
}

/// Installed as a Windows package, Claude Desktop reads its settings from a folder of the package's own.
pub(crate) fn packaged_claude() -> Option<PathBuf> {
    let packages = dirs::data_local_dir().filter(|_| cfg!(windows))?.join("Packages").read_dir().ok()?;
    let ours = packages.flatten().filter(|it| it.file_name().to_string_lossy().starts_with("Claude_"));
    ours.map(|package| package.path().join("LocalCache/Roaming/Claude")).find(|folder| folder.is_dir())
}
