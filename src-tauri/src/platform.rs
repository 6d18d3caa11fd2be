//! What differs between systems about the window.

use std::path::Path;
use tauri::{AppHandle, Url};

/// Without a graphics card, as in a virtual machine, WebKitGTK emulates one and takes many times longer
/// over each frame. Call this before any thread starts.
pub(crate) fn suit_the_graphics() {
    const SWITCH: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
    let has_card = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|device| Path::new(device).exists());
    if cfg!(target_os = "linux") && !has_card && std::env::var_os(SWITCH).is_none() {
        // SAFETY: there is no other thread yet that could be reading the environment.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var(SWITCH, "1");
        }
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
