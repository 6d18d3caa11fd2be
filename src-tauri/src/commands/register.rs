//! The payments, messages and changes of all runs.

use super::history::{PAGE, PageStart};
use super::outside::save_as;
use crate::shell::Shell;
use countersign_core::features::evidence::{Pack, PackScope};
use countersign_core::features::history::ExportFormat;
use countersign_core::runs::register::{RegisterPage, RegisterQuery, RegisterTotals};
use countersign_core::{Code, Error, Result};
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn register_rows(
    shell: State<'_, Shell>,
    query: RegisterQuery,
    after: Option<PageStart>,
) -> Result<RegisterPage> {
    shell.desk()?.history().register().find(&query, after.map(|it| it.0), PAGE)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn register_totals(shell: State<'_, Shell>, query: RegisterQuery) -> Result<RegisterTotals> {
    shell.desk()?.history().register().totals(&query)
}

/// Writes all rows that fit. Returns the file, which has the format's ending.
#[tauri::command]
#[specta::specta]
pub(crate) fn export_register(
    shell: State<'_, Shell>,
    query: RegisterQuery,
    format: ExportFormat,
    file: PathBuf,
) -> Result<PathBuf> {
    let desk = shell.desk()?;
    let rows = desk.history().register().export(&query, u32::MAX)?;
    save_as(file, format.extension(), &format.encode(&rows)?)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_pack_of_rows(shell: State<'_, Shell>, rows: Vec<u32>, folder: PathBuf) -> Result<Pack> {
    // Without any, the scope would be every run.
    if rows.is_empty() {
        return Err(Error::bad_input(
            Code::UnknownRow,
            "No row is ticked.",
            "Tick those that the pack is for.",
        ));
    }
    let name = format!("evidence-{}-from-row-{}", rows.len(), rows.iter().min().unwrap_or(&0));
    let scope = PackScope { rows: rows.into_iter().map(i64::from).collect(), ..PackScope::default() };
    shell.sign(|desk, signer| desk.evidence().write_pack_in(signer, &scope, &folder, &name))
}
