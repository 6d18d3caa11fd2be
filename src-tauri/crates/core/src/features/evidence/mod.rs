//! Evidence for someone who comes later and has nothing else: packs, and signed checkpoints of the record.

mod check;
mod checkpoints;
mod excerpt;
mod in_words;
mod pack;
mod report;

use crate::home::handle;
pub use check::{PackVerification, verify_pack};
pub use pack::{Pack, PackScope};

handle! {
    /// Evidence packs and checkpoints.
    Evidence
}
