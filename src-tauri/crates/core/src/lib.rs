//! The store, the gate, the executor and the tools.
//!
//! Programs use it through [`api::Desk`]. No tool is ever called except through the gate.

pub mod a2a;
pub mod api;
mod approvals;
pub mod care;
pub mod connections;
pub mod distance;
pub mod doctor;
pub mod drafts;
mod error;
pub mod evidence;
mod executor;
mod gate;
pub mod goals;
mod hiding;
pub mod history;
pub mod intake;
mod people;
pub mod planner;
mod plans;
mod platform;
pub mod questions;
pub mod review;
mod runs;
pub mod schedules;
mod settings;
mod store;
pub mod team;
pub mod tools;
pub mod workflow;

pub use error::{Error, ErrorKind, Result};
