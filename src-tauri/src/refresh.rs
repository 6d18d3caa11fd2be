//! Tells the UI what this or any other process has changed.

use crate::instance;
use countersign_core::api::Desk;
use countersign_core::record::changes::Topic;
use serde::Serialize;
use std::{thread, time::Duration};
use tauri::AppHandle;
use tauri_specta::Event;

const INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct Changed(pub(crate) Vec<Topic>);

pub(crate) fn start(app: &AppHandle, desk: Desk) -> countersign_core::Result<()> {
    let (app, mut cursor) = (app.clone(), desk.installation().cursor()?);
    thread::spawn(move || {
        loop {
            thread::sleep(INTERVAL);
            instance::read_notes(&app, desk.home());
            // A read that fails leaves the cursor alone, so the next one makes up for it.
            if let Ok(topics) = desk.installation().changes_since(&mut cursor)
                && !topics.is_empty()
                && let Err(cause) = Changed(topics).emit(&app)
            {
                tracing::warn!("the window was not told of a change: {cause}");
            }
        }
    });
    Ok(())
}
