//! Outside agents: the MCP server, the guard, hooks, and connecting an agent.

pub mod client;
mod guard;
mod hooks;
mod mcp;
mod own_calls;
mod planning_mode;
mod settings;
