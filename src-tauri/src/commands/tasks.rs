//! Other agents, the tasks that are exchanged with them, and the server that takes theirs.

use crate::shell::Shell;
use countersign_agents::a2a::{DEFAULT_PORT, Serving, read_card};
use countersign_core::api::Desk;
use countersign_core::features::a2a::{Card, RemoteAgent, Reply, TaskSummary, TaskView};
use countersign_core::features::clients::Reads;
use countersign_core::{Error, Result};
use countersign_model::id::TaskId;
use countersign_model::schedule::Timing;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;
use tauri::{AppHandle, State};
use tauri_plugin_dialog::DialogExt;

#[derive(Serialize, Type)]
pub(crate) struct ServerStatus {
    is_on: bool,
    port: u16,
    address: Option<String>,
    failure: Option<Error>,
    clients: Vec<ClientStatus>,
}

#[derive(Serialize, Type)]
pub(crate) struct ClientStatus {
    name: String,
    reads: Reads,
    reads_in_words: String,
}

fn serve_as_set(desk: &Desk, server: &Serving) -> Result<ServerStatus> {
    let (started, serving) = (server.match_setting()?, desk.tasks().clients().serving()?);
    Ok(ServerStatus {
        is_on: serving.port.is_some(),
        port: serving.port.unwrap_or(DEFAULT_PORT),
        address: started.clone().and_then(Result::ok),
        failure: started.and_then(Result::err),
        clients: (serving.reads.into_iter())
            .map(|(name, reads)| ClientStatus { name, reads_in_words: reads.in_words(), reads })
            .collect(),
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn server_status(shell: State<'_, Shell>) -> Result<ServerStatus> {
    let server = shell.serving()?;
    let desk = shell.desk()?;
    serve_as_set(desk, &server)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn set_serving(shell: State<'_, Shell>, port: Option<u16>) -> Result<ServerStatus> {
    let server = shell.serving()?;
    shell.sign(|desk, signer| {
        desk.tasks().clients().set_serving(signer, port).and_then(|()| serve_as_set(desk, &server))
    })
}

#[tauri::command]
#[specta::specta]
pub(crate) fn add_client(shell: State<'_, Shell>, name: String) -> Result<String> {
    shell.sign(|desk, signer| Ok(desk.tasks().clients().add(signer, &name)?.to_string()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn grantable(shell: State<'_, Shell>) -> Result<Reads> {
    shell.desk()?.tasks().clients().grantable()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn grant_reads(shell: State<'_, Shell>, name: String, reads: Reads) -> Result<()> {
    shell.sign(|desk, signer| desk.tasks().clients().grant_reads(signer, &name, reads))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_client(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.sign(|desk, signer| desk.tasks().remove_client(signer, &name))
}

/// The address in full, and the card that is there.
#[tauri::command]
#[specta::specta]
pub(crate) fn agent_card(address: String) -> Result<(String, Card)> {
    read_card(&address)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remote_agents(shell: State<'_, Shell>) -> Result<Vec<RemoteAgent>> {
    shell.desk()?.tasks().remote_agents()
}

#[tauri::command]
#[specta::specta]
pub(crate) fn save_remote_agent(
    shell: State<'_, Shell>,
    agent: RemoteAgent,
    token: Option<String>,
) -> Result<()> {
    shell.sign(|desk, signer| desk.tasks().save_remote_agent(signer, agent, token.as_deref()))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn remove_remote_agent(shell: State<'_, Shell>, name: String) -> Result<()> {
    shell.sign(|desk, signer| desk.tasks().remove_remote_agent(signer, &name))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn tasks(shell: State<'_, Shell>, ended: bool) -> Result<Vec<TaskSummary>> {
    shell.desk()?.tasks().list(ended)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn task(shell: State<'_, Shell>, task: TaskId) -> Result<TaskView> {
    shell.desk()?.tasks().get(&task)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn give_task(shell: State<'_, Shell>, agent: String, text: String) -> Result<TaskId> {
    shell.desk()?.tasks().give(&agent, &text)
}

#[derive(Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum TaskReply {
    Words {
        text: String,
    },
    /// As for [`answer_form`](super::questions::answer_form).
    Answers {
        entries: BTreeMap<String, Vec<String>>,
    },
    Selected {
        ids: Vec<String>,
    },
    /// Of a schedule, at the proposed times unless others are given.
    Accepted {
        instead: Option<Timing>,
    },
    Declined,
}

#[tauri::command]
#[specta::specta]
pub(crate) fn answer_task(
    shell: State<'_, Shell>,
    task: TaskId,
    asked_in: String,
    reply: TaskReply,
) -> Result<()> {
    let reply = match reply {
        TaskReply::Words { text } => Reply::Words { text },
        TaskReply::Answers { entries } => Reply::Answers { answers: super::questions::as_answers(entries) },
        TaskReply::Selected { ids } => Reply::Selected { ids },
        TaskReply::Accepted { instead } => instead.map_or(Reply::Yes, |timing| Reply::Rescheduled { timing }),
        TaskReply::Declined => Reply::No { reason: String::new() },
    };
    let signer = shell.key.signer();
    shell.desk()?.tasks().answer(signer.as_deref(), &task, &asked_in, reply)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn cancel_task(shell: State<'_, Shell>, task: TaskId) -> Result<()> {
    shell.desk()?.tasks().cancel(&task)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn retry_task(shell: State<'_, Shell>, task: TaskId) -> Result<()> {
    shell.desk()?.tasks().retry(&task)
}

/// Asks where to put a file that an agent sent. False if the person declines.
#[tauri::command]
#[specta::specta]
pub(crate) fn save_task_file(
    app: AppHandle,
    shell: State<'_, Shell>,
    name: String,
    artifact: String,
) -> Result<bool> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let chosen = app.dialog().file().set_file_name(name).blocking_save_file();
    let Some(path) = chosen.and_then(|path| path.into_path().ok()) else { return Ok(false) };
    std::fs::write(&path, shell.desk()?.runs().artifact(&artifact)?)
        .map_err(|cause| Error::file("write", &path, &cause))?;
    Ok(true)
}
