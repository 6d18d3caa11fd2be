//! The team: who is in it, with which keys and roles, and under which rules.

pub(crate) mod keys;
pub(crate) mod state;
