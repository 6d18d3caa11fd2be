//! Goes back to a backup. All is prepared in a copy, so that a restore which fails has changed nothing.

use super::backup::{self, BackupReason};
use super::chores::Chore;
use super::erase::erasure_of;
use super::{Maintenance, copies};
use crate::authority::approvals;
use crate::authority::people::{self, Roster, Signer};
use crate::features::goals::Goals;
use crate::features::history::History;
use crate::features::installation::Installation;
use crate::features::remote_approval::Notice;
use crate::home::Home;
use crate::plans::PlanHistory;
use crate::plans::requests::{self, RequestState};
use crate::platform::RealPath;
use crate::record::events::{self, ERASED};
use crate::record::{Db, FILE_NAME, Tx, files, run_rows, streams};
use crate::runs::executor::Session;
use crate::runs::{self, RunLog};
use crate::{Code, Error, Result};
use countersign_model::id::{ApprovalId, RunId};
use rusqlite::backup::{Backup as Copying, StepResult};
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct Restored {
    /// The approvals that were in force in the backup, and are not now.
    pub withdrawn: Vec<ApprovalId>,
    /// The runs that were unfinished in it.
    pub unknown: Vec<RunId>,
    /// How many runs were newer than the backup, if the old database could say.
    pub lost: u32,
    /// The runs whose erased contents the backup brought back, and that could not be erased again.
    pub unerased: Vec<RunId>,
    /// The folder that holds the database as it was before.
    pub set_aside: Option<PathBuf>,
    /// The old database could not be used, so programs that have it open must be started again.
    pub was_damaged: bool,
}

/// Where the copy is prepared, within the data folder.
pub(super) const STAGING: &str = "restoring";

type Open<'a> = &'a dyn Fn(&Path) -> Result<Home>;

pub(crate) fn restore(data_folder: &Path, from: &Path, passphrase: &str, open: Open) -> Result<Restored> {
    let from = if from.is_file() { from.parent().unwrap_or(from) } else { from };
    if !from.join(FILE_NAME).is_file() || from.real().ok() == data_folder.real().ok() {
        let hint = "Choose a backup's folder, which holds countersign.db.";
        return Err(Error::bad_input(Code::NotABackup, format!("{} is not a backup.", from.display()), hint));
    }
    let staging = data_folder.join(STAGING);
    files::private_folder(data_folder)
        .map_err(|cause| Error::file("use the data folder", data_folder, &cause))?;
    let _turn = super::take_turn(data_folder)?;
    let restored = restore_through(&staging, data_folder, from, passphrase, open);
    // What is left over is removed by the next restore or erasure.
    let _ = fs::remove_dir_all(&staging);
    restored
}

fn restore_through(
    staging: &Path,
    data_folder: &Path,
    from: &Path,
    passphrase: &str,
    open: Open,
) -> Result<Restored> {
    let current = if_sound(data_folder, open)?;
    let staged = stage(staging, data_folder, from, open)?;
    let owner = current.as_ref().filter(|home| home.store.read(Roster::find).is_ok_and(|it| it.is_some()));
    if let Some(owner) = owner
        && owner.store.read(backup::origin)? != staged.store.read(backup::origin)?
    {
        let (message, hint) =
            ("That backup is of another installation.", "Restore it into an empty data folder.");
        return Err(Error::bad_input(Code::ForeignBackup, message, hint));
    }
    owner.iter().try_for_each(|owner| keep_people(owner, &staged))?;
    let signer = Installation::of(&staged).unlock(passphrase)?;
    let by = signer.person().name.clone();
    let seen = current
        .as_ref()
        .map(|home| home.store.read(|conn| Maintenance::of(home).quiet_at(conn)))
        .transpose()?;

    let mut restored = Restored { unknown: end_unfinished(&staged)?, ..Restored::default() };
    // What a goal spent after the backup is forgotten, so a person decides whether it goes on.
    Goals::of(&staged).pause_all()?;
    if let Some(current) = &current {
        restored.unerased = erase_again(current, &staged, &signer)?;
        restored.lost = current
            .store
            .read(|conn| run_rows::count(conn))?
            .saturating_sub(staged.store.read(|conn| run_rows::count(conn))?);
    }
    let replaced =
        current.as_ref().zip(seen).map(|(home, seq)| home.store.read(|conn| events::hash_at(conn, seq)));
    let event = json!({"event": "restored", "by": by, "replaced_head": replaced.transpose()?});
    staged.store.write(|tx| {
        restored.withdrawn = void_approvals(tx, &by)?;
        events::append(tx, "restore", &event)
    })?;

    backup::copy_keys(staging, data_folder)
        .map_err(|cause| Error::file("put the keys into", data_folder, &cause))?;
    if let Some((current, seen)) = current.zip(seen) {
        restored.set_aside = Some(Maintenance::of(&current).make_backup(BackupReason::BeforeRestore)?.folder);
        Maintenance::of(&current).take_over_from(&staged, seen)?;
        History::of(&current).discard_index()?;
    } else {
        // Closing the last connection folds the log into the file.
        let now = staged.now();
        drop((signer, staged));
        (restored.set_aside, restored.was_damaged) = (set_aside(data_folder, now)?, true);
        let file = data_folder.join(FILE_NAME);
        let moved = crate::platform::once_free(|| fs::rename(staging.join(FILE_NAME), &file));
        moved.map_err(|cause| Error::file("write", &file, &cause))?;
    }
    Ok(restored)
}

