//! Working an outcome out, reading it a page at a time, and unticking its items.

use crate::shell::Shell;
use countersign_core::api::Desk;
use countersign_core::runs::{OpenOutcome, OutcomeWork, Spend};
use countersign_core::{Code, Error, Result};
use countersign_model::outcome::DataTable;
use countersign_model::outcome::view::{
    EffectPage, EffectQuery, OutcomeOf, OutcomeProgress, OutcomeRef, OutcomeSummary,
};
use countersign_model::plan::Money;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tauri::State;

/// The outcomes that are being worked out, by the tickets of their dialogs.
fn under_way() -> MutexGuard<'static, BTreeMap<String, Arc<OutcomeWork>>> {
    static UNDER_WAY: Mutex<BTreeMap<String, Arc<OutcomeWork>>> = Mutex::new(BTreeMap::new());
    UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open(desk: &Desk, outcome: &OutcomeRef) -> Result<OpenOutcome> {
    let gone = || Error::refused(Code::Stale, "The outcome has been erased.", "Open the request again.");
    desk.remote_approval().open_outcome(outcome)?.ok_or_else(gone)
}

/// A model that costs money is asked only within `spend`.
#[tauri::command]
#[specta::specta]
pub(crate) fn work_out_outcome(
    shell: State<'_, Shell>,
    of: OutcomeOf,
    spend: Option<Money>,
    ticket: String,
) -> Result<OutcomeSummary> {
    let (work, spend) = (Arc::<OutcomeWork>::default(), Spend::UpTo(spend.unwrap_or_default()));
    under_way().insert(ticket.clone(), work.clone()).inspect(|earlier| earlier.cancel());
    let worked_out = shell.desk().and_then(|desk| desk.runs().work_out(&of, spend, &work));
    under_way().retain(|_, other| !Arc::ptr_eq(other, &work));
    Ok(worked_out?.0.summary())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn outcome_progress(ticket: String) -> Result<Option<OutcomeProgress>> {
    Ok(under_way().get(&ticket).map(|work| work.progress()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_outcome(ticket: String) -> Result<()> {
    under_way().get(&ticket).inspect(|work| work.cancel());
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn outcome_summary(
    shell: State<'_, Shell>,
    outcome: OutcomeRef,
) -> Result<Option<OutcomeSummary>> {
    Ok(shell.desk()?.remote_approval().open_outcome(&outcome)?.map(|it| it.summary()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn outcome_rows(
    shell: State<'_, Shell>,
    outcome: OutcomeRef,
    query: EffectQuery,
) -> Result<EffectPage> {
    let desk = shell.desk()?;
    Ok(open(desk, &outcome)?.page(&query))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn tick_items(
    shell: State<'_, Shell>,
    outcome: OutcomeRef,
    items: Vec<u32>,
    ticked: bool,
) -> Result<OutcomeSummary> {
    Ok(shell.desk()?.runs().tick(&outcome, &items, ticked)?.summary())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn dropped_rows(
    shell: State<'_, Shell>,
    outcome: OutcomeRef,
    funnel: u32,
    stage: u32,
    offset: u32,
    limit: u32,
) -> Result<DataTable> {
    let desk = shell.desk()?;
    Ok(open(desk, &outcome)?.dropped(funnel, stage, offset, limit))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn export_outcome(
    shell: State<'_, Shell>,
    outcome: OutcomeRef,
    step: String,
    file: PathBuf,
) -> Result<()> {
    let desk = shell.desk()?;
    open(desk, &outcome)?.export(&step, &file)
}
