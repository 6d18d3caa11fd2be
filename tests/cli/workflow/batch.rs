//! One signature for a table of real items.

use super::*;
use serde_json::json;

#[test]
fn a_batch_shows_the_real_items_and_their_total_and_items_can_be_left_out() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, [11, 12, 13, 14, 12]);
    let run = desk.run(&desk.approved(&refunds("item_key: item.id")), 4);
    assert_eq!(
        column(&desk.show(&run)["waiting"], "message"),
        ["Step 2 (Work item 2) has 4 items to approve."]
    );
    assert!(called(&server, "/pay/").is_empty());

    let batch = desk.ok(&["batch", &run]);
    assert_eq!(batch["tables"][0]["columns"], json!(["Address", "Amount"]));
    assert_eq!(batch["tables"][0]["rows"][1]["cells"], json!(["/pay/12", "12.25"]));
    assert_eq!(batch["totals"][0]["amount"], "51.00");
    assert_eq!(column(&desk.ok(&["batch", &run, "--search", "13.25"])["tables"][0]["rows"], "label"), ["13"]);

    desk.fails(&["approve", "--run", &run, "--leave-out", "9"], 2, "unknown_item");
    let approval = id(&desk.ok(&["approve", "--run", &run, "--leave-out", "1,3"]), "approval");
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [12, 14]);
    assert_eq!(id(&desk.ok(&["signature", &approval]), "statement").matches("left_out").count(), 2);
    let gaps = &desk.ok(&["report", &run])["steps"][0]["gaps"];
    assert_eq!((&gaps[0]["packets"], &gaps[1]["packets"]), (&json!([1, 3]), &json!([5])));
}

#[test]
fn signed_limits_let_items_through_only_up_to_their_total() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, [10, 20, 30, 40]);
    let plan = desk.import(&refunds(""));
    desk.approve(&plan, &["--allow-recipient", "127.0.0.1", "--max-amount", "35"]);
    let run = desk.run(&plan, 4);
    assert_eq!(called(&server, "/pay/"), [10, 20]);
    assert_eq!(desk.ok(&["batch", &run])["totals"][0]["amount"], "70.50");
}

#[test]
fn sends_are_a_batch_even_if_no_value_decides_anything() {
    let server = Server::start(|_, _| 200.into());
    let desk = Desk::new();
    let run = desk.run(&desk.approved(&plan(&[format!("for_each: [a, b]\n{}", server.post("/ping"))])), 4);
    assert_eq!(
        desk.ok(&["batch", &run])["tables"][0]["rows"][1]["warning"],
        "It is the very same as item 1."
    );
    desk.sign_and_resume(&run, 0);
    assert_eq!(server.calls().len(), 2);
    assert_eq!(desk.ok(&["report", &run])["steps"][0]["conflicts"][0]["packets"], json!([1, 2]));
}

#[test]
fn withdrawing_a_batch_stops_it_before_its_next_item() {
    let holdup = Holdup::start();
    let desk = Desk::new();
    let each = format!("for_each: [first, slow, last]\n{}", holdup.server.post("/{{ item }}"));
    let run = desk.run(&desk.approved(&plan(&[each])), 4);
    let approval = id(&desk.ok(&["approve", "--run", &run]), "approval");
    let child = desk.spawn(&["resume", &run]);
    holdup.await_call();
    desk.ok(&["revoke", &approval]);
    holdup.release();
    finish(child).expect(4);
    assert_eq!(holdup.server.calls(), ["/first", "/slow"]);
    assert_eq!(column(&desk.ok(&["batch", &run])["tables"][0]["rows"], "label"), ["last"]);
    desk.sign_and_resume(&run, 0);
    assert_eq!(holdup.server.calls().len(), 3);
}

#[test]
fn a_lost_reply_stops_the_batch_until_that_item_is_settled() {
    let server = Server::start(|path, _| if path == "/pay/2" { 500 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let run = desk.run(&desk.approved(&refunds("on_failure: { retries: 3, then: skip }")), 4);
    desk.sign_and_resume(&run, 4);
    assert_eq!((desk.waits(&run).as_str(), called(&server, "/pay/")), ("outcome_unknown", vec![1, 2]));
    desk.fails(&["settle", &run, "pay#1", "--as", "retry"], 2, "not_waiting");
    desk.ok(&["settle", &run, "pay", "--as", "done"]);
    assert_eq!(called(&server, "/pay/"), [1, 2, 3]);
}

#[test]
fn a_workflow_is_checked_against_its_sources_and_its_budget_before_approval() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    let plan = desk.import(&format!("---\nbudget: {{ max_steps: 5 }}\n---\n{}", refunds("")));
    let problems = |exit| {
        let mut checks = desk.call(&["ready", &plan]).expect(exit)["checks"].take();
        checks.as_array_mut().unwrap().retain(|check| check["ok"] == false);
        column(&checks, "topic").join(" ")
    };
    assert_eq!(problems(1), "sources");
    write_due(&desk, 1..=5);
    assert_eq!(problems(1), "budget");
    write_due(&desk, 1..=4);
    assert_eq!(problems(0), "");
    assert_eq!(desk.ok(&["rehearse", &plan])["items"]["pay"], 4);
    desk.ok(&["connection", "remove", "bank"]);
    assert!(problems(1).starts_with("permissions"));
    assert!(called(&server, "/pay/").is_empty());
}

#[test]
fn an_item_that_was_left_out_starts_unticked_after_a_withdrawal_and_in_the_next_run() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let plan = desk.import(&refunds("item_key: item.id"));
    let first = desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    let batch = id(&desk.ok(&["approve", "--run", &run, "--leave-out", "3"]), "approval");
    desk.ok(&["revoke", &batch]);
    desk.call(&["resume", &run]).expect(4);
    desk.ok(&["revoke", &first]);
    let row = &desk.ok(&["batch", &run])["tables"][0]["rows"][2];
    assert_eq!(row["left_out"], true);
    assert_eq!(row["warning"], "It was left out when this batch was last approved.");

    desk.ok(&["approve", "--run", &run]);
    desk.ok(&["cancel", &run]);
    desk.approve(&plan, &[]);
    desk.sign_and_resume(&desk.run(&plan, 4), 0);
    assert_eq!(called(&server, "/pay/"), [1, 2]);
}

#[test]
fn the_step_of_a_batch_is_not_shown_again_as_going_ahead() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, [10, 20, 30]);
    let ping = format!("for_each: [a, b]\n{}", server.post("/ping"));
    for (steps, limits) in [(refunds(""), &["--max-amount", "15"][..]), (plan(&[ping]), &[][..])] {
        let plan = desk.import(&steps);
        desk.approve(&plan, limits);
        let signed = desk.ok(&["approve", "--run", &desk.run(&plan, 4), "--accept-concerns"]);
        assert_eq!((&signed["calls"], &signed["later"]), (&json!([]), &json!([])));
    }
}
