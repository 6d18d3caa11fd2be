//! Evidence for someone who comes later and has nothing else: packs, and signed checkpoints of the record.

mod check;
mod checkpoints;
mod pack;
mod report;

pub use check::{PackVerification, verify_pack};
pub(crate) use checkpoints::{Checkpoint, checkpoint, require_checkpoint};
pub use pack::{Pack, PackScope};
