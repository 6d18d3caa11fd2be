//! Connecting agents.

use crate::shell::Shell;
use countersign_agents::Agent;
use countersign_agents::setup::{self, AgentStatus, Launch, SettingsChange, Wish};
use countersign_core::Result;
use tauri::State;

#[tauri::command]
#[specta::specta]
pub(crate) fn agents(shell: State<'_, Shell>) -> Result<Vec<AgentStatus>> {
    let desk = shell.desk()?;
    Ok(setup::statuses(&Launch::find(desk.home())?))
}

#[tauri::command]
#[specta::specta]
pub(crate) fn preview_agent(shell: State<'_, Shell>, agent: Agent, wish: Wish) -> Result<SettingsChange> {
    let desk = shell.desk()?;
    setup::preview(agent, &Launch::find(desk.home())?, wish)
}

#[tauri::command]
#[specta::specta]
pub(crate) fn change_agent(
    shell: State<'_, Shell>,
    agent: Agent,
    wish: Wish,
    seen: String,
) -> Result<SettingsChange> {
    let desk = shell.desk()?;
    setup::apply(agent, &Launch::find(desk.home())?, wish, Some(&seen))
}
