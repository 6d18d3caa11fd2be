//! Every tool, against the real thing.

mod connections;
mod databases;
mod email;
mod files;
mod helpers;
mod http;
mod keychain;
#[cfg(feature = "large-downloads")]
mod llama;
mod models;
mod plugins;
mod postgres;
mod servers;
mod shell;
mod tables;
#[cfg(feature = "large-downloads")]
mod temporal;
