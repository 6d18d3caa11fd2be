//! People, policy, approval at a distance, and evidence.

mod distance;
mod evidence;
mod people;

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
    Send(Box<distance::Send>),
    /// Cancel a request that you sent
    Unsend {
        /// The id that `send` printed
        request: RequestId,
    },
    /// Check a .countersign file, take it in and show it; this signs nothing
    Open {
        /// A request, a decision, a card or a team's file
        file: PathBuf,
    },
    /// Show a request that has arrived
    Review {
        /// Its id, as `approvals` lists it
        request: RequestId,
    },
    /// Answer a request that has arrived (signed)
    Decide(distance::Decide),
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
        TeamCommand::Approvals => distance::approvals(desk),
        TeamCommand::Send(send) => distance::send(desk, *send),
        TeamCommand::Unsend { request } => distance::unsend(desk, &request),
        TeamCommand::Open { file } => distance::open(desk, &file),
        TeamCommand::Review { request } => distance::review(desk, &request),
        TeamCommand::Decide(decide) => distance::decide(desk, decide, json),
        TeamCommand::SharedFolder { folder, off } => distance::shared_folder(desk, folder, off),
        TeamCommand::Collect => distance::collect(desk),
        TeamCommand::Evidence(asked) => evidence::pack(desk, asked),
        TeamCommand::Checkpoint { file } => evidence::checkpoint(desk, &file),
    }
}
