use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum A2aCommand {}

pub fn dispatch(command: A2aCommand, _json: bool) -> Result<Reply> {
    match command {}
}
