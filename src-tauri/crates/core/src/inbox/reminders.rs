//! Requests that are about to lapse.

use super::{About, Inbox, InboxItem};
use crate::Result;
use crate::features::remote_approval::{RemoteApproval, SentState};
use crate::plans::{PlanHistory, requests};
use countersign_model::id::RequestId;
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;

const DAY_MS: i64 = 86_400_000;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Reminder {
    pub request: RequestId,
    pub title: String,
    #[specta(type = String)]
    pub lapses_at: Timestamp,
}

/// In its last day, or in the last half of its time if that is shorter.
pub(super) fn is_near_its_end(since: Timestamp, deadline: Timestamp, now: Timestamp) -> bool {
    let before_deadline = |time: Timestamp| deadline.as_millisecond() - time.as_millisecond();
    (1..=DAY_MS.min(before_deadline(since) / 2)).contains(&before_deadline(now))
}

impl Inbox {
    /// They do not count: each request is an item of its own, here or on another computer.
    pub(super) fn reminder_items(&self) -> Result<Vec<InboxItem>> {
        let item = |it: Reminder| InboxItem {
            deadline: Some(it.lapses_at),
            counts: false,
            notice: Some("This request is unanswered, and lapses soon."),
            ..InboxItem::new(About::Reminder, &it.request, it.title, "The request is unanswered.")
        };
        Ok(self.reminders()?.into_iter().map(item).collect())
    }

    /// The unanswered requests that are near their end.
    pub fn reminders(&self) -> Result<Vec<Reminder>> {
        let mut open = self.store.read(|conn| {
            let own = requests::all_open(conn)?.into_iter().map(|it| {
                let title = PlanHistory::load(conn, &it.plan)?.latest().title.clone();
                Ok((it.id, title, it.asked_at, it.expires_at))
            });
            own.collect::<Result<Vec<_>>>()
        })?;
        let sent =
            RemoteApproval::of(self).sent_requests()?.into_iter().filter(|it| it.state == SentState::Open);
        open.extend(sent.map(|it| (it.request, it.title, it.sent_at, it.lapses_at)));
        let received = RemoteApproval::of(self).received_requests()?.into_iter().filter(|it| it.waits);
        open.extend(received.map(|it| (it.request, it.title, it.sent_at, it.lapses_at)));
        let due =
            open.into_iter().filter(|(_, _, asked, lapses)| is_near_its_end(*asked, *lapses, self.now()));
        Ok(due.map(|(request, title, _, lapses_at)| Reminder { request, title, lapses_at }).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::runs::Choices;
    use crate::tests::{CLOCK_SHIFT_MS, desk_with_movable_clock};

    #[test]
    fn a_reminder_comes_in_the_last_day_of_an_unanswered_request() {
        let root = tempfile::tempdir().unwrap();
        let desk = desk_with_movable_clock(&root.path().join("home"));
        let signer = desk.init("Test Approver", "correct horse battery", &root.path().join("work")).unwrap();
        let ask = |title: &str| {
            let step =
                "1. Write\n   ```yaml step\n   tool: file.write\n   with: { path: a, content: a }\n   ```\n";
            desk.import_plan(None, "plan.md", format!("# {title}\n\n## Steps\n{step}").as_bytes())
                .unwrap()
                .plan
        };
        ask("Unanswered");
        desk.approve(&signer, &ask("Answered"), 1, &Choices::default(), None).unwrap();
        for (hours, expected) in [(0, 0), (6 * 24 - 1, 0), (6 * 24 + 1, 1), (7 * 24 + 1, 0)] {
            CLOCK_SHIFT_MS.set(hours * 3_600_000);
            let titles: Vec<_> = desk.inbox().reminders().unwrap().into_iter().map(|it| it.title).collect();
            assert_eq!(titles, vec!["Unanswered"; expected], "after {hours} hours");
        }
    }
}
