//! Edits that are not a version yet.
