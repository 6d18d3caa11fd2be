//! A person's step that asks for values.

use super::*;
use serde_json::json;
use std::fs;

const DUE: &str = "id: due\ntool: table.read\nwith: { path: due.csv }";
const DECIDE: &str = "id: decide\nask:\n  claims: { type: decisions, rows: steps.due.output.rows }";

fn pay(amount: &str) -> String {
    format!(
        "id: pay\ntool: http.request\nwith: {{ connection: bank, method: POST, url: \"/pay/{{{{ item.id }}}}\", \
         body: {{ amount: \"{{{{ {amount} }}}}\", currency: EUR }} }}"
    )
}

fn pays_the_approved() -> String {
    plan(&[DUE, DECIDE, &format!("for_each: steps.decide.output.claims.approved\n{}", pay("item.amount"))])
}

fn fill(desk: &Desk, run: &str, step: &str, values: &[&str], exit: i32) -> Value {
    let values = values.iter().flat_map(|value| ["--value", value]);
    desk.call(&["fill", run, step].into_iter().chain(values).collect::<Vec<_>>()).expect(exit)
}

#[track_caller]
fn refusal(desk: &Desk, run: &str, step: &str, values: &[&str]) -> String {
    id(&fill(desk, run, step, values, 2)["error"], "message")
}

/// Signs the outcome of what remains, and gives the origins that it showed.
fn sign_outcome(desk: &Desk, run: &str) -> String {
    desk.ok(&["approve", "--run", run, "--bind-rehearsal", "--accept-concerns"]);
    let query = "SELECT bytes FROM artifacts ORDER BY rowid";
    let database = desk.database();
    let all: Vec<Vec<u8>> =
        database.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().flatten().collect();
    let mut outcomes = all.iter().filter_map(|bytes| serde_json::from_slice::<Value>(bytes).ok());
    column(&outcomes.find(|it| it["run"] == run).unwrap()["origins"], "sentence").join("; ")
}

#[test]
fn decided_rows_are_paid_only_after_a_signature_on_the_real_payments_and_are_erased_with_the_run() {
    let (desk, server) = bank();
    write_due(&desk, 1..=3);
    let plan = desk.import(&pays_the_approved());
    assert_eq!(
        desk.ok(&["rehearse", &plan])["headline"],
        "Asks a person at step 2. What step 3 does cannot be known yet, so the run asks again there."
    );
    desk.approve(&plan, &["--bind-rehearsal"]);
    let run = desk.run(&plan, 4);
    assert_eq!(desk.waits(&run), "questions");
    let form = desk.ok(&["form", &run, "2"]);
    assert_eq!(form["tables"]["claims"]["rows"][2], json!({ "number": 3, "cells": ["3", "3.25"] }));

    desk.fails(&["settle", &run, "decide", "--as", "done"], 2, "missing_field");
    let all = ["claims=approved", "claims.reason=Agreed beforehand"];
    let but = |more: &[&'static str]| [&all[..], more].concat();
    assert!(refusal(&desk, &run, "decide", &[]).contains("claims, row 3: Approve or reject this row."));
    assert!(refusal(&desk, &run, "decide", &but(&["claims#4=rejected"])).contains("no such field or row"));
    assert_eq!(
        refusal(&desk, &run, "decide", &but(&["claims#2=rejected"])),
        "claims, row 2: This decision needs a reason."
    );
    fill(&desk, &run, "decide", &but(&["claims#2=rejected", "claims#2.reason=No receipt"]), 4);
    assert_eq!((desk.waits(&run), called(&server, "/pay/")), ("run_time_values".into(), vec![]));
    assert_eq!(
        step(&desk, &run, "decide")["output"]["claims"]["rejected"],
        json!([{ "id": 2, "amount": 2.25, "decision": "rejected", "decision_reason": "No receipt" }])
    );
    assert_eq!(fill(&desk, &run, "decide", &all, 2)["error"]["code"], "not_waiting");

    let origins = sign_outcome(&desk, &run);
    assert!(
        origins.contains("copied from amount in due.csv, after a person’s decisions at step 2"),
        "{origins}"
    );
    let ended = desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [1, 3]);
    let done = ended["audit"]["done"][1].as_str().unwrap();
    assert!(done.ends_with("answered “Work item 2”. Claims: 2 approved, 1 rejected"), "{done}");
    desk.ok(&["evidence", &run, "--out", "pack"]);
    let report = fs::read_to_string(desk.root().join("pack/report.html")).unwrap();
    assert!(report.contains("<td>2.25</td><td>rejected</td><td>No receipt</td>"), "{report}");

    desk.ok(&["erase", &run]);
    assert!(!desk.show(&run).to_string().contains("No receipt"));
    let stored = fs::read(desk.home().join("countersign.db")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("No receipt"));
    desk.ok(&["verify"]);
}

