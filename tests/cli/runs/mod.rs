//! Runs: their order, their failures, and that nothing happens twice.

mod command_line;
mod control;
pub mod crash;
mod failures;
mod linked;
mod lost_result;
mod renewal;
mod rollback;
mod steps;
mod storage;
