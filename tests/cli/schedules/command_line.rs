//! `countersign schedule`.

use crate::support::{Desk, column, id, log, plan};
use serde_json::json;

#[test]
fn times_are_read_as_people_write_them() {
    let desk = Desk::bare();
    let times = |when, zone| desk.call(&["schedule", "times", "--when", when, "--zone", zone]);
    for (typed, words) in [
        (" Every Weekday at 9:00 ", "Every weekday at 09:00"),
        ("0  9 * * 1-5", "Every weekday at 09:00"),
        ("every monday, wednesday and friday at 17:30", "Every Monday, Wednesday and Friday at 17:30"),
        ("every month on the last day at 23:00", "Every month on the last day at 23:00"),
        ("every month on day 15 at 08:00", "Every month on day 15 at 08:00"),
        ("every 15 minutes", "Every 15 minutes"),
        ("every 6 hours", "Every 6 hours"),
    ] {
        let preview = times(typed, "america/new york").expect(0);
        assert_eq!((&preview["words"], preview["next"].as_array().unwrap().len()), (&json!(words), 5));
    }
    let once = times("2099-07-01 09:00", "Asia/Tokyo").expect(0);
    assert_eq!(once["next"], json!([{"at": "2099-07-01T00:00:00Z", "local": "Wed 1 Jul 2099, 09:00"}]));
    let long = "1,".repeat(200) + "1 * * * *";
    for bad in [
        "",
        "sometimes",
        "every 7 minutes",
        "every 0 hours",
        "61 * * * *",
        "* * * * * *",
        "0 9 30 2 *",
        "2020-01-01 09:00",
        &long,
    ] {
        assert_eq!(times(bad, "UTC").expect(2)["error"]["code"], "timing", "{bad}");
    }
    assert_eq!(times("0 9 * * *", "Mars/Olympus").expect(2)["error"]["code"], "timing");
}

#[test]
fn the_signature_names_the_schedule_its_end_its_runs_and_its_budget() {
    let desk = Desk::new();
    let inputs = "---\ninputs:\n  day: { type: date }\n  size: { type: number }\n---\n";
    let plan = desk.import(&format!("{inputs}{}", plan(&[log("{{ inputs.day }} {{ inputs.size }}")])));
    let add = ["schedule", "add", &plan, "--when", "every weekday at 09:00", "--zone", "Europe/Berlin"];
    let sized = [&add[..], &["--input", "size=5", "--range", "size=1..10"]].concat();
    desk.fails(&sized, 2, "inputs");
    desk.fails(&[&sized[..], &["--relative", "day=last month"]].concat(), 2, "inputs");
    let schedule = id(&desk.ok(&[&sized[..], &["--relative", "day=yesterday"]].concat()), "schedule");

    let sign = |version, until| {
        [
            "schedule",
            "sign",
            &schedule,
            "--version",
            version,
            "--until",
            until,
            "--runs",
            "20",
            "--max-cost",
            "2.50",
        ]
    };
    desk.fails(&sign("2", "2099-01-31"), 3, "version_replaced");
    desk.fails(&sign("1", "2020-01-31"), 2, "until");
    let approval = id(&desk.ok(&sign("1", "2099-01-31"))["approval"], "approval");
    let statement: serde_json::Value = id(&desk.ok(&["signature", &approval]), "statement").parse().unwrap();
    let (signed, terms) = (&statement["subject"]["approval"], &statement["subject"]["approval"]["terms"]);
    assert_eq!(
        json!([signed["version"], signed["expires"], terms["runs"], terms["budget"]["max_cost"]]),
        json!([1, "2099-01-31T22:59:59Z", 20, "2.50"])
    );
    assert_eq!(
        [&terms["standing"]["schedule"], &terms["standing"]["timing"]["cron"]],
        [&schedule, "0 9 * * 1-5"]
    );
    assert_eq!(desk.ok(&["inbox"]), json!([]));

    assert_eq!(desk.ok(&["schedule", "change", &schedule, "--input", "size=9"])["state"], "active");
    assert_eq!(desk.ok(&["schedule", "change", &schedule, "--zone", "UTC"])["state"], "needs_signature");
    assert!(desk.text(&["schedule", "list"]).contains("have changed since it was signed"));
    assert_eq!(column(&desk.ok(&["inbox"]), "schedule"), [&schedule]);
    let inbox = desk.text(&["inbox"]);
    assert!(inbox.contains("have changed since it was signed"), "{inbox}");
    assert!(inbox.contains(&format!("Next: countersign schedule sign {schedule}")), "{inbox}");
    assert_eq!(desk.ok(&["schedule", "remove", &schedule])["approval"]["state"], "withdrawn");
    assert_eq!(desk.ok(&["schedule", "list"]), json!([]));
    desk.fails(&["schedule", "show", "nothing"], 2, "unknown_schedule");
}
