//! The one window, which shows the built-in UI and nothing else.

use std::path::Path;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Url, WebviewWindowBuilder};

pub(crate) fn open(app: &AppHandle, home: Option<&Path>) -> tauri::Result<()> {
    for config in &app.config().app.windows {
        let window = WebviewWindowBuilder::from_config(app, config)?
            .on_navigation(is_built_in)
            .on_new_window(|_, _| NewWindowResponse::Deny);
        match home {
            Some(home) => window.data_directory(home.join("window")).build()?,
            None => window.incognito(true).build()?,
        };
    }
    Ok(())
}

fn is_built_in(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}
