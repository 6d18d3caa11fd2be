use super::*;

/// Their clocks are 26 hours apart, so they never have the same day.
const EAST: &str = "Etc/GMT-14";
const WEST: &str = "Etc/GMT+12";

const STAMP: &str = "{{ today }} {{ now }}";

fn call_in(desk: &Desk, zone: &str, args: &[&str], exit: i32) -> Value {
    Ended::of(desk.command(args).arg("--json").env("TZ", zone).output().unwrap()).expect(exit)
}

#[track_caller]
fn assert_stamped(line: &str, offset: &str) {
    let (today, now) = line.split_once(' ').unwrap();
    assert!(now.starts_with(&format!("{today}T")) && now.ends_with(offset) && now.len() == 25, "{line}");
}

#[test]
fn days_and_months_are_counted_and_a_blank_date_has_not_happened() {
    assert_filled(
        "id,due,reminded\na,30.11.2026,\nb,31.01.2026,soon\n",
        json!([{ "day": "2026-12-25" }, { "day": "2026-12-28" }]),
        &[
            (
                "{{ days_between('2026-11-16', ROWS[0].due) }} {{ days_between(ROWS[0].due, '2026-11-29 23:59') }}",
                Ok("14 -1"),
            ),
            (
                "{{ ROWS[0].due | add_days(14) }} {{ '2024-03-01' | add_days(-1) }}",
                Ok("2026-12-14 2024-02-29"),
            ),
            ("{{ '2026-11-30T23:30:00-05:00' | add_days(1) }}", Ok("2026-12-01T23:30:00-05:00")),
            (
                "{{ ROWS[1].due | add_months(1) }} {{ ROWS[1].due | add_months(-2) }}",
                Ok("2026-02-28 2025-11-30"),
            ),
            (
                "{{ ROWS[1].due | start_of_month }} {{ '2024-02-03 10:00' | end_of_month }}",
                Ok("2026-01-01 2024-02-29"),
            ),
            (
                "{{ '2026-11-27' | add_working_days(1) }} {{ ROWS[0].due | add_working_days(-6) }}",
                Ok("2026-11-30 2026-11-20"),
            ),
            (
                "{{ '2026-12-24' | add_working_days(1, ['2026-12-25']) }} {{ '2026-12-24' | add_working_days(1, IT) }}",
                Ok("2026-12-28 2026-12-29"),
            ),
            (
                "{% for n in [-7, -6, 0, 1] %}{{ today | add_days(n) is in_last_days(6) }} {% endfor %}",
                Ok("false true true false "),
            ),
            ("{{ now is in_next_days(0) }} {{ days_between(today, now) }}", Ok("true 0")),
            (
                "{{ ROWS[0].reminded is not in_last_days(6) }} {{ ROWS[0].reminded < today }}",
                Ok("true false"),
            ),
            ("[{{ ROWS[0].reminded | add_days(1) }}{{ days_between(ROWS[0].reminded, today) }}]", Ok("[]")),
            (
                "{{ ROWS[1].reminded is not in_last_days(6) }}",
                Err("“soon” (reminded in row 2) is text, not a date"),
            ),
            ("{{ '01/02/2026' | add_days(1) }}", Err("could mean")),
            ("{{ today | add_days(1.5) }}", Err("1.5 is not a whole number")),
            ("{{ '9999-12-31' | add_days(1) }}", Err("would leave the calendar")),
        ],
    );
}

