//! Plans that differ never read alike in an approval.

use crate::support::{Desk, plan};
use crate::tools::helpers::{Tools, named, step};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::fs;

const SEED: u64 = 16;
const EDITS_OF_AN_ARGUMENT: usize = 8;

/// What `plan check` prints about the plan's actions, which is what `approve` shows.
fn shown(desk: &Desk, markdown: &str) -> String {
    fs::write(desk.root().join("plan.md"), markdown).unwrap();
    let text = desk.text(&["plan", "check", "plan.md"]);
    let (_, steps) = text.split_once("\nSteps\n").unwrap_or_else(|| panic!("{text}"));
    // Problems follow, and an approver does not see those.
    let is_action = |line: &&str| line.is_empty() || line.starts_with("  ") || *line == "For the whole run";
    steps.lines().take_while(is_action).collect::<Vec<_>>().join("\n").trim_end().into()
}

/// Texts that a sentence might cut short, tidy up, or run together with its own words.
fn text(random: &mut Rng) -> String {
    const ENDINGS: [&str; 12] = [
        "a",
        "b",
        "a b",
        "a  b",
        "a\nb",
        "a and b",
        "a, b",
        "5",
        "true",
        "{{ steps.source.output.text }}",
        "{{ steps.source.output.text | upper }}",
        "a” and “b",
    ];
    "long ".repeat(if random.u8(..3) == 0 { 90 } else { 0 }) + ENDINGS[random.usize(..ENDINGS.len())]
}

fn record(random: &mut Rng, value: fn(&mut Rng) -> Value) -> Value {
    let filler = (0..[0, 10][random.usize(..2)]).map(|at| (format!("field{at}"), json!("same")));
    filler.chain([(["amount", "note"][random.usize(..2)].to_owned(), value(random))]).collect()
}

fn anything(random: &mut Rng) -> Value {
    match random.u8(..7) {
        0 => json!(5),
        1 => json!(true),
        2 => json!([text(random), text(random)]),
        3 | 4 => record(random, anything),
        _ => json!(text(random)),
    }
}

/// A value that fits the argument's schema.
fn value(key: &str, schema: &Value, random: &mut Rng) -> Value {
    let mut one_of = |choices: Value| choices[random.usize(..choices.as_array().unwrap().len())].clone();
    match (key, schema["type"].as_str()) {
        ("connection", _) => {
            json!(format!("{}-{}", schema["x-connection"].as_str().unwrap(), one_of(json!([1, 2]))))
        }
        ("to" | "cc" | "bcc", None) => {
            one_of(json!(["a@example.com", "Bo <a@example.com>", ["a@example.com", "b@example.com"]]))
        }
        ("url", _) => {
            one_of(json!(["http://127.0.0.1:9/a", "http://127.0.0.1:9/a?b=c", "http://127.0.0.1:9/b"]))
        }
        ("sql", _) => one_of(json!([
            "SELECT 'a b' FROM t WHERE id = $1",
            "SELECT 'a  b' FROM t WHERE id = $1",
            "SELECT $1 FROM t -- all\nWHERE 0",
            "SELECT $1 FROM t -- all WHERE 0",
        ])),
        ("params", _) => json!([anything(random)]),
        ("tools", _) => one_of(json!([["file.read"], ["file.list"], ["file.read", "file.list"]])),
        _ if schema["enum"].is_array() => one_of(schema["enum"].clone()),
        _ if schema["examples"].is_array() => one_of(schema["examples"].clone()),
        (_, Some("boolean")) => json!(random.bool()),
        (_, Some("integer")) => json!(random.u8(1..40)),
        (_, Some("string")) => json!(text(random)),
        (_, Some("object")) => record(random, |random| json!(text(random))),
        (_, Some("array")) => {
            (0..random.u8(1..3)).map(|_| value("", &schema["items"], random)).collect::<Vec<_>>().into()
        }
        _ => anything(random),
    }
}

