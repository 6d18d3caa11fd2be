//! The store, the gate, the executor and the tools.
//!
//! Programs use it through [`api::Desk`]. No tool is ever called except through the gate.

pub mod api;
mod approvals;
pub mod connections;
pub mod drafts;
mod error;
mod executor;
mod gate;
pub mod intake;
mod people;
mod plans;
pub mod questions;
pub mod review;
mod runs;
mod settings;
mod store;
pub mod tools;

pub use error::{Error, ErrorKind, Result};
