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
pub(crate) fn schedules(shell: State<'_, Shell>) -> Result<Vec<ScheduleView>> {
    shell.desk()?.schedules().list()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn local_zone() -> String {
    core::local_zone()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn preview_timing(shell: State<'_, Shell>, timing: Timing) -> Result<TimingPreview> {
    shell.desk()?.schedules().preview(&timing)
}

/// Returns the schedule's id.
#[tauri::command]
#[specta::specta]
pub(crate) fn add_schedule(
    shell: State<'_, Shell>,
    plan: PlanId,
    recurrence: Recurrence,
) -> Result<ScheduleId> {
    shell.desk()?.schedules().add(&plan, &recurrence)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn change_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    recurrence: Recurrence,
) -> Result<()> {
    shell.desk()?.schedules().change(&schedule, &recurrence)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn pause_schedule(shell: State<'_, Shell>, schedule: ScheduleId, paused: bool) -> Result<()> {
    shell.desk()?.schedules().set_paused(&schedule, paused)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_schedule(shell: State<'_, Shell>, schedule: ScheduleId) -> Result<()> {
    shell.desk()?.schedules().remove(&schedule)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn dismiss_failed_run(shell: State<'_, Shell>, schedule: ScheduleId, run: RunId) -> Result<()> {
    shell.desk()?.schedules().dismiss(&schedule, &run)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn schedule_request(shell: State<'_, Shell>, schedule: ScheduleId) -> Result<ScheduleRequest> {
    shell.desk()?.schedules().request(&schedule)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn times_until(shell: State<'_, Shell>, schedule: ScheduleId, until: String) -> Result<u32> {
    shell.desk()?.schedules().times_until(&schedule, &until)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn sign_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    allowance: Allowance,
    seen: String,
) -> Result<ApprovalView> {
    shell.sign(|desk, signer| desk.schedules().sign(signer, &schedule, &allowance, Some(&seen)))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn send_schedule(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    allowance: Allowance,
    seen: String,
    sending: Sending,
) -> Result<Posted> {
    shell.sign(|desk, signer| desk.schedules().send(signer, &schedule, &allowance, Some(&seen), &sending))
}

/// Returns the id of the run, if one is started.
#[tauri::command]
#[specta::specta]
pub(crate) fn answer_missed(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    runs: bool,
) -> Result<Option<RunId>> {
    let run = shell.desk()?.schedules().answer(&schedule, runs)?;
    run.map(|run| shell.drive(run)).transpose()
}

/// Returns the id of the run, if one is started.
#[tauri::command]
#[specta::specta]
pub(crate) fn answer_job(
    shell: State<'_, Shell>,
    schedule: ScheduleId,
    run: RunId,
    continues: bool,
) -> Result<Option<RunId>> {
    let run = shell.sign(|desk, signer| desk.schedules().answer_job(signer, &schedule, &run, continues))?;
    run.map(|run| shell.drive(run)).transpose()
}
