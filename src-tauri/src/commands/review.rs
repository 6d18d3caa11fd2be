//! Comparing versions, comments, feedback and pages to print.

use super::outside::save_as;
use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::review::{Baseline, CommentTarget, Discussion};
use countersign_core::plans::Saved;
use countersign_model::changes::Comparison;
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn compare(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<Comparison> {
    shell.call(move |desk| desk.reviews().compare(&plan, from, to)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn overlay(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<Plan> {
    shell.call(move |desk| desk.reviews().overlay(&plan, from, to)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn baseline(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
) -> Result<Option<Baseline>> {
    shell.call(move |desk| desk.reviews().baseline(&plan, version)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn mark_opened(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<()> {
    shell.call(move |desk| desk.reviews().mark_opened(&plan, version)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn mark_compared(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<()> {
    shell.call(move |desk| desk.reviews().mark_compared(&plan, from, to)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn restore_version(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    latest: u32,
) -> Result<Saved> {
    shell.call(move |desk| desk.reviews().restore_version(&plan, version, latest)).await
}

/// Writes the page, and gives the file's name, which always ends in `.html`.
#[tauri::command]
#[specta::specta]
pub(crate) async fn export_page(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    since: Option<u32>,
    file: PathBuf,
) -> Result<PathBuf> {
    shell
        .call(move |desk| {
            save_as(file, "html", desk.reviews().export_page(&plan, Some(version), since)?.as_bytes())
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn discussion(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Discussion> {
    shell.call(move |desk| desk.reviews().discussion(&plan, Some(version))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn keep_unsent(
    shell: State<'_, Shell>,
    plan: PlanId,
    target: CommentTarget,
    text: String,
) -> Result<()> {
    shell.call(move |desk| desk.reviews().keep_unsent(&plan, &target, &text)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn comment(
    shell: State<'_, Shell>,
    plan: PlanId,
    target: CommentTarget,
    text: String,
) -> Result<u32> {
    shell.call(move |desk| desk.reviews().comment(&plan, &target, &text)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn resolve_thread(
    shell: State<'_, Shell>,
    plan: PlanId,
    thread: u32,
    resolved: bool,
) -> Result<()> {
    shell.call(move |desk| desk.reviews().resolve_thread(&plan, thread, resolved)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn review_feedback(shell: State<'_, Shell>, plan: PlanId, note: String) -> Result<String> {
    shell.call(move |desk| desk.reviews().feedback(&plan, &note)).await
}
