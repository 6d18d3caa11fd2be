//! Runs that fan out: their packets and reports; replaying and rerunning; the practice shop.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::features::examples::Practice;
use countersign_core::runs::{FanReport, PacketPage, PacketQuery, Readiness, Replay, Rerun, StepView};
use countersign_model::id::{PlanId, RunId};

use std::collections::BTreeMap;
use std::sync::OnceLock;
use tauri::State;

/// Once started, the practice servers run until the window closes.
static PRACTICE: OnceLock<Practice> = OnceLock::new();

#[tauri::command]
#[specta::specta]
pub(crate) fn readiness(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    inputs: BTreeMap<String, String>,
) -> Result<Vec<Readiness>> {
    shell.desk()?.approvals().readiness(&plan, Some(version), &inputs)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn packets(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    query: PacketQuery,
) -> Result<PacketPage> {
    shell.desk()?.runs().packets(&run, &step, &query)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn packet(
    shell: State<'_, Shell>,
    run: RunId,
    step: String,
    packet: u32,
    after_events: Option<u32>,
) -> Result<Vec<StepView>> {
    shell.desk()?.runs().packet(&run, &step, packet, after_events)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn fan_reports(shell: State<'_, Shell>, run: RunId, most: u32) -> Result<Vec<FanReport>> {
    shell.desk()?.runs().report(&run, Some(most))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn replay(shell: State<'_, Shell>, run: RunId, position: u32) -> Result<Replay> {
    shell.desk()?.runs().replay(&run, position)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn rerun(shell: State<'_, Shell>, run: RunId, from: Option<String>) -> Result<Rerun> {
    shell.desk()?.runs().rerun(&run, from.as_deref())
}

/// Whether the practice shop is open, or nothing if the plan does not use it.
#[tauri::command]
#[specta::specta]
pub(crate) fn practice_is_open(shell: State<'_, Shell>, plan: PlanId) -> Result<Option<bool>> {
    Ok(shell.desk()?.examples().uses_practice(&plan)?.then(|| PRACTICE.get().is_some()))
}

/// Its connections are signed if the key is unlocked.
#[tauri::command]
#[specta::specta]
pub(crate) fn open_practice(shell: State<'_, Shell>) -> Result<()> {
    let signer = shell.key.signer();
    if PRACTICE.get().is_none() {
        let started = shell.desk()?.examples().start_practice(signer.as_deref())?;
        PRACTICE.get_or_init(|| started);
    }
    Ok(())
}
