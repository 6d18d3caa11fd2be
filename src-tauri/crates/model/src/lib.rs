//! The rules of Countersign as plain data and pure functions.
//!
//! This crate never reads a file, opens a socket or looks at a clock.

pub mod assess;
pub mod changes;
pub mod compare;
pub mod credentials;
pub mod details;
pub mod digest;
pub mod edit;
pub mod email;
pub mod format;
pub mod goal;
pub mod id;
pub mod material;
pub mod outcome;
pub mod plan;
pub mod policy;
pub mod problem;
pub mod risk;
pub mod run;
pub mod schedule;
pub mod signed;
pub mod table;
pub mod template;
pub mod tool;
pub mod validate;
pub mod value;
pub mod visible;
pub mod words;
