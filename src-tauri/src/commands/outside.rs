//! Links and folders that open outside the app, files that were opened with it, and files that it saves.

use crate::instance::Opened;
use crate::platform;
use countersign_core::platform::RealPath;
use countersign_core::{Code, Error, Result};
use std::fs::{self, File};
use std::io::Write;
use std::{ffi::OsStr, path::PathBuf};
use tauri::{State, Url};

#[tauri::command]
#[specta::specta]
pub(crate) fn open_link(address: String) -> Result<()> {
    let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| {
        let hint = "Countersign opens only links to web pages and email addresses.";
        Error::bad_input(Code::Link, format!("The link “{address}” was not opened."), hint)
    })?;
    launch(url.as_str().as_ref())
}

/// Shows a folder, or the one that holds a file. It never opens a file, which could be a program.
#[tauri::command]
#[specta::specta]
pub(crate) fn reveal(path: PathBuf) -> Result<()> {
    let real = path.real().map_err(|cause| Error::file("show", &path, &cause))?;

    launch(real.ancestors().find(|it| it.is_dir() && !platform::is_program(it)).unwrap_or(&real).as_os_str())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn take_opened_files(opened: State<'_, Opened>) -> Vec<PathBuf> {
    opened.take()
}

pub(crate) fn launch(target: &OsStr) -> Result<()> {
    open::that_detached(target).map_err(|cause| {
        let hint = format!("Open it yourself: {}", target.display());
        Error::failed(Code::Open, format!("No program on this computer would open it: {cause}."), hint)
    })
}

/// Writes a file that a person named in the system's dialog, and gives its name, which has the ending.
pub(crate) fn save_as(mut file: PathBuf, ending: &str, content: &[u8]) -> Result<PathBuf> {
    let written = if file.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)) {
        fs::write(&file, content)
    } else {
        // Nobody was asked about replacing a file of this name.
        file.add_extension(ending);
        File::create_new(&file).and_then(|mut new| new.write_all(content))
    };
    written.map_err(|cause| Error::file("write", &file, &cause)).map(|()| file)
}
