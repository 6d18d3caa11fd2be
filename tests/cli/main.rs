//! Tests of the real `countersign` binary.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod formats;
mod review;
mod support;
mod tools;
