//! Takes in one file of a watched folder: as a new plan, a new version, or a draft that waits.

use super::linked::FileState;
use super::log::{self, Record};
use super::walk::{self, Seen};
use super::{Intake, Reading, name_of, read_file};
use crate::authority::approvals;
use crate::plans::{self, PlanHistory};
use crate::record::{Db, Tx};
use crate::runs::Runs;
use crate::{ErrorKind, Result};
use countersign_model::digest::sha256;
use countersign_model::id::PlanId;
use countersign_model::material::plain;
use countersign_model::plan::{Outline, Plan};
use countersign_model::problem::Problem;
use std::collections::HashSet;
use std::path::Path;

/// Nobody at this computer may have written it.
pub const AUTHOR: &str = "Watched folder";

/// Something that a person would want to be told.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Arrival {
    pub plan: PlanId,
    pub title: String,
    pub kind: ArrivalKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArrivalKind {
    NewPlan,
    NewVersion(u32),
    /// The plan has a live approval, so the save waits to be accepted.
    Draft,
    /// The file was saved with errors, and the plan is as it was.
    Unreadable,
}

pub(super) enum Outcome {
    Done(Option<Arrival>),
    /// It changed while it was read, or looks as if more is to come.
    Unfinished,
}

impl Intake {
    /// `is_final` says that the file has been still for so long that it is all there, however it looks.
    pub(super) fn take_in(&self, seen: &Seen, is_final: bool) -> Result<Outcome> {
        let path = Path::new(&seen.path);
        let (name, content) = (name_of(path), read_file(path));
        if Seen::at(path).as_ref() != Some(seen) {
            return Ok(Outcome::Unfinished);
        }
        let bytes = content.as_deref().unwrap_or_default();
        let hash = sha256(&[bytes]);
        let at_path = self.store.read(|conn| log::at(conn, &seen.path))?;
        let known = match at_path.clone().filter(|record| record.plan.is_some()) {
            Some(known) => Some(known),
            None => self.renamed(seen, &hash, &name, bytes)?,
        };
        let mut record = Record {
            path: seen.path.clone(),
            plan: known.as_ref().and_then(|known| known.plan.clone()),
            version: known.as_ref().map_or(0, |known| known.version),
            is_guess: known.as_ref().is_some_and(|known| known.is_guess),
            state: FileState::Unreadable,
            hash,
            stamp: seen.stamp.clone(),
            identity: seen.identity.clone(),
            problem: None,
            seen_at: self.now(),
        };
        if let Some(same) =
            known.as_ref().filter(|known| known.hash == record.hash && known.state != FileState::Unreadable)
        {
            let record = Record { state: same.state, seen_at: same.seen_at, ..record };
            return self
                .record_once(&at_path, &record.path, |tx| log::put(tx, &record, bytes).map(|()| None));
        }

        let reading = content
            .clone()
            .and_then(|_| self.read_for(record.plan.as_ref(), &name, bytes, None)?.without_errors());
        let reading = match reading {
            Ok(reading) if record.plan.is_none() && reading.imported.is_guess && !walk::is_markdown(path) => {
                Err(Problem::error(
                    "It looks like data, and not like a list of steps.",
                    "If it is a plan, import it yourself.",
                ))
            }
            Ok(reading) => Ok(reading),
            Err(error) if error.kind != ErrorKind::BadInput => return Err(error),
            Err(error) => Err(error
                .problems
                .into_iter()
                .next()
                .unwrap_or_else(|| Problem::error(error.message, error.hint))),
        };
        if !is_final && (reading.is_err() || self.looks_cut_off(&record, bytes)?) {
            return Ok(Outcome::Unfinished);
        }
        self.record_once(&at_path, &seen.path, |tx| {
            let kind = match reading {
                Ok(reading) => store_reading(tx, &reading, &mut record, (&name, bytes))?,
                Err(problem) => {
                    record.problem = Some(problem);
                    Some(ArrivalKind::Unreadable)
                }
            };
            log::put(tx, &record, bytes)?;
            // An editor that saves at every pause gives one notice, and not one for each pause.
            let is_news =
                record.state == FileState::Taken || known.is_none_or(|known| known.state != record.state);
            let Some((kind, plan)) = kind.filter(|_| is_news).zip(record.plan) else { return Ok(None) };
            Ok(Some(Arrival { title: PlanHistory::load(tx, &plan)?.latest().title.clone(), plan, kind }))
        })
    }

