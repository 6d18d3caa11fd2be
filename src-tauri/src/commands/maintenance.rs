//! Backups, restoring, erasing, and the settings for them and for telemetry.

use crate::shell::Shell;
use countersign_core::api::host;
use countersign_core::features::maintenance::{
    self, Backup, Erased, Erasure, MaintenanceSettings, MaintenanceStatus, Restored,
};
use countersign_core::{Code, Error, Result};
use countersign_model::id::RunId;
use std::path::PathBuf;
use tauri::{AppHandle, State};

#[tauri::command]
#[specta::specta]
pub(crate) async fn maintenance_status(shell: State<'_, Shell>) -> Result<MaintenanceStatus> {
    shell.call(|desk| desk.maintenance().status()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_maintenance(shell: State<'_, Shell>, settings: MaintenanceSettings) -> Result<()> {
    shell.sign(move |desk, signer| desk.maintenance().set_settings(signer, settings)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn back_up(shell: State<'_, Shell>) -> Result<Backup> {
    shell.call(|desk| desk.maintenance().back_up()).await
}

/// For when the database cannot be opened.
#[tauri::command]
#[specta::specta]
pub(crate) async fn known_backups() -> Result<Vec<Backup>> {
    Ok(maintenance::backups_of(&host::default_home()?))
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn restore_backup(
    shell: State<'_, Shell>,
    folder: PathBuf,
    passphrase: String,
) -> Result<Restored> {
    // The backup may know other keys than the one that is unlocked.
    shell.key.lock();
    let restoring = tauri::async_runtime::spawn_blocking(move || {
        host::restore(&host::default_home()?, &folder, &passphrase)
    });
    restoring.await.map_err(|cause| {
        Error::failed(Code::Internal, format!("The restore stopped: {cause}."), "Try again.")
    })?
}

#[tauri::command]
#[specta::specta]
pub(crate) fn restart(app: AppHandle) {
    app.request_restart();
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn erasure(shell: State<'_, Shell>, run: RunId) -> Result<Option<Erasure>> {
    shell.call(move |desk| desk.maintenance().erasure(&run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn erase_run(
    shell: State<'_, Shell>,
    run: RunId,
    reason: String,
    replace_backups: bool,
) -> Result<Erased> {
    shell.sign(move |desk, signer| desk.maintenance().erase(signer, &[run], &reason, replace_backups)).await
}
