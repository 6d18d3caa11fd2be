//! When the chores are due, and those that fail.

use super::Maintenance;
use super::chores::Chore;
use crate::Result;
use crate::features::contract::{About, Feature, InboxItem, Job, Pass};
use crate::home::Home;
use crate::record::word;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(30);

pub(crate) struct Routine {
    maintenance: Maintenance,
    /// The start counts as one, since a backup would slow the launch.
    last: Instant,
}

impl Routine {
    pub(crate) fn of(home: &Home) -> Self {
        Self { maintenance: Maintenance::of(home), last: Instant::now() }
    }
}

impl Feature for Routine {
    fn trouble(&self) -> &'static str {
        "The data could not be maintained"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        if self.last.elapsed() >= INTERVAL {
            self.last = Instant::now();
            let maintenance = self.maintenance.clone();
            let job = Job::new("chores", self.trouble(), move |_| {
                maintenance.do_chores().problems.into_iter().next().map_or(Ok(()), Err)
            });
            pass.start(job.showing_own_failure());
        }
        Ok(())
    }

    /// Backups that fail unseen are found out when one is needed.
    fn waiting(&self) -> Result<Vec<InboxItem>> {
        let mut items = Vec::new();
        for (chore, title) in [
            (Chore::Backup, "The last backup could not be made."),
            (Chore::Retention, "Old runs could not be erased."),
            (Chore::Telemetry, "Telemetry could not be sent."),
        ] {
            if let Some(problem) = self.maintenance.store.read(|conn| chore.problem(conn))? {
                let item = InboxItem::new(About::Maintenance, &word(chore)?, title, problem);
                items.push(InboxItem { notice: Some("Your inbox says why."), ..item });
            }
        }
        Ok(items)
    }
}
