//! Goes back to a backup. All is prepared in a copy, so that a restore which fails has changed nothing.

use super::backup::{self, BackupReason};
use super::copies;
use super::erase::erasure_of;
use crate::api::{Desk, RequestState, Signer};
use crate::approvals;
use crate::distance::Notice;
use crate::executor::Session;
use crate::people::{self, Roster};
use crate::plans::{History, requests};
use crate::runs::{self, RunLog};
use crate::store::events::{self, ERASED};
use crate::store::{self, FILE_NAME, files};
use crate::{Error, Result};
use rusqlite::backup::{Backup as Copying, StepResult};
use rusqlite::{Connection, Transaction};
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct Restored {
    /// The approvals that were in force in the backup, and are not now.
    pub withdrawn: Vec<String>,
    /// The runs that were unfinished in it.
    pub unknown: Vec<String>,
    /// How many runs were newer than the backup, if the old database could say.
    pub lost: u32,
    /// The runs whose erased contents the backup brought back, and that could not be erased again.
    pub unerased: Vec<String>,
    /// The folder that holds the database as it was before.
    pub set_aside: Option<PathBuf>,
    /// The old database could not be used, so programs that have it open must be started again.
    pub was_damaged: bool,
}

/// Restores the backup in `from` to the data folder, whatever state that is in. It takes the passphrase,
/// since it turns back connections and settings too.
pub fn restore(home: &Path, from: &Path, passphrase: &str) -> Result<Restored> {
    let from = if from.is_file() { from.parent().unwrap_or(from) } else { from };
    if !from.join(FILE_NAME).is_file() || from.canonicalize().ok() == home.canonicalize().ok() {
        let hint =
            "Choose a backup's folder, which holds countersign.db. `countersign backup list` names them.";
        return Err(Error::bad_input("not_a_backup", format!("{} is not a backup.", from.display()), hint));
    }
    let staging = home.join("restoring");
    files::private_folder(home).map_err(|cause| Error::file("use the data folder", home, &cause))?;
    let _turn = super::take_turn(home)?;
    let restored = restore_through(&staging, home, from, passphrase);
    // What is left over is removed by the next restore.
    let _ = fs::remove_dir_all(&staging);
    restored
}

fn restore_through(staging: &Path, home: &Path, from: &Path, passphrase: &str) -> Result<Restored> {
    let current = if_sound(home)?;
    let staged = stage(staging, home, from)?;
    let owner = current.as_ref().filter(|desk| desk.store.read(Roster::find).is_ok_and(|it| it.is_some()));
    if let Some(owner) = owner
        && owner.store.read(backup::origin)? != staged.store.read(backup::origin)?
    {
        let (message, hint) =
            ("That backup is of another installation.", "Restore it into an empty data folder.");
        return Err(Error::bad_input("foreign_backup", message, hint));
    }
    owner.iter().try_for_each(|owner| keep_people(owner, &staged))?;
    let signer = staged.unlock(passphrase)?;
    let by = signer.person().name.clone();
    let seen = current.as_ref().map(|desk| desk.store.read(|conn| desk.quiet_at(conn))).transpose()?;

    let mut restored = Restored { unknown: end_unfinished(&staged)?, ..Restored::default() };
    // What a goal spent after the backup is forgotten, so a person decides whether it goes on.
    staged.pause_goals()?;
    if let Some(current) = &current {
        restored.unerased = erase_again(current, &staged, &signer)?;
        restored.lost = current.store.read(count_runs)?.saturating_sub(staged.store.read(count_runs)?);
    }
    let replaced =
        current.as_ref().zip(seen).map(|(desk, seq)| desk.store.read(|conn| events::hash_at(conn, seq)));
    let event = json!({"event": "restored", "by": by, "replaced_head": replaced.transpose()?});
    staged.store.write(|tx| {
        restored.withdrawn = void_approvals(tx, &by)?;
        events::append(tx, "restore", store::now(), &event)
    })?;

    backup::copy_keys(staging, home).map_err(|cause| Error::file("put the keys into", home, &cause))?;
    if let Some((current, seen)) = current.zip(seen) {
        restored.set_aside = Some(current.make_backup(BackupReason::BeforeRestore)?.folder);
        current.take_over_from(&staged, seen)?;
        current.discard_index()?;
    } else {
        // Closing the last connection folds the log into the file.
        drop((signer, staged));
        (restored.set_aside, restored.was_damaged) = (set_aside(home)?, true);
        let file = home.join(FILE_NAME);
        fs::rename(staging.join(FILE_NAME), &file).map_err(|cause| Error::file("write", &file, &cause))?;
    }
    Ok(restored)
}

/// The data folder's desk, unless its database is missing or damaged.
fn if_sound(home: &Path) -> Result<Option<Desk>> {
    let checked = |desk: Desk| desk.store.read(files::check).map(|()| desk);
    match Desk::open_existing(home).and_then(|desk| desk.map(checked).transpose()) {
        Err(error) if error.code == "database_damaged" => Ok(None),
        opened => opened,
    }
}

