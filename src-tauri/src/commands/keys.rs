//! Moving the keys in a plan into connections.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::connections::KeyMove;
use countersign_core::features::drafts::Draft;
use countersign_core::features::intake::ImportRequest;
use countersign_core::plans::Saved;
use countersign_model::id::PlanId;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn keys_in_import(shell: State<'_, Shell>, request: ImportRequest) -> Result<Vec<KeyMove>> {
    shell.desk()?.intake().keys_in_import(&request)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn import_without_keys(
    shell: State<'_, Shell>,
    request: ImportRequest,
    seen: String,
) -> Result<Saved> {
    shell.sign(|desk, signer| desk.intake().import_previewed_without_keys(signer, &request, &seen))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn keys_in_draft(shell: State<'_, Shell>, plan: PlanId) -> Result<Vec<KeyMove>> {
    shell.desk()?.intake().keys_in_draft(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn move_draft_keys(shell: State<'_, Shell>, plan: PlanId) -> Result<Draft> {
    shell.sign(|desk, signer| desk.intake().move_draft_keys(signer, &plan))
}
