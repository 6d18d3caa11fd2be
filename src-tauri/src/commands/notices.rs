//! Tells the desktop that something new waits: a notification, and a badge on the app's icon.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::features::intake;
use countersign_core::features::schedules::{Attention, AttentionKind};
use countersign_core::inbox::InboxKind;
use countersign_model::run::WaitReason;
use countersign_model::visible::reveal;
use std::collections::BTreeMap;
use std::{thread, time::Duration};
use tauri::{AppHandle, Manager, WebviewWindow};
use tauri_plugin_notification::NotificationExt;

const INTERVAL: Duration = Duration::from_secs(1);
/// More than this at once make one notification.
const MOST_NOTIFICATIONS: usize = 3;
const LONGEST_TITLE: usize = 120;

/// A heading, which no desktop reads as markup and so may hold a user's text, and a fixed line under it.
type Notice = (String, &'static str);

#[tauri::command]
#[specta::specta]
pub(crate) fn show_badge(window: WebviewWindow, waiting: u32) {
    // Some desktops have no badges. The sidebar shows the number too.
    let _ = window.set_badge_count(Some(waiting.into()).filter(|count| *count > 0));
}

pub(crate) fn start(app: &AppHandle) {
    let Ok(desk) = app.state::<Shell>().desk() else { return };
    let (app, Ok(mut cursor)) = (app.clone(), desk.installation().cursor()) else { return };
    thread::spawn(move || {
        // What waited before the window opened is on its first screen.
        let mut known = waiting(&desk).unwrap_or_default();
        loop {
            thread::sleep(INTERVAL);
            if desk.installation().changes_since(&mut cursor).is_ok_and(|topics| !topics.is_empty())
                && let Ok(now) = waiting(&desk)
            {
                let new = now.iter().filter(|(key, _)| !known.contains_key(*key));
                announce(&app, new.map(|(_, notice)| notice.clone()).collect());
                known = now;
            }
        }
    });
}

/// What someone else has put in the inbox, each under a key that changes when it is asked anew.
fn waiting(desk: &Desk) -> Result<BTreeMap<String, Notice>> {
    let me = desk.installation().setup()?.person.map(|person| person.name);
    let mut notices = BTreeMap::new();
    // Watched folders announce their own plans.
    let is_news = |by: &String| Some(by) != me.as_ref() && by != intake::AUTHOR;
    for item in desk.inbox().list()? {
        let line = match (item.kind, item.reason) {
            // Whoever started a long run has looked away by now.
            (InboxKind::Failures, _) => "Its run ended with failures.",
            _ if !is_news(&item.asked_by) => continue,
            (InboxKind::Request, _) => "This plan waits for your approval.",
            (InboxKind::Waiting, Some(reason)) if reason != WaitReason::ManualStep => {
                "Its run needs you to go on."
            }
            _ => continue,
        };
        notices.insert(format!("{} {} {}", item.plan, item.since, item.message), (item.title, line));
    }
    for form in desk.questions().open_forms()? {
        notices.insert(form.form.into(), (form.title, "There are questions for you."));
    }
    for view in desk.schedules().list()? {
        // A schedule that was never signed is the person's own unfinished work.
        let is_news = |it: &Attention| it.kind != AttentionKind::NeedsSignature || view.approval.is_some();
        if let Some(attention) = view.attention.filter(is_news) {
            notices.insert(
                format!("{} {}", view.schedule, attention.message),
                (view.title, "Its schedule needs you."),
            );
        }
    }
    Ok(notices)
}

fn announce(app: &AppHandle, mut notices: Vec<Notice>) {
    if notices.len() > MOST_NOTIFICATIONS {
        notices = vec![(format!("{} new requests", notices.len()), "They wait in your inbox.")];
    }
    notices.iter().for_each(|(title, line)| notify(app, title, line));
}

pub(crate) fn notify(app: &AppHandle, title: &str, line: &str) {
    let title: String = title.chars().take(LONGEST_TITLE).collect();
    if let Err(cause) = app.notification().builder().title(reveal(&title)).body(line).show() {
        tracing::warn!("a notification was not shown: {cause}");
    }
}
