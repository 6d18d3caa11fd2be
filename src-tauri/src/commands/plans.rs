//! Finding and reading plans.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::examples::Example;
use countersign_core::features::library::PlanView;
use countersign_core::plans::{PlanSummary, Saved};
use countersign_model::id::PlanId;
use countersign_model::tool::ToolSpec;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn plans(shell: State<'_, Shell>, search: String, archived: bool) -> Result<Vec<PlanSummary>> {
    shell.desk()?.plans(&search, archived)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn plan(shell: State<'_, Shell>, plan: PlanId, version: Option<u32>) -> Result<PlanView> {
    shell.desk()?.plan(&plan, version)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_archived(shell: State<'_, Shell>, plan: PlanId, archived: bool) -> Result<()> {
    shell.desk()?.library().set_archived(&plan, archived)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn tools(shell: State<'_, Shell>) -> Result<Vec<ToolSpec>> {
    shell.desk()?.library().tools()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn examples(shell: State<'_, Shell>) -> Result<Vec<Example>> {
    shell.desk()?.examples().list()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn open_example(shell: State<'_, Shell>, id: String) -> Result<Saved> {
    shell.desk()?.examples().open(&id)
}
