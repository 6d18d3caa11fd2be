//! A later run knows what the packets of an earlier one did.

use super::*;

/// Refuses the first payment of this id.
fn refusing(id: u32) -> Server {
    Server::start(move |path, before| {
        if path == format!("/pay/{id}") && before == 0 { 402 } else { 200 }.into()
    })
}

#[test]
fn after_refund_400_fails_the_next_request_lists_the_399_and_skips_them_in_any_order() {
    let server = refusing(400);
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=402);
    let plan = desk.approved(&refunds(""));
    let first = desk.run(&plan, 4);
    desk.sign_and_resume(&first, 1);
    assert!(id(&desk.show(&first)["failure"], "message").contains("Item 400"));

    write_due(&desk, (1..=402).rev());
    let approval = desk.ok(&["approve", &plan, "--version", "1", "--read-again"]);
    assert_eq!(approval["earlier"]["done"].as_array().unwrap().len(), 399);
    let second = desk.run(&plan, 4);
    assert_eq!(desk.ok(&["batch", &second])["tables"][0]["rows"].as_array().unwrap().len(), 3);
    desk.sign_and_resume(&second, 0);
    assert_eq!(called(&server, "/pay/"), (1..=400).chain([402, 401, 400]).collect::<Vec<_>>());
    assert_eq!(step(&desk, &second, "pay")["packets"]["kept"], 399);
}

#[test]
fn an_item_that_was_paid_with_other_values_is_left_out_unless_the_approver_says_otherwise() {
    let server = refusing(3);
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=3);
    let plan = desk.approved(&refunds("item_key: item.id"));
    desk.sign_and_resume(&desk.run(&plan, 4), 1);

    desk.revise(&plan, &refunds("item_key: item.id").replace("body: {", "body: { note: Sorry,"));
    desk.approve(&plan, &[]);
    let second = desk.run(&plan, 4);
    assert_eq!(desk.ok(&["batch", &second])["totals"][0]["amount"], "3.25");
    desk.ok(&["approve", "--run", &second, "--include", "2"]);
    desk.ok(&["resume", &second]);
    assert_eq!(called(&server, "/pay/"), [1, 2, 3, 2, 3]);
}

#[test]
fn retrying_the_failed_ones_pays_only_those_and_keeps_out_what_was_left_out() {
    let server = refusing(2);
    let desk = desk_with_bank(&server);
    write_due(&desk, 1..=4);
    let first = desk.run(&desk.approved(&refunds("on_failure: skip")), 4);
    desk.ok(&["approve", "--run", &first, "--leave-out", "4"]);
    desk.call(&["resume", &first]).expect(1);
    assert_eq!(desk.show(&first)["can_retry"], true);

    let second = id(&desk.call(&["retry", &first]).expect(4), "run");
    desk.sign_and_resume(&second, 0);
    assert_eq!(called(&server, "/pay/"), [1, 2, 3, 2]);
    desk.fails(&["retry", &first], 2, "nothing_to_retry");
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn retrying_reads_needs_no_approval_and_repeats_none_that_succeeded() {
    let server = Server::start(|path, before| match (path, before) {
        ("/look/2", 0) => 404.into(),
        ("/look/3", 0) => Answer { body: "wrong".into(), ..200.into() },
        _ => 200.into(),
    });
    let desk = desk_with_bank(&server);
    let get = |path: &str| format!("tool: http.request\nwith: {{ connection: bank, url: \"{path}\" }}");
    let each = format!(
        "id: each\nfor_each: [1, 2, 3, 4]\nworkers: 1\non_failure: skip\nverify: output.text == '{{}}'\n{}",
        get("/look/{{ item }}")
    );
    let first = desk.run(&desk.import(&plan(&[get("/look/0"), each, get("/look/9")])), 1);
    let second = id(&desk.ok(&["retry", &first]), "run");
    assert_eq!(called(&server, "/look/"), [0, 1, 2, 3, 4, 9, 2, 3, 9]);
    assert_eq!(step(&desk, &second, "each")["output"]["done"], 4);
}

#[test]
fn running_again_from_a_step_reuses_earlier_outputs_under_a_new_approval_and_replay_does_nothing() {
    let desk = Desk::new();
    desk.write("name.txt", "old");
    let greet =
        "id: greet\ntool: file.append\nwith: { path: log.txt, content: \"{{ steps.name.output.text }}\\n\" }";
    let plan =
        desk.approved(&plan(&["id: name\ntool: file.read\nwith: { path: name.txt }", &log("once"), greet]));
    let first = desk.run(&plan, 0);
    desk.write("name.txt", "new");

    let moments = desk.ok(&["replay", &first]);
    let sentences = column(&moments, "sentence");
    assert_eq!((sentences.len(), sentences[0]), (7, "Test Approver started version 1."));
    assert_eq!(
        column(&desk.ok(&["replay", &first, "--at", "3"])["run"]["steps"], "status"),
        ["completed", "running", "pending"]
    );
    desk.fails(&["replay", &first, "--at", "8"], 2, "unknown_moment");
    assert_eq!(desk.logged(), ["once", "old"]);

    desk.fails(&["rerun", &first, "--from", "nowhere"], 2, "unknown_step");
    let second = id(&desk.ok(&["rerun", &first, "--from", "3"]), "run");
    assert_eq!(desk.logged(), ["once", "old", "old"]);
    assert_ne!(desk.show(&second)["approvals"][0]["approval"], desk.show(&first)["approvals"][0]["approval"]);
    desk.fails(&["run", &plan], 3, "approval_spent");
}
