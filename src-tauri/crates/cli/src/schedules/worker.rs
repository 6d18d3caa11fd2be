//! `countersign worker`: what the window does by itself, with no display.

use crate::output::{Reply, tell};
use countersign_agents::a2a::Giving;
use countersign_core::api::{Desk, host};
use countersign_core::supervisor::{Host, News};
use countersign_core::{Code, Error, Result};
use countersign_model::run::Stop;
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::{thread, time::Duration};

const LOOK_FOR_SIGNALS: Duration = Duration::from_millis(500);

fn say(news: News, driven: &AtomicU64) {
    match news {
        News::RunBegan(run) => {
            driven.fetch_add(1, Ordering::SeqCst);
            tell(&format!("{run}: running"));
        }
        News::RunStopped(run, status) => tell(&format!("{run}: {}", status.label())),
        News::Problem { heading, error } => {
            tell(&format!("warning: {heading}. {}\nhint: {}", error.message, crate::hints::of(&error)));
        }
        News::Notice { title, line } => tell(&format!("{title}: {line}")),
        News::Changed(_) | News::Waiting(_) => {}
    }
}

pub fn work(desk: &Desk, once: bool) -> Result<Reply> {
    let (is_ending, driven) = (watch_signals()?, Arc::new(AtomicU64::new(0)));
    let counter = driven.clone();
    let supervisor = host::supervisor(desk, Host::Worker, move |news| say(news, &counter));
    let passed = if once {
        supervisor.pass_once()
    } else {
        tell(&format!("Working on {}. Press Ctrl+C to stop.", desk.home().display()));
        supervisor.start(vec![Box::new(Giving::new(desk))])
    };
    while !(is_ending.load(Ordering::SeqCst) || once && supervisor.is_idle()) {
        thread::sleep(if once { LOOK_FOR_SIGNALS / 10 } else { LOOK_FOR_SIGNALS });
    }
    if !supervisor.runs_under_way()?.is_empty() {
        tell("Finishing the steps that are under way. The next worker goes on from there.");
    }
    supervisor.wind_down(Stop::Pause).and(passed)?;
    if once {
        let problems = desk.maintenance().do_chores().problems;
        problems.iter().for_each(|problem| tell(&format!("warning: {}", problem.message)));
    }
    let driven = driven.load(Ordering::SeqCst);
    Reply::new(json!({ "runs": driven }), format!("Runs carried on: {driven}."))
}

/// The first signal asks the worker to end, and a second ends it at once.
fn watch_signals() -> Result<Arc<AtomicBool>> {
    let is_ending = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_ending.clone())
            .and_then(|_| flag::register(signal, is_ending.clone()))
            .map_err(|cause| {
                Error::failed(Code::Signals, format!("The worker cannot start: {cause}."), "Try again.")
            })?;
    }
    Ok(is_ending)
}
