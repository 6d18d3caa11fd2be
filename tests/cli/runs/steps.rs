//! Order, outputs, checks, and steps that people do.

use crate::support::*;
use serde_json::json;
use std::fs;

#[test]
fn steps_run_in_the_order_of_their_needs_and_pass_outputs_on() {
    let desk = Desk::new();
    let run = desk.run(
        &desk.approved(&plan(&[
            format!("id: last\nneeds: [middle]\n{}", log("sum {{ steps.first.output.value | sum }}")),
            "id: first\nneeds: []\ntool: data.value\nwith: { value: [1, 2] }\ncheck: output.value | length == 2".into(),
            format!("id: middle\n{}", log("middle")),
        ])),
        0,
    );
    assert_eq!(desk.logged(), ["middle", "sum 3"]);
    let steps = &desk.show(&run)["steps"];
    assert_eq!(steps[0]["input"], json!({"path": "log.txt", "content": "sum 3\n"}));
    assert_eq!(steps[1]["output"], json!({"value": [1, 2]}));
}

#[test]
fn a_phase_finishes_with_its_steps() {
    let desk = Desk::new();
    let child = |line| {
        format!(
            "   1. Log {line}\n      ```yaml step\n      {}\n      ```\n",
            log(line).replace('\n', "\n      ")
        )
    };
    let markdown =
        format!("# Phases\n## Steps\n1. First\n{}{}2. Second\n{}", child("a"), child("b"), child("c"));
    let run = desk.run(&desk.approved(&markdown), 0);
    assert_eq!(desk.logged(), ["a", "b", "c"]);
    assert_eq!(desk.statuses(&run), ["completed"; 5].join(" "));
}

#[test]
fn a_large_output_is_an_artifact_and_reaches_the_next_step_whole() {
    let (desk, text) = (Desk::new(), "a line of a large export\n".repeat(20_000));
    desk.write("large.txt", &text);
    let steps = [
        "id: a\ntool: file.read\nwith: { path: large.txt }",
        "tool: file.write\nwith: { path: copy.txt, content: \"{{ steps.a.output.text }}\" }",
    ];
    let first = &desk.show(&desk.run(&desk.approved(&plan(&steps)), 0))["steps"][0];
    assert!(first["output_artifact"]["bytes"].as_u64().unwrap() > 500_000);
    assert!(first["output"]["text"] == text && desk.read("copy.txt").unwrap() == text);
}

#[test]
fn a_person_ticks_a_step_off_with_a_note_while_other_branches_go_on() {
    let desk = Desk::new();
    let steps =
        ["id: call".into(), log("{{ steps.call.output.note }}"), format!("needs: []\n{}", log("meanwhile"))];
    let run = desk.run(&desk.approved(&plan(&steps)), 4);
    assert_eq!((desk.waits(&run).as_str(), desk.logged().len()), ("manual_step", 1));
    assert_eq!(desk.ok(&["inbox"])[0]["reason"], "manual_step");
    desk.fails(&["settle", &run, "2", "--as", "done"], 2, "not_waiting");
    desk.fails(&["settle", &run, "call", "--as", "retry"], 2, "cannot_retry");

    // A step without an owner takes no key.
    fs::write(desk.root().join("passphrase"), "a guess").unwrap();
    assert_eq!(
        desk.ok(&["settle", &run, "call", "--as", "done", "--note", "They agreed"])["status"],
        "completed"
    );
    assert_eq!(desk.logged(), ["meanwhile", "They agreed"]);
}

#[test]
fn a_step_with_an_owner_is_ticked_off_with_a_signature() {
    let desk = Desk::new();
    let run =
        desk.run(&desk.approved(&plan(&["id: count\nowner: Finance\ndue: 2030-01-31", &log("after")])), 4);
    assert!(id(&desk.ok(&["inbox"])[0], "deadline").starts_with("2030-0"));
    fs::write(desk.root().join("passphrase"), "a guess").unwrap();
    desk.fails(&["settle", &run, "count", "--as", "done"], 3, "wrong_passphrase");
    assert!(desk.logged().is_empty());
    fs::write(desk.root().join("passphrase"), PASSPHRASE).unwrap();
    desk.ok(&["settle", &run, "count", "--as", "done"]);
    assert_eq!(desk.show(&run)["steps"][0]["settled"]["signed"], true);
    desk.ok(&["verify"]);
}

#[test]
fn a_run_ends_with_an_audit_summary() {
    let desk = Desk::new();
    let steps = [
        format!("{}\ncheck: output.bytes > 0\nexpect: Something was written", log("one")),
        format!("{FAILING}\non_failure: {{ then: skip }}"),
    ];
    let audit = &desk.call(&["run", &desk.approved(&plan(&steps))]).expect(1)["audit"];
    let only = |part: &str| match audit[part].as_array().unwrap().as_slice() {
        [line] => line.as_str().unwrap().to_string(),
        _ => panic!("{audit:#}"),
    };
    assert!(only("approved").starts_with("Test Approver approved version 1, for 1 run, on "));
    assert!(only("done").starts_with("Step 1: ") && only("done").contains("log.txt"));
    assert_eq!(only("checked"), "Step 1's check held: Something was written");
    assert!(only("differed").starts_with("Step 2 was skipped."));
}
