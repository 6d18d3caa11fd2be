//! The tools that steps call.

mod act;
mod args;
mod contract;
mod data;
mod db;
mod email;
mod fields;
mod files;
mod http;
mod limits;
mod llm;
mod mcp;
mod net;
pub(crate) mod probe;
mod reach;
mod reader;
mod sandbox;
mod shell;
mod spec;
mod tables;
mod temporal;
mod toolbox;
mod words;

pub(crate) use act::{Assignment, NAME as BY_MODEL};
pub(crate) use contract::Host;
pub use contract::{Call, Output, Preview, Tool, ToolError, Verdict};
pub(crate) use files::{hash_file, is_inside};
pub(crate) use http::{client::post_protobuf, parse_url};
pub(crate) use llm::{most_cost, offered_models};
pub(crate) use net::{http_client, is_this_computer};
pub(crate) use sandbox::WARNING as NO_SANDBOX;
pub(crate) use shell::apart::run_apart;
pub(crate) use tables::spreadsheet;
pub(crate) use toolbox::Toolbox;
pub(crate) use words::root_cause;
