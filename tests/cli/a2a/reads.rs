//! A token reads only what a person has granted to its client.

use super::served::{Served, plan_of, said, state};
use crate::support::{Desk, FAILING, id, log, plan};
use crate::tools::helpers::{Tools, named, step};
use serde_json::{Value, json};
use std::fs;

const PRIVATE: &str = "Ana earns 5000";

fn billing() -> (Desk, Served) {
    let desk = Desk::new();
    desk.write("payroll.txt", PRIVATE);
    desk.write("invoices/1.txt", "for billing");
    let mut served = Served::start(&desk);
    served.token = id(&desk.ok(&["client", "add", "billing"]), "token");
    (desk, served)
}

fn read(path: &str) -> String {
    named("note", "file.read", json!({ "path": path }))
}

fn ask(served: &Served, step: &str) -> Value {
    served.talk(&[&plan(&[step]), "yes"])
}

#[track_caller]
fn assert_refused(task: &Value) {
    assert!(state(task) == "rejected" && said(task).contains("nobody has granted"), "{task:#}");
    assert!(!task.to_string().contains(PRIVATE));
}

#[test]
fn a_token_reads_what_was_granted_and_nothing_else() {
    let (desk, served) = billing();
    fs::write(desk.root().join("shop.db"), "").unwrap();
    desk.connect("shop", "sqlite --path shop.db");
    std::os::unix::fs::symlink("../payroll.txt", desk.folder().join("invoices/link.txt")).unwrap();
    let look_up = step("db.query", json!({ "connection": "shop", "sql": "SELECT 1 AS one" }));
    assert_refused(&ask(&served, &read("invoices/1.txt")));
    assert_refused(&ask(&served, &look_up));

    desk.fails(&["client", "grant", "billing", "--folder", "../home"], 2, "bad_grant");
    desk.ok(&["client", "grant", "billing", "--folder", "invoices", "--connection", "shop"]);
    assert!(desk.text(&["client", "list"]).contains("invoices in the working folder, the connection shop"));
    let granted = ask(&served, &read("invoices/1.txt"));
    assert_eq!(granted["artifacts"][1]["parts"][1]["data"]["text"], "for billing", "{granted:#}");
    assert_eq!(state(&ask(&served, &look_up)), "completed");
    for beyond in [
        read("payroll.txt"),
        read("invoices/../payroll.txt"),
        read("invoices/link.txt"),
        step("file.search", json!({ "text": "Ana" })),
    ] {
        assert_refused(&ask(&served, &beyond));
    }
    let name = named("name", "data.value", json!({ "value": "payroll.txt" }));
    assert_refused(&served.talk(&[&plan(&[name, read("{{ steps.name.output.value }}")]), "all", "yes"]));

    let mut other = Served::start(&desk);
    assert_refused(&ask(&other, &read("invoices/1.txt")));
    other.token = id(&desk.ok(&["client", "add", "sales"]), "token");
    assert_refused(&ask(&other, &read("invoices/1.txt")));
    desk.ok(&["client", "grant", "billing"]);
    assert_refused(&ask(&served, &read("invoices/1.txt")));
}

#[test]
fn approving_a_plan_does_not_hand_its_data_to_the_client() {
    let (desk, served) = billing();
    let steps = [read("payroll.txt"), log("{{ steps.note.output.text }}")];
    let task = served.talk(&[&plan(&steps), "all", "yes"]);
    desk.approve(&plan_of(&task), &[]);
    let done = served.until(&task, "completed");
    assert_eq!(desk.logged(), [PRIVATE]);
    assert!(said(&done).contains("stay in Countersign") && !done.to_string().contains(PRIVATE), "{done:#}");
}

#[test]
fn a_granted_read_needs_no_approver_and_a_failed_run_fails_the_task() {
    let (desk, served) = billing();
    desk.ok(&["client", "grant", "billing", "--folder", "."]);
    assert_eq!(ask(&served, &read("payroll.txt"))["artifacts"][1]["parts"][1]["data"]["text"], PRIVATE);
    let failed = ask(&served, FAILING);
    assert!(state(&failed) == "failed" && said(&failed).contains("missing.txt"), "{failed:#}");
    assert!(failed["metadata"][super::served::URI]["run"].is_string());
}

#[test]
fn a_goal_in_words_does_not_fetch_a_plan_about_other_data() {
    let (desk, served) = billing();
    desk.import(&plan(&[read("payroll.txt"), log(PRIVATE)]).replace("Test plan", "Record quarterly bonuses"));
    let task = served.talk(&["Record quarterly bonuses"]);
    assert!(!task.to_string().contains(PRIVATE) && !task.to_string().contains("Work item"), "{task:#}");
}
