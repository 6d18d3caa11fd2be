//! Importing plans, and following them in watched folders.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::intake::{
    FileDraft, ImportPreview, ImportRequest, LinkedFile, Original, SuggestedFolder, WatchedFolder,
};
use countersign_core::plans::Saved;
use countersign_model::id::PlanId;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn preview_import(shell: State<'_, Shell>, request: ImportRequest) -> Result<ImportPreview> {
    shell.call(move |desk| desk.intake().preview_import(&request)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn import_previewed(
    shell: State<'_, Shell>,
    request: ImportRequest,
    seen: String,
) -> Result<Saved> {
    shell.call(move |desk| desk.intake().import_previewed(&request, &seen)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn original(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Original> {
    shell.call(move |desk| desk.intake().original(&plan, version)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_original(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    file: PathBuf,
) -> Result<()> {
    shell.call(move |desk| desk.intake().save_original(&plan, version, &file)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_markdown(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    file: PathBuf,
) -> Result<()> {
    shell.call(move |desk| desk.intake().save_markdown(&plan, version, &file)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn watched_folders(shell: State<'_, Shell>) -> Result<Vec<WatchedFolder>> {
    shell.call(|desk| desk.intake().watched_folders()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn suggested_folders(shell: State<'_, Shell>) -> Result<Vec<SuggestedFolder>> {
    shell.call(|desk| desk.intake().suggested_folders()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn watch_folder(shell: State<'_, Shell>, folder: PathBuf) -> Result<()> {
    shell.call(move |desk| desk.intake().watch_folder(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn unwatch_folder(shell: State<'_, Shell>, folder: String) -> Result<()> {
    shell.call(move |desk| desk.intake().unwatch_folder(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn linked_file(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<LinkedFile>> {
    shell.call(move |desk| desk.intake().linked_file(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn file_draft(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<FileDraft>> {
    shell.call(move |desk| desk.intake().file_draft(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn accept_file_draft(shell: State<'_, Shell>, plan: PlanId, seen: String) -> Result<Saved> {
    shell.call(move |desk| desk.intake().accept_file_draft(&plan, &seen)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn decline_file_draft(shell: State<'_, Shell>, plan: PlanId, seen: String) -> Result<()> {
    shell.call(move |desk| desk.intake().decline_file_draft(&plan, &seen)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn write_back(shell: State<'_, Shell>, plan: PlanId) -> Result<()> {
    shell.call(move |desk| desk.intake().write_back(&plan)).await
}
