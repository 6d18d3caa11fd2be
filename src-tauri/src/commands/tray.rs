//! The tray icon, from which work carries on while the window is closed.

use crate::shell::Shell;
use crate::{instance, news, window};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::goals::GoalSummary;
use countersign_core::features::schedules::ScheduleState;
use countersign_model::goal::GoalStatus;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU32, Ordering};
use tauri::menu::{MenuBuilder, MenuEvent};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Manager};

const TRAY: &str = "tray";

/// Kept for an icon that is made later.
static WAITING: AtomicU32 = AtomicU32::new(0);

pub(crate) fn show_count(app: &AppHandle, waiting: u32) {
    if WAITING.swap(waiting, Ordering::Relaxed) != waiting
        && let Some(icon) = app.tray_by_id(TRAY)
    {
        // Some desktops have no tooltips.
        let _ = icon.set_tooltip(Some(tooltip()));
    }
}

fn tooltip() -> String {
    match WAITING.load(Ordering::Relaxed) {
        0 => "Countersign".into(),
        waiting => format!("Countersign: {waiting} in the inbox"),
    }
}

/// Hides the window, if there is a tray to bring it back from. Call it on the main thread.
#[tauri::command]
#[specta::specta]
pub(crate) fn hide_in_tray(app: AppHandle) -> bool {
    let is_hidden = has_icon(&app) && app.webview_windows().values().all(|window| window.hide().is_ok());
    if is_hidden {
        app.state::<Shell>().key.lock();
        news::notify(&app, "Countersign carries on in the tray", "To end it, choose Quit there.");
    }
    is_hidden
}

/// Whether something would not happen if the program ended.
pub(crate) fn has_work_ahead(desk: &Desk) -> Result<bool> {
    let goes_on = |goal: &GoalSummary| {
        goal.status == GoalStatus::Active || goal.stop.as_ref().is_some_and(|it| it.watches)
    };
    Ok(desk.schedules().list()?.iter().any(|view| view.state == ScheduleState::Active)
        || desk.goals().list()?.iter().any(goes_on))
}

/// The icon is made when it is first needed, which keeps its library out of the start-up.
fn has_icon(app: &AppHandle) -> bool {
    let make = || -> tauri::Result<()> {
        let menu = MenuBuilder::new(app).text("open", "Open Countersign").text("stop", "Stop all runs");
        let menu = menu.separator().text("quit", "Quit").build()?;
        let mut tray = TrayIconBuilder::with_id(TRAY).tooltip(tooltip()).menu(&menu).on_menu_event(choose);
        if let Some(icon) = app.default_window_icon() {
            tray = tray.icon(icon.clone());
        }
        tray.build(app).map(drop)
    };
    // On Linux it panics where the system has no indicator library.
    app.tray_by_id(TRAY).is_some() || matches!(panic::catch_unwind(AssertUnwindSafe(make)), Ok(Ok(())))
}

fn choose(app: &AppHandle, item: MenuEvent) {
    match item.id().as_ref() {
        "quit" if !window::asks_about_runs(app) => return app.exit(0),
        "stop" => {
            if let Err(error) = app.state::<Shell>().desk().and_then(|desk| desk.goals().stop_everything()) {
                news::notify(app, &error.message, "Not every run was stopped.");
            }
        }
        _ => {}
    }
    instance::show(app, Vec::new());
}
