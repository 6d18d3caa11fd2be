//! Each agent's configuration files, and what Countersign puts in them.

use crate::{Agent, platform};
use countersign_core::{Code, Error, Result};
use serde_json::{Value, json};
use std::env;
use std::path::{Path, PathBuf};

/// The name of the MCP server, and of the program.
pub(super) const NAME: &str = "countersign";
/// Five minutes longer than `countersign hook` waits, since an agent goes ahead when a hook runs out of time.
const HOOK_SECONDS: u32 = 3600;
/// Gemini CLI goes ahead unless a hook that fails says why, and exits with more than 1.
const DENIAL: &str = "Countersign gave no answer, so this is denied.";
pub(super) const EXTENSION_MANIFEST: &str = "gemini-extension.json";

/// How an agent starts Countersign.
#[derive(Debug, Clone)]
pub struct Launch {
    program: String,
    data_folder: String,
}

impl Launch {
    /// Finds the command line beside this program, or else on the `PATH`.
    pub fn find(data_folder: &Path) -> Result<Self> {
        let beside = env::current_exe().ok().and_then(|this| Some(this.parent()?.to_path_buf()));
        let path = env::var_os("PATH").unwrap_or_default();
        let mut programs = (beside.into_iter().chain(env::split_paths(&path)))
            .map(|folder| folder.join(format!("{NAME}{}", env::consts::EXE_SUFFIX)));
        let program =
            programs.find(|program| program.is_absolute() && program.is_file()).ok_or_else(|| {
                let hint = "Install the `countersign` program beside this one, or on the PATH.";
                Error::failed(
                    Code::NoCommandLine,
                    "Agents need Countersign's command line, which was not found.",
                    hint,
                )
            })?;
        let text = |path: &Path| {
            std::path::absolute(path).ok().and_then(|path| path.to_str().map(String::from)).ok_or_else(|| {
                let message = format!("The name {} cannot be written in a settings file.", path.display());
                Error::bad_input(Code::Path, message, "Move it to a folder with a plain name.")
            })
        };
        Ok(Self { program: text(&program)?, data_folder: text(data_folder)? })
    }

    /// The data folder is spelled out, since agents start programs with few environment variables.
    fn arguments(&self, command: &str, agent: Agent) -> Vec<String> {
        [command, "--agent", agent.id(), "--home", &self.data_folder].map(String::from).into()
    }

    fn hook_line(&self, agent: Agent) -> String {
        let words = [vec![self.program.clone()], self.arguments("hook", agent)].concat();
        platform::hook_line(&words, (agent == Agent::GeminiCli).then_some(DENIAL))
    }
}

pub(super) fn is_our_hook(line: &str) -> bool {
    let words = shlex::split(line.trim_start_matches("& ")).unwrap_or_default();
    matches!(words.as_slice(), [program, command, ..]
        if Path::new(program).file_stem().is_some_and(|stem| stem == NAME) && command == "hook")
}

/// What is to be in one file. The default is nothing.
#[derive(Default)]
pub(super) struct Entries {
    /// The program and its arguments.
    pub server: Option<(String, Vec<String>)>,
    /// An event, and the group to list under it.
    pub hooks: Vec<(&'static str, Value)>,
    /// The whole text of a file that only says that an extension is there.
    pub manifest: Option<String>,
}

/// One of an agent's files.
pub(super) struct Place {
    pub path: PathBuf,
    has_server: bool,
    has_hooks: bool,
    /// It is in a folder of Countersign's own, so there is nothing to back up.
    pub is_ours: bool,
}

impl Place {
    pub(super) fn entries(&self, agent: Agent, launch: &Launch, holds_effects: bool) -> Entries {
        let server = self.has_server.then(|| (launch.program.clone(), launch.arguments("mcp", agent)));
        let mut hook =
            json!({"type": "command", "command": launch.hook_line(agent), "timeout": HOOK_SECONDS});
        match agent {
            Agent::ClaudeCode => hook["onFailure"] = "block".into(),
            Agent::GeminiCli => hook["timeout"] = (HOOK_SECONDS * 1000).into(),
            _ => {}
        }
        if agent == Agent::ClaudeCode && platform::HOOKS_USE_POWERSHELL {
            hook["shell"] = "powershell".into();
        }
        let (always, only) = (json!({"hooks": [hook]}), |tool| json!({"matcher": tool, "hooks": [hook]}));
        // Not on Codex's `Stop`, where a block sends it back to work, and would do so for ever.
        let mut failing_closed = always.clone();
        failing_closed["hooks"][0]["onFailure"] = "block".into();
        let before_tools = holds_effects.then_some(("PreToolUse", failing_closed));
        let hooks = match agent {
            _ if !self.has_hooks => [None, None],
            Agent::GeminiCli if holds_effects => [Some(("BeforeTool", always)), None],
            Agent::GeminiCli => [Some(("BeforeTool", only("exit_plan_mode"))), None],
            Agent::Codex => [Some(("Stop", always)), before_tools],
            _ => [Some(("PermissionRequest", only("ExitPlanMode"))), before_tools],
        };
        let manifest = self
            .path
            .ends_with(EXTENSION_MANIFEST)
            .then(|| format!("{:#}\n", json!({"name": NAME, "version": "1.0.0"})));
        Entries { server, hooks: hooks.into_iter().flatten().collect(), manifest }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn known(folder: Option<PathBuf>) -> Result<PathBuf> {
    folder.ok_or_else(|| Error::failed(Code::NoHome, "Your home folder is not known.", "Set HOME to it."))
}

/// The agent's own folder, which exists once it has been used.
pub(crate) fn folder_of(agent: Agent) -> Result<PathBuf> {
    let in_home = |name: &str| Some(dirs::home_dir()?.join(name));
    known(match agent {
        Agent::ClaudeDesktop => {
            platform::packaged_claude().or_else(|| Some(dirs::config_dir()?.join("Claude")))
        }
        Agent::ClaudeCode => variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
        Agent::Cursor => in_home(".cursor"),
        Agent::Codex => variable("CODEX_HOME").or_else(|| in_home(".codex")),
        Agent::GeminiCli => {
            variable("GEMINI_CLI_HOME").or_else(dirs::home_dir).map(|home| home.join(".gemini"))
        }
    })
}

pub(super) fn places(agent: Agent) -> Result<Vec<Place>> {
    let folder = folder_of(agent)?;
    let server = |path| Place { path, has_server: true, has_hooks: false, is_ours: false };
    let hooks = |path| Place { path, has_server: false, has_hooks: true, is_ours: false };
    Ok(match agent {
        Agent::ClaudeDesktop => vec![server(folder.join("claude_desktop_config.json"))],
        Agent::ClaudeCode => {
            let home = known(variable("CLAUDE_CONFIG_DIR").or_else(dirs::home_dir))?;
            vec![server(home.join(".claude.json")), hooks(folder.join("settings.json"))]
        }
        Agent::Cursor => vec![server(folder.join("mcp.json"))],
        Agent::Codex => vec![server(folder.join("config.toml")), hooks(folder.join("hooks.json"))],
        // It skips the hooks of its settings in a folder that it does not trust, and those of an extension
        // when told to load none. The same hook in both runs once.
        Agent::GeminiCli => {
            let extension = folder.join("extensions").join(NAME);
            vec![
                Place { has_hooks: true, ..server(folder.join("settings.json")) },
                Place { is_ours: true, ..hooks(extension.join("hooks/hooks.json")) },
                Place { is_ours: true, has_hooks: false, ..hooks(extension.join(EXTENSION_MANIFEST)) },
            ]
        }
    })
}
