//! The tools that steps call.

mod contract;

pub use contract::{Call, Output, Preview, Tool, ToolError, Verdict};