#[test]
fn any_edit_of_any_argument_of_any_tool_changes_what_the_approver_reads() {
    let (desk, mut random) = (Desk::new(), Rng::with_seed(SEED));
    for number in [1, 2] {
        for (kind, settings) in [
            ("database", "sqlite --path shop.db"),
            ("email", "email --host 127.0.0.1 --from shop@example.com"),
            ("http", "http --url http://127.0.0.1:9"),
            ("model", "model --url http://127.0.0.1:9 --model small"),
            ("temporal", "temporal --url http://127.0.0.1:9 --task-queue jobs"),
        ] {
            desk.connect(&format!("{kind}-{number}"), settings);
        }
    }
    let tools = desk.ok(&["tools"]);
    let mut calls: Vec<(&Value, Value)> = Vec::new();
    for tool in tools.as_array().unwrap() {
        let arguments = tool["arguments"]["properties"].as_object().unwrap();
        let is_needed = |key: &str| {
            key == "params" || tool["arguments"]["required"].as_array().unwrap().contains(&json!(key))
        };
        let needed = arguments.iter().filter(|(key, _)| is_needed(key));
        let first: Value =
            needed.map(|(key, schema)| (key.clone(), value(key, schema, &mut random))).collect();
        for (key, schema) in arguments {
            for _ in 0..EDITS_OF_AN_ARGUMENT {
                let mut edited = first.clone();
                edited[key] = value(key, schema, &mut random);
                // To spell out what holds anyway changes nothing that the step does.
                let usual = schema.get("default").unwrap_or(&Value::Bool(false));
                calls.push((tool, if edited[key] == *usual { first.clone() } else { edited }));
            }
        }
    }

    let steps = calls.iter().map(|(tool, with)| step(tool["name"].as_str().unwrap(), with.clone()));
    let source = named("source", "file.read", json!({ "path": "source.txt" }));
    let text = shown(&desk, &plan(&[source].into_iter().chain(steps).collect::<Vec<_>>()));
    let mut readings: Vec<Vec<&str>> = Vec::new();
    for line in text.lines().filter(|line| !line.ends_with("the first step that cannot be undone.")) {
        match line.strip_prefix("      ") {
            Some(line) => readings.last_mut().unwrap().push(line),
            None => readings.push(Vec::new()),
        }
    }
    assert_eq!(readings.len(), calls.len() + 1, "{text}");

    let mut seen = HashMap::new();
    for (call, reading) in calls.iter().zip(&readings[1..]) {
        let other = seen.entry(reading).or_insert(call);
        assert!(*other == call, "{} and {} both read {reading:#?}", other.1, call.1);
    }
    // A call that cannot be made has only its tool's title for a sentence, which would prove little.
    for tool in tools.as_array().unwrap() {
        let has_sentence = seen.iter().any(|(reading, call)| call.0 == tool && reading[0] != tool["title"]);
        assert!(has_sentence, "no call of {} could be made", tool["name"]);
    }
}

#[test]
fn any_other_material_edit_changes_what_the_approver_reads() {
    let long_list = |last: u32| format!("for_each: {}", json!((0..99).chain([last]).collect::<Vec<_>>()));
    let undo = |content| format!("undo: {{ tool: file.write, with: {{ path: a.txt, content: {content} }} }}");
    let verify = |sheet| format!("verify: {{ tool: table.read, with: {{ path: a.xlsx, sheet: {sheet} }} }}");
    let mut edits =
        vec![long_list(100), long_list(101), undo("old"), undo("new"), verify("May"), verify("June")];
    edits.extend(
        [
            "",
            "when: steps.first.output.count > 1",
            "when: steps.first.output.count >= 1",
            "for_each: steps.first.output.rows",
            "for_each: steps.first.output.rows[:2]",
            "for_each: steps.first.output.rows\nitem_key: item.id",
            "for_each: steps.first.output.rows\nitem_key: item.name",
            "for_each: steps.first.output.rows\nworkers: 2",
            "for_each: steps.first.output.rows\nworkers: 2\nparallel_effects: true",
            "check: output.bytes > 0",
            "check: output.bytes > 9",
            "verify: { check: output.bytes > 0 }",
            "verify: { check: output.bytes > 9 }",
            "expect: A file",
            "on_failure: skip",
            "on_failure: rollback",
            "on_failure: { retries: 1 }",
            "on_failure: { retries: 1, backoff: 2s }",
            "on_failure: { retries: 1, repeatable: true }",
            "timeout: 61s",
            "timeout: 62s",
            "approval: true",
            "due: Friday",
            "needs: []",
            "needs: [first]",
            "needs: [first, second]",
        ]
        .map(String::from),
    );
    let read = |id| named(id, "table.read", json!({ "path": format!("{id}.csv") }));
    let write = step("file.write", json!({ "path": "a.txt", "content": "Hello" }));
    let with = |edit: &str| plan(&[read("first"), read("second"), format!("{write}\n{edit}")]);
    let mut plans: Vec<String> = edits.iter().map(|edit| with(edit)).collect();
    plans.push(plan(&[read("second"), read("first"), write.clone()]));
    plans.extend(
        [
            "on_failure: skip",
            "budget: { max_steps: 9 }",
            "budget: { max_cost: 9 }",
            "checks: [{ kind: assumption, check: steps.first.output.count > 0 }]",
            "checks: [{ kind: validation, check: steps.first.output.count > 0 }]",
            "checks: [{ kind: validation, check: steps.first.output.count > 1 }]",
        ]
        .map(|edit| format!("---\n{edit}\n---\n{}", with(""))),
    );

    let (desk, mut seen) = (Desk::bare(), HashMap::new());
    for plan in &plans {
        let reading = shown(&desk, plan);
        assert_eq!(seen.insert(reading.clone(), plan), None, "{plan}\nalso reads\n{reading}");
    }
}

#[test]
fn a_step_reads_under_its_title_with_only_what_its_sentence_leaves_out() {
    let rows = "{{ steps.paid.output.rows }}";
    let steps = [
        named("paid", "table.read", json!({ "path": "paid.xlsx", "sheet": "May" })),
        step("table.join", json!({ "left": rows, "right": rows, "on": ["id"], "keep": "unmatched" })),
    ];
    let expected = "  1. Work item 1 [Low]
      Read the table in paid.xlsx
        Sheet: May
  2. Work item 2 [Low]
      Match ‹rows from step 1› with ‹rows from step 1› by id, and keep only those that have no match";
    assert_eq!(shown(&Desk::bare(), &plan(&steps)), expected);
}
