//! Passes on what the supervisor tells: to the UI as events, and to the desktop as notifications and a badge.

use crate::commands::tray;
use crate::instance;
use countersign_core::Error;
use countersign_core::record::changes::Topic;
use countersign_core::supervisor::News;
use countersign_model::visible::reveal;
use serde::Serialize;
use std::path::Path;
use tauri::{AppHandle, Manager};
use tauri_plugin_notification::NotificationExt;
use tauri_specta::Event;

const LONGEST_TITLE: usize = 120;

/// What this or any other process has changed.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct Changed(Vec<Topic>);

/// A run or other background work could not go on, as when the disk is full.
#[derive(Clone, Serialize, specta::Type, Event)]
pub(crate) struct WorkBrokeOff(Error);

pub(crate) fn pass_on(app: &AppHandle, home: &Path, news: News) {
    let emitted = match news {
        News::Changed(topics) => {
            instance::read_notes(app, home);
            if topics.is_empty() { Ok(()) } else { Changed(topics).emit(app) }
        }
        News::Problem { error, .. } => WorkBrokeOff(error).emit(app),
        News::Waiting(count) => return show_count(app, count),
        News::Notice { title, line } => return notify(app, &title, &line),
        News::RunBegan(_) | News::RunStopped(..) => return,
    };
    if let Err(cause) = emitted {
        tracing::warn!("the window was not told: {cause}");
    }
}

fn show_count(app: &AppHandle, waiting: u32) {
    for window in app.webview_windows().values() {
        // Some desktops have no badges. The sidebar shows the number too.
        let _ = window.set_badge_count(Some(waiting.into()).filter(|count| *count > 0));
    }
    tray::show_count(app, waiting);
}

/// A user's text goes in the title, which no desktop reads as markup.
pub(crate) fn notify(app: &AppHandle, title: &str, line: &str) {
    let title: String = title.chars().take(LONGEST_TITLE).collect();
    if let Err(cause) = app.notification().builder().title(reveal(&title)).body(line).show() {
        tracing::warn!("a notification was not shown: {cause}");
    }
}
