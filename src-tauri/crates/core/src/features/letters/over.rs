//! A computer's word that a request or a step of its own needs nobody any more.

use super::{Letter, is_plain_id, post, shared_folder};
use crate::authority::courier::Courier;
use crate::authority::people::Roster;
use crate::authority::team_log::TeamLog;
use crate::home::Home;
use crate::record::{Db, Tx, events, streams};
use crate::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// A stream is named `over:INSTALLATION/ID`.
const PREFIX: &str = "over:";

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Over {
    pub about: String,
    pub to: Vec<String>,
    /// A sentence that holds no data, such as "Its run has ended."
    pub how: String,
}

impl Over {
    /// The ids of all that is over at that computer, as far as this one knows.
    pub(crate) fn all(conn: &Db, installation: &str) -> Result<HashSet<String>> {
        Ok(streams::under(conn, &format!("{PREFIX}{installation}/"))?.into_iter().collect())
    }

    pub(crate) fn how(conn: &Db, installation: &str, id: &str) -> Result<Option<String>> {
        Ok(events::read::<String>(conn, &format!("{PREFIX}{installation}/{id}"), 0)?.pop().map(|it| it.event))
    }

    fn record(&self, tx: &Tx, installation: &str) -> Result<bool> {
        let stream = format!("{PREFIX}{installation}/{}", self.about);
        Ok(!streams::exists(tx, &stream)? && events::append(tx, &stream, &self.how).map(|_| true)?)
    }

    /// Records it, and tells those who were asked if there is a shared folder.
    pub(crate) fn announce(self, home: &Home, tx: &Tx, roster: &Roster) -> Result<()> {
        let can_tell = shared_folder(tx)?.is_some() && Courier::known(&home.data_folder, roster).is_some();
        if self.record(tx, &roster.installation)? && can_tell && !self.to.is_empty() {
            let signed = Letter::Over(TeamLog::of(&roster.team), self).signed_by_courier(home, roster)?;
            post(tx, &signed, "over", None)?;
        }
        Ok(())
    }

    pub(crate) fn take_in(&self, tx: &Tx, roster: &Roster, installation: &str) -> Result<()> {
        let is_for_us = roster.me().is_some_and(|me| self.to.contains(&me.id)) && is_plain_id(&self.about);
        match is_for_us && self.record(tx, installation)? {
            true => Ok(()),
            false => {
                Err(Error::refused(Code::Replayed, "The file brings no news.", "There is nothing to do."))
            }
        }
    }
}
