//! The store, the gate, the executor and the tools.
//!
//! Programs use it through [`api::Desk`]. No tool is ever called except through the gate.
//!
//! The modules are layers, the lowest first, and each uses only those before it. What is hidden from the
//! documentation is there for the window and the command line, and can change in any release.

mod error;

#[doc(hidden)]
pub mod platform;

#[doc(hidden)]
pub mod record;

#[doc(hidden)]
pub mod plans;

pub mod tools;

#[doc(hidden)]
pub mod authority;

mod home;

#[doc(hidden)]
pub mod runs;

#[doc(hidden)]
pub mod features;

#[doc(hidden)]
pub mod inbox;

#[doc(hidden)]
pub mod supervisor;

pub mod api;

#[cfg(test)]
mod tests;

pub use error::{Code, Error, ErrorKind, Result};
#[doc(inline)]
pub use features::{planner, questions};
pub use tools::connections;
