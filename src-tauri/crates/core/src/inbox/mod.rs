//! All that waits for a person. The inbox page, the badges, notifications and the command line read this one list.

mod plans;
pub(crate) mod problems;
mod reminders;
pub(crate) mod telling;

pub use crate::features::contract::{About, InboxItem, OfPlan};
pub use reminders::Reminder;

use crate::features::contract::in_words;
use crate::home::handle;
use crate::{Result, features};

handle! {
    /// What waits for a person.
    Inbox
}

impl Inbox {
    /// How the person is told of it by email or chat.
    pub fn telling(&self) -> features::telling::Telling {
        features::telling::Telling::of(self)
    }

    /// Requests and runs come first, by their deadlines.
    pub fn list(&self) -> Result<Vec<InboxItem>> {
        let (mut items, mut problems) = (self.requests_and_runs()?, problems::waiting(self)?);
        let others = features::all(self).into_iter().map(|feature| (feature.trouble(), feature.waiting()));
        for (trouble, waiting) in others.chain([("Reminders could not be read", self.reminder_items())]) {
            match waiting {
                Ok(waiting) => items.extend(waiting),
                // What is damaged in one feature must not hide the others.
                Err(error) => {
                    problems.retain(|noted| noted.id != trouble);
                    problems.push(problems::item(trouble, trouble, in_words(&error)));
                }
            }
        }
        items.extend(problems);
        Ok(items)
    }
}
