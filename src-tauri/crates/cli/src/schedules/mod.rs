use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum SchedulesCommand {}

pub fn dispatch(command: SchedulesCommand, _json: bool) -> Result<Reply> {
    match command {}
}
