//! A run's timeline, approved beside executed, two runs compared, and the exceptions.

use crate::support::*;
use serde_json::{Value, json};

#[test]
fn the_timeline_has_each_try_and_wait_and_the_ledger_says_what_allowed_each_call() {
    let (desk, server) = (Desk::new(), Server::start(|_, before| if before == 0 { 429 } else { 200 }.into()));
    let plan = desk.import(&plan(&[
        "id: name\ntool: data.value\nwith: { value: out.txt }".into(),
        format!("id: pay\n{}\non_failure: {{ retries: 1, backoff: 40ms }}", server.post("/pay")),
        "id: save\ntool: file.write\nwith: { path: \"{{ steps.name.output.value }}\", content: 5 }".into(),
        format!("id: extra\n{}", log("never")),
    ]));
    desk.approve(&plan, &["--steps", "name,pay,save"]);
    let run = desk.run(&plan, 4);
    desk.sign_and_resume(&run, 0);

    let moments = &desk.ok(&["history", "timeline", &run])["moments"];
    let kinds = ["note", "try", "try", "backoff", "try", "wait", "signature", "try", "note", "note"];
    assert_eq!(column(moments, "kind"), kinds, "{moments:#}");
    assert_eq!((&moments[2]["outcome"], &moments[4]["outcome"]), (&json!("failed"), &json!("completed")));
    assert_eq!(
        (&moments[4]["title"], &moments[4]["output"]["status"]),
        (&json!("2. Work item 2 (try 2)"), &json!(200))
    );
    assert!(moments[5]["took"].as_u64() > Some(0) && moments[7]["input"]["path"] == "out.txt", "{moments:#}");

    let ledger = desk.ok(&["history", "approved", &run]);
    let entries = ledger["entries"].as_array().unwrap();
    let verdicts: Vec<_> =
        entries.iter().map(|entry| column(&entry["executed"], "verdict").concat()).collect();
    assert_eq!(verdicts, ["as_approved", "as_approved", "filled_in", ""], "{ledger:#}");
    let (save, call) = (&entries[2], &entries[2]["executed"][0]);
    assert!(id(save, "approved").contains('‹') && id(call, "sentence").contains("out.txt"), "{save:#}");
    assert_eq!(call["because"], "Test Approver signed these exact values.");
    assert_eq!((&entries[3]["approved"], &ledger["differing"]), (&Value::Null, &json!(0)));
    desk.fails(&["history", "timeline", "run-absent"], 2, "unknown_run");
}

#[test]
fn two_runs_are_compared_value_by_value() {
    let desk = Desk::new();
    let steps = [
        "id: same\ntool: data.value\nwith: { value: 1 }",
        "id: table\ntool: table.read\nwith: { path: due.csv }",
    ];
    let id = desk.import(&plan(&steps));
    desk.write("due.csv", "name,city\na,Oslo\nb,Rome\n");
    let first = desk.run(&id, 0);
    desk.write("due.csv", "name,city\na,Oslo\nb,Lima\n");
    desk.revise(&id, &plan(&[steps[0], steps[1], FAILING]));
    let second = desk.run(&id, 1);

    let steps = &desk.ok(&["history", "compare", &first, &second])["steps"];
    assert_eq!((&steps[0]["same"], &steps[1]["same"]), (&json!(true), &json!(false)));
    let changed = json!([{"path": ["output", "rows", "2", "city"], "first": "Rome", "second": "Lima"}]);
    assert_eq!(steps[1]["differences"], changed);
    assert_eq!((&steps[2]["first"], &steps[2]["second"][0]), (&Value::Null, &json!("failed")));
}

#[test]
fn every_kind_of_exception_is_listed_with_what_became_of_it() {
    let (desk, server) =
        (Desk::new(), Server::start(|path, _| if path == "/lost" { 500 } else { 404 }.into()));
    let undo =
        format!("undo: {{ tool: http.request, with: {{ method: POST, url: \"{}/undo\" }} }}", server.url);
    let plan = desk.import(&plan(&[
        format!("{FAILING}\non_failure: {{ then: skip }}"),
        format!("{}\n{undo}", server.post("/lost")),
        format!("{FAILING}\non_failure: {{ then: rollback }}"),
    ]));
    desk.fails(&["run", &plan], 3, "approval_missing");
    desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    desk.call(&["settle", &run, "2", "--as", "done", "--note", "Seen at the bank"]).expect(1);

    let listed = |filters: &[&str]| desk.ok(&[&["history", "exceptions"], filters].concat());
    let all = listed(&[]);
    assert_eq!(column(&all, "kind"), ["failed_rollback", "unknown_outcome", "skipped", "refusal"]);
    assert_eq!(all[1]["answer"], "Test Approver marked it as done: “Seen at the bank”");
    assert_eq!((&all[1]["run"], &all[3]["run"], &all[3]["plan"]), (&json!(run), &Value::Null, &json!(plan)));
    assert_eq!(column(&listed(&["--kind", "skipped", "--plan", &plan]), "step"), ["1. Work item 1"]);
    assert_eq!(column(&listed(&["--search", "not been approved"]), "kind"), ["refusal"]);
    assert_eq!(column(&listed(&["--status", "failed"]), "run"), [run.as_str(); 3]);
    assert_eq!(desk.text(&["history", "exceptions", "--format", "csv"]).lines().count(), 5);
}

#[test]
fn a_run_is_listed_while_it_runs_after_its_process_dies_and_after_tampering() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let mut running = desk.spawn(&["run", &desk.approved(&plan(&[holdup.server.post("/slow")]))]);
    holdup.await_call();
    let run = desk.found(&["--status", "running"]);
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!((run.len(), &desk.found(&["--status", "interrupted"])), (1, &run));

    desk.database().execute("UPDATE events SET body = replace(body, 'slow', 'fast')", []).unwrap();
    desk.ok(&["history", "rebuild"]);
    assert!(id(&desk.ok(&["runs"])[0], "failure").contains("changed outside Countersign"));
}
