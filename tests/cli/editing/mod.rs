//! What people type and edit is kept as they meant it.

mod drafts;
mod numbers;
mod trials;