#[test]
fn a_table_without_rows_asks_nobody() {
    let (desk, _server) = bank();
    write_due(&desk, []);
    let run = desk.run(&desk.approved(&pays_the_approved()), 0);
    assert_eq!(
        step(&desk, &run, "decide")["output"],
        json!({ "claims": { "rows": [], "approved": [], "rejected": [] } })
    );
}

#[test]
fn values_are_read_as_people_type_them_and_a_file_is_kept_as_it_was_given() {
    let desk = Desk::new();
    let ask = "id: ask\ncheck: output.rate > 0\nexpect: A rate above 0\nask:\n  rate: number\n  day: date\n  urgent: boolean\n  \
        way: { type: choice, options: [Bank, Card] }\n  list: file\n  note: { type: text, required: false }";
    let plan = desk.approved(&plan(&[
        ask,
        "",
        "id: read\ntool: table.read\nwith: { path: \"{{ steps.ask.output.list.path }}\" }",
        "tool: file.copy\nwith: { from: \"{{ steps.ask.output.list.path }}\", to: copy.csv }",
    ]));
    let run = desk.run(&plan, 4);
    let given = "name\nQuillfeather\n";
    fs::write(desk.root().join("names.csv"), given).unwrap();
    let good = ["rate=1.200,50", "day=30 Nov 2026", "urgent=yes", "way=card", "list=names.csv"];
    let record = format!("list={}", desk.home().join("countersign.db").display());
    for (wrong, why) in [
        ("rate=1,500", "can be read in two ways"),
        ("rate=0", "A rate above 0"),
        ("day=01/02/2026", "Type 2026-02-01 or 2026-01-02."),
        ("day=", "day: This needs an answer."),
        ("way=Cash", "is not one of “Bank” and “Card”"),
        ("list=gone.csv", "cannot be read"),
        (&record, "Countersign's own data"),
    ] {
        let message = refusal(&desk, &run, "ask", &[&good[..], &[wrong]].concat());
        assert!(message.contains(why), "{message}");
    }
    fill(&desk, &run, "ask", &good, 4);
    fs::write(desk.root().join("names.csv"), "name\nChanged\n").unwrap();
    desk.ok(&["settle", &run, "2", "--as", "done"]);

    let output = &step(&desk, &run, "ask")["output"];
    let single = ["rate", "day", "urgent", "way", "note"].map(|name| output[name].to_string());
    assert_eq!(single, ["1200.50", "\"2026-11-30\"", "true", "\"Card\"", "null"]);
    assert_eq!(output["list"]["sha256"], countersign_model::digest::sha256(&[given.as_bytes()]));
    assert_eq!(step(&desk, &run, "read")["output"]["rows"], json!([{ "name": "Quillfeather" }]));
    assert_eq!(desk.read("copy.csv").unwrap(), given);
    desk.ok(&["erase", &run]);
    assert!(
        !String::from_utf8_lossy(&fs::read(desk.home().join("countersign.db")).unwrap())
            .contains("Quillfeather")
    );
}

fn asks_for_each_amount() -> String {
    let each = group(
        "id: each\nfor_each: steps.due.output.rows\nitem_key: item.id\nwhen: item.id != 2",
        &["id: ask\nask: { agreed: number }", &pay("steps.ask.output.agreed")],
    );
    plan(&[DUE]) + &each.lines().skip(3).map(|line| format!("{line}\n")).collect::<String>()
}

