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
pub(crate) fn inbox(shell: State<'_, Shell>) -> Result<Vec<InboxItem>> {
    shell.desk()?.inbox().list()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    inputs: BTreeMap<String, String>,
    again: Option<Again>,
) -> Result<Request> {
    shell.desk()?.approvals().request_again(&plan, Some(version), &inputs, again.as_ref())
}

#[tauri::command]
#[specta::specta]
pub(crate) fn approve(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    choices: Choices,
    seen: String,
    ticket: String,
) -> Result<ApprovalView> {
    shell.once(ticket, || {
        shell.sign(|desk, signer| desk.approve(signer, &plan, version, &choices, Some(&seen)))
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn answer_request(
    shell: State<'_, Shell>,
    plan: PlanId,
    version: u32,
    objection: Objection,
    note: String,
) -> Result<()> {
    shell.desk()?.approvals().answer_request(&plan, version, objection, &note)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn approvals(shell: State<'_, Shell>, plan: PlanId) -> Result<Vec<ApprovalView>> {
    shell.desk()?.approvals().of_plan(&plan)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn revoke(shell: State<'_, Shell>, approval: ApprovalId) -> Result<()> {
    shell.desk()?.approvals().revoke(&approval)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn verify(shell: State<'_, Shell>) -> Result<Verification> {
    shell.desk()?.verify()
}
