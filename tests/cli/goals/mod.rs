//! Goals, through the real binary.

mod example;
mod files;
mod rules;
mod stopping;

use crate::support::*;
use serde_json::{Value, json};
use std::fs;

/// Holds once `log.txt` has this line.
fn logged(line: &str) -> Value {
    let check = format!("'{line}' in output.text");
    json!({ "text": format!("{line} is logged"), "tool": "file.read", "with": { "path": "log.txt" }, "check": check })
}

/// Writes a goal that is done once "end" is logged, with these further keys. JSON is YAML.
fn write_goal(desk: &Desk, more: &Value) {
    let mut goal = json!({ "objective": "Reach the end", "done_condition": logged("end") });
    goal.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    fs::write(desk.root().join("goal.yaml"), goal.to_string()).unwrap();
}

#[track_caller]
fn create(desk: &Desk, more: &Value) -> String {
    write_goal(desk, more);
    id(&desk.ok(&["goal", "import", "goal.yaml"]), "goal")
}

#[track_caller]
fn edit(desk: &Desk, goal: &str, more: &Value) -> Value {
    write_goal(desk, more);
    desk.ok(&["goal", "import", "goal.yaml", "--goal", goal])
}

/// Runs the goal, expects it to stop for this reason and to say what would help, and gives its view.
#[track_caller]
fn stops(desk: &Desk, goal: &str, reason: &str) -> Value {
    let Ended { exit, json } = desk.call(&["goal", "run", goal]);
    assert_eq!(json["stop"]["reason"], reason, "{json:#}");
    let expected = match reason {
        "done" => 0,
        "validation_failed" | "cancelled" => 1,
        "policy_blocks" => 3,
        _ => 4,
    };
    assert_eq!(exit, expected);
    assert!(!id(&json["stop"], "why").is_empty());
    assert_eq!(id(&json["stop"], "to_go_on").is_empty(), ["done", "cancelled"].contains(&reason));
    json
}

/// Runs the goal until it asks for an approval, gives that, and gives the plan's id.
#[track_caller]
fn approve_next(desk: &Desk, goal: &str) -> String {
    let plan = id(&stops(desk, goal, "approval_missing")["stop"], "plan");
    desk.approve(&plan, &[]);
    plan
}

/// A desk whose planner is a program with this JavaScript as its reply. `input` is what it is given.
fn desk_with_planner(reply: &str) -> Desk {
    let desk = Desk::new();
    let program = format!(
        "const input = JSON.parse(require('fs').readFileSync(0, 'utf8'));
         const plan = (tool, args) => ({{ plan: {{ title: 'Next piece', steps: [{{ title: 'Do it', tool, with: args }}] }} }});
         console.log(JSON.stringify({reply}));"
    );
    Ended::of(desk.command(&["--json", "plan", "command", "--", "node", "-e", &program]).output().unwrap())
        .expect(0);
    desk
}
