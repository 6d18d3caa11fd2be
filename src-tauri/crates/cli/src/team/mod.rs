use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum TeamCommand {}

pub fn dispatch(command: TeamCommand, _json: bool) -> Result<Reply> {
    match command {}
}
