//! Connecting agents.

use crate::shell::Shell;
use countersign_agents::Agent;
use countersign_agents::setup::{self, AgentStatus, Launch, SettingsChange, Wish};
use countersign_core::Result;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) async fn agents(shell: State<'_, Shell>) -> Result<Vec<AgentStatus>> {
    shell.call(|desk| Ok(setup::statuses(&Launch::find(desk.home())?))).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn preview_agent(
    shell: State<'_, Shell>,
    agent: Agent,
    wish: Wish,
) -> Result<SettingsChange> {
    shell.call(move |desk| setup::preview(agent, &Launch::find(desk.home())?, wish)).await
}

#[tauri::command]
#[specta::specta]
pub(crate) async fn change_agent(
    shell: State<'_, Shell>,
    agent: Agent,
    wish: Wish,
    seen: String,
) -> Result<SettingsChange> {
    shell.call(move |desk| setup::apply(agent, &Launch::find(desk.home())?, wish, Some(&seen))).await
}
