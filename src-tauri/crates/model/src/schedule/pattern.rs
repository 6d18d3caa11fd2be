//! A timing as the fields of the window's picker, and back.

use super::Timing;
use super::words::{self, AtTime, Days, HOUR};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Repeats {
    Weekday,
    Day,
    Week,
    Month,
    Hour,
    Once,
    Cron,
}

/// Each field keeps its value while another kind of repeat is chosen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct TimingPattern {
    pub repeat: Repeats,
    /// As it was typed.
    pub time: String,
    /// With Sunday as 0.
    pub weekdays: Vec<u8>,
    /// Of the month. None is its last.
    pub day: Option<u8>,
    pub date: String,
    pub cron: String,
}

/// The timing that a pattern gives.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct PatternTiming {
    /// While a field is wanting it has no times, so that it cannot be saved.
    pub timing: Timing,
    pub wanting: Option<Wanting>,
}

/// The field that is empty or cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Wanting {
    Time,
    Weekdays,
    Date,
}

impl TimingPattern {
    pub fn of(Timing { cron, once, .. }: &Timing) -> Self {
        let (time, date, cron) = ("09:00".into(), String::new(), cron.clone());
        let usual = Self { repeat: Repeats::Cron, time, weekdays: vec![1], day: Some(1), date, cron };
        if let Some(once) = once {
            let part = |range: std::ops::Range<usize>| once.get(range).unwrap_or_default().to_owned();
            return Self { repeat: Repeats::Once, date: part(0..10), time: part(11..16), ..usual };
        } else if words::interval(HOUR).as_ref() == Some(&usual.cron) {
            return Self { repeat: Repeats::Hour, ..usual };
        }
        let Some(AtTime { days, hour, minute }) = AtTime::of_cron(&usual.cron) else { return usual };
        let timed = Self { time: format!("{hour:02}:{minute:02}"), ..usual };
        match days {
            Days::All => Self { repeat: Repeats::Day, ..timed },
            Days::Working => Self { repeat: Repeats::Weekday, ..timed },
            Days::OfWeek(weekdays) => Self { repeat: Repeats::Week, weekdays, ..timed },
            Days::OfMonth(day) => Self { repeat: Repeats::Month, day, ..timed },
        }
    }

    pub fn timing(&self, zone: String) -> PatternTiming {
        let read = self.read();
        let wanting = read.as_ref().err().copied();
        let (cron, once) = read.unwrap_or_default();
        PatternTiming { timing: Timing { cron, zone, once }, wanting }
    }

    /// The cron line, or else the single time.
    fn read(&self) -> Result<(String, Option<String>), Wanting> {
        let time = read_time(&self.time).ok_or(Wanting::Time);
        let at_time = |days| time.map(|(hour, minute)| (AtTime { days, hour, minute }.cron(), None));
        match self.repeat {
            Repeats::Cron => Ok((self.cron.clone(), None)),
            Repeats::Hour => Ok((words::interval(HOUR).unwrap_or_default(), None)),
            Repeats::Day => at_time(Days::All),
            Repeats::Weekday => at_time(Days::Working),
            Repeats::Week if self.weekdays.is_empty() => time.and(Err(Wanting::Weekdays)),
            Repeats::Week => at_time(Days::OfWeek(self.weekdays.clone())),
            Repeats::Month => at_time(Days::OfMonth(self.day)),
            Repeats::Once => match (time?, self.date.trim()) {
                (_, "") => Err(Wanting::Date),
                ((hour, minute), date) => Ok((String::new(), Some(format!("{date} {hour:02}:{minute:02}")))),
            },
        }
    }
}

/// The hour and the minute of "9", "09:30", "9.30" or "5:30 pm".
fn read_time(typed: &str) -> Option<(u8, u8)> {
    let typed = typed.trim().to_lowercase();
    let half =
        [("am", 0), ("pm", 12)].into_iter().find_map(|(half, from)| Some((typed.strip_suffix(half)?, from)));
    let clock = half.map_or(&*typed, |(clock, _)| clock.trim_end());
    let (hour, minute) = clock.split_once([':', '.']).unwrap_or((clock, "00"));
    let is_digits = hour.len() <= 2 && minute.len() == 2 && !clock.contains('+');
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    let fits = is_digits && minute <= 59 && hour <= if half.is_some() { 12 } else { 23 };
    fits.then(|| (half.map_or(hour, |(_, from)| hour % 12 + from), minute))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picker_opens_a_schedule_as_it_was_saved() {
        for (cron, repeat) in [
            ("0 9 * * 1-5", Repeats::Weekday),
            ("5 0 * * *", Repeats::Day),
            ("30 17 * * 1,5", Repeats::Week),
            ("0 8 L * *", Repeats::Month),
            ("0 * * * *", Repeats::Hour),
            ("0 9 1 * 1", Repeats::Cron),
        ] {
            let timing = Timing { cron: cron.into(), zone: "UTC".into(), once: None };
            let pattern = TimingPattern::of(&timing);
            assert_eq!((pattern.repeat, pattern.timing("UTC".into()).timing), (repeat, timing));
        }
    }

    #[test]
    fn a_time_is_read_as_people_type_it() {
        let read = ["9", " 09:30", "9.30", "5:30 PM", "12am"].map(read_time);
        assert_eq!(read, [(9, 0), (9, 30), (9, 30), (17, 30), (0, 0)].map(Some));
        assert_eq!(["24:00", "13pm", "9:5", ""].map(read_time), [None; 4]);
    }
}
