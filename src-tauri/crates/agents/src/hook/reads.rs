//! Which of an agent's own tools may be used before approval. One that is not listed here counts as an effect.
//!
//! Fetching a web page is left out on purpose: its address can carry data to anyone. A web search goes to the
//! model's own provider, which has seen the conversation already.

use super::{Event, plan_text, shell};
use crate::{Agent, mcp};
use std::path::Path;

const CLAUDE_CODE: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "EnterPlanMode",
    "ExitPlanMode",
    "Glob",
    "Grep",
    "LS",
    "LSP",
    "ListMcpResourcesTool",
    "NotebookRead",
    "Read",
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
    "ask_user",
    "enter_plan_mode",
    "get_internal_docs",
    "glob",
    "google_web_search",
    "grep_search",
    "list_directory",
    "read_file",
    "read_many_files",
    "search_file_content",
    "write_todos",
];

const CODEX: &[&str] = &["request_user_input", "tool_search", "update_plan", "view_image", "web_search"];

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
        (Agent::ClaudeCode, tool) => CLAUDE_CODE.contains(&tool),
        (Agent::GeminiCli, tool) => GEMINI_CLI.contains(&tool),
        (_, tool) => CODEX.contains(&tool),
    }
}
