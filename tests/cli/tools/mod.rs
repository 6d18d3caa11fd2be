//! Every tool, against the real thing.

mod apis;
mod connections;
mod databases;
pub mod email;
mod file_contents;
pub mod files;
pub mod helpers;
mod http;
mod keychain;
mod keys_in_plans;
mod large_tables;
#[cfg(feature = "large-downloads")]
pub mod llama;
pub mod model_rules;
mod models;
mod plugins;
mod postgres;
pub mod reshaping;
mod secrets;
pub mod servers;
mod shell;
mod sign_in;
pub mod table_files;
mod tables;
#[cfg(feature = "large-downloads")]
mod temporal;
