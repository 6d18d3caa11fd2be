//! Which of an agent's own tools may be used before approval. One that is not listed here counts as an effect.
//!
//! Fetching a web page or an MCP resource is left out on purpose: its address can carry data to anyone. A web
//! search goes to the model's own provider, which has seen the conversation already.

use super::{Event, plan_text, shell};
use crate::{Agent, mcp, setup};
use std::fs;
use std::path::{Path, PathBuf};

const CLAUDE_CODE: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LS",
    "LSP",
    "ListAgents",
    "ListMcpResourcesTool",
    "NotebookRead",
    "Read",
    "ReportFindings",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WebSearch",
];

const GEMINI_CLI: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "grep_search",
    "list_background_processes",
    "list_directory",
    "list_mcp_resources",
    "read_background_output",
    "read_file",
    "read_many_files",
    "search_file_content",
    "tracker_add_dependency",
    "tracker_create_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_update_task",
    "tracker_visualize",
    "update_topic",
    "write_todos",
];

/// Codex runs some namespaces and names together.
const CODEX: &[&str] = &[
    "clockcurr_time",
    "clocksleep",
    "collaborationlist_agents",
    "get_context_remaining",
    "get_goal",
    "list_agent_models",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "request_user_input",
    "request_user_input_async",
    "send_message_to_user_async",
    "send_user_message_async",
    "tool_search",
    "update_plan",
    "view_image",
    "web_search",
];

/// The name of the tool, if it is one of `countersign mcp`. Those pass the gate by themselves.
pub(super) fn own_tool(event: &Event) -> Option<&str> {
    let prefix = if event.agent == Agent::GeminiCli { "mcp_countersign_" } else { "mcp__countersign__" };
    event.tool_name.strip_prefix(prefix).filter(|name| mcp::is_own_tool(name))
}

/// Whether the call only reads, or only writes the plan itself.
pub(super) fn is_harmless(event: &Event, plans_folder: Option<&Path>) -> bool {
    match (event.agent, event.tool_name.as_str()) {
        (Agent::ClaudeCode | Agent::Codex, "Bash") | (Agent::GeminiCli, "run_shell_command") => {
            event.tool_input["command"].as_str().is_some_and(shell::only_reads)
        }
        (Agent::ClaudeCode, "Write" | "Edit") | (Agent::GeminiCli, "write_file" | "replace") => {
            event.path_in("file_path").is_some_and(|path| plan_text::is_plan_file(&path, plans_folder))
        }
        // A sub-agent's own calls come through the hook, unless it works somewhere else.
        (Agent::ClaudeCode, "Agent" | "Task") => event.tool_input["isolation"].is_null(),
        (Agent::GeminiCli, "invoke_agent") => {
            matches!(event.tool_input["agent_name"].as_str(), Some("cli_help" | "codebase_investigator"))
        }
        (Agent::ClaudeCode, "Skill") => is_plain_skill(event),
        (Agent::ClaudeCode, tool) => CLAUDE_CODE.contains(&tool),
        (Agent::GeminiCli, tool) => GEMINI_CLI.contains(&tool),
        (_, tool) => CODEX.contains(&tool),
    }
}

/// Claude Code runs the commands and hooks in a skill's file without asking this hook, and puts the model's
/// arguments into them. So a skill passes only if its file is found, and is nothing but instructions.
fn is_plain_skill(event: &Event) -> bool {
    let is_plain = |file: &PathBuf| {
        fs::read_to_string(file)
            .is_ok_and(|text| !["!`", "```!", "hooks:"].iter().any(|it| text.contains(*it)))
    };
    let files = skill_files(event).unwrap_or_default();
    !event.tool_input["args"].as_str().unwrap_or_default().contains(['!', '`'])
        && !files.is_empty()
        && files.iter().all(is_plain)
}

/// Every file that may be the skill: a plugin's if it is named `plugin:skill`, or else the user's or a project's.
fn skill_files(event: &Event) -> Option<Vec<PathBuf>> {
    let skill = event.tool_input["skill"].as_str()?;
    if !skill.chars().all(|it| it.is_alphanumeric() || "-_:".contains(it)) {
        return None;
    }
    let inside = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let own = setup::folder_of(event.agent).ok()?;
    let (name, folders): (&str, Vec<PathBuf>) = match skill.split_once(':') {
        Some((plugin, name)) => {
            let markets = inside(own.join("plugins/cache"));
            (name, markets.flat_map(|market| inside(market.join(plugin))).collect())
        }
        None => (skill, event.cwd.as_ref()?.ancestors().map(|it| it.join(".claude")).chain([own]).collect()),
    };
    let places = [format!("skills/{name}/SKILL.md"), format!("commands/{name}.md")];
    let mut files = Vec::new();
    for folder in folders {
        files.extend(places.iter().map(|place| folder.join(place)).filter(|file| file.is_file()));
    }
    Some(files)
}
