//! The times of a schedule.

use super::{month_end, words};
use crate::problem::Problem;
use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;

const LONGEST_CRON: usize = 200;
const CRON_HINT: &str =
    "Give minute, hour, day, month and weekday, such as “0 9 * * 1-5” for weekdays at 09:00.";

/// Times on the clocks of one time zone. One that [`Timing::checked`] refuses has no times.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct Timing {
    /// Five fields. It is empty for a single time.
    pub cron: String,
    /// An IANA name, such as `Europe/Berlin`.
    pub zone: String,
    /// The single time, such as `2026-11-30T09:00:00`.
    pub once: Option<String>,
}

impl Timing {
    pub fn new(cron: &str, zone: &str) -> Result<Self, Problem> {
        Self { cron: cron.into(), zone: zone.into(), once: None }.checked()
    }

    /// Every so many minutes, counted from midnight. They must divide an hour or a day evenly, or be a week.
    pub fn every(minutes: u32, zone: &str) -> Result<Self, Problem> {
        let cron = words::interval(minutes).ok_or_else(|| {
            let hint = "Choose a time that divides an hour or a day evenly, or a week.";
            Problem::error(format!("A schedule cannot repeat every {minutes} minutes."), hint)
        })?;
        Self::new(&cron, zone)
    }

    pub fn once(at: Timestamp, zone: &str) -> Result<Self, Problem> {
        let once = Some(find_zone(zone)?.to_datetime(at).to_string());
        Self { cron: String::new(), zone: zone.into(), once }.checked()
    }

    /// Reads "every weekday at 09:00", a cron line, or a single time such as "2026-11-30 09:00".
    pub fn read(text: &str, zone: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text.contains(':') && text.parse::<DateTime>().is_ok() {
            return Self { cron: String::new(), zone: zone.into(), once: Some(text.into()) }.checked();
        }
        if !text.starts_with(char::is_alphabetic) {
            return Self::new(text, zone);
        }
        let cron = words::to_cron(text.trim_end_matches(month_end::IN_WORDS)).ok_or_else(|| {
            let hint = "Write it like “every weekday at 09:00”, “every Monday and Friday at 17:30”, \
                        “every month on day 1 at 08:00” or “every 15 minutes”.";
            Problem::error(format!("“{text}” is not understood as a schedule."), hint)
        })?;
        Self::new(&cron, zone)
    }

    /// The same in its one spelling, or what is wrong with it.
    pub fn checked(&self) -> Result<Self, Problem> {
        let zone = find_zone(&self.zone)?.iana_name().unwrap_or("UTC").into();
        let Some(once) = &self.once else {
            let cron = self.cron.split_whitespace().collect::<Vec<_>>().join(" ");
            if parse(&cron)?.find_next_occurrence(&DateTime::constant(2000, 1, 1, 0, 0, 0, 0), true).is_err()
            {
                return Err(Problem::error(format!("“{cron}” never comes."), "Check the day and the month."));
            }
            return Ok(Self { cron, zone, once: None });
        };
        let time: DateTime = once.trim().parse().map_err(|_| {
            Problem::error(format!("“{once}” is not a date and a time."), "Write it like 2026-11-30 09:00.")
        })?;
        Ok(Self { cron: String::new(), zone, once: Some(time.strftime("%FT%T").to_string()) })
    }

    /// The times after `after`, in order. One that the clocks skip comes when they jump, and one that they repeat
    /// comes the first time. A day that a month lacks comes on that month's last day.
    pub fn times_after(&self, after: Timestamp) -> impl Iterator<Item = Timestamp> + use<> {
        let (zone, mut last) = (find_zone(&self.zone).ok(), after);
        let once = self.once.as_ref().and_then(|once| once.parse::<DateTime>().ok());
        let cron = parse_any_length(&month_end::widened(&self.cron))
            .ok()
            .zip(zone.as_ref())
            .filter(|_| self.once.is_none());
        let (as_written, late_day) = (parse(&self.cron).ok(), month_end::late_day(&self.cron));
        let is_meant = move |time: &DateTime| {
            late_day.is_none_or(|day| time.days_in_month() < day)
                || as_written.as_ref().is_some_and(|cron| cron.is_time_matching(time).unwrap_or(false))
        };
        let start = |zone: &TimeZone| zone.to_datetime(after).with().subsec_nanosecond(0).build().ok();
        let repeating = cron.and_then(|(cron, zone)| Some(cron.iter_after(start(zone)?)));
        let on_the_clock = once.into_iter().chain(repeating.into_iter().flatten().filter(is_meant));
        on_the_clock.map_while(move |time| moment(zone.as_ref()?, time)).filter(move |time| {
            let is_new = *time > last;
            last = last.max(*time);
            is_new
        })
    }

    pub fn includes(&self, time: Timestamp) -> bool {
        time.checked_sub(SignedDuration::from_secs(1))
            .is_ok_and(|it| self.times_after(it).next() == Some(time))
    }

    /// "Every weekday at 09:00".
    pub fn in_words(&self) -> String {
        match self.once.as_ref().and_then(|once| once.parse::<DateTime>().ok()) {
            Some(time) => time.strftime("Once, on %-d %B %Y at %H:%M").to_string(),
            None => words::of_cron(&self.cron)
                .or_else(|| Some(parse(&self.cron).ok()?.describe().trim_end_matches('.').into()))
                .map(|words| words + month_end::late_day(&self.cron).map_or("", |_| month_end::IN_WORDS))
                .unwrap_or_default(),
        }
    }

    /// "Mon 30 Nov 2026, 09:00", on the schedule's own clocks.
    pub fn show(&self, time: Timestamp) -> String {
        self.time_zone().to_datetime(time).strftime("%a %-d %b %Y, %H:%M").to_string()
    }

    pub fn date_of(&self, time: Timestamp) -> Date {
        self.time_zone().to_datetime(time).date()
    }

    /// The last moment of the day.
    pub fn end_of(&self, day: Date) -> Option<Timestamp> {
        let midnight = moment(&self.time_zone(), day.tomorrow().ok()?.into())?;
        midnight.checked_sub(SignedDuration::from_secs(1)).ok()
    }

    pub fn time_zone(&self) -> TimeZone {
        find_zone(&self.zone).unwrap_or(TimeZone::UTC)
    }
}

fn moment(zone: &TimeZone, time: DateTime) -> Option<Timestamp> {
    let found = zone.to_ambiguous_timestamp(time);
    let (is_skipped, earlier) =
        (matches!(found.offset(), AmbiguousOffset::Gap { .. }), found.earlier().ok()?);
    if is_skipped { Some(zone.following(earlier).next()?.timestamp()) } else { Some(earlier) }
}

fn find_zone(name: &str) -> Result<TimeZone, Problem> {
    TimeZone::get(&name.trim().replace(' ', "_")).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        Problem::error(format!("There is no time zone “{name}”."), "Name one such as Europe/Berlin or UTC.")
    })
}

fn parse(cron: &str) -> Result<Cron, Problem> {
    if cron.len() > LONGEST_CRON {
        return Err(Problem::error(format!("A cron line has at most {LONGEST_CRON} characters."), CRON_HINT));
    }
    parse_any_length(cron)
}

fn parse_any_length(cron: &str) -> Result<Cron, Problem> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build();
    parser.parse(cron).map_err(|cause| {
        let cause = cause.to_string();
        Problem::error(format!("“{cron}” is not a cron line: {}.", cause.trim_end_matches('.')), CRON_HINT)
    })
}
