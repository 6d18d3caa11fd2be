//! A file that someone changes between a run's reading it and its replacing it.

use crate::support::*;

const READ: &str = "id: list\ntool: file.read\nwith: { path: list.csv }";
const READ_TABLE: &str = "id: list\ntool: table.read\nwith: { path: ./list.csv }";
const WRITE: &str =
    "tool: file.write\nwith: { path: list.csv, content: \"{{ steps.list.output.text }}Zoe\\n\" }";
const WRITE_TABLE: &str =
    "tool: table.write\nwith: { path: list.csv, rows: \"{{ steps.list.output.rows }}\" }";
const DELETE: &str = "tool: file.delete\nwith: { path: list.csv }";
const BEFORE: &str = "name\nAna\n";
const EDITED: &str = "name\nAna\nBen\n";

fn point() -> String {
    format!("approval: true\n{}", log("once"))
}

/// Runs the steps to their approval point, adds a row, and expects the run to stop over it.
#[track_caller]
fn stopped(steps: &[&str]) -> (Desk, String) {
    let desk = Desk::new();
    desk.write("list.csv", BEFORE);
    desk.write("other.csv", "name\n");
    let run = desk.run(&desk.approved(&plan(steps)), 4);
    desk.write("list.csv", EDITED);
    desk.sign_and_resume(&run, 4);
    assert_eq!(desk.waits(&run), "file_changed", "{steps:?}");
    assert!(desk.read("list.csv").unwrap().starts_with(EDITED));
    (desk, run)
}

/// Signs whatever else the run that reads afresh asks for.
fn read_afresh(desk: &Desk, run: &str) {
    let mut ended = desk.call(&["retry", run]);
    while ended.exit == 4 {
        let next = id(&ended.json, "run");
        assert!(!desk.waits(&next).contains("file_changed"), "{:#}", ended.json);
        desk.ok(&["approve", "--run", &next]);
        ended = desk.call(&["resume", &next]);
    }
    ended.expect(0);
}

#[test]
fn every_way_of_replacing_it_stops() {
    let moves = "tool: file.move\nwith: { from: list.csv, to: done.csv }";
    let copies_over = "tool: file.copy\nwith: { from: other.csv, to: list.csv, overwrite: true }";
    let backs_up = "tool: file.copy\nwith: { from: list.csv, to: backup.csv }";
    let counts = "tool: shell.run\nwith: { argv: [wc, -l, list.csv] }";
    for (first, last) in
        [(READ, DELETE), (READ, moves), (READ, copies_over), (backs_up, DELETE), (counts, DELETE)]
    {
        stopped(&[first, &point(), last]);
    }
}

#[test]
fn reading_afresh_keeps_the_row_and_repeats_no_effect() {
    for (read, write, left) in [(READ, WRITE, "name\nAna\nBen\nZoe\n"), (READ_TABLE, WRITE_TABLE, EDITED)] {
        let (desk, run) = stopped(&[read, &point(), write]);
        let told = desk.text(&["show", &run]);
        assert!(told.contains("list.csv was changed after step 1 read it"), "{told}");
        assert!(told.contains(&format!("countersign retry {run}")), "{told}");
        read_afresh(&desk, &run);
        assert_eq!((desk.read("list.csv").unwrap().as_str(), desk.logged().len()), (left, 1));
        desk.ok(&["verify"]);
    }
}

#[test]
fn a_signature_goes_ahead_over_just_the_change_that_it_was_asked_about() {
    let (desk, run) = stopped(&[READ, &point(), WRITE, WRITE]);
    desk.ok(&["approve", "--run", &run]);
    desk.write("list.csv", "name\nCy\n");
    desk.call(&["resume", &run]).expect(4);
    desk.sign_and_resume(&run, 0);
    assert_eq!(desk.read("list.csv").unwrap(), "name\nAna\nZoe\n");
    assert!(desk.show(&run)["audit"]["approved"].to_string().contains("a later change to list.csv"));
}

#[test]
fn a_later_look_at_the_file_does_not_hide_the_change() {
    let appends = "tool: file.append\nwith: { path: list.csv, content: \"Cy\\n\" }";
    let reads_again = "id: again\ntool: file.read\nwith: { path: list.csv }";
    for between in [appends, reads_again] {
        stopped(&[READ, &point(), between, WRITE]);
    }
    // A write that goes by the later read loses nothing.
    let desk = Desk::new();
    desk.write("list.csv", BEFORE);
    let from_later = WRITE.replace("steps.list", "steps.again");
    let run = desk.run(&desk.approved(&plan(&[READ, &point(), reads_again, &from_later])), 4);
    desk.write("list.csv", EDITED);
    desk.sign_and_resume(&run, 0);
}

#[test]
fn the_runs_own_changes_do_not_count() {
    let desk = Desk::new();
    desk.write("list.csv", BEFORE);
    let steps = [
        READ,
        "tool: file.append\nwith: { path: list.csv, content: more }",
        WRITE,
        "tool: shell.run\nwith: { argv: [sh, -c, \"echo x >> list.csv\"] }",
        WRITE,
        "tool: shell.run\nwith: { argv: [sh, -c, \"sed -i s/Ana/Anna/ *.csv\"] }",
        "tool: file.move\nwith: { from: list.csv, to: done.csv }",
        WRITE,
        DELETE,
    ];
    desk.run(&desk.approved(&plan(&steps)), 0);
}

#[test]
fn a_linked_run_that_keeps_the_read_stops_too() {
    let desk = Desk::new();
    desk.write("list.csv", BEFORE);
    let plan = desk.approved(&plan(&[READ, &log("once"), FAILING, WRITE]));
    desk.run(&plan, 1);
    desk.write("missing.txt", "");
    desk.write("list.csv", EDITED);
    desk.approve(&plan, &[]);
    let linked = desk.run(&plan, 4);
    assert_eq!(desk.waits(&linked), "file_changed");
    read_afresh(&desk, &linked);
    assert_eq!((desk.read("list.csv").unwrap().as_str(), desk.logged().len()), ("name\nAna\nBen\nZoe\n", 1));
}

#[test]
fn an_item_of_a_fan_out_stops_too() {
    let desk = Desk::new();
    ["a", "b", "c"].iter().for_each(|name| desk.write(name, name));
    let inner = plan(&[
        "id: one\ntool: file.read\nwith: { path: \"{{ item }}\" }",
        "tool: file.write\nwith: { path: \"{{ item }}\", content: \"{{ steps.one.output.text }}!\" }",
    ]);
    let inner: String = inner.lines().skip(3).map(|line| format!("   {line}\n")).collect();
    let run = desk.run(&desk.approved(&(plan(&["for_each: \"['a', 'b', 'c']\""]) + &inner)), 4);
    desk.write("b", "edited");
    desk.sign_and_resume(&run, 4);
    assert_eq!((desk.waits(&run), desk.read("b").unwrap()), ("file_changed".into(), "edited".into()));
    read_afresh(&desk, &run);
    assert_eq!(["a", "b", "c"].map(|name| desk.read(name).unwrap()), ["a!", "edited!", "c!"]);
}
