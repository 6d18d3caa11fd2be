//! Backups, restoring, erasing, and the settings for them and for telemetry.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::host;
use countersign_core::features::maintenance::{
    self, Backup, Erased, Erasure, MaintenanceSettings, MaintenanceStatus, Restored,
};
use countersign_model::id::RunId;
use std::path::PathBuf;
use tauri::{AppHandle, State};

#[tauri::command]
#[specta::specta]
pub(crate) fn maintenance_status(shell: State<'_, Shell>) -> Result<MaintenanceStatus> {
    shell.desk()?.maintenance().status()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_maintenance(shell: State<'_, Shell>, settings: MaintenanceSettings) -> Result<()> {
    shell.sign(|desk, signer| desk.maintenance().set_settings(signer, settings))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn back_up(shell: State<'_, Shell>) -> Result<Backup> {
    shell.desk()?.maintenance().back_up()
}

/// For when the database cannot be opened.
#[tauri::command]
#[specta::specta]
pub(crate) fn known_backups() -> Result<Vec<Backup>> {
    Ok(maintenance::backups_of(&host::default_home()?))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn restore_backup(
    shell: State<'_, Shell>,
    folder: PathBuf,
    passphrase: String,
) -> Result<Restored> {
    // The backup may know other keys than the one that is unlocked.
    shell.key.lock();
    host::restore(&host::default_home()?, &folder, &passphrase)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn restart(app: AppHandle) {
    app.request_restart();
}

#[tauri::command]
#[specta::specta]
pub(crate) fn erasure(shell: State<'_, Shell>, run: RunId) -> Result<Option<Erasure>> {
    shell.desk()?.maintenance().erasure(&run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn erase_run(
    shell: State<'_, Shell>,
    run: RunId,
    reason: String,
    replace_backups: bool,
) -> Result<Erased> {
    shell.sign(|desk, signer| desk.maintenance().erase(signer, &[run], &reason, replace_backups))
}
