//! Starting, following and steering runs.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::{Choices, StartOptions};
use countersign_core::runs::Ticks;
use countersign_core::runs::{
    FilledForm, RollbackPreview, RunFilter, RunRequest, RunSummary, RunView, StepForm,
};
use countersign_model::id::{PlanId, RunId};
use countersign_model::outcome::SignedOutcome;
use countersign_model::run::Stop;
use countersign_model::run::form::FormFault;
use countersign_model::signed::Answer;
use std::collections::BTreeMap;
use tauri::{AppHandle, State};

#[tauri::command]
#[specta::specta]
pub(crate) async fn runs(shell: State<'_, Shell>, filter: RunFilter) -> Result<Vec<RunSummary>> {
    shell.call(move |desk| desk.runs().list(&filter)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn run(shell: State<'_, Shell>, run: RunId) -> Result<RunView> {
    shell.call(move |desk| desk.run(&run)).await
}

/// A large input or output, as JSON.
#[tauri::command]
#[specta::specta]
pub(crate) async fn artifact(shell: State<'_, Shell>, name: String) -> Result<String> {
    shell.call(move |desk| Ok(String::from_utf8_lossy(&desk.runs().artifact(&name)?).into_owned())).await
}

/// Returns the new run's id.
#[tauri::command]
#[specta::specta]
pub(crate) async fn start_run(
    shell: State<'_, Shell>,
    plan: PlanId,
    options: StartOptions,
    ticket: String,
) -> Result<RunId> {
    shell.drive(shell.once(ticket, shell.call(move |desk| desk.start(&plan, &options))).await?)
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn resume_run(shell: State<'_, Shell>, run: RunId) -> Result<()> {
    shell.drive(shell.call(move |desk| desk.resume(&run)).await?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn stop_run(shell: State<'_, Shell>, run: RunId, stop: Stop) -> Result<()> {
    shell.call(move |desk| desk.runs().stop(&run, stop)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn dismiss_failures(shell: State<'_, Shell>, run: RunId) -> Result<()> {
    shell.call(move |desk| desk.runs().dismiss_failures(&run)).await
}

/// Returns the ids of the runs that were under way.
#[tauri::command]
#[specta::specta]
pub(crate) async fn stop_everything(shell: State<'_, Shell>) -> Result<Vec<RunId>> {
    shell.call(|desk| desk.goals().stop_everything()).await
}

/// The answer is signed if the key is unlocked. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) async fn settle(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    answer: Answer,
    note: String,
) -> Result<()> {
    let signer = shell.key.signer();
    let owned = shell.call(move |desk| desk.settle(signer.as_deref(), &run, &step, answer, &note)).await?;
    shell.drive(owned).map(drop)
}

/// Signs the values that a person gives for a lost result. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) async fn supply_result(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<()> {
    shell
        .drive(shell.sign(move |desk, signer| desk.runs().supply_result(signer, &run, &step, &typed)).await?)
        .map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn look_up_result(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
) -> Result<BTreeMap<String, String>> {
    shell.call(move |desk| desk.runs().look_up_result(&run, &step)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn step_form(shell: State<'_, Shell>, run: RunId, step: String) -> Result<StepForm> {
    shell.call(move |desk| desk.runs().form(&run, &step)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn form_faults(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<Vec<FormFault>> {
    shell.call(move |desk| desk.runs().form_faults(&run, &step, &typed)).await
}

/// Signs a person's answers. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) async fn fill_in(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<()> {
    shell
        .drive(shell.sign(move |desk, signer| desk.runs().fill_in(signer, &run, &step, &typed)).await?)
        .map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn filled_forms(shell: State<'_, Shell>, run: RunId) -> Result<Vec<FilledForm>> {
    shell.call(move |desk| desk.runs().filled_forms(&run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn run_request(shell: State<'_, Shell>, run: RunId) -> Result<RunRequest> {
    shell.call(move |desk| desk.approvals().run_request(&run)).await
}

/// Signs what the run waits for, without the items that are left out of its batch. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) async fn approve_run(
    shell: State<'_, Shell>,
    run: RunId,
    left_out: Vec<u32>,
    note: String,
    seen: String,
    outcome: Option<SignedOutcome>,
) -> Result<()> {
    let signed = shell.sign(move |desk, signer| {
        desk.approvals().approve_batch(
            signer,
            &run,
            Ticks::of(Some(&left_out), outcome.as_ref()),
            Choices::default().expires_in,
            &note,
            Some(&seen),
        )?;
        desk.resume(&run)
    });
    shell.drive(signed.await?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn rollback_preview(shell: State<'_, Shell>, run: RunId) -> Result<RollbackPreview> {
    shell.call(move |desk| desk.approvals().rollback_preview(&run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn roll_back(shell: State<'_, Shell>, run: RunId, seen: String) -> Result<()> {
    shell
        .drive(shell.sign(move |desk, signer| desk.approvals().roll_back(signer, &run, Some(&seen))).await?)
        .map(drop)
}

/// Stops the runs that this window drives, waits until they have stopped, and ends the program.
#[tauri::command]
#[specta::specta]
pub(crate) async fn stop_and_close(app: AppHandle, shell: State<'_, Shell>, stop: Stop) -> Result<()> {
    let supervisor = shell.supervisor()?;
    shell.call(move |_| supervisor.wind_down(stop)).await?;
    app.exit(0);
    Ok(())
}
