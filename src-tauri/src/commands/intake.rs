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
pub(crate) fn preview_import(shell: State<'_, Shell>, request: ImportRequest) -> Result<ImportPreview> {
    shell.desk()?.intake().preview_import(&request)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn import_previewed(
    shell: State<'_, Shell>,
    request: ImportRequest,
    seen: String,
) -> Result<Saved> {
    shell.desk()?.intake().import_previewed(&request, &seen)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn original(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Original> {
    shell.desk()?.intake().original(&plan, version)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_original(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    file: PathBuf,
) -> Result<()> {
    shell.desk()?.intake().save_original(&plan, version, &file)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_markdown(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    file: PathBuf,
) -> Result<()> {
    shell.desk()?.intake().save_markdown(&plan, version, &file)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn watched_folders(shell: State<'_, Shell>) -> Result<Vec<WatchedFolder>> {
    shell.desk()?.intake().watched_folders()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn suggested_folders(shell: State<'_, Shell>) -> Result<Vec<SuggestedFolder>> {
    shell.desk()?.intake().suggested_folders()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn watch_folder(shell: State<'_, Shell>, folder: PathBuf) -> Result<()> {
    shell.desk()?.intake().watch_folder(&folder)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn unwatch_folder(shell: State<'_, Shell>, folder: String) -> Result<()> {
    shell.desk()?.intake().unwatch_folder(&folder)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn linked_file(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<LinkedFile>> {
    shell.desk()?.intake().linked_file(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn file_draft(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<FileDraft>> {
    shell.desk()?.intake().file_draft(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn accept_file_draft(shell: State<'_, Shell>, plan: PlanId, seen: String) -> Result<Saved> {
    shell.desk()?.intake().accept_file_draft(&plan, &seen)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn decline_file_draft(shell: State<'_, Shell>, plan: PlanId, seen: String) -> Result<()> {
    shell.desk()?.intake().decline_file_draft(&plan, &seen)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_back(shell: State<'_, Shell>, plan: PlanId) -> Result<()> {
    shell.desk()?.intake().write_back(&plan)
}
