//! When a plan runs by itself, with which inputs, and what a standing approval allows.

mod inputs;
mod month_end;
mod pattern;
mod timing;
mod words;

pub use inputs::{InputRule, RelativeDate};
pub use pattern::{PatternTiming, Repeats, TimingPattern, Wanting};
pub use timing::Timing;

use crate::id::ScheduleId;
use crate::plan::{Args, InputType};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

/// A schedule as a person sets it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Recurrence {
    pub timing: Timing,
    /// Those left out take their defaults.
    pub inputs: BTreeMap<String, InputRule>,
    pub if_missed: IfMissed,
    /// Each time asks for an approval of its own, and there is no standing one.
    pub asks_each_time: bool,
    #[serde(default)]
    pub if_failed: IfFailed,
}

/// What the time after a run that did not complete makes of that run's work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum IfFailed {
    #[default]
    Ask,
    /// It skips what was done.
    Continue,
    /// It does everything.
    NewJob,
}

impl IfFailed {
    fn is_ask(&self) -> bool {
        *self == Self::Ask
    }

    fn in_words(self) -> Option<&'static str> {
        match self {
            Self::Ask => None,
            Self::Continue => {
                Some("After a run that did not complete, the next one skips what that run did.")
            }
            Self::NewJob => {
                Some("After a run that did not complete, the next one is a new job and does everything.")
            }
        }
    }
}

/// What becomes of times that passed while nothing was running.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum IfMissed {
    Skip,
    /// One run, for the last of them.
    RunOnce,
    #[default]
    Ask,
}

impl Recurrence {
    /// The inputs of the run at `due`, as a person would type them.
    pub fn typed_inputs(&self, due: Timestamp) -> BTreeMap<String, String> {
        self.inputs
            .iter()
            .map(|(name, rule)| (name.clone(), rule.text_on(self.timing.date_of(due))))
            .collect()
    }

    /// What a standing approval of it names. A range stands at its top, where most is at stake.
    pub fn standing_terms(&self, schedule: &ScheduleId) -> StandingTerms {
        let mut inputs = self.inputs.clone();
        for rule in inputs.values_mut() {
            if let InputRule::Range { value, max, .. } = rule {
                value.clone_from(max);
            }
        }
        StandingTerms {
            schedule: schedule.into(),
            timing: self.timing.clone(),
            inputs,
            if_failed: self.if_failed,
        }
    }
}

/// One time of one schedule.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub schedule: ScheduleId,
    pub due: Timestamp,
}

/// The part of a signature that lets one schedule start runs, and nothing else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StandingTerms {
    pub schedule: ScheduleId,
    pub timing: Timing,
    pub inputs: BTreeMap<String, InputRule>,
    #[serde(default, skip_serializing_if = "IfFailed::is_ask")]
    pub if_failed: IfFailed,
}

impl StandingTerms {
    /// The signed inputs, with dates worked out for `due`, and the `typed` values that lie within their ranges.
    pub fn inputs_at(&self, signed: &Args, due: Timestamp, typed: &BTreeMap<String, String>) -> Option<Args> {
        let mut inputs = signed.clone();
        for (name, rule) in &self.inputs {
            let value = match rule {
                InputRule::Value { .. } => continue,
                InputRule::Relative { date } => date.text_on(self.timing.date_of(due)).into(),
                InputRule::Range { min, max, .. } => {
                    let text = typed.get(name).filter(|text| inputs::is_within(text, min, max))?;
                    InputType::Number.read(text).ok()?
                }
            };
            inputs.insert(name.clone(), value);
        }
        Some(inputs)
    }

    /// Whether this is one of the signed times, with the inputs that were signed for it.
    pub fn allows(&self, signed: &Args, inputs: &Args, slot: &Slot) -> bool {
        let typed = inputs.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        slot.schedule == self.schedule
            && self.timing.includes(slot.due)
            && self.inputs_at(signed, slot.due, &typed).as_ref() == Some(inputs)
    }

    /// As sentences, for someone who is asked to sign it.
    pub fn in_words(&self) -> Vec<String> {
        let varying = self.inputs.iter().filter_map(|(name, rule)| match rule {
            InputRule::Value { .. } => None,
            InputRule::Range { min, max, .. } => {
                Some(format!("The input “{name}” may be anything from {min} to {max}."))
            }
            InputRule::Relative { date } => {
                Some(format!("The input “{name}” is {}, each time.", date.in_words()))
            }
        });
        let timing = format!("{} ({}).", self.timing.in_words(), self.timing.zone);
        std::iter::once(timing).chain(varying).chain(self.if_failed.in_words().map(String::from)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn standing_terms_allow_only_their_own_times_and_inputs() {
        let range = InputRule::Range { value: "5".into(), min: "1".into(), max: "10".into() };
        let inputs =
            [("n".into(), range), ("month".into(), InputRule::Relative { date: RelativeDate::LastMonth })];
        let timing = Timing::new("0 9 1 * *", "UTC").unwrap();
        let terms =
            Recurrence { timing, inputs: inputs.into(), ..Default::default() }.standing_terms(&"ours".into());
        let args = |n, month, to| json!({"n": n, "month": month, "to": to}).as_object().unwrap().clone();
        let allows = |inputs, schedule: &str, due: &str| {
            let slot = Slot { schedule: schedule.into(), due: due.parse().unwrap() };
            terms.allows(&args(10, "2023-01", "Sales"), &inputs, &slot)
        };
        assert!(allows(args(1, "2023-12", "Sales"), "ours", "2024-01-01T09:00Z"));
        assert!(!allows(args(11, "2023-12", "Sales"), "ours", "2024-01-01T09:00Z"));
        assert!(!allows(args(1, "2023-01", "Sales"), "ours", "2024-01-01T09:00Z"));
        assert!(!allows(args(1, "2023-12", "Legal"), "ours", "2024-01-01T09:00Z"));
        assert!(!allows(args(1, "2023-12", "Sales"), "other", "2024-01-01T09:00Z"));
        assert!(!allows(args(1, "2023-12", "Sales"), "ours", "2024-01-01T09:01Z"));
    }
}
