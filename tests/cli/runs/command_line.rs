//! The command line's contract: fields, exit statuses, help and streams.

use crate::support::*;
use serde_json::{Value, json};
use std::fs;

#[test]
fn check_needs_no_setup_and_stores_nothing() {
    let desk = Desk::bare();
    let markdown = plan(&[format!("id: a\n{}", log("one")), "id: b".into()])
        + "\n## Rollback or recovery\nDelete the log.\n";
    fs::write(desk.root().join("p.md"), markdown).unwrap();
    let checked = desk.ok(&["plan", "check", "p.md"]);
    for (field, value) in [
        ("title", json!("Test plan")),
        ("risk", json!("medium")),
        ("rollback", json!("Delete the log.")),
        ("problems", json!([])),
    ] {
        assert_eq!(checked[field], value);
    }
    let second = &checked["steps"][1];
    assert_eq!(
        json!([second["id"], second["needs"], second["tool"], second["children"]]),
        json!(["b", ["a"], null, []])
    );
    assert!(!desk.home().exists());
}

#[test]
fn validation_names_the_step_and_the_line() {
    let desk = Desk::bare();
    // The second step's block starts on line 10, with its id.
    for (yaml, line, says) in [
        ("needs: [b]", 11, "cycle"),
        ("needs: [aa]", 11, "“aa”"),
        ("tool: file.raed", 11, "file.raed"),
        ("colour: red", 11, "colour"),
        ("tool: file.read\nwith: { path: [1] }", 12, "must be text"),
        ("tool: file.read\nwith: { path: x, pth: y }", 12, "pth"),
        ("tool: data.value\nwith: { value: 12345678901234567890 }", 12, "too large"),
        (
            "needs: []\ntool: data.value\nwith: { value: \"{{ steps.a.output.note }}\" }",
            13,
            "does not come earlier",
        ),
        ("tool: data.value\nwith: { value: \"{{ inputs.month }}\" }", 12, "no input called"),
        ("tool: data.value\nwith: { value: \"{{ 1 + }}\" }", 12, "cannot be worked out"),
        ("tool: data.value\nwith: { value: \"{{ steps[inputs] }}\" }", 12, "without naming a step"),
    ] {
        fs::write(desk.root().join("p.md"), plan(&["id: a".into(), format!("id: b\n{yaml}")])).unwrap();
        let problem = &desk.call(&["plan", "check", "p.md"]).expect(2)["problems"][0];
        assert!(
            problem["step"] == "b" && problem["line"] == line && id(problem, "message").contains(says),
            "{yaml}: {problem:#}"
        );
        desk.fails(&["plan", "import", "p.md"], 2, "invalid_plan");
    }
    assert_eq!(desk.ok(&["plan", "list"]), json!([]));
}

#[test]
fn unchanged_content_adds_no_version() {
    let desk = Desk::bare();
    let markdown = plan(&[log("one"), String::new()]);
    let plan = desk.import(&markdown);
    assert_eq!(desk.import(&markdown), plan);
    assert_eq!(desk.revise(&plan, &desk.text(&["plan", "export", &plan]))["version"], 1);
}

#[test]
fn every_error_is_one_json_value_with_a_hint() {
    let desk = Desk::bare();
    let plan = desk.import(&plan(&[log("one")]));
    desk.fails(&["approve", &plan, "--version", "1"], 3, "setup_needed");
    desk.fails(&["run", &plan], 3, "setup_needed");
    for (args, code) in [
        (&["frobnicate"][..], "usage"),
        (&["approve", &plan], "usage"),
        (&["approve", &plan, "--version", "1", "--expires", "soon"], "usage"),
        (&["plan", "check", "absent.md"], "file"),
        (&["plan", "export", &plan, "--version", "7"], "unknown_version"),
        (&["run", "absent"], "unknown_plan"),
        (&["runs", "--plan", "absent"], "unknown_plan"),
        (&["show", "absent"], "unknown_run"),
        (&["resume", "../absent"], "unknown_run"),
        (&["revoke", "absent"], "unknown_approval"),
    ] {
        desk.fails(args, 2, code);
    }
}

#[test]
fn every_command_has_help() {
    fn visit(desk: &Desk, path: &[&str]) -> usize {
        let help = desk.text(&[path, &["--help"]].concat());
        assert!(!help.starts_with("Usage:") && help.contains("Usage:"), "{path:?} does not say what it does");
        let is_list = |part: &&str| {
            !["Usage:", "Arguments:", "Options:", "Environment:", "Exit status:"]
                .iter()
                .any(|it| part.starts_with(it))
        };
        let lists = help
            .split(
                "

",
            )
            .filter(|part| part.lines().next().is_some_and(|it| it.ends_with(':')));
        let is_commands = |part: &&str| part.starts_with("Commands:") || (path.is_empty() && is_list(part));
        let listed = lists.filter(is_commands).flat_map(|part| part.lines().skip(1));
        let names =
            listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
        1 + names
            .filter(|name| *name != "help")
            .map(|name| visit(desk, &[path, &[name]].concat()))
            .sum::<usize>()
    }
    assert!(visit(&Desk::bare(), &[]) > 20);
}

#[test]
fn events_stream_as_json_lines_and_progress_goes_to_standard_error() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    desk.approve(&plan, &["--runs", "2"]);
    let lines: Value =
        desk.text(&["run", &plan, "--events"]).lines().map(|line| line.parse::<Value>().unwrap()).collect();
    let kinds: Vec<_> = lines.as_array().unwrap().iter().map(|line| line["event"].as_str()).collect();
    assert_eq!(
        kinds,
        [Some("run_started"), Some("step_started"), Some("step_finished"), Some("run_ended"), None]
    );
    assert_eq!(lines[4]["status"], "completed");

    let output = desk.command(&["run", &plan]).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("[1/1] Work item 1: done"));
    assert!(String::from_utf8(output.stdout).unwrap().contains("Test Approver approved version 1"));
}

#[test]
fn runs_are_listed_newest_first_and_titles_stay_text() {
    let desk = Desk::new();
    let titled = |title| plan(&["tool: data.value\nwith: { value: 1 }"]).replace("Test plan", title);
    let first = desk.import(&titled("=SUM(1, 2)"));
    let runs = [desk.run(&first, 0), desk.run(&desk.import(&titled("Report \u{202e}txt.exe")), 0)];
    assert_eq!(column(&desk.ok(&["runs"]), "run"), [&runs[1], &runs[0]]);
    assert!(desk.text(&["runs"]).contains("Report ⟦U+202E⟧txt.exe"));
    let csv = desk.text(&["runs", "--plan", &first, "--format", "csv"]);
    assert_eq!(csv.lines().count(), 2);
    assert!(csv.contains(&format!("{},{first},\"'=SUM(1, 2)\",1,completed,", runs[0])), "{csv}");
}
