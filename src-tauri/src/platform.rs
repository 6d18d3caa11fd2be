//! What differs between systems about the window.

use crate::login_shell::path_of_login_shell;
use std::env;
use std::path::Path;
use std::time::Duration;
use tauri::{AppHandle, Url};

const NO_COMPOSITING: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
const SHELL_PATIENCE: Duration = Duration::from_secs(5);

/// Call this before any thread starts.
pub(crate) fn suit_the_environment() {
    // Without a graphics card, as in a virtual machine, WebKitGTK emulates one and is many times slower.
    let has_card = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| Path::new(device).exists());
    let lacks_card = cfg!(target_os = "linux") && !has_card && env::var_os(NO_COMPOSITING).is_none();
    // The Finder gives a program only the system's own folders, without `npx` or anything else installed.
    let is_from_finder = cfg!(target_os = "macos") && env::var_os("TERM").is_none();
    let shell = env::var_os("SHELL").filter(|_| is_from_finder);
    let path = shell.and_then(|shell| path_of_login_shell(&shell, SHELL_PATIENCE));
    for (name, value) in [(NO_COMPOSITING, lacks_card.then(|| "1".into())), ("PATH", path)] {
        // SAFETY: no other thread could be reading the environment.
        #[allow(unsafe_code)]
        value.into_iter().for_each(|value| unsafe { env::set_var(name, value) });
    }
}

pub(crate) fn is_built_in(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}

/// On macOS a folder such as `Some.app` is a program.
pub(crate) fn is_program(folder: &Path) -> bool {
    cfg!(target_os = "macos") && folder.extension().is_some()
}

/// macOS sends an opened file to the running program, and not as an argument.
pub(crate) fn take_files_from_the_system(_app: &AppHandle, _event: tauri::RunEvent) {
    #[cfg(target_os = "macos")]
    if let tauri::RunEvent::Opened { urls } = _event {
        crate::instance::show(_app, urls.iter().filter_map(|url| url.to_file_path().ok()).collect());
    }
}
