//! The person, their key and their working folders.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::installation::Setup;
use countersign_model::id::PlanId;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn setup(shell: State<'_, Shell>) -> Result<Setup> {
    shell.desk()?.installation().setup()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn init(shell: State<'_, Shell>, name: String, passphrase: String, folder: PathBuf) -> Result<()> {
    shell.key.keep(shell.desk()?.init(&name, &passphrase, &folder)?);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn unlock(shell: State<'_, Shell>, passphrase: String) -> Result<()> {
    shell.key.keep(shell.desk()?.unlock(&passphrase)?);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn lock(shell: State<'_, Shell>) {
    shell.key.lock();
}

#[tauri::command]
#[specta::specta]
pub(crate) fn is_unlocked(shell: State<'_, Shell>) -> bool {
    shell.key.signer().is_some()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_folder(shell: State<'_, Shell>, folder: PathBuf) -> Result<()> {
    shell.sign(|desk, signer| desk.installation().set_folder(signer, &folder))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_plan_folder(shell: State<'_, Shell>, plan: PlanId, folder: Option<PathBuf>) -> Result<()> {
    shell.sign(|desk, signer| desk.installation().set_plan_folder(signer, &plan, folder.as_deref()))
}
