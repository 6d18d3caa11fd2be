//! Daylight saving, missed times and overlaps, on an injected clock.

use super::clock::{Clocked, daily, every};
use crate::support::{Desk, log, plan};
use countersign_core::api;
use countersign_model::schedule::{IfMissed, Timing};
use jiff::{Timestamp, ToSpan};
use std::sync::Barrier;
use std::thread;

/// A zone, a time that its clocks skip or repeat, and when that comes on that day and the next, in UTC.
const CHANGES: [(&str, &str, [&str; 2]); 10] = [
    ("Europe/Berlin", "02:30", ["2024-03-31T01:00Z", "2024-04-01T00:30Z"]),
    ("Europe/Berlin", "02:30", ["2024-10-27T00:30Z", "2024-10-28T01:30Z"]),
    ("America/New_York", "02:30", ["2024-03-10T07:00Z", "2024-03-11T06:30Z"]),
    ("America/New_York", "01:30", ["2024-11-03T05:30Z", "2024-11-04T06:30Z"]),
    // These clocks move by half an hour.
    ("Australia/Lord_Howe", "02:15", ["2024-10-05T15:30Z", "2024-10-06T15:15Z"]),
    ("Australia/Lord_Howe", "01:45", ["2024-04-06T14:45Z", "2024-04-07T15:15Z"]),
    // These move at midnight.
    ("America/Santiago", "00:00", ["2024-09-08T04:00Z", "2024-09-09T03:00Z"]),
    ("America/Santiago", "23:30", ["2024-04-07T02:30Z", "2024-04-08T03:30Z"]),
    ("America/Nuuk", "23:30", ["2024-03-31T01:00Z", "2024-04-01T00:30Z"]),
    // These never move.
    ("Asia/Kolkata", "02:30", ["2024-03-30T21:00Z", "2024-03-31T21:00Z"]),
];

#[test]
fn a_time_that_the_clocks_skip_or_repeat_fires_exactly_once() {
    let desk = Clocked::new();
    let plan = desk.logging("ran");
    for (zone, time, expected) in CHANGES {
        let expected = expected.map(|time| time.parse::<Timestamp>().unwrap());
        let recurrence = every(&format!("every day at {time}"), zone, IfMissed::Skip);
        let schedule = desk.signed(&(expected[0] - 2.hours()).to_string(), &plan, &recurrence);
        let around = |time: Timestamp| (-5..=5).map(move |quarter| time + (quarter * 15).minutes());
        let ticks = expected.into_iter().flat_map(around);
        let fired: Vec<_> = ticks.filter(|now| desk.tick(&now.to_string()) > 0).collect();
        assert_eq!(
            (fired, desk.fates(&schedule)),
            (expected.into(), "started started".into()),
            "{zone} {time}"
        );
        desk.at(&expected[1].to_string()).remove(&schedule).unwrap();
    }
    assert_eq!(desk.cli.logged().len(), 2 * CHANGES.len());
    desk.cli.ok(&["verify"]);
}

#[test]
fn times_within_the_changing_hour_come_once_each_wherever_the_search_begins() {
    let timing = Timing::new("*/30 1-3 * * *", "Europe/Berlin").unwrap();
    for (day, expected) in
        [("2024-03-31", "00:00 00:30 01:00 01:30"), ("2024-10-27", "23:00 23:30 00:00 00:30 02:00 02:30")]
    {
        let start = format!("{day}T00:00Z").parse::<Timestamp>().unwrap() - 2.hours();
        let after =
            |from| timing.times_after(from).take_while(|time| *time < start + 12.hours()).collect::<Vec<_>>();
        let all = after(start);
        assert_eq!(
            all.iter().map(|time| time.strftime("%R").to_string()).collect::<Vec<_>>().join(" "),
            expected
        );
        for from in (0..360).map(|minute| start + minute.minutes() + 1.millisecond()) {
            assert_eq!(
                after(from),
                all.iter().copied().filter(|time| *time > from).collect::<Vec<_>>(),
                "{from}"
            );
        }
        assert!(all.iter().all(|time| timing.includes(*time)));
    }
}

#[test]
fn missed_times_follow_the_choice_and_are_recorded() {
    let desk = Clocked::new();
    // Each gap spans a change of the clocks, and holds three mornings.
    for (zone, added, back) in [
        ("Europe/London", "2024-03-29T12:00Z", "2024-04-01T12:00Z"),
        ("America/Los_Angeles", "2024-11-01T20:00Z", "2024-11-04T20:00Z"),
        ("Pacific/Auckland", "2024-04-05T00:00Z", "2024-04-08T00:00Z"),
    ] {
        let add = |if_missed| {
            let plan = desk.logging(&format!("{zone} {if_missed:?}"));
            desk.signed(added, &plan, &every("every day at 09:00", zone, if_missed))
        };
        let all = [IfMissed::Skip, IfMissed::RunOnce, IfMissed::Ask].map(add);
        assert_eq!((desk.tick(back), desk.tick(back)), (1, 0));
        assert_eq!(
            all.each_ref().map(|it| desk.fates(it)),
            ["missed×3", "missed×2 started", "missed×2 asked"]
        );
        assert!(desk.news(back, &all[2]).ends_with("2024, 09:00 was missed."));

        desk.at(back).answer(&all[2], true).unwrap().unwrap().drive(drop).unwrap();
        assert_eq!(desk.at(back).answer(&all[2], true).err().unwrap().code, "not_asked");
        assert!(desk.cli.logged().ends_with(&[format!("{zone} RunOnce"), format!("{zone} Ask")]));
        all.iter().for_each(|schedule| desk.at(back).remove(schedule).unwrap());
    }
}

