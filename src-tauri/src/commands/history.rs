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
pub(crate) async fn prepare_history(shell: State<'_, Shell>) -> Result<u32> {
    shell.call(|desk| desk.history().prepare_history(Duration::from_millis(500))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn find_runs(
    shell: State<'_, Shell>,
    query: RunQuery,
    after: Option<PageStart>,
) -> Result<FoundRuns> {
    shell.call(move |desk| desk.history().find_runs(&query, after.map(|it| it.0), PAGE)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn exceptions(
    shell: State<'_, Shell>,
    query: RunQuery,
    kinds: Vec<ExceptionKind>,
    after: Option<PageStart>,
) -> Result<FoundExceptions> {
    shell.call(move |desk| desk.history().exceptions(&query, &kinds, after.map(|it| it.0), PAGE)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn charts(shell: State<'_, Shell>, query: RunQuery) -> Result<Charts> {
    shell.call(move |desk| desk.history().charts(&query)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn filter_choices(shell: State<'_, Shell>) -> Result<FilterChoices> {
    shell.call(|desk| desk.history().filter_choices()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn saved_views(shell: State<'_, Shell>) -> Result<Vec<SavedView>> {
    shell.call(|desk| desk.history().saved_views()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_view(shell: State<'_, Shell>, name: String, query: RunQuery) -> Result<()> {
    shell.call(move |desk| desk.history().save_view(&name, &query)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn remove_view(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.call(move |desk| desk.history().remove_view(&name)).await
}

/// Writes all runs that fit or, with `kinds`, their exceptions. Returns the file, which has the format's ending.
#[tauri::command]
#[specta::specta]
pub(crate) async fn export_history(
    shell: State<'_, Shell>,
    query: RunQuery,
    kinds: Option<Vec<ExceptionKind>>,
    format: ExportFormat,
    file: PathBuf,
) -> Result<PathBuf> {
    shell
        .call(move |desk| {
            let bytes = match kinds {
                Some(kinds) => {
                    format.encode(&desk.history().exceptions(&query, &kinds, None, u32::MAX)?.rows)?
                }
                None => format.encode(&desk.history().find_runs(&query, None, u32::MAX)?.rows)?,
            };
            save_as(file, format.extension(), &bytes)
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn run_timeline(shell: State<'_, Shell>, run: RunId) -> Result<RunTimeline> {
    shell.call(move |desk| desk.history().timeline(&run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn run_ledger(shell: State<'_, Shell>, run: RunId) -> Result<Ledger> {
    shell.call(move |desk| desk.history().ledger(&run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn compare_runs(
    shell: State<'_, Shell>,
    first: RunId,
    second: RunId,
) -> Result<RunComparison> {
    shell.call(move |desk| desk.history().compare_runs(&first, &second)).await
}
