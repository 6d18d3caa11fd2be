//! What a supervisor could not do. It is kept in the database, so a window shows a worker's problems too.

use crate::features::contract::{About, InboxItem, in_words};
use crate::home::Home;
use crate::record::chores;
use crate::{Error, Result};

const PREFIX: &str = "problem/";

/// Notes a heading and an error for the work of that name, or that it is in order again.
pub(crate) fn set(home: &Home, name: &str, problem: Option<(&str, &Error)>) -> Result<()> {
    let note = problem.map(|(heading, error)| serde_json::to_string(&(heading, in_words(error))));
    chores::note_problem(&home.store, &format!("{PREFIX}{name}"), note.transpose()?.as_deref())
}

pub(crate) fn clear(home: &Home) -> Result<()> {
    let notes = home.store.read(|conn| chores::problems_under(conn, PREFIX))?;
    notes.iter().try_for_each(|(name, _)| set(home, name, None))
}

pub(super) fn waiting(home: &Home) -> Result<Vec<InboxItem>> {
    let notes = home.store.read(|conn| chores::problems_under(conn, PREFIX))?;
    let items = notes.into_iter().map(|(name, note)| {
        let (heading, message): (String, String) = serde_json::from_str(&note)?;
        Ok(item(&name, &heading, message))
    });
    items.collect()
}

pub(super) fn item(name: &str, heading: &str, message: String) -> InboxItem {
    InboxItem {
        notice: Some("Your inbox says why."),
        ..InboxItem::new(About::Problem, name, heading, message)
    }
}
