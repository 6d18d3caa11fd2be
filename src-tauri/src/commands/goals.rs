//! Goals.

use crate::shell::Shell;
use countersign_core::features::goals::{GoalSummary, GoalView};
use countersign_core::{Error, Result};
use countersign_model::format::to_markdown;
use countersign_model::goal::{Coaching, Goal};
use countersign_model::id::{GoalId, PlanId};
use std::{fs, path::PathBuf};
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn goals(shell: State<'_, Shell>) -> Result<Vec<GoalSummary>> {
    shell.call(|desk| desk.goals().list()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn goal(shell: State<'_, Shell>, goal: GoalId) -> Result<GoalView> {
    shell.call(move |desk| desk.goals().get(&goal)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn goal_of_plan(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<GoalSummary>> {
    shell.call(move |desk| desk.goals().of_plan(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn blank_goal() -> Result<Goal> {
    Ok(Goal::blank())
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn coach_goal(shell: State<'_, Shell>, goal: Goal) -> Result<Coaching> {
    shell.call(move |desk| desk.goals().coach(&goal)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn read_goal(shell: State<'_, Shell>, bytes: Vec<u8>) -> Result<Goal> {
    shell.call(move |desk| Ok(desk.goals().read(&bytes)?.0)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn export_goal(shell: State<'_, Shell>, goal: GoalId, file: PathBuf) -> Result<()> {
    shell
        .call(move |desk| {
            fs::write(&file, desk.goals().export(&goal)?).map_err(|it| Error::file("write", &file, &it))
        })
        .await
}

/// A plan's latest version, as a goal keeps it.
#[tauri::command]
#[specta::specta]
pub(crate) async fn plan_for_goal(shell: State<'_, Shell>, plan: PlanId) -> Result<String> {
    shell.call(move |desk| Ok(to_markdown(&desk.plan(&plan, None)?.content))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn create_goal(shell: State<'_, Shell>, definition: Goal) -> Result<GoalId> {
    shell.call(move |desk| desk.goals().create(&definition)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_example_goal(shell: State<'_, Shell>, example: String) -> Result<GoalId> {
    shell.call(move |desk| desk.goals().open_example(&example)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn edit_goal(
    shell: State<'_, Shell>,
    goal: GoalId,
    definition: Goal,
    base: Goal,
) -> Result<()> {
    let signer = shell.key.signer();
    shell.call(move |desk| desk.goals().edit(signer.as_deref(), &goal, &definition, Some(&base))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn resume_goal(shell: State<'_, Shell>, goal: GoalId, note: String) -> Result<()> {
    shell.call(move |desk| desk.goals().resume(&goal, &note)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn pause_goal(shell: State<'_, Shell>, goal: GoalId) -> Result<()> {
    shell.call(move |desk| desk.goals().pause(&goal)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn cancel_goal(shell: State<'_, Shell>, goal: GoalId) -> Result<()> {
    shell.call(move |desk| desk.goals().cancel(&goal)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn complete_goal(shell: State<'_, Shell>, goal: GoalId, note: String) -> Result<()> {
    shell.sign(move |desk, signer| desk.goals().complete(signer, &goal, &note)).await
}
