//! The one window, which shows the built-in UI and nothing else.

use crate::shell::Shell;
use serde::Serialize;
use std::path::Path;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Manager, Url, WebviewWindowBuilder, Window, WindowEvent};
use tauri_specta::Event;

/// Someone tried to close the window while it drives this many runs.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct CloseAsked(u32);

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

/// Keeps the window's size and position in the data folder.
pub(crate) fn remember_place(home: &Path) -> tauri::plugin::TauriPlugin<tauri::Wry> {
    use tauri_plugin_window_state::{Builder, StateFlags};
    let place = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    Builder::new().with_state_flags(place).with_filename(home.join("window.json").to_string_lossy()).build()
}

pub(crate) fn open(app: &AppHandle, home: Option<&Path>) -> tauri::Result<()> {
    for config in &app.config().app.windows {
        let window = WebviewWindowBuilder::from_config(app, config)?
            .on_navigation(is_built_in)
            .on_new_window(|_, _| NewWindowResponse::Deny);
        match home {
            Some(home) => window.data_directory(home.join("window")).build()?,
            None => window.build()?,
        };
    }
    Ok(())
}

pub(crate) fn ask_before_closing(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event {
        let runs = window.state::<Shell>().runner.under_way().len();
        if runs > 0 && CloseAsked(runs.try_into().unwrap_or(u32::MAX)).emit(window).is_ok() {
            api.prevent_close();
        }
    }
}

fn is_built_in(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}
