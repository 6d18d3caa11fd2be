//! `doctor` and `completions`: the commands about this computer.

use crate::args::Cli;
use crate::output::{FAILED, Reply, table, words};
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use countersign_agents::setup;
use countersign_core::Result;
use countersign_core::api::{doctor, host};
use serde_json::json;

#[derive(Subcommand)]
pub enum SystemCommand {
    /// Check the database, the keychain, the sandbox, the working folder, every connection and the agents
    Doctor,
    /// Print the completions for a shell
    Completions {
        /// The shell that will load them
        shell: Shell,
    },
}

pub fn dispatch(command: SystemCommand) -> Result<Reply> {
    match command {
        SystemCommand::Doctor => {
            let checkup = setup::examine(&host::default_home()?);
            let row = |it: &doctor::PartChecked| {
                [
                    words(it.health),
                    it.part.clone(),
                    format!("{} {}", it.message, crate::hints::worded(&it.code, &it.hint)),
                ]
            };
            let text = table(checkup.checks.iter().map(row)).join("\n");
            Ok(Reply::new(&checkup, text)?.exit(if checkup.ok { 0 } else { FAILED }))
        }
        SystemCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "countersign", &mut script);
            let script = String::from_utf8_lossy(&script).into_owned();
            Reply::document(json!({ "script": script }), script.clone())
        }
    }
}
