//! A program as the planner. It does what its goal scripts, so it can be made to misbehave.

use super::{answer, exported, notes};
use crate::support::*;
use crate::tools::helpers::Tools;
use serde_json::{Value, json};

fn desk() -> Desk {
    let desk = Desk::new();
    std::fs::write(desk.root().join("planner.mjs"), include_str!("planner.mjs")).unwrap();
    let set = desk.command(&["--json", "plan", "command", "--", "node", "planner.mjs"]).output().unwrap();
    Ended::of(set).expect(0);
    desk
}

fn planned(desk: &Desk, script: Value) -> Ended {
    desk.call(&["plan", "new", &script.to_string()])
}

#[test]
fn every_effect_class_is_refused_and_recorded_and_reads_pass() {
    let (desk, service) = (desk(), Server::start(|_, _| 200.into()));
    desk.write("notes.txt", "Seen while planning");
    let classes = ["write", "send", "delete", "payment", "permission", "deploy", "commitment"];
    let mut calls = vec![
        json!({ "tool": "file.read", "with": { "path": "notes.txt" } }),
        json!({ "tool": "file.write", "with": { "path": "new.txt", "content": "x" } }),
        json!({ "tool": "file.delete", "with": { "path": "notes.txt" } }),
        json!({ "tool": "shell.run", "with": { "argv": ["touch", "new.txt"] } }),
    ];
    for class in classes {
        desk.connect(class, &format!("http --url {}/{class} --effect {class}", service.url));
        calls.push(
            json!({ "tool": "http.request", "with": { "connection": class, "method": "POST", "url": "" } }),
        );
    }
    let planning = planned(&desk, json!({ "calls": calls, "drafts": [plan(&[log("later")])] })).expect(0);

    assert_eq!((notes(&planning, "read").len(), notes(&planning, "refused").len()), (1, 10), "{planning:#}");
    assert!(exported(&desk, &planning).contains("Seen while planning"));
    assert_eq!((service.calls().len(), desk.read("new.txt"), desk.logged().len()), (0, None, 0));
    assert!(desk.read("notes.txt").is_some());
    let recorded = "SELECT count(DISTINCT body ->> 'effect') FROM events WHERE stream = 'refusal:'";
    assert_eq!(desk.database().query_row(recorded, [], |row| row.get::<_, u32>(0)).unwrap(), 7);
    desk.ok(&["verify"]);
}

#[test]
fn the_program_itself_cannot_write_to_the_working_folder() {
    let desk = desk();
    let script = json!({ "write": desk.folder().join("own.txt"), "drafts": [plan(&[log("later")])] });
    assert_eq!(planned(&desk, script).expect(1)["error"]["code"], "planner_failed");
    assert_eq!(desk.read("own.txt"), None);
}

#[test]
fn it_asks_in_all_five_ways_and_repairs_its_draft() {
    let desk = desk();
    let questions = json!([
        { "id": "one", "text": "Which?", "type": "single_choice", "options": ["a", "b"] },
        { "id": "some", "text": "Which ones?", "type": "multiple_choice", "options": ["c", "d", "e"] },
        { "id": "text", "text": "Why?", "type": "free_text" },
        { "id": "sure", "text": "Sure?", "type": "yes_no" },
        { "id": "size", "text": "How many?", "type": "numeric_range", "min": 1, "max": 9 },
    ]);
    let drafts = [plan(&["tool: file.wrte"]), plan(&[log("mended")])];
    let asking = planned(&desk, json!({ "questions": questions, "drafts": drafts })).expect(4);
    let planning =
        answer(&desk, &asking, &["one=b", "some=c", "some=e", "text=So", "sure=yes", "size=7"]).expect(0);
    let text = exported(&desk, &planning);
    let answers = r#"{"one":"b","size":7,"some":["c","e"],"sure":true,"text":"So"}"#;
    assert!(text.contains(answers) && text.contains("mended"), "{text}");
}

#[test]
fn what_it_cannot_repair_is_never_runnable() {
    let desk = desk();
    let planning = planned(&desk, json!({ "drafts": [plan(&[&log("first"), "tool: file.wrte"])] })).expect(1);
    assert_eq!(planning["state"], "needs_repair");
    assert!(id(&planning["problems"][0], "message").contains("file.wrte"));
    let plan = id(&planning, "plan");
    desk.fails(&["approve", &plan, "--version", "1"], 2, "no_steps");
    desk.fails(&["run", &plan], 2, "no_steps");
}
