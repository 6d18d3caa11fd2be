//! Settings, This computer.

use crate::shell::Shell;
use countersign_agents::setup;
use countersign_core::Result;
use countersign_core::api::doctor::Checkup;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn examine(shell: State<'_, Shell>) -> Result<Checkup> {
    let desk = shell.desk()?;
    Ok(setup::examine(desk.home()))
}
