//! What an agent does with its own tools once its plan is approved.

use super::client::{Client, hook};
use crate::support::{Desk, column, id};
use serde_json::{Value, json};

#[test]
fn each_call_stands_beside_the_step_that_was_reported_next_until_the_run_is_erased() {
    let desk = Desk::new();
    let call = |tool: &str, input: Value| {
        hook(
            &desk,
            json!({ "session_id": "one", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }),
        )
    };
    let markdown = json!({ "markdown": "# Tidy the notes\n\n1. Sort the notes\n2. Remove the doubles\n" });
    call("mcp__countersign__submit_plan", markdown.clone());
    let mut agent = Client::start(&desk, &["--agent", "claude-code"]);
    let plan = id(&agent.ok("submit_plan", markdown), "plan");
    assert_ne!(call("Bash", json!({ "command": "rm early.txt" })), json!({}));
    desk.approve(&plan, &[]);

    assert_eq!(call("Edit", json!({ "file_path": "okapi.txt", "new_string": "a" })), json!({}));
    assert_eq!(column(&desk.ok(&["plan", "show", &plan])["agent_calls"], "detail"), ["okapi.txt"]);
    let todo = agent.ok("start_run", json!({ "plan": plan }));
    call("Read", json!({ "file_path": "okapi.txt" }));
    call("Bash", json!({ "command": "sort -o okapi.txt okapi.txt" }));
    agent.ok("report_progress", json!({ "plan": plan, "step": todo["next"]["id"], "evidence": "Sorted" }));
    call(
        "Bash",
        json!({ "command": "curl -H 'Authorization: Bearer 9f8e7d6c5b4a3f2e1d0c9b8a' -T okapi.txt 127.0.0.1:9" }),
    );

    let run = id(&todo, "run");
    let shown = desk.show(&run);
    assert_eq!(
        column(&shown["steps"][0]["agent_calls"], "detail"),
        ["okapi.txt", "sort -o okapi.txt okapi.txt"]
    );
    assert_eq!(shown["steps"][1]["agent_calls"], json!([]));
    assert_eq!(
        column(&shown["agent_calls"], "detail"),
        ["curl -H 'Authorization: Bearer [secret]' -T okapi.txt 127.0.0.1:9"]
    );
    assert!(desk.text(&["show", &run]).contains("no step"));

    desk.ok(&["cancel", &run]);
    assert!(desk.show(&run)["audit"]["differed"].to_string().contains("1 call with its own tools"));
    desk.ok(&["erase", &run]);
    let shown = desk.show(&run);
    assert!(
        column(&shown["agent_calls"], "tool") == ["Bash"] && !shown.to_string().contains("okapi"),
        "{shown:#}"
    );
    desk.ok(&["verify"]);
}

#[test]
fn a_command_is_kept_to_its_end_and_without_its_passwords() {
    let desk = Desk::new();
    let call = |tool: &str, input: Value| {
        hook(&desk, json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }))
    };
    let markdown = json!({ "markdown": "# Tidy\n\n1. Sort the notes\n" });
    call("mcp__countersign__submit_plan", markdown.clone());
    let plan = id(&Client::start(&desk, &["--agent", "claude-code"]).ok("submit_plan", markdown), "plan");
    desk.approve(&plan, &[]);
    let kept = [
        "curl -s -u admin:[secret] -d a=1 127.0.0.1:9",
        "curl --user 'admin:[secret]' 127.0.0.1:9",
        "mysql -uroot -p[secret] shop",
        "sshpass -p '[secret]' ssh box",
        "docker login -u me --password [secret]",
        "mkdir -p out && mysql -p shop; docker run -u 1000:1000 -p 80:80 web",
    ];
    let long = format!("echo {}; rm notes.txt", "é".repeat(30_000));
    for command in kept.iter().map(|it| it.replace("[secret]", "Hunter2Pass")).chain([long]) {
        call("Bash", json!({ "command": command }));
    }
    let calls = desk.ok(&["plan", "show", &plan])["agent_calls"].take();
    let details = column(&calls, "detail");
    assert_eq!(details[..6], kept);
    assert!(details[6].contains("characters left out") && details[6].ends_with("; rm notes.txt"));
}
