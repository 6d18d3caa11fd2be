//! Settings, This computer.

use countersign_core::Result;
use countersign_core::api::doctor::Checkup;
use crate::shell::Shell;
use countersign_agents::setup;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn examine(shell: State<'_, Shell>) -> Result<Checkup> {
    shell.call(|desk| Ok(setup::examine(desk.home()))).await
}
