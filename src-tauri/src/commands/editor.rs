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
pub(crate) async fn try_draft(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: Option<String>,
) -> Result<StepTrial> {
    let trials = Arc::clone(&trials);
    shell.call(move |desk| desk.runs().trial(&trials, &plan, &content).step(step.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn sample_address(shell: State<'_, Shell>) -> Result<Option<String>> {
    shell.call(|desk| desk.runs().sample_address()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn send_sample(
    shell: State<'_, Shell>,
    plan: PlanId,
    content: Plan,
    step: String,
    to: String,
) -> Result<()> {
    shell
        .sign(move |desk, signer| {
            desk.runs().trial(&Trials::default(), &plan, &content).send_sample(signer, &step, &to)
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn draft_rows(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: String,
    table: TableAt,
    page: (u32, u32),
) -> Result<Vec<Vec<String>>> {
    let trials = Arc::clone(&trials);
    shell
        .call(move |desk| desk.runs().trial(&trials, &plan, &content).rows(&step, &table, page.0, page.1))
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn draft_values(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
    step: String,
    table: TableAt,
    column: String,
) -> Result<ColumnValues> {
    let trials = Arc::clone(&trials);
    shell.call(move |desk| desk.runs().trial(&trials, &plan, &content).values(&step, &table, &column)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn missing_columns(
    shell: State<'_, Shell>,
    trials: State<'_, KeptTrials>,
    plan: PlanId,
    content: Plan,
) -> Result<Vec<MissingColumn>> {
    let trials = Arc::clone(&trials);
    shell.call(move |desk| desk.runs().trial(&trials, &plan, &content).missing_columns()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn sheets_of(shell: State<'_, Shell>, plan: PlanId, path: String) -> Result<Vec<String>> {
    shell.call(move |desk| desk.drafts().sheets_of(&plan, &path)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn place_file(
    shell: State<'_, Shell>,
    plan: Option<PlanId>,
    file: PathBuf,
) -> Result<Placement> {
    shell.call(move |desk| desk.drafts().place_file(plan.as_ref(), &file)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn copy_file_in(
    shell: State<'_, Shell>,
    plan: Option<PlanId>,
    file: PathBuf,
) -> Result<String> {
    shell.call(move |desk| desk.drafts().copy_file_in(plan.as_ref(), &file)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn spreadsheet_purpose(shell: State<'_, Shell>, file: PathBuf) -> Result<SheetPurpose> {
    shell.call(move |desk| desk.intake().purpose_of(&file)).await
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
