//! The ways in for outside agents.
//!
//! [`mcp`] and [`hook`] hold only an [`AgentDesk`](countersign_core::api::AgentDesk), so nothing here can
//! approve. [`setup`] edits agents' own configuration files, and never opens the data folder.

pub mod a2a;
mod agent;
pub mod hook;
pub mod mcp;
mod platform;
pub mod setup;
mod wait;

pub use agent::Agent;
