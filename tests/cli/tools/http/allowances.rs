//! A name does not decide whether a person sees a filled-in value, and a budget holds during a call.

use super::*;
use crate::support::Holdup;

const FILLED: &str = "{{ steps.found.output.value }}";

#[test]
fn a_filled_in_value_is_shown_whatever_its_name_unless_its_field_is_allowed() {
    let desk = Desk::new();
    for (key, values, field) in [
        ("body", json!({ "value": FILLED }), "value"),
        ("body", json!({ "order": [{ "payout": FILLED }] }), "order.payout"),
        ("body", json!(format!("{{\"n\": {FILLED}}}")), "n"),
        ("body", json!(format!("Pay {FILLED} now")), "body"),
        ("query", json!({ "v": FILLED }), "v"),
        ("headers", json!({ "X-Value": FILLED }), "X-Value"),
    ] {
        let server = Recorder::start(|_, _| reply("200 OK", ""));
        let send = step("http.request", json!({ "method": "POST", "url": server.url, key: values }));
        let plan = desk.import(&plan(&[named("found", "data.value", json!({ "value": 99999 })), send]));
        desk.approve(&plan, &["--max-amount", "10", "--allow-field", "valu"]);
        let run = desk.run(&plan, 4);
        assert_says(&desk.show(&run)["waiting"][0]["message"], "99999");
        assert_eq!(server.received().len(), 0, "{field}");
        desk.ok(&["cancel", &run]);
        desk.approve(&plan, &["--allow-field", field]);
        desk.run(&plan, 0);
        assert_eq!(server.received().len(), 1, "{field}");
    }
}

#[test]
fn allowing_a_field_lifts_no_limit_on_an_amount() {
    let (desk, server) = (Desk::new(), Recorder::start(|_, _| reply("200 OK", "")));
    let send = step("http.request", json!({ "method": "POST", "url": server.url, "body": FILLED }));
    let found = named("found", "data.value", json!({ "value": { "amount": 11, "note": "May" } }));
    let plan = desk.import(&plan(&[found, send]));
    desk.approve(&plan, &["--max-amount", "10", "--allow-field", "body", "--allow-field", "amount"]);
    desk.ok(&["cancel", &desk.run(&plan, 4)]);
    desk.approve(&plan, &["--max-amount", "11", "--allow-field", "body"]);
    desk.run(&plan, 0);
    assert_eq!(server.received().len(), 1);
}

#[test]
fn the_budget_for_time_ends_a_call_that_is_under_way() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let hurried = |step: String| {
        desk.approved(&format!("---\nbudget: {{ max_wall_time: 5s }}\n---\n{}", plan(&[step])))
    };
    let run = desk.run(&hurried(step("shell.run", json!({ "argv": ["sleep", "500"] }))), 4);
    assert_eq!(desk.waits(&run), "outcome_unknown");
    assert_says(&desk.show(&run)["waiting"][0]["message"], "The budget for time (5 seconds) ran out.");

    // A read loses nothing by it, and goes on after a signature.
    desk.connect("shop", &format!("http --url {} --get-is-read", holdup.server.url));
    let run = desk.run(&hurried(step("http.request", json!({ "connection": "shop", "url": "/slow" }))), 4);
    assert_eq!(desk.waits(&run), "budget_reached");
    holdup.release();
    desk.confirm(&run, 0);
}
