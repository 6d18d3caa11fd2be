//! Drafts, new plans and the graph.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::drafts::{
    Draft, DraftCheck, Positions, Resolution, SaveOutcome, SourceReading, Start,
};
use countersign_core::plans::Saved;
use countersign_model::edit::{Graph, Layout, layout};
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use countersign_model::run::Failure;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn lay_out(shell: State<'_, Shell>, graph: Graph) -> Result<Layout> {
    shell.call(move |_| Ok(layout(&graph))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn positions(shell: State<'_, Shell>, plan: PlanId) -> Result<Positions> {
    shell.call(move |desk| desk.drafts().positions(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_positions(shell: State<'_, Shell>, plan: PlanId, positions: Positions) -> Result<()> {
    shell.call(move |desk| desk.drafts().set_positions(&plan, &positions)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn new_plan(shell: State<'_, Shell>, title: String, start: Start) -> Result<Saved> {
    shell.call(move |desk| desk.drafts().new_plan(&title, &start)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn draft(shell: State<'_, Shell>, plan: PlanId) -> Result<Draft> {
    shell.call(move |desk| desk.drafts().get(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn drafted_plans(shell: State<'_, Shell>) -> Result<Vec<String>> {
    shell.call(|desk| desk.drafts().drafted_plans()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_draft(shell: State<'_, Shell>, draft: Draft) -> Result<u32> {
    shell.call(move |desk| desk.drafts().save(&draft)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn check_draft(shell: State<'_, Shell>, plan: PlanId) -> Result<DraftCheck> {
    shell.call(move |desk| desk.drafts().check(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn try_draft_step(
    shell: State<'_, Shell>,
    plan: PlanId,
    step: String,
) -> Result<Option<Failure>> {
    shell.call(move |desk| desk.runs().try_draft_step(&plan, &desk.drafts().get(&plan)?.content, &step)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn save_version(
    shell: State<'_, Shell>,
    plan: PlanId,
    revision: u32,
    note: String,
    resolution: Option<Resolution>,
) -> Result<SaveOutcome> {
    shell.call(move |desk| desk.drafts().save_version(&plan, revision, &note, resolution)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn write_source(shell: State<'_, Shell>, content: Plan) -> Result<String> {
    shell.call(move |_| Ok(to_markdown(&content))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn read_source(
    shell: State<'_, Shell>,
    text: String,
    previous: Plan,
) -> Result<SourceReading> {
    shell.call(move |desk| desk.drafts().read_source(&text, &previous)).await
}
