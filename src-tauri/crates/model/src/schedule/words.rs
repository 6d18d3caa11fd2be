//! The usual schedules in plain words, and back.

const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;
const WEEK: u32 = 7 * DAY;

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
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    let days = match days {
        ["day"] => "* * *".into(),
        ["weekday"] => "* * 1-5".into(),
        ["month", "last", "day"] => "L * *".into(),
        ["month", "day", day] => format!("{} * *", day.parse::<u8>().ok()?),
        [] => return None,
        names => {
            let number = |name: &&str| DAYS.iter().position(|day| day.eq_ignore_ascii_case(name));
            let numbers: Option<Vec<_>> = names.iter().map(|name| Some(number(name)?.to_string())).collect();
            format!("* * {}", numbers?.join(","))
        }
    };
    Some(format!("{minute} {hour} {days}"))
}

pub(super) fn of_cron(cron: &str) -> Option<String> {
    let [minute, hour, day, "*", weekdays] = *cron.split(' ').collect::<Vec<_>>() else { return None };
    if let Some(minutes) = (1..DAY).find(|minutes| interval(*minutes).is_some_and(|it| it == cron)) {
        return Some(match minutes {
            1 => "Every minute".into(),
            2..HOUR => format!("Every {minutes} minutes"),
            HOUR => "Every hour".into(),
            _ => format!("Every {} hours", minutes / HOUR),
        });
    }
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    let days = match (day, weekdays) {
        ("*", "*") => "day".into(),
        ("*", "1-5") => "weekday".into(),
        ("L", "*") => "month on the last day".into(),
        (day, "*") => format!("month on day {}", day.parse::<u8>().ok()?),
        ("*", numbers) => {
            let name = |number: &str| Some(DAYS[number.parse::<usize>().ok()? % 7]);
            match numbers.split(',').map(name).collect::<Option<Vec<_>>>()?.split_last()? {
                (only, []) => only.to_string(),
                (last, others) => format!("{} and {last}", others.join(", ")),
            }
        }
        _ => return None,
    };
    Some(format!("Every {days} at {hour:02}:{minute:02}"))
}
