//! Numbers that are typed on the command line, and in plans' and goals' files.

use crate::support::*;
use serde_json::json;
use std::fs;

fn with_limit(front_matter: &str) -> String {
    let step = "tool: file.write\nwith: { path: limit.txt, content: \"Up to {{ inputs.limit }}\" }";
    format!("---\n{front_matter}\n---\n{}", plan(&[step]))
}

/// All that the command says about its refusal.
#[track_caller]
fn refusal(desk: &Desk, args: &[&str]) -> String {
    let output = desk.command(args).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(2), "{args:?}: {said}");
    said
}

#[test]
fn an_input_is_read_as_people_write_numbers_or_refused() {
    let desk = Desk::new();
    let plan = desk.import(&with_limit("inputs: { limit: number }"));
    for (typed, meant) in
        [("1,200.50", "1200.5"), ("1.200,75", "1200.75"), ("12,5", "12.5"), ("1 000", "1000")]
    {
        let input = format!("limit={typed}");
        desk.approve(&plan, &["--input", &input, "--start-over"]);
        desk.ok(&["run", &plan, "--input", &input]);
        assert_eq!(desk.read("limit.txt").unwrap(), format!("Up to {meant}"));
    }
    for input in ["limit=1.000", "limit=10,000", "limit=1.234"] {
        for command in [&["run", &plan][..], &["rehearse", &plan], &["approve", &plan, "--version", "1"]] {
            assert!(refusal(&desk, &[command, &["--input", input]].concat()).contains("two ways"));
        }
    }
    let add = ["schedule", "add", &plan, "--when", "every day at 09:00", "--input", "limit=5", "--range"];
    assert!(refusal(&desk, &[&add[..], &["limit=0..10.000"]].concat()).contains("Type 10000 or 10."));
    desk.ok(&[&add[..], &["limit=0..1,200.50"]].concat());
}

#[test]
fn an_option_with_an_amount_or_a_time_is_not_guessed_at() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[log("one")]));
    for option in [["--max-amount", "1.500"], ["--max-amount", "1,500"], ["--expires", "1,500s"]] {
        assert!(
            refusal(&desk, &[&["approve", &plan, "--version", "1"][..], &option].concat())
                .contains("Type 1500 or 1.5")
        );
    }
    desk.approve(&plan, &["--max-amount", "1,500.00"]);
    assert!(refusal(&desk, &["policy", "add", "never pay over 0,500"]).contains("0,500"));
}

#[test]
fn a_plan_with_a_number_that_reads_two_ways_is_refused() {
    let desk = Desk::new();
    let limit = "inputs: { limit: number }";
    let read = "tool: table.read\nwith: { path: a.csv }";
    for (markdown, cause) in [
        (with_limit(&format!("{limit}\nbudget:\n  max_cost: 1,500")), "Type 1500 or 1.5."),
        (with_limit(&format!("{limit}\nbudget: {{ max_cost: 1.500 }}")), "Type 1500 or 1.5."),
        (with_limit(&format!("{limit}\nbudget: {{ max_steps: 10.000 }}")), "Type 10000 or 10."),
        (with_limit(&format!("{limit}\nbudget: {{ max_wall_time: 1.000s }}")), "Type 1000 or 1."),
        (with_limit("inputs: { limit: { type: number, default: 2.000 } }"), "Type 2000 or 2."),
        (plan(&[format!("{read}\ncheck: output.count >= 1.000")]), "Type 1000 or 1."),
        (plan(&["tool: data.value\nwith: { value: { amount: 2.500 } }"]), "Type 2500 or 2.5."),
        (plan(&["tool: data.value\nwith: { value: { amount: 2,500 } }"]), "the comma of “2,500”"),
    ] {
        fs::write(desk.root().join("doubtful.md"), &markdown).unwrap();
        let said = refusal(&desk, &["plan", "import", "doubtful.md"]);
        assert!(said.contains(cause), "{markdown}\n{said}");
    }
    let clear = "inputs: { limit: { type: number, default: 1.125 } }\nbudget:\n  max_cost: 1,500.25";
    let exported = desk.text(&["plan", "export", &desk.import(&with_limit(clear))]);
    assert!(exported.contains("max_cost: 1500.25") && exported.contains("1.125"), "{exported}");
}

#[test]
fn a_goal_whose_check_would_hold_falsely_is_refused() {
    let desk = Desk::new();
    desk.write("rows.csv", "name\nAna\nBo\n");
    let write = |tool: &str, check: &str| {
        let done =
            json!({ "text": "It is whole", "tool": tool, "with": { "path": "rows.csv" }, "check": check });
        let goal = json!({ "objective": "Fill the list", "done_condition": done });
        fs::write(desk.root().join("goal.yaml"), goal.to_string()).unwrap();
    };
    for (tool, check, cause) in [
        ("file.read", "\"\" in output.text", "is blank"),
        ("file.read", "' ' not in output.text", "is blank"),
        ("table.read", "output.count >= \"\" | int", "is blank"),
        ("table.read", "output.count >= \"1.000\" | int", "two ways"),
        ("table.read", "output.count >= \"1,000\" | int", "two ways"),
        ("table.read", "output.count >= 1.000", "two ways"),
    ] {
        write(tool, check);
        assert!(refusal(&desk, &["goal", "import", "goal.yaml"]).contains(cause), "{check}");
    }
    write("table.read", "output.count >= \"2\" | int");
    let goal = id(&desk.ok(&["goal", "import", "goal.yaml"]), "goal");
    assert_eq!(desk.ok(&["goal", "run", &goal])["stop"]["reason"], "done");
}
