use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum HistoryCommand {}

pub fn dispatch(command: HistoryCommand, _json: bool) -> Result<Reply> {
    match command {}
}
