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
pub(crate) fn planner_choices(shell: State<'_, Shell>) -> Result<PlannerChoices> {
    shell.desk()?.plannings().choices()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn usual_plan_options() -> Result<PlanOptions> {
    Ok(PlanOptions::default())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn find_ollama() -> Result<Option<Ollama>> {
    Ok(planner::find_ollama())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_planner_command(shell: State<'_, Shell>, argv: Option<Vec<String>>) -> Result<()> {
    shell.sign(|desk, signer| desk.plannings().set_planner_command(signer, argv.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn advise(goal: String, constraints: String) -> Result<Advice> {
    Ok(planner::advise(&goal, &constraints))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn start_planning(shell: State<'_, Shell>, request: PlanRequest) -> Result<PlanningId> {
    Ok(shell.supervisor()?.plan(shell.desk()?.start_planning(&request)?))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn resume_planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<PlanningId> {
    Ok(shell.supervisor()?.plan(shell.desk()?.plannings().resume(&planning)?))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<()> {
    shell.desk()?.plannings().cancel(&planning)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn planning(shell: State<'_, Shell>, planning: PlanningId) -> Result<Planning> {
    shell.desk()?.plannings().get(&planning)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn plannings(shell: State<'_, Shell>, plan: Option<PlanId>) -> Result<Vec<Planning>> {
    shell.desk()?.plannings().list(plan.as_ref())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn revision_feedback(shell: State<'_, Shell>, plan: PlanId) -> Result<String> {
    shell.desk()?.plannings().revision_feedback(&plan, "")
}

#[tauri::command]
#[specta::specta]
pub(crate) fn ask_about_plan(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    question: String,
    strategy: Option<Strategy>,
) -> Result<PlanAnswer> {
    shell.desk()?.plannings().ask_about_plan(&plan, Some(version), &question, strategy)
}
