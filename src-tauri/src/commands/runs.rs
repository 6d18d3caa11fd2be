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
pub(crate) fn runs(shell: State<'_, Shell>, filter: RunFilter) -> Result<Vec<RunSummary>> {
    shell.desk()?.runs().list(&filter)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn run(shell: State<'_, Shell>, run: RunId) -> Result<RunView> {
    shell.desk()?.run(&run)
}

/// A large input or output, as JSON.
#[tauri::command]
#[specta::specta]
pub(crate) fn artifact(shell: State<'_, Shell>, name: String) -> Result<String> {
    let desk = shell.desk()?;
    Ok(String::from_utf8_lossy(&desk.runs().artifact(&name)?).into_owned())
}

/// Returns the new run's id.
#[tauri::command]
#[specta::specta]
pub(crate) fn start_run(
    shell: State<'_, Shell>,
    plan: PlanId,
    options: StartOptions,
    ticket: String,
) -> Result<RunId> {
    shell.drive(shell.once(ticket, || shell.desk()?.start(&plan, &options))?)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn resume_run(shell: State<'_, Shell>, run: RunId) -> Result<()> {
    shell.drive(shell.desk()?.resume(&run)?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn stop_run(shell: State<'_, Shell>, run: RunId, stop: Stop) -> Result<()> {
    shell.desk()?.runs().stop(&run, stop)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn dismiss_failures(shell: State<'_, Shell>, run: RunId) -> Result<()> {
    shell.desk()?.runs().dismiss_failures(&run)
}

/// Returns the ids of the runs that were under way.
#[tauri::command]
#[specta::specta]
pub(crate) fn stop_everything(shell: State<'_, Shell>) -> Result<Vec<RunId>> {
    shell.desk()?.goals().stop_everything()
}

/// The answer is signed if the key is unlocked. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) fn settle(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    answer: Answer,
    note: String,
) -> Result<()> {
    let signer = shell.key.signer();
    let owned = shell.desk()?.settle(signer.as_deref(), &run, &step, answer, &note)?;
    shell.drive(owned).map(drop)
}

/// Signs the values that a person gives for a lost result. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) fn supply_result(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<()> {
    shell.drive(shell.sign(|desk, signer| desk.runs().supply_result(signer, &run, &step, &typed))?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn look_up_result(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
) -> Result<BTreeMap<String, String>> {
    shell.desk()?.runs().look_up_result(&run, &step)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn step_form(shell: State<'_, Shell>, run: RunId, step: String) -> Result<StepForm> {
    shell.desk()?.runs().form(&run, &step)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn form_faults(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<Vec<FormFault>> {
    shell.desk()?.runs().form_faults(&run, &step, &typed)
}

/// Signs a person's answers. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) fn fill_in(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    typed: BTreeMap<String, String>,
) -> Result<()> {
    shell.drive(shell.sign(|desk, signer| desk.runs().fill_in(signer, &run, &step, &typed))?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn filled_forms(shell: State<'_, Shell>, run: RunId) -> Result<Vec<FilledForm>> {
    shell.desk()?.runs().filled_forms(&run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn run_request(shell: State<'_, Shell>, run: RunId) -> Result<RunRequest> {
    shell.desk()?.approvals().run_request(&run)
}

/// Signs what the run waits for, without the items that are left out of its batch. The run then goes on.
#[tauri::command]
#[specta::specta]
pub(crate) fn approve_run(
    shell: State<'_, Shell>,
    run: RunId,
    left_out: Vec<u32>,
    note: String,
    seen: String,
    outcome: Option<SignedOutcome>,
) -> Result<()> {
    let signed = shell.sign(|desk, signer| {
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
    shell.drive(signed?).map(drop)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn rollback_preview(shell: State<'_, Shell>, run: RunId) -> Result<RollbackPreview> {
    shell.desk()?.approvals().rollback_preview(&run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn roll_back(shell: State<'_, Shell>, run: RunId, seen: String) -> Result<()> {
    shell.drive(shell.sign(|desk, signer| desk.approvals().roll_back(signer, &run, Some(&seen)))?).map(drop)
}

/// Stops the runs that this window drives, waits until they have stopped, and ends the program.
#[tauri::command]
#[specta::specta]
pub(crate) fn stop_and_close(app: AppHandle, shell: State<'_, Shell>, stop: Stop) -> Result<()> {
    let supervisor = shell.supervisor()?;
    supervisor.wind_down(stop)?;
    app.exit(0);
    Ok(())
}
