//! Drafts, new plans and the graph.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::drafts::{
    Draft, DraftCheck, Placement, Positions, Resolution, SaveOutcome, SourceReading, Start,
};
use countersign_core::plans::Saved;
use countersign_core::runs::{ColumnValues, MissingColumn, StepTrial, TableAt, Trials};
use countersign_model::edit::{Graph, Layout, layout};
use countersign_model::format::{SheetPurpose, to_markdown};
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use std::path::PathBuf;
use std::sync::Arc;
use tauri::State;

pub(crate) type KeptTrials = Arc<Trials>;

#[tauri::command]
#[specta::specta]
pub(crate) fn lay_out(graph: Graph) -> Result<Layout> {
    Ok(layout(&graph))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn positions(shell: State<'_, Shell>, plan: PlanId) -> Result<Positions> {
    shell.desk()?.drafts().positions(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_positions(shell: State<'_, Shell>, plan: PlanId, positions: Positions) -> Result<()> {
    shell.desk()?.drafts().set_positions(&plan, &positions)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn new_plan(shell: State<'_, Shell>, title: String, start: Start) -> Result<Saved> {
    shell.desk()?.drafts().new_plan(&title, &start)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn draft(shell: State<'_, Shell>, plan: PlanId) -> Result<Draft> {
    shell.desk()?.drafts().get(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn drafted_plans(shell: State<'_, Shell>) -> Result<Vec<String>> {
    shell.desk()?.drafts().drafted_plans()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_draft(shell: State<'_, Shell>, draft: Draft) -> Result<u32> {
    shell.desk()?.drafts().save(&draft)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn check_draft(shell: State<'_, Shell>, plan: PlanId) -> Result<DraftCheck> {
    shell.desk()?.drafts().check(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn try_draft(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: Option<String>,
) -> Result<StepTrial> {
    let trials = Arc::clone(&trials);
    shell.desk()?.runs().trial(&trials, &plan, &content).step(step.as_deref())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn sample_address(shell: State<'_, Shell>) -> Result<Option<String>> {
    shell.desk()?.runs().sample_address()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn send_sample(
    shell: State<'_, Shell>,
    plan: PlanId,
    content: Plan,
    step: String,
    to: String,
) -> Result<()> {
    shell.sign(|desk, signer| {
        desk.runs().trial(&Trials::default(), &plan, &content).send_sample(signer, &step, &to)
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn draft_rows(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: String,
    table: TableAt,
    page: (u32, u32),
) -> Result<Vec<Vec<String>>> {
    let trials = Arc::clone(&trials);
    shell.desk()?.runs().trial(&trials, &plan, &content).rows(&step, &table, page.0, page.1)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn draft_values(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: String,
    table: TableAt,
    column: String,
) -> Result<ColumnValues> {
    let trials = Arc::clone(&trials);
    shell.desk()?.runs().trial(&trials, &plan, &content).values(&step, &table, &column)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn missing_columns(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
) -> Result<Vec<MissingColumn>> {
    let trials = Arc::clone(&trials);
    shell.desk()?.runs().trial(&trials, &plan, &content).missing_columns()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn sheets_of(shell: State<'_, Shell>, plan: PlanId, path: String) -> Result<Vec<String>> {
    shell.desk()?.drafts().sheets_of(&plan, &path)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn place_file(shell: State<'_, Shell>, plan: Option<PlanId>, file: PathBuf) -> Result<Placement> {
    shell.desk()?.drafts().place_file(plan.as_ref(), &file)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn copy_file_in(shell: State<'_, Shell>, plan: Option<PlanId>, file: PathBuf) -> Result<String> {
    shell.desk()?.drafts().copy_file_in(plan.as_ref(), &file)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn spreadsheet_purpose(shell: State<'_, Shell>, file: PathBuf) -> Result<SheetPurpose> {
    shell.desk()?.intake().purpose_of(&file)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_version(
    shell: State<'_, Shell>,
    plan: PlanId,
    revision: u32,
    note: String,
    resolution: Option<Resolution>,
) -> Result<SaveOutcome> {
    shell.desk()?.drafts().save_version(&plan, revision, &note, resolution)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn write_source(content: Plan) -> Result<String> {
    Ok(to_markdown(&content))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn read_source(shell: State<'_, Shell>, text: String, previous: Plan) -> Result<SourceReading> {
    shell.desk()?.drafts().read_source(&text, &previous)
}
