//! Tests of the real `countersign` binary.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod formats;
mod gate;
mod review;
mod runs;
mod support;
mod tools;
