//! The moment that a run calls `now`, and whose day it calls `today`.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// As templates see it: `2026-11-30T09:15:00+01:00`. It names its offset, so it is the same day on any computer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Now(String);

impl Now {
    pub fn at(time: Timestamp, zone: &TimeZone) -> Self {
        let offset = zone.to_offset(time);
        Self(format!("{:.0}", time.display_with_offset(offset)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn today(&self) -> &str {
        self.0.split('T').next().unwrap_or_default()
    }
}
