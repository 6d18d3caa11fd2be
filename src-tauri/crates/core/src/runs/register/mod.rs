//! The register: one row for each payment, message or change of any run.
//!
//! A row is written in the commit of the event that it repeats, and is worked out from the record alone. So it
//! holds no secret, `verify` can work it out again, and an erased run's rows lose what its events lose. A release
//! that reads a call differently must mark the runs as stale in a migration.

mod as_signed;
mod clerk;
mod entry;
mod find;
mod past;
mod table;

pub use as_signed::AsSigned;
pub(super) use clerk::{Clerk, Movement};
pub use entry::EffectResult;
pub(crate) use find::numbered;
pub use find::{RegisterPage, RegisterQuery, RegisterRow, RegisterTotals};
pub(crate) use past::{earlier_effects, past, tell_of_payments};
pub(crate) use table::{forget_removed_words, has_payment, runs};

use super::PREFIX;
use crate::home::handle;
use crate::record::{Db, Tx, events};
use crate::{Error, Result};
use countersign_model::id::RunId;
use entry::Entry;
use std::collections::HashMap;

handle! {
    /// Finding, adding up and exporting the effects of all runs.
    Register
}

/// The rows that the run should have, beside those that it has, each in the order of their events.
fn expected_and_stored(conn: &Db, run: &RunId) -> Result<(Vec<Entry>, Vec<Entry>)> {
    let (told, stored) = (clerk::tell(conn, run)?, table::of_run(conn, run)?);
    let mut expected = told.entries;
    // Erased events no longer say which of this run's effects a later run settled or undid.
    if told.was_continued && events::erasure(conn, &format!("{PREFIX}{run}"))?.is_some() {
        let results: HashMap<i64, EffectResult> = stored.iter().map(|it| (it.seq, it.result)).collect();
        expected.iter_mut().for_each(|it| it.result = results.get(&it.seq).copied().unwrap_or(it.result));
    }
    Ok((expected, stored))
}

/// Writes the run's rows afresh from the record.
pub(crate) fn retell(tx: &Tx, run: &RunId) -> Result<()> {
    let (expected, _) = expected_and_stored(tx, run)?;
    table::remove_run(tx, run)?;
    expected.iter().try_for_each(|entry| table::put(tx, entry))
}

pub(crate) fn verify(conn: &Db, run: &RunId) -> Result<()> {
    let (expected, stored) = expected_and_stored(conn, run)?;
    (expected == stored).then_some(()).ok_or_else(|| altered(run))
}

fn altered(run: &RunId) -> Error {
    Error::altered(format!("The register's account of the run {run}"))
}