#[test]
fn a_letter_writes_dates_and_amounts_as_its_reader_does() {
    assert_filled(
        "amount\n1200.5\n",
        json!({ "blank": "", "pounds": "£10.00" }),
        &[
            (
                "{{ '2026-03-03' | as_date }}; {{ '2026-11-03' | as_date('12/31/2026') }}",
                Ok("3 March 2026; 11/03/2026"),
            ),
            (
                "{{ '2026-03-03' | as_date('31. Dezember 2026') }}; {{ '2026-08-01' | as_date('31 décembre 2026') }}",
                Ok("3. März 2026; 1 août 2026"),
            ),
            (
                "{{ ROWS[0].amount | as_money('GBP') }}; {{ ROWS[0].amount | as_money('EUR', '1.234,56') }}",
                Ok("£1,200.50; 1.200,50 €"),
            ),
            (
                "{{ -1234567.005 | as_money('USD') }}; {{ 999.6 | as_money('JPY') }}; {{ -0.001 | as_money('GBP') }}",
                Ok("-$1,234,567.01; ¥1,000; £0.00"),
            ),
            (
                "{{ 1200.5 | as_money('CHF', \"1'234.56\") }}; {{ IT.pounds | as_money('GBP') }}",
                Ok("CHF 1'200.50; £10.00"),
            ),
            ("[{{ IT.blank | as_money('GBP') }}{{ IT.blank | as_date }}]", Ok("[]")),
            ("{{ IT.pounds | as_money('EUR') }}", Err("has a currency in it")),
            ("{{ 5 | as_money(IT.blank) }}", Err("not a currency’s code")),
        ],
    );
}

#[test]
fn a_check_knows_the_kinds_of_dates_and_an_approval_words_them() {
    let desk = Desk::bare();
    for (template, says) in [
        ("{{ today - 14 }}", "today is a date, not a number"),
        ("{{ today | add_days(1) > 5 }}", "cannot be compared"),
        ("{{ days_between(today, now) | end_of_month }}", "is a number, not a date"),
        ("{{ today | as_date('long') }}", "none of the styles"),
    ] {
        let checked = desk.check(&[step("data.value", json!({ "value": template }))]);
        assert_says(&checked["problems"][0]["message"], says);
    }
    desk.check(&[log("{{ days_between(today | add_working_days(3), now) | default(0) }}")]);
    let words = "(the days from (today, plus 3 working days) to now), or 0 if it has no value";
    let shown = desk.text(&["plan", "check", "plan.md"]);
    assert!(shown.contains(words), "{shown}");
}

#[test]
fn a_run_sees_the_time_of_the_outcome_that_was_signed_wherever_it_starts() {
    let desk = Desk::new();
    let stamp = named("stamp", "data.value", json!({ "value": STAMP }));
    let plan = desk.import(&plan(&[stamp, log("{{ steps.stamp.output.value }}"), log("again {{ now }}")]));
    call_in(&desk, EAST, &["approve", &plan, "--version", "1", "--bind-rehearsal"], 0);
    call_in(&desk, WEST, &["run", &plan], 0);
    let lines = desk.logged();
    assert_stamped(&lines[0], "+14:00");
    assert_eq!(lines[1], format!("again {}", &lines[0][11..]));
}

#[test]
fn a_run_keeps_its_time_when_it_is_resumed_or_retried_and_the_next_has_its_own() {
    let desk = Desk::new();
    let steps = [log(STAMP), log(STAMP) + "\napproval: true", FAILING.into(), log(STAMP)];
    let plan = desk.approved(&plan(&steps));
    let run = id(&call_in(&desk, EAST, &["run", &plan], 4), "run");
    call_in(&desk, WEST, &["approve", "--run", &run], 0);
    call_in(&desk, WEST, &["resume", &run], 1);
    desk.write("missing.txt", "");
    let retry = id(&call_in(&desk, WEST, &["retry", &run], 4), "run");
    call_in(&desk, WEST, &["approve", "--run", &retry], 0);
    call_in(&desk, WEST, &["resume", &retry], 0);
    let first = desk.logged();
    assert_stamped(&first[0], "+14:00");
    assert_eq!(first, [&*first[0]; 3]);

    desk.approve(&plan, &[]);
    call_in(&desk, WEST, &["run", &plan], 4);
    assert_stamped(&desk.logged()[3], "-12:00");
}
