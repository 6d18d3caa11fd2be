//! Reading and answering requests for approval.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::{Choices, Verification};
use countersign_core::inbox::InboxItem;
use countersign_core::runs::{ApprovalView, Objection, Request};
use countersign_model::id::{ApprovalId, PlanId};
use countersign_model::signed::Again;
use std::collections::BTreeMap;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn inbox(shell: State<'_, Shell>) -> Result<Vec<InboxItem>> {
    shell.call(|desk| desk.inbox().list()).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    inputs: BTreeMap<String, String>,
    again: Option<Again>,
) -> Result<Request> {
    shell
        .call(move |desk| desk.approvals().request_again(&plan, Some(version), &inputs, again.as_ref()))
        .await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn approve(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    choices: Choices,
    seen: String,
    ticket: String,
) -> Result<ApprovalView> {
    let signing = shell.sign(move |desk, signer| desk.approve(signer, &plan, version, &choices, Some(&seen)));
    shell.once(ticket, signing).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn answer_request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    objection: Objection,
    note: String,
) -> Result<()> {
    shell.call(move |desk| desk.approvals().answer_request(&plan, version, objection, &note)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn approvals(shell: State<'_, Shell>, plan: PlanId) -> Result<Vec<ApprovalView>> {
    shell.call(move |desk| desk.approvals().of_plan(&plan)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn revoke(shell: State<'_, Shell>, approval: ApprovalId) -> Result<()> {
    shell.call(move |desk| desk.approvals().revoke(&approval)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn verify(shell: State<'_, Shell>) -> Result<Verification> {
    shell.call(|desk| desk.verify()).await
}
