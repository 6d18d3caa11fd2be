//! Tells a window how much waits, and what of that is new.

use crate::Result;
use crate::features::contract::{About, InboxItem, Line, News};
use crate::home::Home;
use crate::inbox::Inbox;
use jiff::Timestamp;
use std::collections::HashSet;
use std::time::{Duration, Instant};

/// More than this at once make one notification.
const MOST_NOTIFICATIONS: usize = 3;
/// Requests near their end, and processes die, without anything being written.
const LOOK_ANYWAY: Duration = Duration::from_secs(60);

pub(super) struct Notices {
    inbox: Inbox,
    known: HashSet<String>,
    /// Failures up to this time were left out of the list, and are no news when they move up into it.
    unlisted_until: Option<Timestamp>,
    looked_at: Instant,
}

/// It changes when the same thing is asked anew.
fn key(item: &InboxItem) -> String {
    format!("{} {:?} {}", item.id, item.since, item.message)
}

fn unlisted_until(items: &[InboxItem]) -> Option<Timestamp> {
    items.iter().find(|item| matches!(item.about, About::EarlierFailures))?.since
}

impl Notices {
    /// What waited before the window opened is on its first screen. Only a reminder is worth saying all the same.
    pub(super) fn new(home: &Home) -> Self {
        let inbox = Inbox::of(home);
        // The first pass meets the same error, and reports it.
        let items = inbox.list().unwrap_or_default();
        let known = items.iter().filter(|item| !matches!(item.about, About::Reminder)).map(key).collect();
        Self { inbox, known, unlisted_until: unlisted_until(&items), looked_at: Instant::now() }
    }

    pub(super) fn announce(&mut self, line: &Line, has_changed: bool) -> Result<()> {
        if !has_changed && self.looked_at.elapsed() < LOOK_ANYWAY {
            return Ok(());
        }
        let items = self.inbox.list()?;
        line.tell(News::Waiting(items.iter().map(|item| u32::from(item.counts)).sum()));
        let has_moved_up =
            |item: &InboxItem| matches!(item.about, About::Failures(_)) && item.since <= self.unlisted_until;
        let new = items.iter().filter(|item| !self.known.contains(&key(item)) && !has_moved_up(item));
        let new: Vec<_> = new.filter_map(|item| Some((&item.title, item.notice?))).collect();
        match new.len() > MOST_NOTIFICATIONS {
            true => line.notify(format!("{} new requests", new.len()), "They wait in your inbox."),
            false => new.into_iter().for_each(|(title, notice)| line.notify(title, notice)),
        }
        self.unlisted_until = unlisted_until(&items);
        (self.known, self.looked_at) = (items.iter().map(key).collect(), Instant::now());
        Ok(())
    }
}
