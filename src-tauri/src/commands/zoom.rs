//! Makes everything in the window larger or smaller.

use countersign_core::{Code, Error, Result};
use tauri::WebviewWindow;

#[tauri::command]
#[specta::specta]
pub(crate) fn set_zoom(window: WebviewWindow, percent: u32) -> Result<()> {
    let failed =
        |cause| Error::failed(Code::Zoom, format!("The size was not changed: {cause}."), "Try again.");
    window.set_zoom(f64::from(percent) / 100.0).map_err(failed)
}
