//! Finding a wish to repeat the work in a sentence.

use crate::features::schedules::local_zone;
use countersign_model::schedule::Timing;
use jiff::tz::TimeZone;

const USUAL_TIME: (u8, u8) = (9, 0);
/// As in "Monday, Tuesday, Wednesday, Thursday, Friday and Saturday".
const LONGEST_PERIOD: usize = 7;

/// "… every weekday at 8:30 …", in the zone that the text names, or else in this computer's.
pub(super) fn in_text(text: &str) -> Option<Timing> {
    within(text, &zone_in(text).unwrap_or_else(local_zone))
}

/// Other times than the proposed ones, in a sentence or as a cron line.
pub(super) fn instead_of(proposed: Option<&Timing>, text: &str) -> Option<Timing> {
    let zone = zone_in(text).or(proposed.map(|it| it.zone.clone())).unwrap_or_else(local_zone);
    within(text, &zone).or_else(|| Timing::read(&text.trim_matches('`').replace(&zone, ""), &zone).ok())
}

fn zone_in(text: &str) -> Option<String> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let mut zones =
        words.filter(|word| *word == "UTC" || word.contains('/')).filter_map(|it| TimeZone::get(it).ok());
    zones.find_map(|zone| Some(zone.iana_name()?.into()))
}

/// Tries the words after each "every" as a period, the most words first.
fn within(text: &str, zone: &str) -> Option<Timing> {
    let text = text.to_lowercase();
    let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let words: Vec<&str> = words.collect();
    let after = |marks: &'static [&str]| {
        (1..words.len()).filter(|at| marks.contains(&words[at - 1])).map(|at| &words[at..])
    };
    let (hour, minute) = after(&["at"]).find_map(time_in).unwrap_or(USUAL_TIME);
    let read = |period: &[&str]| {
        let period = match period {
            ["morning"] => "day".into(),
            ["week"] => "monday".into(),
            ["week", "on", days @ ..] => days.join(" "),
            ["month"] => "month on day 1".into(),
            _ => period.join(" "),
        };
        let at_a_time = Timing::read(&format!("every {period} at {hour}:{minute:02}"), zone);
        at_a_time.or_else(|_| Timing::read(&format!("every {period}"), zone)).ok()
    };
    after(&["every", "each"])
        .find_map(|rest| (1..=rest.len().min(LONGEST_PERIOD)).rev().find_map(|count| read(&rest[..count])))
}

/// "9", "09:30", "5pm" or "5 pm".
fn time_in(words: &[&str]) -> Option<(u8, u8)> {
    let digits = words[0].trim_end_matches(['a', 'p', 'm']);
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "0"));
    let (hour, minute): (u8, u8) = (hour.parse().ok()?, minute.parse().ok()?);
    let is = |half: &str| words[0].ends_with(half) || words.get(1) == Some(&half);
    let hour = if is("pm") {
        hour % 12 + 12
    } else if is("am") {
        hour % 12
    } else {
        hour
    };
    (hour < 24 && minute < 60).then_some((hour, minute))
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_times_in_a_sentence() {
        for (text, cron) in [
            ("Send the report every weekday at 08:30.", Some("30 8 * * 1-5")),
            ("Look at each file, every Monday and Thursday at 5 pm", Some("0 17 * * 1,4")),
            ("each week on Friday", Some("0 9 * * 5")),
            ("Every month at 12am", Some("0 0 1 * *")),
            ("Refund every customer at once", None),
        ] {
            assert_eq!(super::in_text(text).map(|timing| timing.cron).as_deref(), cron, "{text}");
        }
        assert_eq!(super::zone_in("at 9 (Europe/Berlin), in/out").as_deref(), Some("Europe/Berlin"));
    }
}
