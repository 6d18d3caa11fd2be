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
pub(crate) fn compare(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<Comparison> {
    shell.desk()?.reviews().compare(&plan, from, to)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn overlay(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<Plan> {
    shell.desk()?.reviews().overlay(&plan, from, to)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn baseline(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Option<Baseline>> {
    shell.desk()?.reviews().baseline(&plan, version)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn mark_opened(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<()> {
    shell.desk()?.reviews().mark_opened(&plan, version)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn mark_compared(shell: State<'_, Shell>, plan: PlanId, from: u32, to: u32) -> Result<()> {
    shell.desk()?.reviews().mark_compared(&plan, from, to)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn restore_version(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    latest: u32,
) -> Result<Saved> {
    shell.desk()?.reviews().restore_version(&plan, version, latest)
}

/// Writes the page, and gives the file's name, which always ends in `.html`.
#[tauri::command]
#[specta::specta]
pub(crate) fn export_page(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    since: Option<u32>,
    file: PathBuf,
) -> Result<PathBuf> {
    let desk = shell.desk()?;
    save_as(file, "html", desk.reviews().export_page(&plan, Some(version), since)?.as_bytes())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn discussion(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Discussion> {
    shell.desk()?.reviews().discussion(&plan, Some(version))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn keep_unsent(
    shell: State<'_, Shell>,
    plan: PlanId,
    target: CommentTarget,
    text: String,
) -> Result<()> {
    shell.desk()?.reviews().keep_unsent(&plan, &target, &text)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn comment(
    shell: State<'_, Shell>,
    plan: PlanId,
    target: CommentTarget,
    text: String,
) -> Result<u32> {
    shell.desk()?.reviews().comment(&plan, &target, &text)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn resolve_thread(
    shell: State<'_, Shell>,
    plan: PlanId,
    thread: u32,
    resolved: bool,
) -> Result<()> {
    shell.desk()?.reviews().resolve_thread(&plan, thread, resolved)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn review_feedback(shell: State<'_, Shell>, plan: PlanId, note: String) -> Result<String> {
    shell.desk()?.reviews().feedback(&plan, &note)
}
