//! Requests and decisions that travel as files, the shared folder, and reminders.

use crate::shell::Shell;
use countersign_core::Result;
use countersign_core::api::{Choices, Desk};
use countersign_core::features::remote_approval::{
    Mailbox, OpenedFile, Posted, ReceivedRequest, RemoteDecision, RemoteReview, Sending, SentRequest,
    UnusedFile,
};
use countersign_core::inbox::Reminder;
use countersign_model::id::{PlanId, RequestId, RunId};
use serde::Serialize;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use tauri::{AppHandle, Manager, State};

const LOOKS_PER_REMINDER: u32 = 30;

#[derive(Clone, Default, Serialize, specta::Type)]
pub(crate) struct SharedFiles {
    waiting: Vec<OpenedFile>,
    unused: Vec<UnusedFile>,
    /// Why the folder could not be read.
    problem: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct LastLook(Arc<Mutex<SharedFiles>>);

pub(crate) fn start(app: &AppHandle) {
    let (Ok(desk), last) = (app.state::<Shell>().desk(), LastLook::default()) else { return };
    app.manage(last.clone());
    let app = app.clone();
    thread::spawn(move || watch(&app, &desk, &last));
}

fn watch(app: &AppHandle, desk: &Desk, last: &LastLook) {
    let (mut mailbox, mut reminded) = (Mailbox::default(), HashSet::new());
    let notify = |title: &str, line: &str| super::notices::notify(app, title, line);
    for look in (0..LOOKS_PER_REMINDER).cycle() {
        let arrived = desk.remote_approval().collect(&mut mailbox);
        for opened in arrived.iter().flatten() {
            match opened {
                OpenedFile::Request { title, .. } => notify(title, "A request waits for your approval."),
                OpenedFile::Decision(it) if it.complete => notify(&it.title, "It has all its signatures."),
                OpenedFile::Decision(it) => notify(&it.title, "An answer to your request has arrived."),
                OpenedFile::Erasure { left, .. } => {
                    left.iter().for_each(|copy| notify("A copy of erased data is left", copy))
                }
                _ => {}
            }
        }
        let problem = arrived.err().map(|error| error.message);
        *last.0.lock().unwrap_or_else(PoisonError::into_inner) =
            SharedFiles { waiting: mailbox.waiting(), unused: mailbox.unused(), problem };
        let due = if look == 0 { desk.inbox().reminders().unwrap_or_default() } else { Vec::new() };
        for reminder in due.iter().filter(|it| reminded.insert(it.request.clone())) {
            notify(&reminder.title, "This request is unanswered, and lapses soon.");
        }
        thread::sleep(Mailbox::LOOK_EVERY);
    }
}

#[tauri::command]
#[specta::specta]
pub(crate) fn shared_files(last: State<'_, LastLook>) -> SharedFiles {
    last.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn set_shared_folder(shell: State<'_, Shell>, folder: Option<PathBuf>) -> Result<()> {
    shell.sign(move |desk, signer| desk.remote_approval().set_shared_folder(signer, folder.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn open_team_file(shell: State<'_, Shell>, file: PathBuf) -> Result<OpenedFile> {
    shell.call(move |desk| desk.remote_approval().open_file(&file)).await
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
) -> Result<Posted> {
    shell
        .sign(move |desk, signer| {
            desk.remote_approval().send_run(signer, &run, left_out.as_deref(), &Choices::default(), &sending)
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

#[tauri::command]
#[specta::specta]
pub(crate) async fn reminders(shell: State<'_, Shell>) -> Result<Vec<Reminder>> {
    shell.call(|desk| desk.inbox().reminders()).await
}
