//! A run as people are shown it. Nothing here writes.

pub(super) mod answers;
pub(super) mod audit;
pub(super) mod departures;
pub(super) mod packets;
pub(super) mod replay;
pub(super) mod report;
pub(super) mod reversals;
pub(super) mod run_view;
pub(super) mod step_view;