#[test]
fn a_repeated_step_asks_once_and_a_typed_amount_is_signed_before_it_is_paid() {
    let (desk, server) = bank();
    write_due(&desk, 1..=4);
    let plan = desk.import(&asks_for_each_amount());
    desk.approve(&plan, &["--bind-rehearsal"]);
    let run = desk.run(&plan, 4);
    assert_eq!(
        column(&desk.show(&run)["waiting"], "message"),
        ["Step 2.1 (Work item 1) waits for answers about 3 items."]
    );
    let rows = desk.ok(&["form", &run, "ask"])["items"]["rows"].clone();
    assert_eq!(
        rows.as_array().unwrap().iter().map(|row| row["number"].to_string()).collect::<Vec<_>>(),
        ["1", "3", "4"]
    );

    fill(&desk, &run, "ask", &["agreed=10", "agreed#3=7,50"], 4);
    assert_eq!((desk.waits(&run), called(&server, "/pay/")), ("run_time_values".into(), vec![]));
    let origins = sign_outcome(&desk, &run);
    assert!(origins.contains("entered by a person at step 2.1"), "{origins}");
    desk.ok(&["resume", &run]);
    assert_eq!(called(&server, "/pay/"), [1, 3, 4]);
    let results = step(&desk, &run, "each")["output"]["results"].clone();
    assert_eq!([0, 1, 2].map(|at| results[at]["ask"]["agreed"].to_string()), ["10", "7.50", "10"]);
}

#[test]
fn the_next_run_keeps_answers_about_the_same_rows_unless_their_run_was_cancelled() {
    let desk = Desk::new();
    write_due(&desk, 1..=2);
    let plan = desk.approved(&plan(&[DUE, DECIDE, "", FAILING]));
    let answer = |run: &str| {
        assert_eq!(desk.waits(run), "questions");
        fill(&desk, run, "decide", &["claims=approved", "claims.reason=Fine"], 4);
    };
    let next = |more: &[&str], exit| {
        desk.approve(&plan, more);
        desk.run(&plan, exit)
    };
    let cancelled = desk.run(&plan, 4);
    answer(&cancelled);
    desk.ok(&["cancel", &cancelled]);
    let failed = next(&[], 4);
    answer(&failed);
    desk.call(&["settle", &failed, "3", "--as", "done"]).expect(1);

    let kept = next(&[], 1);
    assert_eq!(step(&desk, &kept, "decide")["kept_from"], failed);
    write_due(&desk, 1..=3);
    assert_eq!(desk.waits(&next(&["--read-again"], 4)), "questions");
}

#[test]
fn plan_check_knows_the_answers_and_their_kinds() {
    let desk = Desk::new();
    let ask = "id: ask\nask: { day: date, claims: { type: decisions, rows: [1] } }";
    let only_if = |when: &str| format!("when: {when}\n{}", log("x"));
    for (steps, why) in [
        ([ask, &only_if("steps.ask.output.dai == 1")], "Did you mean “day”?"),
        ([ask, &only_if("steps.ask.output.claims.aproved == 1")], "Did you mean “approved”?"),
        ([ask, &only_if("steps.ask.output.day > 5")], "a date"),
        ([ask, "ask: { way: choice }"], "two or more options"),
        ([ask, "ask: { claims: decisions }"], "No table is chosen."),
        ([ask, "ask: { day: { type: date, rows: [1] } }"], "“rows” means nothing"),
        ([ask, "for_each: [1]\nask: { a: { type: decisions, rows: [1] } }"], "Ask for a choice."),
        ([ask, &format!("ask: {{ a: text }}\n{}", log("x"))], "Ask in a step of its own."),
    ] {
        fs::write(desk.root().join("plan.md"), plan(&steps)).unwrap();
        let found = desk.call(&["plan", "check", "plan.md"]).expect(2).to_string();
        assert!(found.contains(why), "{why}: {found}");
    }
}