/// The data folder's desk, unless its database is missing or damaged.
fn if_sound(data_folder: &Path, open: Open) -> Result<Option<Home>> {
    let checked = |home: Home| home.store.read(|conn| files::check(conn)).map(|()| home);
    match data_folder.join(FILE_NAME).exists().then(|| open(data_folder).and_then(checked)).transpose() {
        Err(error) if error.is(Code::DatabaseDamaged) => Ok(None),
        opened => opened,
    }
}

/// A copy of the backup that is in this program's format, and has been verified.
fn stage(staging: &Path, data_folder: &Path, from: &Path, open: Open) -> Result<Home> {
    let copied = backup::fresh_folder(staging)
        .and_then(|()| {
            files::of(&from.join(FILE_NAME)).try_for_each(|file| {
                backup::copy_contents(&file, &staging.join(file.file_name().unwrap_or_default()))
            })
        })
        .and_then(|()| backup::copy_keys(data_folder, staging))
        .and_then(|()| backup::copy_keys(from, staging));
    copied.map_err(|cause| Error::file("copy the backup", from, &cause))?;
    let unusable = |why: &str| {
        let message = format!("That backup cannot be restored. {why}");
        Error::bad_input(Code::BadBackup, message, "Nothing was changed. Choose an older backup.")
    };
    let verified = open(staging).and_then(|home| Ok(((home.hooks.alterations)(&home)?, home)));
    let (found, home) = verified.map_err(|error| match error.is(Code::DatabaseDamaged) {
        true => unusable("It is damaged."),
        false => error,
    })?;
    found.first().map_or(Ok(()), |problem| Err(unusable(problem)))?;
    home.store.alone(|conn| Ok(conn.pragma_update(None, "journal_mode", "WAL")?))?;
    // A backup that replaced all others holds the order to do so, which would now remove those made since.
    home.store.write(|tx| Chore::ReplaceBackups.reach(tx, 0))?;
    Ok(home)
}

/// Repeats the later changes to people, keys and policy, so that a restore lifts no rule and revives no key.
fn keep_people(current: &Home, staged: &Home) -> Result<()> {
    let changes = |conn: &Db| {
        Ok(events::read::<Value>(conn, people::STREAM, 0)?.into_iter().map(|it| it.event).collect::<Vec<_>>())
    };
    let now = current.store.read(changes)?;
    staged.store.write(|tx| {
        let then = changes(tx)?;
        let Some(later) = now.strip_prefix(then.as_slice()) else {
            // A backup can be ahead, where an older one was restored over a damaged database.
            let message = "People or policy were changed in one way in that backup, and in another here.";
            let differing =
                Error::refused(Code::ForeignBackup, message, "Restore it into an empty data folder.");
            return if then.starts_with(&now) { Ok(()) } else { Err(differing) };
        };
        later.iter().try_for_each(|change| events::append(tx, people::STREAM, change).map(drop))
    })
}

