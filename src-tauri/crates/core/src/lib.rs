//! The store, the gate, the executor and the tools.
//!
//! Programs use it through [`api::Desk`]. No tool is ever called except through the gate.

pub mod connections;
pub mod drafts;
mod error;
pub mod intake;
pub mod review;
pub mod tools;

pub use error::{Error, ErrorKind, Result};
