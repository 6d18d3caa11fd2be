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
pub(crate) async fn shared_files(shell: State<'_, Shell>) -> Result<SharedFiles> {
    shell.call(|desk| desk.remote_approval().shared_files()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_shared_folder(shell: State<'_, Shell>, folder: Option<PathBuf>) -> Result<()> {
    shell.sign(move |desk, signer| desk.remote_approval().set_shared_folder(signer, folder.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_team_file(shell: State<'_, Shell>, file: PathBuf) -> Result<OpenedFile> {
    let signer = shell.key.signer();
    shell.call(move |desk| desk.remote_approval().open_file(&file, signer.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_locked_files(shell: State<'_, Shell>) -> Result<()> {
    shell.sign(|desk, signer| desk.remote_approval().collect_locked(signer).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn terms_so_far(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
) -> Result<Option<Choices>> {
    shell.call(move |desk| desk.remote_approval().terms_so_far(&plan, version)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn send_request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    choices: Choices,
    seen: String,
    sending: Sending,
) -> Result<Posted> {
    shell
        .sign(move |desk, signer| {
            desk.remote_approval().send(signer, &plan, version, &choices, Some(&seen), &sending)
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn send_run_request(
    shell: State<'_, Shell>,
    run: RunId,
    left_out: Option<Vec<u32>>,
    sending: Sending,
    outcome: Option<SignedOutcome>,
) -> Result<Posted> {
    shell
        .sign(move |desk, signer| {
            desk.remote_approval().send_run(
                signer,
                &run,
                Ticks::of(left_out.as_deref(), outcome.as_ref()),
                &Choices::default(),
                &sending,
            )
        })
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn sent_requests(shell: State<'_, Shell>) -> Result<Vec<SentRequest>> {
    shell.call(|desk| desk.remote_approval().sent_requests()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn cancel_request(shell: State<'_, Shell>, request: RequestId) -> Result<()> {
    shell.call(move |desk| desk.remote_approval().cancel_request(&request)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn received_requests(shell: State<'_, Shell>) -> Result<Vec<ReceivedRequest>> {
    shell.call(|desk| desk.remote_approval().received_requests()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn review_request(shell: State<'_, Shell>, request: RequestId) -> Result<RemoteReview> {
    shell.call(move |desk| desk.remote_approval().review(&request)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn dismiss_request(shell: State<'_, Shell>, request: RequestId) -> Result<()> {
    shell.call(move |desk| desk.remote_approval().dismiss_request(&request)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn decide_request(
    shell: State<'_, Shell>,
    request: RequestId,
    decision: RemoteDecision,
    file: Option<PathBuf>,
) -> Result<PathBuf> {
    shell
        .sign(move |desk, signer| desk.remote_approval().decide(signer, &request, &decision, file.as_deref()))
        .await
}
