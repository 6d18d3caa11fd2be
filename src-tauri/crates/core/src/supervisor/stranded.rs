//! The runs that need no person: those that were interrupted, that a host put down, or that have just been signed for.

use crate::features::contract::{Feature, Job, Pass, is_signers_turn};
use crate::home::Home;
use crate::record::{ownership, run_rows};
use crate::runs::failed::{self, Left};
use crate::runs::{RunLog, Runs};
use crate::{Code, Result};
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;

pub(super) struct Stranded(pub Home);

impl Feature for Stranded {
    fn trouble(&self) -> &'static str {
        "Interrupted runs could not be taken up"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        for status in [RunStatus::Running, RunStatus::Paused] {
            for run in self.0.store.read(|conn| run_rows::with_status(conn, status))? {
                // A damaged run is in the inbox as such.
                if !ownership::is_owned(&self.0.data_folder, &run)
                    && is_stranded(&self.0, &run).unwrap_or(false)
                {
                    let home = self.0.clone();
                    pass.start(Job::take_and_drive(&run.clone(), move || {
                        match Runs::of(&home).resume(&run) {
                            Err(error) if error.is(Code::RunOwned) => Ok(None),
                            // Asked again as its owner, since someone may have moved it on in between.
                            owned => is_stranded(&home, &run)?.then_some(owned).transpose(),
                        }
                    }));
                }
            }
        }
        Ok(())
    }
}

fn is_stranded(home: &Home, run: &RunId) -> Result<bool> {
    home.store.read(|conn| {
        let log = RunLog::load(conn, run)?;
        Ok(match (log.state.status, failed::how_left(conn, run)?) {
            (RunStatus::Running, left) => {
                left != Left::BreakingOff && log.state.stop.as_ref().is_none_or(|(_, by)| failed::is_host(by))
            }
            (RunStatus::Paused, Left::PutDown) => true,
            // What it waited for has been answered.
            (RunStatus::Paused, Left::Waiting) => !is_signers_turn(log.last_event(conn)?.at, conn.now()),
            _ => false,
        })
    })
}
