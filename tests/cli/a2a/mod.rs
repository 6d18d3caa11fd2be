//! A2A in both directions, against the official SDKs.

mod as_client;
mod as_server;
mod faults;
mod guards;
mod reads;
pub mod served;
