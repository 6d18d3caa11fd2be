//! Every way that a run is refused before it begins.

use crate::support::*;
use serde_json::json;
use std::{fs, thread, time::Duration};

fn with_input() -> String {
    format!(
        "---\ninputs:\n  month: {{ type: text, default: \"2026-11\" }}\n---\n{}",
        plan(&[log("{{ inputs.month }}")])
    )
}

#[track_caller]
fn assert_refused(desk: &Desk, args: &[&str], code: &str) {
    let (logged, runs) = (desk.logged(), desk.ok(&["runs"]));
    desk.fails(args, 3, code);
    assert_eq!((desk.logged(), desk.ok(&["runs"])), (logged, runs));
}

#[test]
fn without_an_approval_nothing_happens_and_the_inbox_asks() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    assert_refused(&desk, &["run", &plan], "approval_missing");
    assert_eq!(column(&desk.ok(&["inbox"]), "plan"), [&plan]);
    desk.approve(&plan, &[]);
    assert_eq!(desk.ok(&["inbox"]), json!([]));
}

#[test]
fn a_plan_that_only_reads_needs_no_approval_unless_it_says_so() {
    let desk = Desk::new();
    let reading = plan(&["tool: data.value\nwith: { value: 1 }"]);
    desk.run(&desk.import(&reading), 0);
    assert_refused(
        &desk,
        &["run", &desk.import(&format!("---\nrisk: high\n---\n{reading}"))],
        "approval_missing",
    );
}

#[test]
fn a_plan_cannot_talk_its_risk_down_or_hide_an_effect_in_an_undo() {
    let desk = Desk::new();
    let modest = format!("---\nrisk: low\n---\n{}", plan(&[log("one")]));
    let sly = plan(&[
        "tool: data.value\nwith: { value: 1 }\nundo: { tool: shell.run, with: { argv: [\"true\"] } }",
    ]);
    for (markdown, risk) in [(modest, "medium"), (sly, "high"), (plan(&[""]), "not_assessed")] {
        let plan = desk.import(&markdown);
        assert_eq!(desk.ok(&["plan", "show", &plan])["risk"], risk);
        assert_refused(&desk, &["run", &plan], "approval_missing");
    }
}

#[test]
fn an_expired_approval_starts_nothing() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    desk.approve(&plan, &["--expires", "1ms"]);
    thread::sleep(Duration::from_millis(2));
    assert_refused(&desk, &["run", &plan], "approval_expired");
}

#[test]
fn a_withdrawn_approval_starts_nothing() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    desk.ok(&["revoke", &desk.approve(&plan, &[])]);
    assert_refused(&desk, &["run", &plan], "approval_withdrawn");
}

#[test]
fn an_approval_is_spent_by_its_runs() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    desk.approve(&plan, &["--runs", "2"]);
    desk.run(&plan, 0);
    desk.run(&plan, 0);
    assert_refused(&desk, &["run", &plan], "approval_spent");
    assert_eq!(desk.logged(), ["one", "one"]);
}

#[test]
fn an_approval_is_for_its_inputs_only() {
    let desk = Desk::new();
    let plan = desk.import(&with_input());
    desk.approve(&plan, &["--input", "month=2026-12"]);
    assert_refused(&desk, &["run", &plan], "approval_other_inputs");
    assert_refused(&desk, &["run", &plan, "--input", "month=2027-01"], "approval_other_inputs");
    desk.fails(&["run", &plan, "--input", "mnth=2026-12"], 2, "inputs");
    desk.ok(&["run", &plan, "--input", "month=2026-12"]);
    assert_eq!(desk.logged(), ["2026-12"]);
}

#[test]
fn a_material_version_voids_approvals_for_good() {
    let desk = Desk::new();
    let (first, second) = (plan(&[log("one")]), plan(&[log("two")]));
    let plan = desk.approved(&first);
    assert_eq!(desk.revise(&plan, &second)["material"], true);
    assert_refused(&desk, &["run", &plan], "approval_voided");
    assert_refused(&desk, &["run", &plan, "--version", "1"], "approval_voided");
    desk.fails(&["approve", &plan, "--version", "1"], 3, "version_replaced");

    assert_eq!(desk.revise(&plan, &first)["version"], 3);
    assert_refused(&desk, &["run", &plan], "approval_voided");
    desk.approve(&plan, &[]);
    assert_refused(&desk, &["run", &plan, "--version", "1"], "approval_voided");
    desk.run(&plan, 0);
}

