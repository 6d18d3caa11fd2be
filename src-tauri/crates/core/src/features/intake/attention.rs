//! What arrives in watched folders, and the saves that wait to be accepted.

use super::{Arrival, ArrivalKind, Intake, LinkedFile, Watcher};
use crate::Result;
use crate::features::contract::{About, Feature, Host, InboxItem, Line};
use crate::home::Home;

/// More than this at once, as when a folder is first watched, make one notification.
const MOST_NOTIFICATIONS: usize = 3;

pub(crate) struct Folders {
    intake: Intake,
    watcher: Option<Watcher>,
}

impl Folders {
    pub(crate) fn of(home: &Home) -> Self {
        Self { intake: Intake::of(home), watcher: None }
    }
}

impl Feature for Folders {
    fn trouble(&self) -> &'static str {
        "A watched folder could not be followed"
    }

    fn take_in(&mut self, line: &Line) -> Result<()> {
        if self.watcher.is_none() && line.host == Host::Window {
            let line = line.clone();
            self.watcher = Some(self.intake.start_watching(move |arrivals| announce(&line, arrivals)));
        }
        self.watcher.as_ref().map_or(Ok(()), Watcher::health)
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |it: LinkedFile| {
            let message = format!("{} was saved. The plan stays as it is until you accept.", it.name);
            InboxItem {
                since: Some(it.seen_at),
                ..InboxItem::new(About::File { plan: it.plan.clone() }, &it.plan, it.title, message)
            }
        };
        Ok(self.intake.waiting_files()?.into_iter().map(item).collect())
    }
}

fn announce(line: &Line, arrivals: &[Arrival]) {
    if arrivals.len() > MOST_NOTIFICATIONS {
        let title = format!("{} plans arrived or changed", arrivals.len());
        return line.notify(title, "They came from your watched folders.");
    }
    let words = |kind| match kind {
        ArrivalKind::NewPlan => "A new plan arrived in a watched folder.".into(),
        ArrivalKind::NewVersion(number) => format!("Its file was saved, and is now version {number}."),
        ArrivalKind::Draft => "Its file changed. The approval stands until you accept the changes.".into(),
        ArrivalKind::Unreadable => "Its file was saved with a problem, so the plan is as it was.".into(),
    };
    arrivals.iter().for_each(|arrival| line.notify(&arrival.title, words(arrival.kind)));
}
