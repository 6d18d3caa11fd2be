//! A run that went on past failures, or was only partly undone, says so wherever it is shown.

use super::*;
use serde_json::json;

/// A bank that refuses the first payment of each of these ids, and a run that has been through 1 to 3.
fn refused(ids: &'static [u32]) -> (Desk, Server, String) {
    let server = Server::start(move |path, before| {
        if before == 0 && ids.iter().any(|id| path == format!("/pay/{id}")) { 402 } else { 200 }.into()
    });
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let run = desk.run(&desk.approved(&refunds("on_failure: skip")), 4);
    desk.sign_and_resume(&run, 1);
    (desk, server, run)
}

#[test]
fn failed_items_show_in_every_status_and_wait_in_the_inbox_until_they_are_dismissed() {
    let (desk, _server, run) = refused(&[1, 2, 3]);
    let shown = desk.show(&run);
    assert_eq!(shown["status"], "finished_with_failures");
    assert_eq!(shown["failure"]["message"], "All 3 items failed.");
    assert!(id(&shown["failure"], "hint").contains("402"), "{shown:#}");
    assert_eq!(desk.statuses(&run), "completed failed");
    assert_eq!(desk.ok(&["runs"])[0]["status"], "finished_with_failures");
    assert_eq!(column(&desk.ok(&["runs", "--status", "finished_with_failures"]), "run"), [&run]);
    assert_eq!(desk.ok(&["runs", "--status", "completed"]), json!([]));
    let charts = desk.ok(&["history", "charts"]);
    let today = charts["outcomes"].as_array().unwrap().last().unwrap();
    assert_eq!((&today["completed"], &today["failed"]), (&json!(0), &json!(1)));
    desk.call(&["resume", &run]).expect(1);

    let inbox = desk.ok(&["inbox"]);
    assert_eq!(
        (column(&inbox, "kind"), column(&inbox, "message")),
        (vec!["failures"], vec!["All 3 items failed."])
    );
    assert_eq!(desk.ok(&["dismiss", &run])["status"], "finished_with_failures");
    assert_eq!(desk.ok(&["inbox"]), json!([]));
    desk.fails(&["dismiss", &run], 2, "nothing_to_dismiss");
    assert!(desk.text(&["replay", &run]).contains("Test Approver dismissed the failures."));
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn a_retry_takes_the_failures_out_of_the_inbox() {
    let (desk, server, run) = refused(&[2]);
    assert_eq!(column(&desk.ok(&["inbox"]), "message"), ["1 of 3 items failed."]);
    assert_eq!(desk.statuses(&run), "completed finished_with_failures");
    desk.sign_and_resume(&id(&desk.call(&["retry", &run]).expect(4), "run"), 0);
    assert_eq!((desk.ok(&["inbox"]), called(&server, "/pay/")), (json!([]), vec![1, 2, 3, 2]));
}

#[test]
fn an_item_that_stops_the_run_reaches_the_inbox_too() {
    let server = Server::start(|_, _| 402.into());
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=2);
    let run = desk.run(&desk.approved(&refunds("")), 4);
    desk.sign_and_resume(&run, 1);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&run]);
}

#[test]
fn a_step_that_stops_the_run_is_in_the_inbox_until_it_is_dismissed() {
    let desk = Desk::new();
    let run = desk.run(&desk.approved(&plan(&[log("first"), FAILING.into()])), 1);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&run]);
    desk.ok(&["dismiss", &run]);
    assert_eq!((desk.ok(&["inbox"]), &desk.ok(&["verify"])["ok"]), (json!([]), &json!(true)));
}

#[test]
fn a_failed_step_that_was_passed_over_counts_and_can_be_retried_while_a_new_run_does_everything() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[
        format!("id: a\n{FAILING}\non_failure: skip"),
        log("{{ steps.a.output.text }}"),
        log("always"),
    ]));
    let first = desk.run(&plan, 1);
    assert_eq!(desk.show(&first)["failure"]["message"], "1 step failed, and the run went on without it.");
    desk.approve(&plan, &[]);
    let second = desk.run(&plan, 1);
    assert_eq!(desk.logged(), ["always", "always"]);

    desk.write("missing.txt", "found");
    desk.fails(&["retry", &first], 2, "nothing_to_retry");
    desk.ok(&["retry", &second]);
    assert_eq!(desk.logged(), ["always", "always", "found"]);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&first]);
}

#[test]
fn steps_that_a_condition_skips_are_no_failure_and_a_read_is_only_as_failed_as_its_last_run() {
    let desk = Desk::new();
    desk.run(&desk.approved(&plan(&[format!("when: 1 > 2\n{}", log("never"))])), 0);
    let reads = desk.import(&plan(&[format!("{FAILING}\non_failure: skip")]).replace("Test plan", "Reads"));
    desk.run(&reads, 1);
    let last = desk.run(&reads, 1);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&last]);
}

#[test]
fn a_rollback_that_leaves_a_payment_says_so() {
    let server = Server::start(|_, _| 200.into());
    let desk = Desk::new();
    let steps = [log("one"), server.post("/pay"), format!("{FAILING}\non_failure: rollback")];
    let run = desk.run(&desk.approved(&plan(&steps)), 1);
    let shown = desk.show(&run);
    assert_eq!(shown["status"], "partly_rolled_back");
    assert!(shown["not_undone"][0].as_str().unwrap().starts_with("Step 2: "), "{shown:#}");
    assert!(id(&desk.ok(&["inbox"])[0], "message").starts_with("The run was only partly rolled back."));
}

#[test]
fn a_run_that_the_last_format_listed_as_completed_is_told_truly_after_the_update() {
    let (desk, _server, run) = refused(&[2]);
    let format_9 = "DROP TABLE failed_runs; DROP TABLE stale_runs; UPDATE runs SET status = 'completed';
                    DROP TABLE effects; DROP TABLE effect_vocabulary; DROP TABLE effect_texts; PRAGMA user_version = 9";
    let register = desk.ok(&["register"]);
    assert!(register["totals"]["paid"][0]["amount"].is_string(), "{register}");
    desk.database().execute_batch(format_9).unwrap();
    assert_eq!(desk.ok(&["runs"])[0]["status"], "finished_with_failures");
    assert_eq!(desk.ok(&["register"]), register);
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&run]);
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}
