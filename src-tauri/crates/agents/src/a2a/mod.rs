//! The A2A protocol, version 1.0 over JSON-RPC, with the Plan Mode extension, in both directions.
//!
//! The [`Server`] holds only an [`AgentDesk`](countersign_core::api::AgentDesk), so nothing that a client
//! sends can approve. The [`Courier`] works for the person, and carries what they decided.

mod background;
mod client;
mod plan_mode;
mod server;
mod supervised;

pub use client::{Courier, read_card};
pub use server::{DEFAULT_PORT, Server, TOKEN_VARIABLE};
pub use supervised::{Giving, Serving};

const CARD_PATH: &str = "/.well-known/agent-card.json";
