//! Settings, This computer.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::doctor::{self, Checkup};
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn examine(shell: State<'_, Shell>) -> Result<Checkup> {
    shell.call(|desk| Ok(doctor::examine(desk.home()))).await
}
