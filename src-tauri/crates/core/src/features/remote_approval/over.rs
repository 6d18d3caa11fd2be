//! Telling approvers that a request, and what they signed for it, is of no more use.

use super::sent::{self, Sent, recent};
use super::{RemoteApproval, SentState};
use crate::Result;
use crate::authority::people::Roster;
use crate::features::letters::Over;
use crate::plans::PlanHistory;
use crate::record::Db;

/// Nothing, while the request is open or its approval could still allow something.
fn how_it_ended(conn: &Db, sent: &Sent) -> Result<Option<&'static str>> {
    let (state, history) = (sent.state(conn)?, PlanHistory::load(conn, &sent.letter.approval.plan)?);
    Ok(match sent.approval(conn)? {
        _ if state == SentState::Open => None,
        Some(held) if held.is_of_use(conn, &history)? => None,
        Some(held)
            if !held.runs.is_empty() || (held.approval.run.is_some() && state == SentState::Approved) =>
        {
            Some("It was used, and allows nothing more.")
        }
        _ => Some("It was closed, and allows nothing."),
    })
}

impl RemoteApproval {
    pub fn announce_what_is_over(&self) -> Result<()> {
        let ended = self.store.read(|conn| {
            let Some(roster) = Roster::find(conn)? else { return Ok(Vec::new()) };
            let (known, mut ended) = (Over::all(conn, &roster.installation)?, Vec::new());
            for about in recent(conn, sent::PREFIX)?.into_iter().filter(|id| !known.contains(id)) {
                let sent = Sent::load(conn, &about.as_str().into())?;
                ended.extend(how_it_ended(conn, &sent)?.map(|how| Over {
                    about,
                    to: sent.letter.to,
                    how: how.into(),
                }));
            }
            Ok(ended)
        })?;
        ended
            .into_iter()
            .try_for_each(|over| self.store.write(|tx| over.announce(self, tx, &Roster::load(tx)?)))
    }
}
