//! Requests and decisions that travel as files, and the shared folder.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::Choices;
use countersign_core::features::remote_approval::{
    OpenedFile, Posted, ReceivedRequest, RemoteDecision, RemoteReview, Sending, SentRequest, SharedFiles,
};
use countersign_core::runs::Ticks;
use countersign_model::id::{PlanId, RequestId, RunId};
use countersign_model::outcome::SignedOutcome;
use std::path::PathBuf;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn shared_files(shell: State<'_, Shell>) -> Result<SharedFiles> {
    shell.desk()?.remote_approval().shared_files()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_shared_folder(shell: State<'_, Shell>, folder: Option<PathBuf>) -> Result<()> {
    shell.sign(|desk, signer| desk.remote_approval().set_shared_folder(signer, folder.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn open_team_file(shell: State<'_, Shell>, file: PathBuf) -> Result<OpenedFile> {
    let signer = shell.key.signer();
    shell.desk()?.remote_approval().open_file(&file, signer.as_deref())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn open_locked_files(shell: State<'_, Shell>) -> Result<()> {
    shell.sign(|desk, signer| desk.remote_approval().collect_locked(signer).map(drop))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn terms_so_far(shell: State<'_, Shell>, plan: PlanId, version: u32) -> Result<Option<Choices>> {
    shell.desk()?.remote_approval().terms_so_far(&plan, version)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn send_request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    choices: Choices,
    seen: String,
    sending: Sending,
) -> Result<Posted> {
    shell.sign(|desk, signer| {
        desk.remote_approval().send(signer, &plan, version, &choices, Some(&seen), &sending)
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn send_run_request(
    shell: State<'_, Shell>,
    run: RunId,
    left_out: Option<Vec<u32>>,
    sending: Sending,
    outcome: Option<SignedOutcome>,
) -> Result<Posted> {
    shell.sign(|desk, signer| {
        desk.remote_approval().send_run(
            signer,
            &run,
            Ticks::of(left_out.as_deref(), outcome.as_ref()),
            &Choices::default(),
            &sending,
        )
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn sent_requests(shell: State<'_, Shell>) -> Result<Vec<SentRequest>> {
    shell.desk()?.remote_approval().sent_requests()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_request(shell: State<'_, Shell>, request: RequestId) -> Result<()> {
    shell.desk()?.remote_approval().cancel_request(&request)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn received_requests(shell: State<'_, Shell>) -> Result<Vec<ReceivedRequest>> {
    shell.desk()?.remote_approval().received_requests()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn review_request(shell: State<'_, Shell>, request: RequestId) -> Result<RemoteReview> {
    shell.desk()?.remote_approval().review(&request)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn dismiss_request(shell: State<'_, Shell>, request: RequestId) -> Result<()> {
    shell.desk()?.remote_approval().dismiss_request(&request)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn decide_request(
    shell: State<'_, Shell>,
    request: RequestId,
    decision: RemoteDecision,
    file: Option<PathBuf>,
) -> Result<PathBuf> {
    shell.sign(|desk, signer| desk.remote_approval().decide(signer, &request, &decision, file.as_deref()))
}
