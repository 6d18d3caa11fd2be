//! Requests and decisions that travel as files.
