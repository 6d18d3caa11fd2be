use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum GoalsCommand {}

pub fn dispatch(command: GoalsCommand, _json: bool) -> Result<Reply> {
    match command {}
}
