//! The commands for A2A: other agents, the tasks that they are given, and serving as one.

mod remote;
mod serve;
mod task;

use crate::open_desk;
use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum A2aCommand {
    /// Add, list and remove the A2A agents that you can give tasks to (a change is signed)
    #[command(subcommand)]
    Remote(remote::RemoteCommand),
    /// Give a task to another agent, follow it, answer it and cancel it
    #[command(subcommand)]
    Task(task::TaskCommand),
    /// Serve as an A2A agent on this computer, until stopped
    #[command(
        after_help = "Environment:\n  COUNTERSIGN_A2A_TOKEN  a bearer token to accept, beside those of `client add`"
    )]
    Serve {
        /// 0 takes any free port
        #[arg(long, default_value_t = countersign_agents::a2a::DEFAULT_PORT)]
        port: u16,
    },
    /// Give and revoke the tokens of the agents that may send tasks here (a change is signed)
    #[command(subcommand)]
    Client(serve::ClientCommand),
}

pub fn dispatch(command: A2aCommand, json: bool) -> Result<Reply> {
    match command {
        A2aCommand::Remote(command) => remote::dispatch(command),
        A2aCommand::Task(command) => task::dispatch(&open_desk()?, command, json),
        A2aCommand::Serve { port } => serve::serve(&open_desk()?, port, json),
        A2aCommand::Client(command) => serve::client(&open_desk()?, command),
    }
}