fn end_unfinished(home: &Home) -> Result<Vec<RunId>> {
    let mut ended = Vec::new();
    for run in home.store.read(run_rows::open_ids)? {
        if !home.store.read(|conn| RunLog::load(conn, &run))?.state.status.has_ended() {
            Session::with(home, &run, |session| home.store.write(|tx| session.end_as_unknown(tx)))?;
            ended.push(run);
        }
    }
    Ok(ended)
}

/// Gives the runs for which that was not possible.
fn erase_again(current: &Home, staged: &Home, signer: &Signer) -> Result<Vec<RunId>> {
    let mut erased = current.store.read(|conn| streams::under(conn, &format!("{ERASED}{}", runs::PREFIX)))?;
    let is_whole =
        |conn: &Db, run: &RunId| Ok(RunLog::load(conn, run).is_ok() && erasure_of(conn, run)?.is_none());
    erased.retain(|run| staged.store.read(|conn| is_whole(conn, run)).unwrap_or(true));
    let reason = "It had been erased before a backup was restored.";
    erased.retain(|run| {
        Maintenance::of(staged).erase_unwiped(signer, std::slice::from_ref(run), reason).is_err()
    });
    let notices = current.store.read(Notice::all)?;
    staged.store.write(|tx| {
        notices.iter().try_for_each(|notice| notice.keep(tx).map(drop))?;
        copies::follow_notices(tx, &notices)
    })?;
    Maintenance::of(staged).wipe_if_due().map(|_| erased)
}

/// Also asks each open request anew, so that no answer that was given to it counts a second time.
fn void_approvals(tx: &Tx, by: &str) -> Result<Vec<ApprovalId>> {
    let ids = approvals::rows::unended(tx)?;
    let mut withdrawn = Vec::new();
    for id in ids {
        let held = approvals::Held::load(tx, &id)?;
        // Every run has ended by now, so only an approval with runs left could allow anything.
        if held.runs_left() > 0
            && PlanHistory::load(tx, &held.approval.plan)?.replaced_by(held.approval.version).is_none()
        {
            held.withdraw(tx, by)?;
            withdrawn.push(id);
        }
    }
    for open in requests::all_open(tx)? {
        requests::close(tx, &open.plan, RequestState::Replaced, by, "")?;
        requests::open(tx, &open.plan, open.version, &open.asked_by, &open.inputs)?;
    }
    Ok(withdrawn)
}

/// Moves a damaged database out of the way, unchanged.
fn set_aside(data_folder: &Path, now: jiff::Timestamp) -> Result<Option<PathBuf>> {
    let folder = data_folder.join(format!("damaged-{}", now.strftime("%Y-%m-%d-%H%M%S%.3f")));
    for file in files::of(&data_folder.join(FILE_NAME)) {
        let moved = folder.join(file.file_name().unwrap_or_default());
        let done = fs::create_dir_all(&folder).and_then(|()| fs::rename(&file, moved));
        done.map_err(|cause| Error::file("set aside", &file, &cause))?;
    }
    Ok(folder.exists().then_some(folder))
}

fn busy() -> Error {
    let hint = "Nothing was changed. Stop every run, and restore again.";
    Error::refused(Code::Busy, "A run is under way, or something was recorded meanwhile.", hint)
}

impl Maintenance {
    /// The last event, if no run is under way.
    fn quiet_at(&self, conn: &Db) -> Result<i64> {
        if self.has_run_under_way(conn)? { Err(busy()) } else { events::last_seq(conn) }
    }

    /// Replaces the whole database in one transaction, which other processes see like any other.
    fn take_over_from(&self, staged: &Home, seen: i64) -> Result<()> {
        let mut target = files::connect(&self.data_folder.join(FILE_NAME))?;
        staged.store.alone(|source| {
            let copying = Copying::new(source, &mut target)?;
            // Copying no pages takes the write lock, so nothing can be recorded between the look and the copy.
            let is_still =
                copying.step(0)? == StepResult::More && self.store.read(|conn| self.quiet_at(conn))? == seen;
            if is_still && copying.step(-1)? == StepResult::Done { Ok(()) } else { Err(busy()) }
        })
    }
}
