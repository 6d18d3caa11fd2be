//! The schedules' times that are due, and the schedules that need a person.

use super::{AttentionKind, ScheduleView, Schedules};
use crate::features::contract::{About, Feature, InboxItem, Job, Pass};
use crate::home::Home;
use crate::record::changes::Topic;
use crate::{Error, Result};
use jiff::{SignedDuration, Timestamp};

/// A tick that failed is tried again within this time.
const LONGEST_SLEEP: SignedDuration = SignedDuration::from_secs(30);

pub(crate) struct Timetable {
    home: Home,
    wake_at: Timestamp,
    /// Of the last tick.
    problem: Option<Error>,
}

impl Timetable {
    pub(crate) fn of(home: &Home) -> Self {
        Self { home: home.clone(), wake_at: Timestamp::MIN, problem: None }
    }
}

impl Feature for Timetable {
    fn trouble(&self) -> &'static str {
        "A schedule could not be kept"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        // A waking that is further off was set by a clock that has since been put back.
        let sleeps = pass.now < self.wake_at && self.wake_at.duration_since(pass.now) <= LONGEST_SLEEP;
        if !sleeps || pass.has_changed(Topic::Schedules) || pass.has_changed(Topic::Plans) {
            self.wake_at = Timestamp::MIN;
            let tick = Schedules::of(&self.home).at(pass.now).tick_and_look_ahead()?;
            let latest = pass.now.checked_add(LONGEST_SLEEP).unwrap_or(pass.now);
            (self.wake_at, self.problem) = (tick.waking.map_or(latest, |it| it.min(latest)), tick.problem);
            tick.runs.into_iter().for_each(|run| pass.start(Job::drive(run)));
        }
        self.problem.clone().map_or(Ok(()), Err)
    }

    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let item = |view: ScheduleView| {
            let attention = view.attention?;
            // A schedule that was never signed is the person's own unfinished work.
            let is_news = attention.kind != AttentionKind::NeedsSignature || view.approval.is_some();
            // A message about a run names its time, and needs the whole row.
            let times = Some(view.words).filter(|_| attention.run.is_none());
            let about = About::Schedule { schedule: view.schedule.clone(), times };
            Some(InboxItem {
                risk: Some(view.risk),
                notice: is_news.then_some("Its schedule needs you."),
                ..InboxItem::new(about, &view.schedule, view.title, attention.message)
            })
        };
        Ok(Schedules::of(&self.home).list()?.into_iter().filter_map(item).collect())
    }
}
