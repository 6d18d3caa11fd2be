//! The usual schedules in plain words, and back.

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
pub(super) const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;
const WEEK: u32 = 7 * DAY;

/// One time of the day, on some days.
pub(super) struct AtTime {
    pub days: Days,
    pub hour: u8,
    pub minute: u8,
}

pub(super) enum Days {
    All,
    /// Monday to Friday.
    Working,
    /// With Sunday as 0.
    OfWeek(Vec<u8>),
    /// None is the last.
    OfMonth(Option<u8>),
}

impl AtTime {
    pub(super) fn of_cron(cron: &str) -> Option<Self> {
        let [minute, hour, day, "*", weekdays] = *cron.split(' ').collect::<Vec<_>>() else { return None };
        let weekday = |number: &str| Some(number.parse::<u8>().ok()? % 7);
        let days = match (day, weekdays) {
            ("*", "*") => Days::All,
            ("*", "1-5") => Days::Working,
            ("L", "*") => Days::OfMonth(None),
            (day, "*") => Days::OfMonth(Some(day.parse().ok()?)),
            ("*", numbers) => Days::OfWeek(numbers.split(',').map(weekday).collect::<Option<_>>()?),
            _ => return None,
        };
        Some(Self { days, hour: hour.parse().ok()?, minute: minute.parse().ok()? })
    }

    pub(super) fn cron(&self) -> String {
        let days = match &self.days {
            Days::All => "* * *".into(),
            Days::Working => "* * 1-5".into(),
            Days::OfMonth(None) => "L * *".into(),
            Days::OfMonth(Some(day)) => format!("{day} * *"),
            Days::OfWeek(days) => format!("* * {}", Vec::from_iter(days.iter().map(u8::to_string)).join(",")),
        };
        format!("{} {} {days}", self.minute, self.hour)
    }
}

pub(super) fn interval(minutes: u32) -> Option<String> {
    Some(match minutes {
        1 => "* * * * *".into(),
        HOUR => "0 * * * *".into(),
        DAY => "0 0 * * *".into(),
        WEEK => "0 0 * * 1".into(),
        _ if HOUR.is_multiple_of(minutes) => format!("*/{minutes} * * * *"),
        _ if DAY.is_multiple_of(minutes) && minutes.is_multiple_of(HOUR) => {
            format!("0 */{} * * *", minutes / HOUR)
        }
        _ => return None,
    })
}

pub(super) fn to_cron(text: &str) -> Option<String> {
    let text = text.to_lowercase().replace(',', " ");
    let words: Vec<&str> =
        text.split_whitespace().filter(|word| !["and", "the", "on"].contains(word)).collect();
    let (days, time) = match words.strip_prefix(&["every"])? {
        ["minute"] => return interval(1),
        ["hour"] => return interval(HOUR),
        [count, "minutes"] => return interval(count.parse().ok()?),
        [count, "hours"] => return interval(count.parse::<u32>().ok()?.checked_mul(HOUR)?),
        [days @ .., "at", time] => (days, time),
        _ => return None,
    };
    let (hour, minute) = time.split_once(':')?;
    let days = match days {
        ["day"] => Days::All,
        ["weekday"] => Days::Working,
        ["month", "last", "day"] => Days::OfMonth(None),
        ["month", "day", day] => Days::OfMonth(Some(day.parse().ok()?)),
        [] => return None,
        names => {
            let number =
                |name: &&str| Some((0..).zip(DAYS).find(|(_, day)| day.eq_ignore_ascii_case(name))?.0);
            Days::OfWeek(names.iter().map(number).collect::<Option<_>>()?)
        }
    };
    Some(AtTime { days, hour: hour.parse().ok()?, minute: minute.parse().ok()? }.cron())
}

pub(super) fn of_cron(cron: &str) -> Option<String> {
    if let Some(minutes) = (1..DAY).find(|minutes| interval(*minutes).is_some_and(|it| it == cron)) {
        return Some(match minutes {
            1 => "Every minute".into(),
            2..HOUR => format!("Every {minutes} minutes"),
            HOUR => "Every hour".into(),
            _ => format!("Every {} hours", minutes / HOUR),
        });
    }
    let AtTime { days, hour, minute } = AtTime::of_cron(cron)?;
    let days = match days {
        Days::All => "day".into(),
        Days::Working => "weekday".into(),
        Days::OfMonth(None) => "month on the last day".into(),
        Days::OfMonth(Some(day)) => format!("month on day {day}"),
        Days::OfWeek(days) => {
            match Vec::from_iter(days.iter().map(|day| DAYS[usize::from(*day)])).split_last()? {
                (only, []) => only.to_string(),
                (last, others) => format!("{} and {last}", others.join(", ")),
            }
        }
    };
    Some(format!("Every {days} at {hour:02}:{minute:02}"))
}