    /// Writes, unless another process has dealt with the file meanwhile.
    fn record_once(
        &self,
        before: &Option<Record>,
        path: &str,
        write: impl FnOnce(&Tx) -> Result<Option<Arrival>>,
    ) -> Result<Outcome> {
        self.store.write(|tx| match log::at(tx, path)? == *before {
            true => write(tx).map(Outcome::Done),
            false => Ok(Outcome::Unfinished),
        })
    }

    /// Whether Markdown stops in the middle of a line, or has lost much of its length since the last version.
    fn looks_cut_off(&self, record: &Record, bytes: &[u8]) -> Result<bool> {
        let source = self.store.read(|conn| {
            let history = record.plan.as_ref().map(|plan| PlanHistory::load(conn, plan)).transpose()?;
            Ok(history.and_then(|history| history.latest().source.clone()))
        })?;
        let before =
            source.map(|source| Runs::of(self).artifact(&source.artifact)).transpose()?.unwrap_or_default();
        let stops_early = walk::is_markdown(Path::new(&record.path))
            && !bytes.ends_with(b"\n")
            && before.last().is_none_or(|last| *last == b'\n');
        Ok(stops_early
            || bytes.len() < before.len() && before.starts_with(bytes)
            || bytes.len() * 4 < before.len() * 3)
    }

    /// The record of a file that is gone, and that this one is under another name.
    fn renamed(&self, seen: &Seen, hash: &str, name: &str, bytes: &[u8]) -> Result<Option<Record>> {
        let mut gone = self.store.read(log::all)?;
        gone.retain(|record| record.plan.is_some() && !Path::new(&record.path).exists());
        let is_same_file = |record: &&Record| record.identity.is_some() && record.identity == seen.identity;
        let same = gone.iter().find(is_same_file).or_else(|| gone.iter().find(|record| record.hash == hash));
        if same.is_some() || gone.is_empty() {
            return Ok(same.cloned());
        }
        let Ok(reading) = self.read_for(None, name, bytes, None) else { return Ok(None) };
        self.store.read(|conn| most_alike(conn, gone, &reading.imported.plan))
    }
}

/// A file that was renamed and changed is known by its steps. A title alone may be just "Implementation Plan".
fn most_alike(conn: &Db, gone: Vec<Record>, new: &Plan) -> Result<Option<Record>> {
    let titles = |plan: &Plan| -> HashSet<String> {
        Outline::new(plan).nodes.iter().map(|node| plain(&node.step.title)).collect()
    };
    let (new_titles, mut best) = (titles(new), None);
    for record in gone {
        let history = PlanHistory::load(conn, &record.plan.clone().unwrap_or_default())?;
        let old = history.content(conn, record.version)?;
        let old_titles = titles(&old);
        let shared =
            200 * old_titles.intersection(&new_titles).count() / (old_titles.len() + new_titles.len()).max(1);
        let likeness = shared + if old.title == new.title { 40 } else { 0 };
        if likeness > best.as_ref().map_or(60, |(best, _)| *best) {
            best = Some((likeness, record));
        }
    }
    Ok(best.map(|(_, record)| record))
}

fn store_reading(
    tx: &Tx,
    reading: &Reading,
    record: &mut Record,
    source: (&str, &[u8]),
) -> Result<Option<ArrivalKind>> {
    let content = &reading.imported.plan;
    record.state = FileState::Taken;
    match &record.plan {
        Some(plan) => {
            let history = PlanHistory::load(tx, plan)?;
            // A save that changes nothing must not undo what was edited in the app since.
            if history.content(tx, record.version)? == *content {
                return Ok(None);
            }
            if !approvals::live(tx, &history)?.is_empty()
                && history.content(tx, history.latest().number)? != *content
            {
                record.state = FileState::Waiting;
                return Ok(Some(ArrivalKind::Draft));
            }
        }
        // A plan that was imported by hand gets its file, but a copy of a watched file is a plan of its own.
        None => {
            record.is_guess = reading.imported.is_guess;
            if let Some(same) = plans::find_same(tx, content)?
                && log::of_plan(tx, &same)?.is_none()
            {
                record.plan = Some(same);
            }
        }
    }
    let saved = reading.save(tx, record.plan.as_ref(), None, source, Some(AUTHOR))?;
    record.is_guess |= reading.imported.is_guess;
    (record.plan, record.version) = (Some(saved.plan), saved.version);
    Ok(saved.added.then_some(if saved.version == 1 {
        ArrivalKind::NewPlan
    } else {
        ArrivalKind::NewVersion(saved.version)
    }))
}
