//! Who may sign, what they have signed, and the gate that holds every call to it.

pub mod approvals;
pub(crate) mod checkpoints;
pub(crate) mod connections;
pub(crate) mod courier;
pub(crate) mod gate;
pub(crate) mod keys;
pub(crate) mod outcomes;
pub mod people;
pub(crate) mod settings;
pub(crate) mod team;
pub(crate) mod team_log;
