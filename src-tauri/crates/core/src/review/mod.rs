//! Comparing versions, and comments on them.
