//! The commands that agents start, and those that connect an agent.

use crate::output::{self, Reply, section, table, words};
use clap::{Args, Subcommand};
use countersign_agents::setup::{self, AgentStatus, Launch, Link, SettingsChange, Wish};
use countersign_agents::{Agent, hook, mcp};
use countersign_core::Result;
use countersign_core::api::{AgentDesk, Desk, host};
use countersign_model::plan::Span;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// The exit status with which a hook blocks, for every agent.
const BLOCKS: u8 = 2;

/// Commands whose standard output belongs to an agent's protocol.
#[derive(Subcommand)]
pub enum Protocol {
    /// Serve MCP on standard input and output, for an agent to submit plans and work through them
    Mcp(Mcp),
    /// Answer one hook event of Claude Code, Gemini CLI or Codex from standard input
    Hook(Hook),
}

#[derive(Args)]
pub struct Caller {
    /// Who calls: claude-desktop, claude-code, cursor, codex or gemini-cli [default: told from what it sends]
    #[arg(long)]
    agent: Option<Agent>,
    /// The data folder, instead of COUNTERSIGN_HOME
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
}

impl Caller {
    fn open(&self, name: &str) -> Result<AgentDesk> {
        let desk = Desk::open(&self.home.clone().map_or_else(host::default_home, Ok)?)?;
        host::start_logging(&desk);
        Ok(desk.for_agent(name))
    }
}

#[derive(Args)]
pub struct Mcp {
    /// Serve this MCP connection's tools instead: reads pass, and any other call spends an approved step
    #[arg(long, value_name = "CONNECTION")]
    guard: Option<String>,
    #[command(flatten)]
    caller: Caller,
}

#[derive(Args)]
pub struct Hook {
    /// How long to wait for a decision; keep it a minute below the hook's time-out
    #[arg(long, default_value = "55m", value_name = "TIME")]
    wait: Span,
    /// Where the agent writes its plans, if you have changed that
    #[arg(long, value_name = "DIR")]
    plans: Option<PathBuf>,
    #[command(flatten)]
    caller: Caller,
}

#[derive(Subcommand)]
pub enum AgentCommand {
    /// Show which agents are connected, and whether they are held
    List,
    /// Add Countersign to an agent's settings, and keep a backup of them
    Connect {
        #[command(flatten)]
        which: Which,
        /// Only send its plans here, and leave its own tools free
        #[arg(long)]
        plans_only: bool,
    },
    /// Take Countersign out of an agent's settings
    Disconnect(Which),
}

#[derive(Args)]
pub struct Which {
    /// claude-desktop, claude-code, cursor, codex or gemini-cli
    agent: Agent,
    /// Only show the change
    #[arg(long)]
    preview: bool,
}

pub fn speak(protocol: Protocol) -> ExitCode {
    match protocol {
        Protocol::Mcp(mcp) => serve(mcp),
        Protocol::Hook(hook) => answer_hook(hook),
    }
}

fn serve(Mcp { guard, caller }: Mcp) -> ExitCode {
    let served = caller.open("").and_then(|desk| match guard {
        Some(connection) => mcp::guard(desk, caller.agent, &connection),
        None => mcp::serve(desk, caller.agent),
    });
    served.map_or_else(|error| output::fail(&error, false), |()| ExitCode::SUCCESS)
}

fn answer_hook(Hook { wait, plans, caller }: Hook) -> ExitCode {
    let mut options = hook::Options::default();
    (options.agent, options.wait, options.plans_folder) = (caller.agent, wait.duration(), plans);
    match hook::answer(io::stdin(), options, move |name| caller.open(name)) {
        hook::Reply::Print(reply) if writeln!(io::stdout(), "{reply}").is_ok() => return ExitCode::SUCCESS,
        hook::Reply::Print(_) => output::tell("Countersign could not give its answer, so this is denied."),
        hook::Reply::Block(reason) => output::tell(&reason),
    }
    BLOCKS.into()
}

pub fn dispatch(command: AgentCommand) -> Result<Reply> {
    let launch = Launch::find(&host::default_home()?)?;
    let (Which { agent, preview }, wish) = match command {
        AgentCommand::List => return list(&launch),
        AgentCommand::Connect { which, plans_only } => (which, Wish::Connect { holds_effects: !plans_only }),
        AgentCommand::Disconnect(which) => (which, Wish::Disconnect),
    };
    let change = if preview {
        setup::preview(agent, &launch, wish)
    } else {
        setup::apply(agent, &launch, wish, None)
    }?;
    let ending = match (change.files.is_empty(), preview) {
        (true, _) => "There is nothing to change.".into(),
        (false, true) => "Nothing was changed.".into(),
        (false, false) => format!("Restart {} for this to take effect.", agent.name()),
    };
    let not_held = setup::status(agent, &launch).not_held.filter(|_| !preview);
    let warning = not_held.map(|why| format!("\n{} {}", why.message, why.hint)).unwrap_or_default();
    Reply::new(&change, format!("{}\n{ending}{warning}", describe(&change)).trim_start())
}

fn list(launch: &Launch) -> Result<Reply> {
    let statuses = setup::statuses(launch);
    let rows = statuses.iter().map(|it| [it.agent.id().into(), standing(it)]);
    Reply::new(&statuses, table(rows).join("\n"))
}

fn standing(status: &AgentStatus) -> String {
    let state = words(status.state);
    match (&status.problem, &status.not_held) {
        (Some(problem), _) => problem.message.clone(),
        (None, Some(why)) => format!("{state}. {} {}", why.message, why.hint),
        _ if status.state == Link::Connected && !status.holds_effects => {
            format!("{state}; its own tools are not held")
        }
        _ => state,
    }
}

fn describe(change: &SettingsChange) -> String {
    let files = change.files.iter().map(|file| {
        let backup = file.backup.iter().map(|backup| format!("Backup: {}", backup.display()));
        section(&file.path.display().to_string(), file.hunks.join(&"…".to_owned()).into_iter().chain(backup))
    });
    files.collect()
}
