//! Finding, charting, explaining and exporting runs.

use super::outside::save_as;
use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::history::{
    Charts, ExceptionKind, ExportFormat, FilterChoices, FoundExceptions, FoundRuns, Ledger, RunComparison,
    RunQuery, RunTimeline, SavedView,
};
use countersign_model::id::RunId;
use serde::Deserialize;
use std::path::PathBuf;
use std::time::Duration;
use tauri::State;

pub(super) const PAGE: u32 = 100;

/// Where a page starts: the `next` of the page before it.
#[derive(Deserialize, specta::Type)]
pub(crate) struct PageStart(#[specta(type = specta_typescript::Number)] pub(super) i64);

/// Returns how many runs are not in the index yet.
#[tauri::command]
#[specta::specta]
pub(crate) fn prepare_history(shell: State<'_, Shell>) -> Result<u32> {
    shell.desk()?.history().prepare_history(Duration::from_millis(500))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn find_runs(
    shell: State<'_, Shell>,
    query: RunQuery,
    after: Option<PageStart>,
) -> Result<FoundRuns> {
    shell.desk()?.history().find_runs(&query, after.map(|it| it.0), PAGE)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn exceptions(
    shell: State<'_, Shell>,
    query: RunQuery,
    kinds: Vec<ExceptionKind>,
    after: Option<PageStart>,
) -> Result<FoundExceptions> {
    shell.desk()?.history().exceptions(&query, &kinds, after.map(|it| it.0), PAGE)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn charts(shell: State<'_, Shell>, query: RunQuery) -> Result<Charts> {
    shell.desk()?.history().charts(&query)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn filter_choices(shell: State<'_, Shell>) -> Result<FilterChoices> {
    shell.desk()?.history().filter_choices()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn saved_views(shell: State<'_, Shell>) -> Result<Vec<SavedView>> {
    shell.desk()?.history().saved_views()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_view(shell: State<'_, Shell>, name: String, query: RunQuery) -> Result<()> {
    shell.desk()?.history().save_view(&name, &query)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_view(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.desk()?.history().remove_view(&name)
}

/// Writes all runs that fit or, with `kinds`, their exceptions. Returns the file, which has the format's ending.
#[tauri::command]
#[specta::specta]
pub(crate) fn export_history(
    shell: State<'_, Shell>,
    query: RunQuery,
    kinds: Option<Vec<ExceptionKind>>,
    format: ExportFormat,
    file: PathBuf,
) -> Result<PathBuf> {
    let desk = shell.desk()?;
    let bytes = match kinds {
        Some(kinds) => format.encode(&desk.history().exceptions(&query, &kinds, None, u32::MAX)?.rows)?,
        None => format.encode(&desk.history().find_runs(&query, None, u32::MAX)?.rows)?,
    };
    save_as(file, format.extension(), &bytes)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn run_timeline(shell: State<'_, Shell>, run: RunId) -> Result<RunTimeline> {
    shell.desk()?.history().timeline(&run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn run_ledger(shell: State<'_, Shell>, run: RunId) -> Result<Ledger> {
    shell.desk()?.history().ledger(&run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn compare_runs(shell: State<'_, Shell>, first: RunId, second: RunId) -> Result<RunComparison> {
    shell.desk()?.history().compare_runs(&first, &second)
}
