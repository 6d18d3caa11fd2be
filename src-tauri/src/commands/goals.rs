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
pub(crate) fn goals(shell: State<'_, Shell>) -> Result<Vec<GoalSummary>> {
    shell.desk()?.goals().list()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn goal(shell: State<'_, Shell>, goal: GoalId) -> Result<GoalView> {
    shell.desk()?.goals().get(&goal)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn goal_of_plan(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<GoalSummary>> {
    shell.desk()?.goals().of_plan(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn blank_goal() -> Result<Goal> {
    Ok(Goal::blank())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn coach_goal(shell: State<'_, Shell>, goal: Goal) -> Result<Coaching> {
    shell.desk()?.goals().coach(&goal)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn read_goal(shell: State<'_, Shell>, bytes: Vec<u8>) -> Result<Goal> {
    Ok(shell.desk()?.goals().read(&bytes)?.0)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn export_goal(shell: State<'_, Shell>, goal: GoalId, file: PathBuf) -> Result<()> {
    let desk = shell.desk()?;
    fs::write(&file, desk.goals().export(&goal)?).map_err(|it| Error::file("write", &file, &it))
}

/// A plan's latest version, as a goal keeps it.
#[tauri::command]
#[specta::specta]
pub(crate) fn plan_for_goal(shell: State<'_, Shell>, plan: PlanId) -> Result<String> {
    let desk = shell.desk()?;
    Ok(to_markdown(&desk.plan(&plan, None)?.content))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn create_goal(shell: State<'_, Shell>, definition: Goal) -> Result<GoalId> {
    shell.desk()?.goals().create(&definition)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn open_example_goal(shell: State<'_, Shell>, example: String) -> Result<GoalId> {
    shell.desk()?.goals().open_example(&example)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn edit_goal(shell: State<'_, Shell>, goal: GoalId, definition: Goal, base: Goal) -> Result<()> {
    let signer = shell.key.signer();
    shell.desk()?.goals().edit(signer.as_deref(), &goal, &definition, Some(&base))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn resume_goal(shell: State<'_, Shell>, goal: GoalId, note: String) -> Result<()> {
    shell.desk()?.goals().resume(&goal, &note)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn pause_goal(shell: State<'_, Shell>, goal: GoalId) -> Result<()> {
    shell.desk()?.goals().pause(&goal)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_goal(shell: State<'_, Shell>, goal: GoalId) -> Result<()> {
    shell.desk()?.goals().cancel(&goal)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn complete_goal(shell: State<'_, Shell>, goal: GoalId, note: String) -> Result<()> {
    shell.sign(|desk, signer| desk.goals().complete(signer, &goal, &note))
}
