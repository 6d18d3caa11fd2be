//! Keeps the index up with the record. It is a file of its own, so that writing it never holds up a step.

use super::facts::{Facts, Lookups};
use super::{History, exceptions};
use crate::record::{self, Db, events, ownership, run_rows, streams};
use crate::{Code, Error, Result, runs};
use countersign_model::id::RunId;
use countersign_model::run::RunStatus;
use rusqlite::{Connection, OptionalExtension, params};
use std::fs::{self, File};
use std::time::{Duration, Instant};

const FILE_NAME: &str = "history.db";
/// An index in another format is thrown away and built again.
const FORMAT: u32 = 4;
const RUNS_AT_ONCE: u32 = 250;

impl History {
    /// Indexes for about this long at most, and gives the number of runs that are still to do.
    /// Every list and chart catches up by itself, so this only serves to show progress.
    pub fn prepare_history(&self, patience: Duration) -> Result<u32> {
        self.or_rebuilt(|| Ok(self.caught_up(patience)?.1))
    }

    /// Builds the index afresh from the record.
    pub fn rebuild_history(&self) -> Result<()> {
        self.discard_index()?;
        self.caught_up(Duration::MAX).map(drop)
    }

    /// Reads from an index that holds all that the record does.
    pub(super) fn with_index<T>(&self, read: impl Fn(&Db) -> Result<T>) -> Result<T> {
        self.or_rebuilt(|| {
            let index = self.store.with_clock(self.caught_up(Duration::MAX)?.0);
            index.transact(rusqlite::TransactionBehavior::Deferred, |snapshot| read(snapshot))
        })
    }

    /// Rewrites the index, so that no trace of what was taken out of it stays in its files.
    /// False if a reader kept that from being finished.
    pub(crate) fn wipe_index(&self) -> Result<bool> {
        self.or_rebuilt(|| {
            let (index, _turn) = (self.caught_up(Duration::MAX)?.0, self.take_turn()?);
            index.execute("INSERT INTO search (search) VALUES ('optimize')", [])?;
            record::files::compact(&index)
        })
    }

    pub(crate) fn discard_index(&self) -> Result<()> {
        let _turn = self.take_turn()?;
        self.remove_index()
    }

    fn remove_index(&self) -> Result<()> {
        let mut files = record::files::of(&self.data_folder.join(FILE_NAME));
        files.try_for_each(|file| {
            crate::platform::once_free(|| fs::remove_file(&file))
                .map_err(|cause| Error::file("remove", &file, &cause))
        })
    }

    fn or_rebuilt<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        match work() {
            // If it is the record that is damaged, the second try says so.
            Err(error) if error.is(Code::DatabaseDamaged) => self.discard_index().and_then(|()| work()),
            outcome => outcome,
        }
    }

    fn take_turn(&self) -> Result<File> {
        record::files::lock(&self.data_folder.join("history.lock"))
    }

    fn caught_up(&self, patience: Duration) -> Result<(Connection, u32)> {
        let began = Instant::now();
        let (mut lookups, mut after) = (Lookups::default(), 0);
        loop {
            // The turn is given up after each batch, so that nobody waits for a whole rebuild.
            let _turn = self.take_turn()?;
            let mut index = self.open_index()?;
            let tx = index.transaction()?;
            self.store.read(|record| note_new_events(&tx, record))?;
            let batch: Vec<(RunId, i64)> = tx
                .prepare("SELECT run, seq FROM pending WHERE seq > ?1 ORDER BY seq LIMIT ?2")?
                .query_map(params![after, RUNS_AT_ONCE], |row| row.try_into())?
                .collect::<Result<_, _>>()?;
            for (run, seq) in &batch {
                self.index_run(&tx, run, &mut lookups)?;
                after = *seq;
            }
            let is_done = batch.len() < RUNS_AT_ONCE as usize;
            tx.commit()?;
            if is_done || began.elapsed() >= patience {
                let left = "SELECT count(*) FROM pending WHERE seq > ?1";
                let left = index.query_row(left, [after], |row| row.get(0))?;
                return Ok((index, left));
            }
        }
    }

    fn open_index(&self) -> Result<Connection> {
        let connect = || -> Result<Connection> {
            let index = record::files::connect(&self.data_folder.join(FILE_NAME))?;
            // A power cut may cost the last batch, which the record gives again.
            index.pragma_update(None, "synchronous", "NORMAL")?;
            Ok(index)
        };
        let index = connect()?;
        let format: u32 = index.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if format == FORMAT {
            let (seq, hash): (i64, String) =
                index.query_row("SELECT * FROM progress", [], |it| it.try_into())?;
            // After a restore the record is another one than was indexed.
            if self.store.read(|record| events::hash_at(record, seq))? == hash {
                return Ok(index);
            }
        }
        drop(index);
        self.remove_index()?;
        let (index, tables) = (connect()?, include_str!("index.sql"));
        index.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; BEGIN; {tables} PRAGMA user_version = {FORMAT}; COMMIT;"
        ))?;
        Ok(index)
    }

    fn index_run(&self, index: &Connection, run: &RunId, lookups: &mut Lookups) -> Result<()> {
        let was_owned = ownership::is_owned(&self.data_folder, run);
        let mut known = index.prepare_cached(
            "SELECT key, status = 'running' FROM details JOIN facts USING (key) WHERE run = ?1",
        )?;
        let known: Option<(i64, bool)> = known.query_row([run], |row| row.try_into()).optional()?;
        let is_running = self.store.read(|record| {
            let is_running = || run_rows::status(record, run).map(|it| it == Some(RunStatus::Running));
            // A run is read whole, so it is not read again for every step while it is under way.
            if was_owned && known.is_some_and(|(_, is_listed_so)| is_listed_so) && is_running()? {
                return Ok(true);
            }
            let is_owned = || was_owned || ownership::is_owned(&self.data_folder, run);
            let Some(facts) = Facts::read(record, run, lookups, is_owned)? else { return Ok(false) };
            facts.store(index, known.map(|(key, _)| key))?;
            Ok(facts.is_running())
        })?;
        // A process that dies writes no event, so a running run is looked at again.
        if !is_running {
            index.prepare_cached("DELETE FROM pending WHERE run = ?1")?.execute([run])?;
        }
        Ok(())
    }
}

/// Marks the runs that got events since the last look, and takes in the refusals and reads.
fn note_new_events(index: &Connection, record: &Db) -> Result<()> {
    let (seen, last): (i64, i64) =
        (index.query_row("SELECT seq FROM progress", [], |row| row.get(0))?, events::last_seq(record)?);
    if seen == last {
        return Ok(());
    }

    let mut mark = index.prepare("INSERT OR IGNORE INTO pending VALUES (?1, ?2)")?;
    for (stream, seq, _) in streams::first_since(record, seen)? {
        let changed = stream.strip_prefix(events::ERASED).unwrap_or(&stream);
        if let Some(run) = changed.strip_prefix(runs::PREFIX) {
            mark.execute(params![run, seq])?;
        } else if changed.starts_with(exceptions::REFUSALS)
            || [runs::executor::READS, runs::executor::SAMPLES].contains(&changed)
        {
            // After an erasure, each is taken in anew.
            exceptions::take_in_calls(index, record, changed, if changed == stream { seen } else { 0 })?;
        }
    }
    index
        .execute("UPDATE progress SET seq = ?1, hash = ?2", params![last, events::hash_at(record, last)?])?;
    Ok(())
}
