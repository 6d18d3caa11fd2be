//! The goals that can go on, and those that wait for their owner.

use super::{GoalSummary, Goals, State};
use crate::features::contract::{About, Feature, InboxItem, Job, Pass, SIGNERS_TURN};
use crate::record::{Db, ownership};
use crate::{Code, Result};
use countersign_model::goal::GoalStatus;
use countersign_model::id::GoalId;

impl Feature for Goals {
    fn trouble(&self) -> &'static str {
        "A goal could not be read"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        let until = pass.now.as_millisecond() - SIGNERS_TURN.as_secs() * 1_000;
        self.store.read(|conn| {
            let ids: Vec<GoalId> =
                conn.column("SELECT id FROM goals WHERE status IN ('active', 'blocked')", [])?;
            let mut outcome = Ok(());
            for id in ids.iter().filter(|id| !ownership::is_owned(&self.data_folder, id)) {
                // One damaged goal must not hold up the others.
                let job =
                    self.job(conn, id, until).map(|job| job.into_iter().for_each(|job| pass.start(job)));
                outcome = outcome.and(job);
            }
            outcome
        })
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let goals = self.store.read(|conn| {
            let query = "SELECT id FROM goals WHERE status IN ('blocked', 'paused') ORDER BY rowid DESC";
            let ids: Vec<GoalId> = conn.column(query, [])?;
            ids.iter().map(|id| Ok(State::load(conn, id)?.summary())).collect::<Result<Vec<_>>>()
        })?;
        let item = |it: GoalSummary| {
            let why = it.stop.map(|stop| stop.why).unwrap_or_default();
            InboxItem {
                // A goal that is paused was paused by a person.
                notice: (it.status == GoalStatus::Blocked).then_some("This goal needs you to go on."),
                ..InboxItem::new(About::Goal { goal: it.goal.clone() }, &it.goal, it.title, why)
            }
        };
        Ok(goals.into_iter().filter(|it| it.needs_attention).map(item).collect())
    }
}

impl Goals {
    fn job(&self, conn: &Db, id: &GoalId, until: i64) -> Result<Option<Job>> {
        let (state, goals) = (State::load(conn, id)?, self.clone());
        Ok(state.is_due(conn, until)?.then(|| {
            let trouble = format!("The goal “{}” could not go on", state.goal.title());
            Job::new(id, trouble, move |line| match goals.take(&state.id) {
                Err(error) if error.is(Code::GoalOwned) => Ok(()),
                owned => owned?.work(&|| line.is_ending()),
            })
        }))
    }
}
