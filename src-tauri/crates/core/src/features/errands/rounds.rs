//! Keeps steps moving while a window or a worker is open, and lists those that wait for this person.

use super::{Errands, ReceivedStep};
use crate::authority::keys;
use crate::features::contract::{About, Feature, InboxItem, Job, Pass};
use crate::home::Home;
use crate::record::changes::Topic;
use crate::record::{ownership, run_rows};
use crate::runs::failed::{self, Left};
use crate::runs::{RunLog, Runs};
use crate::{Code, Result};
use countersign_model::id::RunId;
use countersign_model::run::{Answered, RunEvent, RunStatus};
use countersign_model::signed::Subject;

pub(crate) struct Rounds {
    errands: Errands,
    /// The last look found something that it could not finish.
    is_behind: bool,
}

impl Rounds {
    pub(crate) fn of(home: &Home) -> Self {
        Self { errands: Errands::of(home), is_behind: false }
    }
}

/// Whether the last thing that happened to a waiting run is an answer from another computer.
fn has_a_reply(home: &Home, run: &RunId) -> Result<bool> {
    home.store.read(|conn| {
        let (RunEvent::StepSettled { signed: Some(signed), .. }
        | RunEvent::StepAnswered(Answered { signed, .. })) = RunLog::load(conn, run)?.last_event(conn)?.event
        else {
            return Ok(false);
        };
        Ok(matches!(keys::open(&signed, "")?.subject, Subject::Reply { .. })
            && failed::how_left(conn, run)? == Left::Waiting)
    })
}

impl Feature for Rounds {
    fn trouble(&self) -> &'static str {
        "Steps could not be passed to their owners"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        if !(self.is_behind || pass.has_changed(Topic::Runs) || pass.has_changed(Topic::Settings)) {
            return Ok(());
        }
        self.is_behind = true;
        let mut replied = Vec::new();
        for status in [RunStatus::Waiting, RunStatus::Paused] {
            let runs = self.errands.store.read(|conn| run_rows::with_status(conn, status))?;
            replied.extend(runs.into_iter().filter(|run| has_a_reply(&self.errands, run).unwrap_or(false)));
        }
        for run in replied.iter().filter(|run| !ownership::is_owned(&self.errands.data_folder, run)) {
            let (home, run) = (Home::clone(&self.errands), run.clone());
            pass.start(Job::take_and_drive(&run.clone(), move || match Runs::of(&home).resume(&run) {
                Err(error) if error.is(Code::RunOwned) => Ok(None),
                // Asked again as its owner, since someone may have moved it on in between.
                owned => has_a_reply(&home, &run)?.then_some(owned).transpose(),
            }));
        }
        self.errands.send_round()?;
        self.is_behind = !replied.is_empty();
        Ok(())
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |it: ReceivedStep| {
            let (heading, about) = (&it.heading, About::Step { errand: it.heading.errand.clone() });
            let message = format!("Step {}: {}", heading.number, heading.title);
            InboxItem {
                since: Some(it.sent_at),
                deadline: it.deadline(),
                asked_by: Some(it.from.clone()),
                notice: Some("A step waits for you."),
                ..InboxItem::new(about, &heading.errand, &heading.plan_title, message)
            }
        };
        Ok(self.errands.mine()?.into_iter().map(item).collect())
    }
}
