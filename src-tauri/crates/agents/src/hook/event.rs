//! What each agent sends its hooks, and the form in which it takes an answer.

use super::Outcome;
use crate::Agent;
use countersign_core::{Code, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

const MOST_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Moment {
    /// The agent may have finished a plan.
    Plan,
    /// It is about to use a tool.
    Tool,
    #[default]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Event {
    #[serde(skip, default = "usual_agent")]
    pub agent: Agent,
    #[serde(skip)]
    pub moment: Moment,
    hook_event_name: String,
    pub session_id: String,
    #[serde(default)]
    pub tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    /// Only Codex sends it.
    pub turn_id: Option<String>,
    pub last_assistant_message: Option<String>,
    /// This turn has been sent back to work before.
    #[serde(default)]
    pub stop_hook_active: bool,
}

fn usual_agent() -> Agent {
    Agent::ClaudeCode
}

/// Cursor also runs the hooks in Claude Code's settings. Only it starts an event's name with a small letter, and
/// no model has a say in that name. The environment would not do: any agent can run in Cursor's terminal.
fn is_from_cursor(event: &Value) -> bool {
    event["hook_event_name"].as_str().is_some_and(|name| name.starts_with(|it: char| it.is_ascii_lowercase()))
        && (event["cursor_version"].is_string() || event["conversation_id"].is_string())
}

impl Event {
    pub(super) fn read(input: impl Read, agent: Option<Agent>) -> Result<Self> {
        let unfit = |why: String| {
            let hint = "It takes a hook event of Claude Code, Gemini CLI or Codex as JSON on standard input.";
            Error::bad_input(Code::HookInput, format!("Its input cannot be used: {why}."), hint)
        };
        let mut text = String::new();
        input.take(MOST_BYTES).read_to_string(&mut text).map_err(|cause| unfit(cause.to_string()))?;
        let unreadable = |cause: serde_json::Error| unfit(cause.to_string());
        let sent: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(unreadable)?;
        if matches!(agent, None | Some(Agent::ClaudeCode | Agent::Cursor)) && is_from_cursor(&sent) {
            let bare = json!({"hook_event_name": sent["hook_event_name"], "session_id": ""});
            let event: Self = serde_json::from_value(bare).map_err(unreadable)?;
            return Ok(Self { agent: Agent::Cursor, moment: Moment::Other, ..event });
        }
        let mut event: Self = serde_json::from_value(sent).map_err(unreadable)?;
        event.agent = match (agent, event.hook_event_name.as_str(), &event.turn_id) {
            (_, "BeforeTool", _) => Agent::GeminiCli,
            (Some(agent), ..) => agent,
            (None, _, Some(_)) => Agent::Codex,
            (None, _, None) => Agent::ClaudeCode,
        };
        event.moment = match (event.agent, event.hook_event_name.as_str(), event.tool_name.as_str()) {
            (agent, ..) if !agent.has_hooks() => {
                return Err(unfit(format!("{} is not supported", agent.name())));
            }
            (Agent::ClaudeCode, "PermissionRequest", "ExitPlanMode")
            | (Agent::GeminiCli, "BeforeTool", "exit_plan_mode")
            | (Agent::Codex, "Stop", _) => Moment::Plan,
            (_, "PreToolUse" | "PermissionRequest" | "BeforeTool", _) => Moment::Tool,
            (_, "Stop", _) => Moment::Other,
            (_, other, _) => return Err(unfit(format!("the event “{other}” is not one that it answers"))),
        };
        if event.session_id.is_empty() {
            return Err(unfit("it names no session".into()));
        }
        Ok(event)
    }

    pub(super) fn reply(&self, outcome: Outcome) -> Value {
        use Outcome::{Approve, Halt, Pass, Redirect};
        let name = self.hook_event_name.as_str();
        let decision =
            |decision| json!({"hookSpecificOutput": {"hookEventName": name, "decision": decision}});
        match (name, outcome) {
            (_, Pass) => json!({}),
            ("Stop", Approve(_)) => json!({"systemMessage": "The plan was approved in Countersign."}),
            ("Stop", Redirect(reason)) => json!({"decision": "block", "reason": reason}),
            ("Stop", Halt(reason)) => {
                json!({"continue": false, "stopReason": reason, "systemMessage": reason})
            }
            ("BeforeTool", Approve(_)) => json!({"decision": "allow"}),
            ("BeforeTool", Redirect(reason)) if self.names_bare_markdown() => {
                let advice = "If this file is your plan, give its whole path in the folder for plans.";
                json!({"decision": "deny", "reason": format!("{reason}\n\n{advice}")})
            }
            ("BeforeTool", Redirect(reason) | Halt(reason)) => json!({"decision": "deny", "reason": reason}),
            (_, Approve(edited)) => {
                // Claude Code drops an approval that does not give the whole input back.
                let mut input = self.tool_input.as_object().cloned().unwrap_or_default();
                input.extend(edited.map(|plan| ("plan".into(), plan.into())));
                decision(json!({"behavior": "allow", "updatedInput": input}))
            }
            ("PermissionRequest", Redirect(reason) | Halt(reason)) => {
                decision(json!({"behavior": "deny", "message": reason}))
            }
            (_, Redirect(reason) | Halt(reason)) => json!({"hookSpecificOutput": {
                "hookEventName": name, "permissionDecision": "deny", "permissionDecisionReason": reason,
            }}),
        }
    }

    /// A path among the tool's arguments, from the agent's working folder.
    pub(super) fn path_in(&self, argument: &str) -> Option<PathBuf> {
        let (given, cwd) = (self.tool_input[argument].as_str()?, self.cwd.clone().unwrap_or_default());
        if self.agent == Agent::GeminiCli { gemini_path(cwd, given) } else { Some(cwd.join(given)) }
    }

    /// Gemini CLI puts such a file with its plans in plan mode, and otherwise in the project. Its events do not
    /// tell the mode, so the write has to be held.
    fn names_bare_markdown(&self) -> bool {
        let path = self.tool_input["file_path"].as_str();
        path.is_some_and(|path| path.ends_with(".md") && !path.contains(['/', '\\']))
    }
}

/// Where Gemini CLI takes a path to lead from a folder, unless that is in doubt.
///
/// It resolves `..` by the text, before it follows links. It also decodes `%2e`, and drops NUL, outer spaces and
/// an opening `@`, but not in every mode.
pub(super) fn gemini_path(mut from: PathBuf, given: &str) -> Option<PathBuf> {
    if given.contains(['%', '\0']) || given.starts_with('@') || given.trim() != given {
        return None;
    }
    let mut parts = Path::new(given).components().skip_while(|part| *part == Component::CurDir).peekable();
    while parts.next_if_eq(&Component::ParentDir).is_some() {
        from.pop();
    }
    from.extend(parts);
    from.components().all(|part| part != Component::ParentDir).then_some(from)
}
