//! Durable objectives.
