use crate::output::Reply;
use clap::Subcommand;
use countersign_core::Result;

#[derive(Subcommand)]
pub enum WorkflowCommand {}

pub fn dispatch(command: WorkflowCommand, _json: bool) -> Result<Reply> {
    match command {}
}
