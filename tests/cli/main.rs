//! Tests of the real `countersign` binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::disallowed_methods)]

mod a2a;
mod agents;
mod docs;
mod editing;
mod formats;
mod gate;
mod goals;
mod history;
mod outcome;
mod planner;
mod review;
mod runs;
mod schedules;
mod structure;
mod supervisor;
mod support;
mod system;
mod team;
mod tools;
mod values;
#[cfg(feature = "large-downloads")]
mod windows;
mod workflow;
