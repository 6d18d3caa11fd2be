//! The rate limit and the cap on output, which every tool has.

use super::connections::Connection;
use super::{Output, ToolError, Verdict};
use countersign_model::words;
use serde_json::{Value, json};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const MINUTE: Duration = Duration::from_secs(60);
/// A table that takes less as JSON is a list like any other, which an approval holds row by row.
const LARGE_TABLE_BYTES: usize = 100_000;
/// By column. SQLite holds twice that in one value.
const MAX_TABLE_BYTES: u64 = 500_000_000;

/// When each tool or connection was last called by this process, oldest first.
static RECENT_CALLS: Mutex<BTreeMap<String, VecDeque<Instant>>> = Mutex::new(BTreeMap::new());

pub(super) struct RateLimit {
    pub(super) key: String,
    pub(super) per_minute: u32,
}

impl RateLimit {
    /// The limit that a person set for the connection.
    pub(super) fn of_connection(connection: &Connection) -> Option<Self> {
        Some(Self::through(connection, connection.max_calls_per_minute?))
    }

    pub(super) fn through(connection: &Connection, per_minute: u32) -> Self {
        Self { key: format!("connection {}", connection.name), per_minute }
    }

    /// How long until a call is allowed.
    pub(super) fn delay(&self, now: Instant) -> Duration {
        self.with_calls(now, |calls| self.wait_behind(calls, now))
    }

    /// Counts a call if one is allowed now.
    pub(super) fn try_call(&self, now: Instant) -> bool {
        self.with_calls(now, |calls| {
            let allowed = self.wait_behind(calls, now).is_zero();
            calls.extend(allowed.then_some(now));
            allowed
        })
    }

    fn wait_behind(&self, calls: &VecDeque<Instant>, now: Instant) -> Duration {
        let blocking = calls.len().checked_sub(self.per_minute.max(1) as usize).and_then(|at| calls.get(at));
        blocking.map_or(Duration::ZERO, |call| (*call + MINUTE).saturating_duration_since(now))
    }

    fn with_calls<T>(&self, now: Instant, act: impl FnOnce(&mut VecDeque<Instant>) -> T) -> T {
        let mut recent = RECENT_CALLS.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = recent.entry(self.key.clone()).or_default();
        while calls.pop_front_if(|call| *call + MINUTE <= now).is_some() {}
        act(calls)
    }
}

/// Whether the output's table stays one. If it is small, or the caller cannot hold one, it becomes the list of its rows.
pub(super) fn keeps_table(
    output: &mut Output,
    max_bytes: u32,
    holds_tables: bool,
) -> Result<bool, ToolError> {
    let Some(table) = output.table.take() else { return Ok(false) };
    if table.size() as u64 > MAX_TABLE_BYTES {
        return Err(too_large("The table", MAX_TABLE_BYTES));
    } else if holds_tables && table.size_as_json() >= LARGE_TABLE_BYTES {
        output.table = Some(table);
    } else if table.size_as_json() / 2 > max_bytes as usize {
        // The list itself could take all memory.
        return Err(too_large("The result", max_bytes.into()));
    } else {
        output.value["rows"] = table.to_json();
    }
    Ok(output.table.is_some())
}

/// Holds an output to its cap. A read fails; an effect has happened, so it keeps the start of its output.
pub(super) fn cap(
    output: &mut Value,
    max_bytes: u32,
    is_read: impl FnOnce() -> bool,
) -> Result<(), ToolError> {
    let text = output.to_string();
    if text.len() <= max_bytes as usize {
        return Ok(());
    }
    if is_read() {
        return Err(too_large("The result", max_bytes.into()));
    }
    // Quoting the text again can double it.
    *output = json!({ "truncated": true, "text": &text[..text.floor_char_boundary(max_bytes as usize / 3)] });
    Ok(())
}

pub(super) fn too_large(what: &str, max_bytes: u64) -> ToolError {
    ToolError::new(
        Verdict::Failed,
        format!("{what} is larger than the {} that this step can take.", words::size(max_bytes)),
        "Split it into parts, or ask for less.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_past_the_limit_waits_for_the_oldest_to_age() {
        let (limit, start) = (RateLimit { key: "two a minute".into(), per_minute: 2 }, Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        assert!(limit.try_call(at(0)) && limit.try_call(at(10)));
        assert!(!limit.try_call(at(20)));
        assert_eq!(limit.delay(at(20)), Duration::from_secs(40));
        assert!(limit.try_call(at(60)));
        assert_eq!(limit.delay(at(60)), Duration::from_secs(10));
    }

    #[test]
    fn too_much_output_fails_a_read_and_is_cut_for_an_effect() {
        let mut output = json!({ "text": "\"é".repeat(500) });
        assert_eq!(cap(&mut output, 300, || true).unwrap_err().verdict, Verdict::Failed);
        cap(&mut output, 300, || false).unwrap();
        assert_eq!(output["truncated"], true);
        assert!(output.to_string().len() <= 300);
    }
}
