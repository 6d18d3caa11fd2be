//! Schedules.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::remote_approval::{Posted, Sending};
use countersign_core::features::schedules as core;
use countersign_core::features::schedules::{Allowance, ScheduleRequest, ScheduleView, TimingPreview};
use countersign_core::runs::ApprovalView;
use countersign_model::id::{PlanId, RunId, ScheduleId};
use countersign_model::schedule::{Recurrence, Timing};
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn schedules(shell: State<'_, Shell>) -> Result<Vec<ScheduleView>> {
    shell.call(|desk| desk.schedules().list()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) fn local_zone() -> String {
    core::local_zone()
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn preview_timing(shell: State<'_, Shell>, timing: Timing) -> Result<TimingPreview> {
    shell.call(move |desk| desk.schedules().preview(&timing)).await
}

/// Returns the schedule's id.
#[tauri::command]
#[specta::specta]
pub(crate) async fn add_schedule(
    shell: State<'_, Shell>,
    plan: PlanId,
    recurrence: Recurrence,
) -> Result<ScheduleId> {
    shell.call(move |desk| desk.schedules().add(&plan, &recurrence)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn change_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    recurrence: Recurrence,
) -> Result<()> {
    shell.call(move |desk| desk.schedules().change(&schedule, &recurrence)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn pause_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    paused: bool,
) -> Result<()> {
    shell.call(move |desk| desk.schedules().set_paused(&schedule, paused)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn remove_schedule(shell: State<'_, Shell>, schedule: ScheduleId) -> Result<()> {
    shell.call(move |desk| desk.schedules().remove(&schedule)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn dismiss_failed_run(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    run: RunId,
) -> Result<()> {
    shell.call(move |desk| desk.schedules().dismiss(&schedule, &run)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn schedule_request(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
) -> Result<ScheduleRequest> {
    shell.call(move |desk| desk.schedules().request(&schedule)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn times_until(shell: State<'_, Shell>, schedule: ScheduleId, until: String) -> Result<u32> {
    shell.call(move |desk| desk.schedules().times_until(&schedule, &until)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn sign_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    allowance: Allowance,
    seen: String,
) -> Result<ApprovalView> {
    shell.sign(move |desk, signer| desk.schedules().sign(signer, &schedule, &allowance, Some(&seen))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn send_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    allowance: Allowance,
    seen: String,
    sending: Sending,
) -> Result<Posted> {
    shell
        .sign(move |desk, signer| desk.schedules().send(signer, &schedule, &allowance, Some(&seen), &sending))
        .await
}

/// Returns the id of the run, if one is started.
#[tauri::command]
#[specta::specta]
pub(crate) async fn answer_missed(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    runs: bool,
) -> Result<Option<RunId>> {
    let run = shell.call(move |desk| desk.schedules().answer(&schedule, runs)).await?;
    run.map(|run| shell.drive(run)).transpose()
}

/// Returns the id of the run, if one is started.
#[tauri::command]
#[specta::specta]
pub(crate) async fn answer_job(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    run: RunId,
    continues: bool,
) -> Result<Option<RunId>> {
    let run = shell
        .sign(move |desk, signer| desk.schedules().answer_job(signer, &schedule, &run, continues))
        .await?;
    run.map(|run| shell.drive(run)).transpose()
}
