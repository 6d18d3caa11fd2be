//! A plan and the watched file that it follows: accepting a draft, and writing back.

use super::arrival::AUTHOR;
use super::log::{self, Record};
use super::walk::{self, Seen};
use super::{Intake, Reading, folders, name_of, read_file};
use crate::authority::approvals;
use crate::plans::{PlanHistory, Saved};
use crate::record::{self, Db};
use crate::{Code, Error, Result};
use countersign_model::changes::{Comparison, compare};
use countersign_model::digest::sha256;
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use countersign_model::problem::Problem;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// What became of the file's last save.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileState {
    /// It is a version of the plan.
    Taken,
    /// It is a draft to accept, because the plan had a live approval.
    Waiting,
    Declined,
    Unreadable,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct LinkedFile {
    pub plan: PlanId,
    pub title: String,
    pub path: String,
    pub name: String,
    pub state: FileState,
    pub problem: Option<Problem>,
    #[specta(type = String)]
    pub seen_at: Timestamp,
    pub exists: bool,
    /// The last version that the file held.
    pub version: u32,
    pub is_guess: bool,
    /// The plan has a later version, the file holds nothing newer, and it is Markdown.
    pub can_write_back: bool,
}

/// A save that waits, as the changes that accepting it would make.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct FileDraft {
    /// Stands for this save on this version. Accepting or declining is refused once either is another.
    pub seen: String,
    pub latest: u32,
    pub comparison: Comparison,
    pub voids_approval: bool,
}

fn describe(conn: &Db, record: Record) -> Result<Option<LinkedFile>> {
    let Some(plan) = record.plan else { return Ok(None) };
    if !folders::holds(&folders::all(conn)?, &record.path) {
        return Ok(None);
    }
    let (history, path) = (PlanHistory::load(conn, &plan)?, Path::new(&record.path));
    let is_behind = record.state == FileState::Taken && record.version < history.latest().number;
    Ok((!history.archived).then(|| LinkedFile {
        plan,
        title: history.latest().title.clone(),
        path: record.path.clone(),
        name: name_of(path),
        state: record.state,
        problem: record.problem,
        seen_at: record.seen_at,
        exists: path.exists(),
        version: record.version,
        is_guess: record.is_guess,
        can_write_back: is_behind && path.exists() && walk::is_markdown(path),
    }))
}

fn changed_again() -> Error {
    Error::refused(
        Code::Stale,
        "The file or the plan changed again while you were looking.",
        "Look at the changes again.",
    )
}

fn token(record: &Record, latest: u32) -> String {
    format!("{}:{latest}", record.hash)
}

/// The plan's record, if a draft waits and is the one that was shown.
fn waiting(conn: &Db, plan: &PlanId, seen: &str) -> Result<Record> {
    let latest = PlanHistory::load(conn, plan)?.latest().number;
    let record =
        log::of_plan(conn, plan)?.filter(|record| has_draft(record) && token(record, latest) == seen);
    record.ok_or_else(changed_again)
}

fn has_draft(record: &Record) -> bool {
    matches!(record.state, FileState::Waiting | FileState::Declined)
}

impl Intake {
    /// The file in a watched folder that the plan follows, if any.
    pub fn linked_file(&self, plan: &PlanId) -> Result<Option<LinkedFile>> {
        self.store.read(|conn| log::of_plan(conn, plan)?.map_or(Ok(None), |record| describe(conn, record)))
    }

    /// The files whose last save waits to be accepted, oldest first.
    pub(crate) fn waiting_files(&self) -> Result<Vec<LinkedFile>> {
        self.store.read(|conn| {
            let waiting = log::all(conn)?.into_iter().filter(|record| record.state == FileState::Waiting);
            let mut files = waiting
                .filter_map(|record| describe(conn, record).transpose())
                .collect::<Result<Vec<_>>>()?;
            files.sort_by_key(|file| file.seen_at);
            Ok(files)
        })
    }

    /// The save that waits, or that was declined and can still be accepted.
    pub fn file_draft(&self, plan: &PlanId) -> Result<Option<FileDraft>> {
        let Some((record, _, reading)) = self.read_draft(plan)? else { return Ok(None) };
        let Some((latest, old)) = &reading.previous else { return Ok(None) };
        let comparison = compare(old, &reading.imported.plan, &reading.tools);
        let live = self.store.read(|conn| approvals::live(conn, &PlanHistory::load(conn, plan)?))?;
        let voids_approval = comparison.material && !live.is_empty();
        Ok(Some(FileDraft { seen: token(&record, *latest), latest: *latest, comparison, voids_approval }))
    }

