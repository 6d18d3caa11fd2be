//! What people do with a run that fans out: approve its batches, read its report, replay it, and do it again.
//!
//! The packets themselves are run by the executor, like any other step.

pub(crate) mod again;
pub(crate) mod batch;
mod left_out;
mod packets;
mod practice;
mod readiness;
mod replay;
mod report;

pub use again::Rerun;
pub use batch::{Batch, BatchRow, BatchTable, BatchTotal, add_up};
pub use packets::{PacketPage, PacketQuery, PacketRow, PacketStatus};
pub use practice::Practice;
pub use readiness::{Readiness, ReadinessTopic};
pub use replay::{Replay, ReplayMoment};
pub use report::{FanReport, Remark};

fn counted(count: impl Into<u64>, thing: &str) -> String {
    let count = count.into();
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
