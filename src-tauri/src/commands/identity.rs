//! The person, their key and their working folders.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::installation::Setup;
use countersign_model::id::PlanId;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn setup(shell: State<'_, Shell>) -> Result<Setup> {
    shell.call(|desk| desk.installation().setup()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn init(
    shell: State<'_, Shell>,
    name: String,
    passphrase: String,
    folder: PathBuf,
) -> Result<()> {
    shell.key.keep(shell.call(move |desk| desk.init(&name, &passphrase, &folder)).await?);
    Ok(())
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn unlock(shell: State<'_, Shell>, passphrase: String) -> Result<()> {
    shell.key.keep(shell.call(move |desk| desk.unlock(&passphrase)).await?);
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
pub(crate) async fn set_folder(shell: State<'_, Shell>, folder: PathBuf) -> Result<()> {
    shell.sign(move |desk, signer| desk.installation().set_folder(signer, &folder)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_plan_folder(
    shell: State<'_, Shell>,
    plan: PlanId,
    folder: Option<PathBuf>,
) -> Result<()> {
    shell
        .sign(move |desk, signer| desk.installation().set_plan_folder(signer, &plan, folder.as_deref()))
        .await
}