#[test]
fn a_question_lapses_a_pause_makes_nothing_up_and_a_clock_set_back_repeats_nothing() {
    let desk = Clocked::new();
    let schedule = desk.signed("2024-01-01T00:00Z", &desk.logging("ran"), &daily(IfMissed::Ask));
    assert_eq!(desk.tick("2024-01-01T09:06Z"), 0);
    assert_eq!(desk.tick("2024-01-02T09:04Z"), 1);
    assert_eq!(desk.tick("2024-01-01T09:00Z") + desk.tick("2024-01-02T09:00Z"), 0);
    desk.tick("2024-01-03T12:00Z");
    assert!(desk.at("2024-01-03T12:00Z").answer(&schedule, false).unwrap().is_none());
    desk.at("2024-01-04T00:00Z").set_paused(&schedule, true).unwrap();
    assert_eq!(desk.tick("2024-01-04T09:00Z"), 0);
    desk.at("2024-01-06T09:01Z").set_paused(&schedule, false).unwrap();
    assert_eq!((desk.tick("2024-01-06T09:02Z"), desk.tick("2024-01-07T09:00Z")), (0, 1));
    assert_eq!(desk.fates(&schedule), "unanswered started declined started");
}

#[test]
fn runs_do_not_overlap() {
    let desk = Clocked::new();
    let plan = desk.cli.import(&plan(&[log("ran"), String::new()]));
    let schedule = desk.signed("2024-01-01T00:00Z", &plan, &daily(IfMissed::RunOnce));
    assert_eq!((desk.tick("2024-01-01T09:00Z"), desk.tick("2024-01-02T09:00Z")), (1, 0));
    desk.cli.ok(&["settle", &desk.cli.latest_run(), "2", "--as", "done"]);
    assert_eq!(desk.tick("2024-01-03T09:00Z"), 1);
    assert_eq!((desk.fates(&schedule).as_str(), desk.cli.logged().len()), ("started overlapped started", 2));
}

#[test]
fn a_time_that_several_see_at_once_fires_once() {
    let desk = Clocked::new();
    let schedule = desk.signed("2024-01-01T00:00Z", &desk.logging("ran"), &daily(IfMissed::Skip));
    let (home, together) = (Desk::home(&desk.cli), Barrier::new(4));
    let keep = || {
        let own = api::Desk::open(&home).unwrap();
        for day in 1..=5 {
            together.wait();
            let runs = own.schedules().at(format!("2024-01-0{day}T09:00Z").parse().unwrap()).tick().unwrap();
            runs.into_iter().for_each(|run| drop(run.drive(drop)));
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(keep))));
    assert_eq!((desk.fates(&schedule), desk.cli.logged().len()), (["started"; 5].join(" "), 5));
}

#[test]
fn a_day_that_a_month_lacks_comes_on_its_last_day() {
    for (when, expected) in [
        ("every month on day 31 at 09:00", "01-31 02-28 03-31 04-30 05-31"),
        ("every month on day 30 at 09:00", "01-30 02-28 03-30 04-30 05-30"),
        ("every month on day 29 at 09:00", "01-29 02-28 03-29 04-29 05-29"),
        ("every month on day 28 at 09:00", "01-28 02-28 03-28 04-28 05-28"),
        ("0 9 15,30 * *", "01-15 01-30 02-15 02-28 03-15"),
        ("0 9 28,30,31 * *", "01-28 01-30 01-31 02-28 03-28"),
        ("0 9 31 3,6,9,12 *", "03-31 06-30 09-30 12-31 03-31"),
        ("0 9 29 2 *", "02-28 02-29 02-28 02-28 02-28"),
        ("0 9 31W * *", "01-29 02-26 03-31 04-30 05-31"),
        ("0 9 */30 * *", "01-01 01-31 02-01 03-01 03-31"),
    ] {
        let timing = Timing::read(when, "Europe/Berlin").unwrap();
        let times: Vec<_> = timing.times_after("2027-01-01T00:00Z".parse().unwrap()).take(5).collect();
        let days: Vec<_> = times.iter().map(|time| time.strftime("%m-%d").to_string()).collect();
        assert_eq!(days.join(" "), expected, "{when}");
        assert!(times.iter().all(|time| timing.includes(*time)), "{when}");
    }
}

#[test]
fn day_31_is_stored_as_ever_says_what_it_does_and_runs_once_in_every_month() {
    let desk = Clocked::new();
    let recurrence = every("every month on day 31 at 09:00", "UTC", IfMissed::Skip);
    let words = recurrence.timing.in_words();
    assert_eq!(words, "Every month on day 31 at 09:00, or on the last day of a shorter month");
    assert_eq!(Timing::read(&words, "UTC").unwrap().cron, "0 9 31 * *");
    let schedule = desk.signed("2024-02-01T00:00Z", &desk.logging("ran"), &recurrence);
    let days = ["02-28", "02-29", "03-01", "03-30", "03-31", "04-30", "05-01"];
    assert_eq!(days.map(|day| desk.tick(&format!("2024-{day}T09:00Z"))), [0, 1, 0, 0, 1, 1, 0]);
    assert_eq!(desk.fates(&schedule), "started started started");
}
