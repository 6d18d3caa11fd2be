//! The tools that steps call.

mod args;
mod contract;
mod data;
mod fields;
mod files;
mod http;
mod limits;
mod net;
mod sandbox;
mod shell;
mod spec;
mod toolbox;
mod words;

pub(crate) use contract::Host;
pub use contract::{Call, Output, Preview, Tool, ToolError, Verdict};
pub(crate) use files::{hash_file, is_inside};
pub(crate) use toolbox::Toolbox;