    /// Makes the draft the plan's next version. `seen` is that of the [`FileDraft`] that was shown.
    pub fn accept_file_draft(&self, plan: &PlanId, seen: &str) -> Result<Saved> {
        let (read, bytes, reading) = self.read_draft(plan)?.ok_or_else(changed_again)?;
        let reading = reading.without_errors()?;
        self.store.write(|tx| {
            let record = Some(waiting(tx, plan, seen)?)
                .filter(|record| record.hash == read.hash)
                .ok_or_else(changed_again)?;
            let (base, name) =
                (reading.previous.as_ref().map(|(latest, _)| *latest), name_of(Path::new(&record.path)));
            let saved = reading.save(tx, Some(plan), base, (&name, &bytes), Some(AUTHOR))?;
            log::put(tx, &Record { version: saved.version, state: FileState::Taken, ..record }, &bytes)?;
            Ok(saved)
        })
    }

    /// Leaves the plan and the file as they are. The file's next save is a new draft.
    pub fn decline_file_draft(&self, plan: &PlanId, seen: &str) -> Result<()> {
        self.store.write(|tx| {
            let record = waiting(tx, plan, seen)?;
            log::put(
                tx,
                &Record { state: FileState::Declined, ..record.clone() },
                &log::draft(tx, &record.path)?,
            )
        })
    }

    /// Replaces the file with the plan's latest version, unless the file holds anything that the plan has not seen.
    pub fn write_back(&self, plan: &PlanId) -> Result<()> {
        // The transaction keeps a watcher from taking the new content for somebody's save.
        self.store.write(|tx| {
            let record = log::of_plan(tx, plan)?.ok_or_else(|| {
                Error::bad_input(
                    Code::NoFile,
                    "This plan does not follow a file.",
                    "Save it as Markdown instead.",
                )
            })?;
            let path = Path::new(&record.path);
            if !walk::is_markdown(path) {
                let message = format!("{} is not a Markdown file, so it is left as it is.", name_of(path));
                return Err(Error::bad_input(
                    Code::NotMarkdown,
                    message,
                    "Save the plan as Markdown instead.",
                ));
            }
            let history = PlanHistory::load(tx, plan)?;
            let version = history.latest().number;
            let markdown = to_markdown(&history.content(tx, version)?);
            replace(path, markdown.as_bytes(), || {
                record.state == FileState::Taken
                    && read_file(path).is_ok_and(|now| sha256(&[&now]) == record.hash)
            })?;
            // Without a stamp the file is read once more, in case somebody saved it in this very moment.
            let (hash, identity) =
                (sha256(&[markdown.as_bytes()]), Seen::at(path).and_then(|seen| seen.identity));
            log::put(
                tx,
                &Record { version, hash, identity, stamp: String::new(), is_guess: false, ..record.clone() },
                &[],
            )
        })
    }

    fn read_draft(&self, plan: &PlanId) -> Result<Option<(Record, Vec<u8>, Reading)>> {
        let stored = self.store.read(|conn| {
            let record = log::of_plan(conn, plan)?.filter(has_draft);
            record.map(|record| Ok((log::draft(conn, &record.path)?, record))).transpose()
        })?;
        let Some((bytes, record)) = stored else { return Ok(None) };
        let reading = self.read_for(Some(plan), &name_of(Path::new(&record.path)), &bytes, None)?;
        Ok(Some((record, bytes, reading)))
    }
}

/// Replaces a file in one move, if it `is_unchanged` at the last moment before.
fn replace(path: &Path, bytes: &[u8], is_unchanged: impl Fn() -> bool) -> Result<()> {
    let failed = |cause| Error::file("write", path, &cause);
    let permissions = fs::metadata(path).map_err(failed)?.permissions();
    if permissions.readonly() {
        return Err(failed(std::io::ErrorKind::PermissionDenied.into()));
    }
    let temporary = path.with_file_name(format!(".{}", record::new_id::<String>("countersign")?));
    let written = File::create_new(&temporary).and_then(|mut file| {
        file.set_permissions(permissions)?;
        file.write_all(bytes)?;
        file.sync_all()
    });
    let replaced = written.map_err(failed).and_then(|()| match is_unchanged() {
        true => crate::platform::once_free(|| fs::rename(&temporary, path)).map_err(failed),
        false => Err(Error::refused(
            Code::NewerFile,
            format!("{} has changes that are not in the plan, so it was left as it is.", name_of(path)),
            "Accept the file's changes first, or save the plan as Markdown under another name.",
        )),
    });
    replaced.inspect_err(|_| drop(fs::remove_file(&temporary)))
}
