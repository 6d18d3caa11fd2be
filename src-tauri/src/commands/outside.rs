//! Links and folders that open outside the app, and files that were opened with it.

use crate::{instance::Opened, platform, shell::Shell};
use countersign_core::{Error, Result};
use std::{ffi::OsStr, path::PathBuf};
use tauri::{State, Url};

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_link(address: String) -> Result<()> {
    let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| {
        let hint = "Countersign opens only links to web pages and email addresses.";
        Error::bad_input("link", format!("The link “{address}” was not opened."), hint)
    })?;
    launch(url.as_str().as_ref())
}

/// Shows a folder, or the one that holds a file. It never opens a file, which could be a program.
#[tauri::command]
#[specta::specta]
pub(crate) async fn reveal(shell: State<'_, Shell>, path: PathBuf) -> Result<()> {
    shell
        .call(move |_| {
            let real = path.canonicalize().map_err(|cause| Error::file("show", &path, &cause))?;
            
            launch(real.ancestors().find(|it| it.is_dir() && !platform::is_program(it)).unwrap_or(&real).as_os_str())
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) fn take_opened_files(opened: State<'_, Opened>) -> Vec<PathBuf> {
    opened.take()
}

pub(crate) fn launch(target: &OsStr) -> Result<()> {
    open::that_detached(target).map_err(|cause| {
        let hint = format!("Open it yourself: {}", target.display());
        Error::failed("open", format!("No program on this computer would open it: {cause}."), hint)
    })
}
