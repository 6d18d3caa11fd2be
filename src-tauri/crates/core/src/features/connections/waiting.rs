//! The runs that wait for a sign-in, which go on once there has been one.

use super::Connections;
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::features::contract::{Feature, Job, Pass};
use crate::record::changes::Topic;
use crate::record::{Db, Tx, run_rows, streams};
use crate::runs::{RunLog, Runs};
use crate::{Code, Result};
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;

const SIGNED_IN: &str = "signed-in/";

/// Whose account a connection uses decides what it does, so a sign-in is signed and recorded as a setting is.
pub(super) fn note_sign_in(tx: &Tx, signer: &Signer, connection: &str) -> Result<()> {
    settings::put(tx, signer, &format!("{SIGNED_IN}{connection}"), Some(&tx.now()))
}

fn has_got_its_sign_in(conn: &Db, run: &RunId) -> Result<bool> {
    let log = RunLog::load(conn, run)?;
    let Some(name) = log.state.waits.iter().find_map(|wait| wait.connection.as_ref()) else {
        return Ok(false);
    };
    let (signed_in, _) = streams::last(conn, &format!("{}{SIGNED_IN}{name}", settings::PREFIX))?;
    Ok(signed_in > log.last_event(conn)?.seq)
}

impl Connections {
    /// The runs that waited for a sign-in which has been made since. A window or a worker resumes them.
    pub fn runs_that_can_go_on(&self) -> Result<Vec<RunId>> {
        self.store.read(|conn| {
            if streams::last_before(conn, &format!("{}{SIGNED_IN}", settings::PREFIX), i64::MAX)? == 0 {
                return Ok(Vec::new());
            }
            let mut runs = run_rows::with_status(conn, RunStatus::Waiting)?;
            // A damaged run is in the inbox as such.
            runs.retain(|run| has_got_its_sign_in(conn, run).unwrap_or(false));
            Ok(runs)
        })
    }
}

impl Feature for Connections {
    fn trouble(&self) -> &'static str {
        "Runs that waited for a sign-in could not go on"
    }

    fn due(&mut self, pass: &mut Pass) -> Result<()> {
        if !pass.has_changed(Topic::Settings) {
            return Ok(());
        }
        for run in self.runs_that_can_go_on()? {
            let runs = Runs::of(self);
            pass.start(Job::take_and_drive(&run.clone(), move || match runs.resume(&run) {
                Err(error) if error.is(Code::RunOwned) => Ok(None),
                // Asked again as its owner, since someone may have moved it on in between.
                owned => {
                    runs.store.read(|conn| has_got_its_sign_in(conn, &run))?.then_some(owned).transpose()
                }
            }));
        }
        Ok(())
    }
}
