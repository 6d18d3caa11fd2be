//! Tests of the whole crate that move its clock, which no test of the programs can.

mod gate_model;
mod wrong_clock;

use crate::api::Desk;
use crate::features::HOOKS;
use crate::record::Clock;
use crate::runs::open_home;
use jiff::{SignedDuration, Timestamp};
use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

thread_local! {
    /// How far this test's clock is ahead.
    pub(crate) static CLOCK_SHIFT_MS: Cell<i64> = const { Cell::new(0) };
}

pub(crate) fn desk_with_movable_clock(data_folder: &Path) -> Desk {
    let clock = Clock(Arc::new(|| Timestamp::now() + SignedDuration::from_millis(CLOCK_SHIFT_MS.get())));
    Desk(open_home(data_folder, clock, &HOOKS).unwrap())
}