#[test]
fn a_cosmetic_version_carries_approvals_over_with_their_spent_uses() {
    let desk = Desk::new();
    let first = plan(&[log("one")]);
    let plan = desk.import(&first);
    desk.approve(&plan, &["--runs", "2"]);
    desk.run(&plan, 0);
    let retitled = first.replace("Test plan", "A better title").replace("Work item 1", "Write the log");
    assert_eq!(desk.revise(&plan, &retitled)["material"], false);
    assert_eq!(desk.ok(&["run", &plan])["version"], 2);
    assert_refused(&desk, &["run", &plan], "approval_spent");
}

#[test]
fn a_lowered_budget_is_cosmetic_and_holds_also_for_the_older_version() {
    let desk = Desk::new();
    let budgeted =
        |steps| format!("---\nbudget: {{ max_steps: {steps} }}\n---\n{}", plan(&[log("one"), log("two")]));
    let plan = desk.approved(&budgeted(5));
    assert_eq!(desk.revise(&plan, &budgeted(1))["material"], false);
    desk.call(&["run", &plan, "--version", "1"]).expect(4);
    assert_eq!(desk.logged(), ["one"]);
    assert_eq!(desk.revise(&plan, &budgeted(5))["material"], true);
}

#[test]
fn a_wrong_passphrase_signs_nothing() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    fs::write(desk.root().join("passphrase"), "a guess").unwrap();
    desk.fails(&["approve", &plan, "--version", "1"], 3, "wrong_passphrase");
    desk.fails(&["folder", "elsewhere"], 3, "wrong_passphrase");
    desk.fails(&["init", "--name", "Another", "--workspace", "work"], 2, "already_set_up");
    assert_refused(&desk, &["run", &plan], "approval_missing");
}

#[test]
fn a_passphrase_file_from_windows_is_the_same_passphrase() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    let text = format!("\u{feff}{PASSPHRASE}\r\n");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(desk.root().join("passphrase"), bytes).unwrap();
        desk.approve(&plan, &[]);
    }
}

#[test]
fn an_approval_is_for_its_working_folder() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("one")]));
    desk.ok(&["folder", "own", "--plan", &plan]);
    assert_refused(&desk, &["run", &plan], "approval_other_folder");
    desk.approve(&plan, &[]);
    desk.run(&plan, 0);
    assert_eq!(fs::read_to_string(desk.root().join("own/log.txt")).unwrap(), "one\n");
    desk.fails(&["folder", "home/inside"], 2, "folder");
}

#[test]
fn a_script_is_part_of_the_command() {
    let desk = Desk::new();
    desk.write("job.sh", "echo signed >> log.txt");
    let plan = desk.approved(&plan(&["tool: shell.run\nwith: { argv: [sh, job.sh] }"]));
    desk.write("job.sh", "echo swapped >> log.txt");
    assert_refused(&desk, &["run", &plan], "approval_setup_changed");
    desk.write("job.sh", "echo signed >> log.txt");
    desk.run(&plan, 0);
    assert_eq!(desk.logged(), ["signed"]);
}

#[test]
fn steps_outside_the_scope_are_not_run() {
    let desk = Desk::new();
    let steps = [
        format!("id: a\n{}", log("one")),
        format!("id: b\n{}", log("two")),
        format!("id: c\n{}", log("{{ steps.b.output.bytes }}")),
    ];
    let plan = desk.import(&plan(&steps));
    desk.fails(&["approve", &plan, "--version", "1", "--steps", "a,c"], 2, "scope");
    desk.approve(&plan, &["--steps", "b"]);
    assert_eq!(desk.statuses(&desk.run(&plan, 0)), "skipped completed skipped");
    assert_eq!(desk.logged(), ["two"]);
}

#[test]
fn eight_processes_and_one_approval_give_one_run() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("one")]));
    let racers: Vec<_> = (0..8).map(|_| desk.spawn(&["run", &plan])).collect();
    let mut exits: Vec<i32> = racers.into_iter().map(|racer| finish(racer).exit).collect();
    exits.sort_unstable();
    assert_eq!(exits, [0, 3, 3, 3, 3, 3, 3, 3]);
    assert_eq!(desk.logged(), ["one"]);
    assert_eq!(column(&desk.ok(&["runs"]), "status"), ["completed"]);
}

#[test]
fn two_that_resume_one_run_give_one_owner() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let run =
        desk.run(&desk.approved(&plan(&[format!("approval: true\n{}", holdup.server.post("/slow"))])), 4);
    desk.ok(&["approve", "--run", &run]);
    let mut both = [desk.spawn(&["resume", &run]), desk.spawn(&["resume", &run])];
    wait_until("one gives up", || both.iter_mut().any(|child| child.try_wait().unwrap().is_some()));
    holdup.release();
    let mut exits = both.map(|child| finish(child).exit);
    exits.sort_unstable();
    assert_eq!((exits, holdup.server.calls().len()), ([0, 3], 1));
}
