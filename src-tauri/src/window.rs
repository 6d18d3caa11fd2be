//! The one window, which shows the built-in UI and nothing else.

use crate::commands::tray;
use crate::shell::Shell;
use serde::Serialize;
use std::path::Path;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Manager, WebviewWindowBuilder, Window, WindowEvent};
use tauri_specta::Event;

/// Someone tried to close the window while it drives this many runs.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct CloseAsked(u32);

/// Keeps the window's size and position in the data folder.
pub(crate) fn remember_place(home: &Path) -> tauri::plugin::TauriPlugin<tauri::Wry> {
    use tauri_plugin_window_state::{Builder, StateFlags};
    let place = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    Builder::new().with_state_flags(place).with_filename(home.join("window.json").to_string_lossy()).build()
}

pub(crate) fn open(app: &AppHandle, home: Option<&Path>) -> tauri::Result<()> {
    for config in &app.config().app.windows {
        let window = WebviewWindowBuilder::from_config(app, config)?
            .on_navigation(crate::platform::is_built_in)
            .on_new_window(|_, _| NewWindowResponse::Deny);
        match home {
            Some(home) => window.data_directory(home.join("window")).build()?,
            None => window.build()?,
        };
    }
    Ok(())
}

pub(crate) fn ask_before_closing(window: &Window, event: &WindowEvent) {
    let WindowEvent::CloseRequested { api, .. } = event else { return };
    let app = window.app_handle();
    let has_work_ahead = || app.state::<Shell>().desk().and_then(tray::has_work_ahead).unwrap_or(false);
    if asks_about_runs(app) || (has_work_ahead() && tray::hide_in_tray(app.clone())) {
        api.prevent_close();
    }
}

/// Asks the person what is to become of the runs under way, whoever started them, if there are any.
pub(crate) fn asks_about_runs(app: &AppHandle) -> bool {
    let runs = app.state::<Shell>().supervisor().and_then(|it| it.runs_under_way()).unwrap_or_default().len();
    runs > 0 && CloseAsked(runs.try_into().unwrap_or(u32::MAX)).emit(app).is_ok()
}
