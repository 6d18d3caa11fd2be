//! Results, reports and the audit summary leave out nothing that happened.

use super::*;
use serde_json::json;

/// For 10, 20 and 30 in turn: the steps, and at the end a line with the counts and the total.
fn settling(steps: &[&str]) -> String {
    let total = log(
        "{{ steps.each.output.done }} {{ steps.each.output.partly_done }} {{ steps.each.output.items | sum }}",
    );
    let last: String = plan(&["", &total]).lines().skip(4).map(|line| format!("{line}\n")).collect();
    group("id: each\nfor_each: [10, 20, 30]\non_failure: skip", steps) + &last
}

const PAY: &str = "id: pay\ntool: http.request\nwith: { connection: bank, method: POST, url: \"/pay/{{ item }}\", body: { amount: \"{{ item }}\" } }";

fn differed(desk: &Desk, run: &str) -> String {
    desk.show(run)["audit"]["differed"].to_string()
}

#[test]
fn money_that_was_paid_stays_in_the_results_when_its_notice_is_left_out_or_fails() {
    let server = Server::start(|path, _| if path == "/tell/30" { 400 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    let run = desk.run(&desk.approved(&settling(&[PAY, &server.post("/tell/{{ item }}")])), 4);
    desk.sign_and_resume(&run, 4);
    desk.ok(&["approve", "--run", &run, "--leave-out", "2"]);
    desk.call(&["resume", &run]).expect(1);
    assert_eq!((desk.logged(), called(&server, "/tell/")), (vec!["3 2 60".into()], vec![10, 30]));
    let report = &desk.ok(&["report", &run])["steps"][0];
    assert_eq!(column(&report["results"], "label"), ["10", "20"]);
    assert!(
        id(&report["results"][1], "summary")
            .starts_with("The approver left out the rest, after this was done")
    );
    assert!(id(&report["failed"][0], "summary").contains("This was done"));
}

#[test]
fn an_item_whose_payment_was_left_out_or_refused_is_no_result_whatever_else_was_done() {
    let server = Server::start(|path, _| if path == "/pay/30" { 402 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    let run = desk.run(&desk.approved(&settling(&[&server.post("/tell/{{ item }}"), PAY])), 4);
    desk.sign_and_resume(&run, 4);
    desk.ok(&["approve", "--run", &run, "--leave-out", "2"]);
    desk.call(&["resume", &run]).expect(1);
    assert_eq!(desk.logged(), ["1 0 10"]);
}

#[test]
fn a_run_that_is_cancelled_between_two_batches_still_tells_of_the_first() {
    let server = Server::start(|_, _| 200.into());
    let desk = desk_with_bank(&server);
    let run = desk.run(&desk.approved(&settling(&[PAY, &server.post("/tell/{{ item }}")])), 4);
    desk.sign_and_resume(&run, 4);
    desk.ok(&["cancel", &run]);
    assert!(desk.show(&run)["audit"]["done"][0].as_str().unwrap().starts_with("Step 1.1, for 3 items"));
    assert_eq!(desk.ok(&["report", &run])["steps"][0]["result_count"], 3);
}

#[test]
fn a_payment_that_was_sent_again_is_a_difference() {
    let server = Server::start(|path, before| if (path, before) == ("/pay/2", 0) { 500 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let run = desk.run(&desk.approved(&refunds("")), 4);
    desk.sign_and_resume(&run, 4);
    desk.ok(&["settle", &run, "pay#2", "--as", "retry"]);
    assert_eq!(
        desk.show(&run)["audit"]["differed"],
        json!([
            "Step 2 was tried more than once for 1 item.",
            "Step 2, item 2, had an unknown outcome, and Test Approver said to try again."
        ])
    );
    let again = id(&desk.call(&["rerun", &run, "--from", "pay"]).expect(4), "run");
    assert!(differed(&desk, &again).contains("Step 2 and those after it were run anew"));
}

#[test]
fn ticking_another_persons_step_is_a_difference_and_ticking_ones_own_is_none() {
    let desk = Desk::new();
    let run = desk.run(&desk.approved(&plan(&["owner: Maria", "owner: test approver"])), 4);
    desk.call(&["settle", &run, "1", "--as", "done"]).expect(4);
    assert_eq!(
        desk.ok(&["settle", &run, "2", "--as", "done"])["audit"]["differed"],
        json!(["Step 1 was for Maria, and Test Approver answered in their place."])
    );
}

#[test]
fn a_version_from_the_command_line_is_not_credited_to_the_person() {
    let desk = Desk::new();
    let plan_id = desk.import(&plan(&[log("one")]));
    desk.revise(&plan_id, &plan(&[log("two")]));
    let window = countersign_core::api::Desk::open(&desk.home()).unwrap();
    assert_eq!(window.plan(&plan_id, None).unwrap().version.author, "Command line");
    assert_eq!(column(&desk.ok(&["inbox"]), "asked_by"), ["Command line"]);
}

#[test]
fn a_payment_in_doubt_is_named_apart_from_those_never_tried() {
    let server = Server::start(|path, _| if path == "/pay/12" { 500 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 11..=13);
    let run = desk.run(&desk.approved(&refunds("item_key: item.id")), 4);
    desk.sign_and_resume(&run, 4);
    desk.call(&["settle", &run, "pay#2", "--as", "stop"]);
    let gaps = &desk.ok(&["report", &run])["steps"][0]["gaps"];
    assert_eq!(gaps[0]["message"], "Outcome unknown, so it may have been done: 12 (item 2).");
    assert_eq!((&gaps[0]["packets"], &gaps[1]["packets"]), (&json!([2]), &json!([3])));
    assert!(differed(&desk, &run).contains("was not finished for 1 item."));
}

#[test]
fn a_rollback_that_stops_says_who_was_reversed_and_whose_payment_stands() {
    let server =
        Server::start(|path, _| if ["/pay/13", "/back/12"].contains(&path) { 422 } else { 200 }.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 11..=14);
    let more = "item_key: item.id\non_failure: skip\n\
        undo: { tool: http.request, with: { connection: bank, method: POST, url: \"/back/{{ item.id }}\" } }";
    let run = desk.run(&desk.approved(&refunds(more)), 4);
    desk.ok(&["approve", "--run", &run]);
    let told = |command| String::from_utf8(desk.command(&[command, &run]).output().unwrap().stderr).unwrap();
    let progress = told("resume");
    assert!(progress.contains("finished, but 1 item failed") && !progress.contains(": done"), "{progress}");
    let rollback = told("rollback");
    assert!(rollback.contains("item 4 undone") && !rollback.contains("perhaps"), "{rollback}");
    assert_eq!(
        desk.show(&run)["audit"]["differed"],
        json!([
            "Step 2 failed for 1 item.",
            "Step 2 was undone for 14 (item 4).",
            "Step 2 could not be undone, and stands, for 12 (item 2).",
            "Step 2 was not undone, and stands, for 11 (item 1)."
        ])
    );
    assert_eq!(desk.statuses(&run), "completed undo_failed");
}
