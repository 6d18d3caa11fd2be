//! Waiting for what another process does.

use countersign_core::Result;
use std::thread;
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Looks until what it sees is final or the time is up, and gives the last thing that it saw.
pub(crate) fn until<T>(
    limit: Duration,
    look: impl Fn() -> Result<T>,
    is_final: impl Fn(&T) -> bool,
) -> Result<T> {
    let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        let (seen, left) = (look()?, limit.saturating_sub(started.elapsed()));
        if is_final(&seen) || left.is_zero() {
            return Ok(seen);
        }
        thread::sleep(pause.min(left));
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
