//! Erasing runs' contents, on a person's signature or by the retention that they signed.
//!
//! An erased event keeps its place and its hashes. The erasure is an event too, and holds what stands in for it.

use super::chores::Chore;
use super::copies::{self, Copies};
use super::settings::MaintenanceSettings;
use super::{Maintenance, Unreached, settings as maintenance_settings, wipe};
use crate::authority::approvals::clock;
use crate::authority::people::Signer;
use crate::authority::settings;
use crate::features::history::story::Story;
use crate::record::changes::{self, Topic};
use crate::record::events::{self, ERASED, StandIns};
use crate::record::{self, Db, Tx, run_rows, streams};
use crate::runs::{PREFIX, RunLog, register};
use crate::{Code, Error, Result};
use countersign_model::digest::of_value;
use countersign_model::id::RunId;
use countersign_model::run::{RunEvent, RunState};
use countersign_model::signed::{Signed, Statement, Subject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use specta::Type;
use std::collections::BTreeSet;

const DAY_MS: i64 = 86_400_000;
/// Retention erases this many runs to a commit, so that no step waits long for the database.
const RUNS_AT_ONCE: usize = 50;

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Erasure {
    #[specta(type = String)]
    pub at: Timestamp,
    /// Who signed it. Absent when retention did it.
    pub by: Option<String>,
    pub reason: String,
}

#[derive(Serialize, Deserialize)]
struct ErasureEvent {
    erasure: Erasure,
    stand_ins: StandIns,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Erased {
    /// With the runs that are linked to those asked for, which hold copies of their values.
    pub runs: Vec<RunId>,
    /// Whether the files are rid of the contents already. If not, [`Maintenance::do_chores`] finishes it.
    pub wiped: bool,
    /// How many backups still hold them.
    pub backups: u32,
    /// Every other copy that is known and was not reached, and the backup folders outside the data folder.
    pub left: Vec<Unreached>,
}

/// What an erasure did in the record.
#[derive(Default)]
pub(super) struct InRecord {
    erased: Vec<RunId>,
    /// With those that were erased before.
    runs: Vec<RunId>,
    copies: Copies,
}

fn signature_key(run: &RunId) -> String {
    format!("erasure/{run}")
}

impl Maintenance {
    /// Who erased the run's contents and why, if anyone did.
    pub fn erasure(&self, run: &RunId) -> Result<Option<Erasure>> {
        self.store.read(|conn| erasure_of(conn, run))
    }

    /// Erases for good. With `replace_backups`, a fresh backup takes the place of all older ones.
    pub fn erase(
        &self,
        signer: &Signer,
        runs: &[RunId],
        reason: &str,
        replace_backups: bool,
    ) -> Result<Erased> {
        let _turn = super::take_turn(&self.data_folder)?;
        let InRecord { erased, runs, copies } = self.erase_unwiped(signer, runs, reason)?;
        if replace_backups {
            self.store.write(|tx| Chore::ReplaceBackups.reach(tx, 1))?;
        }
        let (mut backups, wiping) = (self.backups()?, self.wipe_if_due());
        backups.retain(|backup| backup.folder.exists());
        let mut left = self.reach_outside(signer, &runs, &copies, &backups)?;
        left.extend(wiping.err().map(|error| Unreached::new(format!("{} {}", error.message, error.hint))));
        let wiped = self.store.read(|conn| Chore::Wipe.reached(conn))? == 0;
        Ok(Erased { runs: erased, wiped, backups: backups.len().try_into().unwrap_or(u32::MAX), left })
    }

    pub(super) fn erase_unwiped(&self, signer: &Signer, runs: &[RunId], reason: &str) -> Result<InRecord> {
        self.store.write(|tx| {
            let mut done = InRecord::default();
            for run in runs {
                let family = family(tx, run)?;
                if let Some((open, _)) = family.iter().find(|(_, state)| state.is_open()) {
                    let message =
                        format!("The run {open} is unfinished, or has an outcome that nobody has settled.");
                    return Err(Error::refused(Code::RunOpen, message, "Finish, cancel or settle it first."));
                }
                for (run, state) in family {
                    wipe::note_signed(tx, &state.start.plan)?;
                    copies::erase_of_run(tx, &run, &state, Some(signer), &mut done.copies)?;
                    if erase_run(tx, &run, Some(signer), reason.trim())? {
                        done.erased.push(run.clone());
                    }
                    done.runs.push(run);
                }
            }
            Ok(done)
        })
    }

    /// Looks for old runs once a day, and finishes any erasure that had to wait.
    pub(super) fn apply_retention(&self) -> Result<u32> {
        let _turn = super::take_turn(&self.data_folder)?;
        let (now, last) =
            (self.now().as_millisecond(), self.store.read(|conn| Chore::Retention.reached(conn))?);
        let mut erased = 0;
        if let Some(days) = self.settings()?.erase_after_days.filter(|_| (now - last).abs() >= DAY_MS) {
            let reason = format!("Contents are kept for {days} day{}.", if days == 1 { "" } else { "s" });
            let long_ago = self.store.read(clock::believed)?.as_millisecond() - i64::from(days) * DAY_MS;
            for batch in self.store.read(|conn| ended_before(conn, long_ago))?.chunks(RUNS_AT_ONCE) {
                erased += self.store.write(|tx| erase_expired(tx, batch, days, &reason))?;
            }
            self.store.write(|tx| copies::erase_received_by(tx, record::time(long_ago)))?;
            self.remove_request_files()?;
            self.store.write(|tx| Chore::Retention.reach(tx, now))?;
        }
        self.wipe_if_due().map(|_| erased)
    }
}

fn ended_before(conn: &Db, time: i64) -> Result<Vec<RunId>> {
    let erased = BTreeSet::<RunId>::from_iter(streams::under(conn, &format!("{ERASED}{PREFIX}"))?);
    Ok(run_rows::ended_by(conn, time)?.into_iter().filter(|run| !erased.contains(run)).collect())
}

fn erase_expired(tx: &Tx, runs: &[RunId], days: u32, reason: &str) -> Result<u32> {
    // A person may have lengthened the time since the runs were listed.
    if settings::get::<MaintenanceSettings>(tx, maintenance_settings::KEY)?.and_then(|it| it.erase_after_days)
        != Some(days)
    {
        return Ok(0);
    }
    let (mut erased, now, mut plans) = (0, clock::believed(tx)?, BTreeSet::new());
    for run in runs {
        let is_due = |(_, state): &(RunId, RunState)| has_expired(state, days, now) && !state.is_open();
        // A run that was tampered with is evidence, and is left for `verify` to report.
        if family(tx, run).is_ok_and(|family| family.iter().all(is_due)) {
            let state = RunLog::load(tx, run)?.state;
            copies::erase_of_run(tx, run, &state, None, &mut Copies::default())?;
            plans.insert(state.start.plan);
            erased += u32::from(erase_run(tx, run, None, reason)?);
        }
    }
    plans.iter().try_for_each(|plan| wipe::note_signed(tx, plan))?;
    Ok(erased)
}

fn has_expired(state: &RunState, days: u32, now: Timestamp) -> bool {
    state
        .ended_at
        .is_some_and(|ended| now.as_millisecond() - ended.as_millisecond() >= i64::from(days) * DAY_MS)
}

/// The run, those that it carried on from, and those that carried on from it.
fn family(conn: &Db, run: &RunId) -> Result<Vec<(RunId, RunState)>> {
    let (mut family, mut waiting) = (Vec::<(RunId, RunState)>::new(), vec![run.to_owned()]);
    while let Some(run) = waiting.pop() {
        if family.iter().all(|(known, _)| *known != run) {
            let state = RunLog::load(conn, &run)?.state;
            waiting.extend(state.start.follows.iter().chain(&state.continued_by).cloned());
            family.push((run, state));
        }
    }
    Ok(family)
}

pub(super) fn erasure_of(conn: &Db, run: &RunId) -> Result<Option<Erasure>> {
    let recorded = events::read::<ErasureEvent>(conn, &format!("{ERASED}{PREFIX}{run}"), 0)?;
    Ok(recorded.into_iter().next().map(|it| it.event.erasure))
}

/// False if it was erased before.
fn erase_run(tx: &Tx, run: &RunId, signer: Option<&Signer>, reason: &str) -> Result<bool> {
    if erasure_of(tx, run)?.is_some() {
        return Ok(false);
    }
    let Story { state, events: recorded } = Story::load(tx, run)?;
    let may_go_on = state.is_unfinished() && state.continued_by.is_none();
    let mut stand_ins = StandIns::new();
    for mut it in recorded {
        let whole = serde_json::to_value(&it.event)?;
        it.event.erase_contents(may_go_on);
        if let RunEvent::RunStarted(start) = &it.event {
            run_rows::replace_inputs(tx, run, &start.inputs)?;
        }
        let stand_in = serde_json::to_value(&it.event)?;
        if stand_in != whole {
            wipe::note_artifacts(tx, &whole.to_string())?;
            stand_ins.insert(it.seq, stand_in);
        }
    }
    let by = signer.map(|signer| signer.person().name.clone());
    let event = ErasureEvent { erasure: Erasure { at: tx.now(), by, reason: reason.into() }, stand_ins };
    if let Some(signer) = signer {
        settings::put(tx, signer, &signature_key(run), Some(&of_value(&json!(event))))?;
    }
    events::erase_bodies(tx, event.stand_ins.keys())?;
    events::append_at(tx, &format!("{ERASED}{PREFIX}{run}"), event.erasure.at, &event)?;
    register::retell(tx, run)?;
    changes::touch(tx, Topic::Runs)?;
    Chore::Wipe.reach(tx, 1).map(|()| true)
}

/// One outcome for each erasure: it must have been signed, or have been due under the retention of its day.
pub(crate) fn check_erasures(conn: &Db) -> Result<Vec<Result<()>>> {
    let streams: Vec<String> = streams::under(conn, ERASED)?;
    Ok(streams.iter().map(|stream| check_erasure(conn, stream)).collect())
}

fn check_erasure(conn: &Db, stream: &str) -> Result<()> {
    let unfounded = || Error::altered(format!("The erasure of {stream}"));
    let Some(run) = stream.strip_prefix(PREFIX) else {
        return copies::are_founded(conn, stream)?.then_some(()).ok_or_else(unfounded);
    };
    let recorded = events::read::<ErasureEvent>(conn, &format!("{ERASED}{stream}"), 0)?;
    let [it] = recorded.as_slice() else { return Err(unfounded()) };
    let is_founded = match it.event.erasure.by {
        Some(_) => settings::get(conn, &signature_key(&run.into()))? == Some(of_value(&json!(it.event))),
        None => {
            let state = Story::load(conn, &run.into())?.state;
            retention_at(conn, it.seq)?.is_some_and(|days| has_expired(&state, days, it.at))
        }
    };
    is_founded.then_some(()).ok_or_else(unfounded)
}

/// The setting's signatures are checked with those of all other settings.
pub(super) fn retention_at(conn: &Db, seq: i64) -> Result<Option<u32>> {
    let changes =
        events::read::<Signed>(conn, &format!("{}{}", settings::PREFIX, maintenance_settings::KEY), 0)?;
    let Some(last) = changes.into_iter().rfind(|change| change.seq < seq) else { return Ok(None) };
    Ok(match serde_json::from_str::<Statement>(&last.event.statement)?.subject {
        Subject::Setting { key, value } if key == maintenance_settings::KEY => {
            serde_json::from_value::<MaintenanceSettings>(value)?.erase_after_days
        }
        _ => None,
    })
}
