//! People, policy, remote approval, and evidence.

mod evidence;
mod people;
mod remote_approval;
mod steps;
mod telling;

pub use evidence::{Verify, verify};

use crate::open_desk;
use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;
use countersign_model::id::RequestId;
use std::path::PathBuf;

#[derive(Subcommand)]
pub enum TeamCommand {
    /// Show and change who is in the team
    #[command(subcommand)]
    Team(people::PeopleCommand),
    /// Replace your key, or revoke anyone's
    #[command(subcommand)]
    Key(people::KeyCommand),
    /// Show and change the rules for approving
    #[command(subcommand)]
    Policy(people::PolicyCommand),
    /// List the approvals in force, and the requests that were sent or have arrived
    Approvals,
    /// Ask people at other computers to approve a plan, or what a run waits for
    Send(Box<remote_approval::Send>),
    /// Cancel a request that you sent
    Unsend {
        /// The id that `send` printed
        request: RequestId,
    },
    /// Check a .countersign file, take it in and show it; this signs nothing
    Open {
        /// A request, a decision, a step, an answer, a card or a team's file
        file: PathBuf,
    },
    /// Show a request that has arrived
    Review {
        /// Its id, as `approvals` lists it
        request: RequestId,
    },
    /// Answer a request that has arrived (signed)
    Decide(remote_approval::Decide),
    /// Do, send or hand over a step that has an owner
    #[command(subcommand)]
    Step(steps::StepCommand),
    /// Show or choose how you are told what waits for you (a change is signed)
    Notify(telling::Notify),
    /// Show or choose the folder that the team's files travel through (a change is signed)
    SharedFolder {
        /// A folder that everyone's computer can reach or syncs
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        /// Stop using one
        #[arg(long, conflicts_with = "folder")]
        off: bool,
    },
    /// Take in what has arrived in the shared folder
    Collect,
    /// Write an evidence pack for a run or a period (signed)
    Evidence(evidence::Evidence),
    /// Write a signed checkpoint of the record, to keep somewhere else
    Checkpoint {
        /// The file to write
        file: PathBuf,
    },
}

pub fn dispatch(command: TeamCommand, json: bool) -> Result<Reply> {
    let desk = &open_desk()?;
    match command {
        TeamCommand::Team(command) => people::team(desk, command),
        TeamCommand::Key(command) => people::key(desk, command),
        TeamCommand::Policy(command) => people::policy(desk, command),
        TeamCommand::Approvals => remote_approval::approvals(desk),
        TeamCommand::Send(send) => remote_approval::send(desk, *send),
        TeamCommand::Unsend { request } => remote_approval::unsend(desk, &request),
        TeamCommand::Open { file } => remote_approval::open(desk, &file),
        TeamCommand::Review { request } => remote_approval::review(desk, &request),
        TeamCommand::Decide(decide) => remote_approval::decide(desk, decide, json),
        TeamCommand::SharedFolder { folder, off } => remote_approval::shared_folder(desk, folder, off),
        TeamCommand::Step(command) => steps::step(desk, command),
        TeamCommand::Notify(asked) => telling::notify(desk, asked),
        TeamCommand::Collect => remote_approval::collect(desk),
        TeamCommand::Evidence(asked) => evidence::pack(desk, asked),
        TeamCommand::Checkpoint { file } => evidence::checkpoint(desk, &file),
    }
}
