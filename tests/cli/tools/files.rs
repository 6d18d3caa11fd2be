use super::helpers::{Tools, assert_says, named, step};
use crate::support::{Desk, column, plan};
use serde_json::json;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

fn every_change() -> Vec<String> {
    vec![
        step("file.write", json!({ "path": "new/deep/made.txt", "content": "made" })),
        step("file.write", json!({ "path": "script.sh", "content": "replaced" })),
        step("file.append", json!({ "path": "log.txt", "content": "two\n" })),
        step("file.append", json!({ "path": "fresh.txt", "content": "one\n" })),
        step("file.copy", json!({ "from": "log.txt", "to": "copies/log.txt" })),
        step("file.move", json!({ "from": "draft.txt", "to": "final.txt", "overwrite": true })),
        step("file.delete", json!({ "path": "script.sh" })),
    ]
}

fn desk_with_files() -> Desk {
    let desk = Desk::new();
    for (path, content) in
        [("script.sh", "old"), ("log.txt", "one\n"), ("draft.txt", "draft"), ("final.txt", "final")]
    {
        desk.write(path, content);
    }
    fs::set_permissions(desk.folder().join("script.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    desk
}

#[test]
fn every_change_is_made_and_a_rollback_leaves_no_trace() {
    let desk = desk_with_files();
    assert_eq!(desk.check(&every_change())["risk"], "medium");
    desk.perform(&every_change(), 0);
    let contents = |paths: &[&str]| {
        paths.iter().map(|path| desk.read(path).unwrap_or("gone".into())).collect::<Vec<_>>()
    };
    assert_eq!(
        contents(&[
            "new/deep/made.txt",
            "script.sh",
            "fresh.txt",
            "copies/log.txt",
            "draft.txt",
            "final.txt"
        ]),
        ["made", "gone", "one\n", "one\ntwo\n", "gone", "draft"]
    );

    desk.ok(&["rollback", &desk.latest_run()]);
    assert_eq!(
        contents(&["script.sh", "log.txt", "draft.txt", "final.txt"]),
        ["old", "one\n", "draft", "final"]
    );
    assert_eq!(fs::read_dir(desk.folder()).unwrap().count(), 4);
    assert_eq!(fs::metadata(desk.folder().join("script.sh")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn an_undo_asks_before_it_touches_a_later_edit() {
    let desk = desk_with_files();
    let all = every_change();
    desk.perform(&[all[2].clone(), all[5].clone(), all[1].clone()], 0);
    let run = desk.latest_run();
    desk.write("script.sh", "edited since");
    desk.write("draft.txt", "a new draft");
    desk.write("log.txt", "one\ntwo\nthree\n");

    desk.call(&["rollback", &run]).expect(4);
    assert_eq!(desk.read("script.sh").unwrap(), "edited since");
    desk.call(&["settle", &run, "3", "--as", "retry"]).expect(4);
    assert_eq!(desk.read("script.sh").unwrap(), "old");
    desk.call(&["settle", &run, "2", "--as", "done"]).expect(4);
    assert_eq!(desk.read("draft.txt").unwrap(), "a new draft");
    assert_eq!(desk.call(&["settle", &run, "1", "--as", "retry"]).json["status"], "partly_rolled_back");
    assert_eq!(desk.read("log.txt").unwrap(), "one\nthree\n");
}

#[test]
fn a_rehearsal_shows_the_diff_and_changes_nothing() {
    let desk = desk_with_files();
    let steps = desk.rehearse(&every_change()[1..3]);
    assert_says(&steps[0]["outcome"]["preview"]["diff"], "-old\n+replaced");
    assert_says(&steps[1]["outcome"]["preview"]["diff"], " one\n+two");
    assert_eq!(desk.read("script.sh").unwrap(), "old");
}

/// Runs each step in a plan that skips what fails, and expects all to be refused with these words.
#[track_caller]
fn assert_all_refused(desk: &Desk, steps: impl IntoIterator<Item = String>, words: &str) {
    let steps: Vec<String> =
        steps.into_iter().map(|step| format!("{step}\nneeds: []\non_failure: {{ then: skip }}")).collect();
    for step in desk.perform(&steps, 1) {
        assert!(
            step["failure"]["message"].as_str().is_some_and(|message| message.contains(words)),
            "{step:#}"
        );
    }
}

fn every_use_of(path: &str) -> [String; 10] {
    [
        step("file.read", json!({ "path": path })),
        step("file.write", json!({ "path": path, "content": "x" })),
        step("file.append", json!({ "path": path, "content": "x" })),
        step("file.delete", json!({ "path": path })),
        step("file.copy", json!({ "from": path, "to": "taken.csv" })),
        step("file.copy", json!({ "from": "own.csv", "to": path, "overwrite": true })),
        step("file.move", json!({ "from": "own.csv", "to": path, "overwrite": true })),
        step("file.search", json!({ "path": path, "text": "x" })),
        step("table.read", json!({ "path": path })),
        step("table.write", json!({ "path": path, "rows": [{ "a": 1 }] })),
    ]
}

#[test]
fn no_path_leads_out_of_the_working_folder() {
    let desk = Desk::new();
    let outside = desk.root().join("outside.csv");
    fs::write(&outside, "private").unwrap();
    desk.write("own.csv", "own");
    symlink(&outside, desk.folder().join("link.csv")).unwrap();
    symlink("..", desk.folder().join("up")).unwrap();
    symlink("../not-yet.csv", desk.folder().join("dangling.csv")).unwrap();

    let paths = [
        "../outside.csv",
        "a/../../outside.csv",
        outside.to_str().unwrap(),
        "link.csv",
        "up/outside.csv",
        "dangling.csv",
    ];
    assert_all_refused(&desk, paths.into_iter().flat_map(every_use_of), "outside the working folder");
    assert_eq!(fs::read_to_string(outside).unwrap(), "private");
    assert!(!desk.root().join("not-yet.csv").exists());
    assert_eq!(desk.output("file.search", json!({ "text": "private" }))["count"], 0);
}

#[test]
fn the_data_folder_and_secrets_stay_out_of_reach_inside_the_working_folder() {
    let desk = Desk::bare();
    desk.ok(&["init", "--name", "Test Approver", "--workspace", desk.root().to_str().unwrap()]);
    desk.connect_with_secret("api", "http --url https://example.invalid");
    fs::write(desk.root().join("own.csv"), "own").unwrap();
    symlink("home", desk.root().join("shortcut")).unwrap();

    let paths = ["home/countersign.db", "./home/new.csv", "shortcut/countersign.db", "passphrase", "secret"];
    assert_all_refused(&desk, paths.into_iter().flat_map(every_use_of), "Countersign's own data");
    assert_eq!(
        desk.output("file.list", json!({ "recursive": true }))["paths"],
        json!(["own.csv", "plan.md"])
    );
    assert_eq!(desk.ok(&["verify"])["ok"], true);
}

#[test]
fn only_ordinary_files_are_used_and_none_is_replaced_unasked() {
    let desk = desk_with_files();
    assert!(Command::new("mkfifo").arg(desk.folder().join("pipe")).status().unwrap().success());
    assert_all_refused(&desk, every_use_of("pipe").into_iter().take(5), "not an ordinary file");
    let onto_final =
        ["file.copy", "file.move"].map(|tool| step(tool, json!({ "from": "draft.txt", "to": "final.txt" })));
    assert_all_refused(&desk, onto_final, "already a file called final.txt");
    assert_says(&desk.refusal("file.read", json!({ "path": "missing.txt" })), "There is no missing.txt");
}

#[test]
fn files_are_found_by_name_and_by_text_in_any_encoding() {
    let desk = Desk::new();
    desk.write("in/a.TXT", "Invoice 7\nCafé: overdue\n");
    desk.write("in/old/b.txt", b"Caf\xe9: OVERDUE\r\n");
    desk.write("in/c.pdf", b"\0\x01\x02");
    desk.write("in/.hidden.txt", "Café: overdue");
    let listed = desk.output("file.list", json!({ "path": "in", "pattern": "*.txt" }));
    assert_eq!((&listed["paths"], &listed["files"][0]["bytes"]), (&json!(["in/a.TXT"]), &json!(25)));

    let found = desk.output("file.search", json!({ "path": "in", "text": "café: overdue" }));
    assert_eq!(column(&found["matches"], "path"), ["in/a.TXT", "in/old/b.txt"]);
    assert_eq!((&found["matches"][0]["line"], &found["skipped"]), (&json!(2), &json!(["in/c.pdf"])));
    assert_eq!(desk.output("file.read", json!({ "path": "in/old/b.txt" }))["text"], "Café: OVERDUE\r\n");
}

#[test]
fn a_limit_to_a_folder_is_not_passed_through_a_link() {
    let desk = Desk::new();
    desk.write("out/name.txt", "out/up/prices.csv");
    symlink("..", desk.folder().join("out/up")).unwrap();
    let plan = desk.import(&plan(&[
        format!("id: name\n{}", step("file.read", json!({ "path": "out/name.txt" }))),
        step("file.write", json!({ "path": "{{ steps.name.output.text }}", "content": "x" })),
    ]));
    desk.approve(&plan, &["--allow-folder", "out"]);
    desk.run(&plan, 4);
    assert_eq!(desk.read("prices.csv"), None);
}

#[test]
fn patterns_take_any_case_and_either_slash_and_leave_out_what_windows_hides() {
    let desk = Desk::new();
    for name in ["Überweisung.xlsx", "~$Überweisung.xlsx", "Thumbs.db", "desktop.ini"] {
        desk.write(&format!("in/{name}"), "x");
    }
    let found = |pattern| desk.output("file.list", json!({ "pattern": pattern }))["paths"].take();
    for pattern in ["in/*", r"in\*.xlsx", "IN/überweisung*"] {
        assert_eq!(found(pattern), json!(["in/Überweisung.xlsx"]), "{pattern}");
    }
    assert_eq!(found("in/~$*"), json!(["in/~$Überweisung.xlsx"]));
    assert_eq!(found("in/thumbs.db"), json!(["in/Thumbs.db"]));
}

#[test]
fn a_name_that_is_written_as_a_folder_or_in_full_makes_no_file() {
    let desk = Desk::new();
    desk.write("a.pdf", "a");
    for folder in ["done/", "done\\"] {
        assert_says(&desk.refusal("file.move", json!({ "from": "a.pdf", "to": folder })), "not a new name");
        assert_says(&desk.refusal("file.write", json!({ "path": folder, "content": "x" })), "is a folder");
    }
    let in_full = desk.folder().canonicalize().unwrap().join("b.txt");
    assert_says(&desk.refusal("file.write", json!({ "path": in_full, "content": "x" })), "is a full path");
    assert_eq!(fs::read_dir(desk.folder()).unwrap().count(), 1);
}

/// The concerns of moving each file of `in` to `to`.
pub fn concerns_of_moving(desk: &Desk, to: &str) -> Vec<String> {
    let listing = named("found", "file.list", json!({ "path": "in", "recursive": true }));
    let moving = step("file.move", json!({ "from": "{{ item.path }}", "to": to, "overwrite": true }));
    let plan = desk.import(&plan(&[listing, format!("for_each: steps.found.output.files\n{moving}")]));
    column(&desk.ok(&["rehearse", &plan])["concerns"], "sentence").into_iter().map(String::from).collect()
}

#[test]
fn items_that_replace_each_others_file_are_a_concern() {
    let desk = Desk::new();
    for name in ["may/scan.pdf", "june/scan.pdf", "june/Scan.pdf"] {
        desk.write(&format!("in/{name}"), name);
    }
    assert_eq!(concerns_of_moving(&desk, "done"), ["Step 2 puts 3 items into done, so only the last stays."]);
    assert_eq!(
        concerns_of_moving(&desk, "done/{{ item.name }}"),
        ["Step 2 puts 2 items into done/scan.pdf, so only the last stays."]
    );
    assert_eq!(concerns_of_moving(&desk, "done/{{ item.path }}"), [""; 0]);
}
