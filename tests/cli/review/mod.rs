//! Comparing versions, comments and feedback.

mod desk;
mod diff;
mod plans;
mod sentences;
