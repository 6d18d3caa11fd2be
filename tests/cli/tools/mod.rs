//! Each tool against the real thing.
