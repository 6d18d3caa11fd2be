//! The payments, messages and changes of all runs.

use super::history::{PAGE, PageStart};
use super::outside::save_as;
use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::history::ExportFormat;
use countersign_core::runs::register::{RegisterPage, RegisterQuery, RegisterTotals};
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn register_rows(
    shell: State<'_, Shell>,
    query: RegisterQuery,
    after: Option<PageStart>,
) -> Result<RegisterPage> {
    shell.call(move |desk| desk.history().register().find(&query, after.map(|it| it.0), PAGE)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn register_totals(shell: State<'_, Shell>, query: RegisterQuery) -> Result<RegisterTotals> {
    shell.call(move |desk| desk.history().register().totals(&query)).await
}

/// Writes all rows that fit. Returns the file, which has the format's ending.
#[tauri::command]
#[specta::specta]
pub(crate) async fn export_register(
    shell: State<'_, Shell>,
    query: RegisterQuery,
    format: ExportFormat,
    file: PathBuf,
) -> Result<PathBuf> {
    shell
        .call(move |desk| {
            let rows = desk.history().register().export(&query, u32::MAX)?;
            save_as(file, format.extension(), &format.encode(&rows)?)
        })
        .await
}