/// A copy of the backup that is in this program's format, and has been verified.
fn stage(staging: &Path, home: &Path, from: &Path) -> Result<Desk> {
    let copied = backup::fresh_folder(staging)
        .and_then(|()| {
            files::of(&from.join(FILE_NAME)).try_for_each(|file| {
                fs::copy(&file, staging.join(file.file_name().unwrap_or_default())).map(drop)
            })
        })
        .and_then(|()| backup::copy_keys(home, staging))
        .and_then(|()| backup::copy_keys(from, staging));
    copied.map_err(|cause| Error::file("copy the backup", from, &cause))?;
    let unusable = |why: &str| {
        let message = format!("That backup cannot be restored. {why}");
        Error::bad_input("bad_backup", message, "Nothing was changed. Choose an older backup.")
    };
    let verified = Desk::open(staging).and_then(|desk| Ok((desk.verify()?, desk)));
    let (found, desk) = verified.map_err(|error| match error.code.as_str() {
        "database_damaged" => unusable("It is damaged."),
        _ => error,
    })?;
    found.problems.first().map_or(Ok(()), |problem| Err(unusable(problem)))?;
    desk.store.alone(|conn| Ok(conn.pragma_update(None, "journal_mode", "WAL")?))?;
    Ok(desk)
}

/// Repeats the later changes to people, keys and policy, so that a restore lifts no rule and revives no key.
fn keep_people(current: &Desk, staged: &Desk) -> Result<()> {
    let changes = |conn: &Connection| {
        Ok(events::read::<Value>(conn, people::STREAM, 0)?.into_iter().map(|it| it.event).collect::<Vec<_>>())
    };
    let now = current.store.read(changes)?;
    staged.store.write(|tx| {
        let then = changes(tx)?;
        let Some(later) = now.strip_prefix(then.as_slice()) else {
            // A backup can be ahead, where an older one was restored over a damaged database.
            let message = "People or policy were changed in one way in that backup, and in another here.";
            let differing =
                Error::refused("foreign_backup", message, "Restore it into an empty data folder.");
            return if then.starts_with(&now) { Ok(()) } else { Err(differing) };
        };
        later.iter().try_for_each(|change| events::append(tx, people::STREAM, store::now(), change).map(drop))
    })
}

fn count_runs(conn: &Connection) -> Result<u32> {
    Ok(conn.query_row("SELECT count(*) FROM runs", [], |row| row.get(0))?)
}

fn end_unfinished(desk: &Desk) -> Result<Vec<String>> {
    let mut ended = Vec::new();
    for run in desk.store.read(runs::open_ids)? {
        if !desk.store.read(|conn| RunLog::load(conn, &run))?.state.status.has_ended() {
            Session::with(desk, &run, |session| desk.store.write(|tx| session.end_as_unknown(tx)))?;
            ended.push(run);
        }
    }
    Ok(ended)
}

/// Gives the runs for which that was not possible.
fn erase_again(current: &Desk, staged: &Desk, signer: &Signer) -> Result<Vec<String>> {
    let mut erased =
        current.store.read(|conn| events::streams_under(conn, &format!("{ERASED}{}", runs::PREFIX)))?;
    let is_whole = |conn: &Connection, run: &str| {
        Ok(RunLog::load(conn, run).is_ok() && erasure_of(conn, run)?.is_none())
    };
    erased.retain(|run| staged.store.read(|conn| is_whole(conn, run)).unwrap_or(true));
    let reason = "It had been erased before a backup was restored.";
    erased.retain(|run| staged.erase_unwiped(signer, std::slice::from_ref(run), reason).is_err());
    let notices = current.store.read(Notice::all)?;
    staged.store.write(|tx| {
        notices.iter().try_for_each(|notice| notice.keep(tx).map(drop))?;
        copies::follow_notices(tx, &notices)
    })?;
    staged.wipe_if_due().map(|_| erased)
}

/// Also asks each open request anew, so that no answer that was given to it counts a second time.
fn void_approvals(tx: &Transaction, by: &str) -> Result<Vec<String>> {
    let mut query = tx.prepare("SELECT id FROM approvals WHERE NOT withdrawn AND expires_at > ?1")?;
    let ids = query.query_map([store::now().as_millisecond()], |row| row.get::<_, String>(0))?;
    let mut withdrawn = Vec::new();
    for id in ids.collect::<Result<Vec<_>, _>>()? {
        let held = approvals::Held::load(tx, &id)?;
        // Every run has ended by now, so only an approval with runs left could allow anything.
        if held.runs_left() > 0
            && History::load(tx, &held.approval.plan)?.replaced_by(held.approval.version).is_none()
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
fn set_aside(home: &Path) -> Result<Option<PathBuf>> {
    let folder = home.join(format!("damaged-{}", store::now().strftime("%Y-%m-%d-%H%M%S%.3f")));
    for file in files::of(&home.join(FILE_NAME)) {
        let moved = folder.join(file.file_name().unwrap_or_default());
        let done = fs::create_dir_all(&folder).and_then(|()| fs::rename(&file, moved));
        done.map_err(|cause| Error::file("set aside", &file, &cause))?;
    }
    Ok(folder.exists().then_some(folder))
}

fn busy() -> Error {
    let hint = "Nothing was changed. Stop every run, and restore again.";
    Error::refused("busy", "A run is under way, or something was recorded meanwhile.", hint)
}

impl Desk {
    /// The last event, if no run is under way.
    fn quiet_at(&self, conn: &Connection) -> Result<i64> {
        if self.has_run_under_way(conn)? { Err(busy()) } else { events::last_seq(conn) }
    }

    /// Replaces the whole database in one transaction, which other processes see like any other.
    fn take_over_from(&self, staged: &Desk, seen: i64) -> Result<()> {
        let mut target = files::connect(&self.home.join(FILE_NAME))?;
        staged.store.alone(|source| {
            let copying = Copying::new(source, &mut target)?;
            // Copying no pages takes the write lock, so nothing can be recorded between the look and the copy.
            let is_still =
                copying.step(0)? == StepResult::More && self.store.read(|conn| self.quiet_at(conn))? == seen;
            if is_still && copying.step(-1)? == StepResult::Done { Ok(()) } else { Err(busy()) }
        })
    }
}
