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
pub(crate) async fn plans(
    shell: State<'_, Shell>,
    search: String,
    archived: bool,
) -> Result<Vec<PlanSummary>> {
    shell.call(move |desk| desk.plans(&search, archived)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn plan(shell: State<'_, Shell>, plan: PlanId, version: Option<u32>) -> Result<PlanView> {
    shell.call(move |desk| desk.plan(&plan, version)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_archived(shell: State<'_, Shell>, plan: PlanId, archived: bool) -> Result<()> {
    shell.call(move |desk| desk.library().set_archived(&plan, archived)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn tools(shell: State<'_, Shell>) -> Result<Vec<ToolSpec>> {
    shell.call(|desk| desk.library().tools()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn examples(shell: State<'_, Shell>) -> Result<Vec<Example>> {
    shell.call(|desk| desk.examples().list()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_example(shell: State<'_, Shell>, id: String) -> Result<Saved> {
    shell.call(move |desk| desk.examples().open(&id)).await
}
