//! From a goal to a plan. A planner works on a thread of its own, and the window follows its record.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::planner;
use countersign_core::planner::{
    Advice, Ollama, PlanAnswer, PlanOptions, PlanRequest, PlannerChoices, Planning, Strategy,
};
use countersign_model::id::{PlanId, PlanningId};
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn planner_choices(shell: State<'_, Shell>) -> Result<PlannerChoices> {
    shell.call(|desk| desk.plannings().choices()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn usual_plan_options() -> Result<PlanOptions> {
    Ok(PlanOptions::default())
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn find_ollama(shell: State<'_, Shell>) -> Result<Option<Ollama>> {
    shell.call(|_| Ok(planner::find_ollama())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_planner_command(shell: State<'_, Shell>, argv: Option<Vec<String>>) -> Result<()> {
    shell.sign(move |desk, signer| desk.plannings().set_planner_command(signer, argv.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn advise(goal: String, constraints: String) -> Result<Advice> {
    Ok(planner::advise(&goal, &constraints))
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn start_planning(shell: State<'_, Shell>, request: PlanRequest) -> Result<PlanningId> {
    Ok(shell.supervisor()?.plan(shell.call(move |desk| desk.start_planning(&request)).await?))
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn resume_planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<PlanningId> {
    Ok(shell.supervisor()?.plan(shell.call(move |desk| desk.plannings().resume(&planning)).await?))
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn cancel_planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<()> {
    shell.call(move |desk| desk.plannings().cancel(&planning)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<Planning> {
    shell.call(move |desk| desk.plannings().get(&planning)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn plannings(shell: State<'_, Shell>, plan: Option<PlanId>) -> Result<Vec<Planning>> {
    shell.call(move |desk| desk.plannings().list(plan.as_ref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn revision_feedback(shell: State<'_, Shell>, plan: PlanId) -> Result<String> {
    shell.call(move |desk| desk.plannings().revision_feedback(&plan, "")).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn ask_about_plan(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    question: String,
    strategy: Option<Strategy>,
) -> Result<PlanAnswer> {
    shell.call(move |desk| desk.plannings().ask_about_plan(&plan, Some(version), &question, strategy)).await
}
