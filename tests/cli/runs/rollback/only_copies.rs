//! Keeping a later change in a rollback never costs the only copy of what was there before.

use crate::support::*;

const READ: &str = "id: old\ntool: file.read\nwith: { path: prices.csv }";
const PUBLISH: &str = "id: publish\ntool: file.write\nwith: { path: prices.csv, content: new }";
const BACK_UP: &str =
    "tool: file.write\nwith: { path: backup.csv, content: \"{{ steps.old.output.text }}\" }";
const OLD: &str = "price\n12\n";

/// Runs the plan, edits the file, and answers the rollback's one question.
#[track_caller]
fn rolled_back(desk: &Desk, plan: &str, edited: &str, step: &str, answer: &str) -> serde_json::Value {
    let run = desk.run(&desk.approved(plan), 0);
    desk.write(edited, "edited");
    desk.call(&["rollback", &run]).expect(4);
    desk.call(&["settle", &run, step, "--as", answer]).json
}

#[test]
fn the_price_list_example_keeps_its_backup() {
    let example = include_str!("../../../../examples/price-list/plan.md");
    let cases = [("done", "partly_rolled_back", "edited", Some(OLD)), ("retry", "rolled_back", OLD, None)];
    for (answer, status, list, backup) in cases {
        let desk = Desk::new();
        desk.write("price-list/prices.csv", OLD);
        desk.write("price-list/draft-2026-11.csv", "Price\n13\n");
        let ended = rolled_back(&desk, example, "price-list/prices.csv", "publish", answer);
        assert_eq!(ended["status"], status);
        assert_eq!(desk.read("price-list/prices.csv").unwrap(), list);
        assert_eq!(desk.read("price-list/before-2026-11.csv").as_deref(), backup);
        assert_eq!(ended["audit"]["differed"].to_string().contains("Not undone. Step 3"), backup.is_some());
    }
}

#[test]
fn a_copy_stays_however_it_was_made_and_other_work_is_undone() {
    let copies = "tool: file.copy\nwith: { from: prices.csv, to: backup.csv }";
    let moves = "tool: file.move\nwith: { from: prices.csv, to: backup.csv }";
    let by_command = "tool: shell.run\nwith: { argv: [cp, prices.csv, backup.csv] }\n\
        undo: { tool: shell.run, with: { argv: [rm, backup.csv] } }";
    let as_table = [
        "id: old\ntool: table.read\nwith: { path: prices.csv }",
        "id: rows\ntool: data.value\nwith: { value: \"{{ steps.old.output.rows }}\" }",
        "tool: table.write\nwith: { path: backup.csv, rows: \"{{ steps.rows.output.value }}\" }",
        PUBLISH,
    ];
    let first = "tool: file.copy\nwith: { from: prices.csv, to: first.csv }";
    let then = "tool: file.move\nwith: { from: first.csv, to: backup.csv }";
    let plans: [&[&str]; 6] = [
        &[copies, PUBLISH],
        &[moves, PUBLISH],
        &[by_command, PUBLISH],
        &as_table,
        &[first, then, PUBLISH],
        &[READ, PUBLISH, BACK_UP],
    ];
    for steps in plans {
        let desk = Desk::new();
        desk.write("prices.csv", OLD);
        let plan = plan(&[&[log("unrelated").as_str()][..], steps].concat());
        assert_eq!(
            rolled_back(&desk, &plan, "prices.csv", "publish", "done")["status"],
            "partly_rolled_back"
        );
        assert_eq!(
            (desk.read("backup.csv").as_deref(), desk.read("log.txt")),
            (Some(OLD), None),
            "{steps:?}"
        );
    }
}

#[test]
fn a_plans_own_undo_asks_before_it_replaces_a_later_change() {
    let desk = Desk::new();
    desk.write("prices.csv", OLD);
    let undo = "undo: { tool: file.copy, with: { from: backup.csv, to: prices.csv, overwrite: true } }";
    rolled_back(
        &desk,
        &plan(&[READ, BACK_UP, &format!("{PUBLISH}\n{undo}")]),
        "prices.csv",
        "publish",
        "done",
    );
    assert_eq!(["prices.csv", "backup.csv"].map(|path| desk.read(path).unwrap()), ["edited", OLD]);
}
