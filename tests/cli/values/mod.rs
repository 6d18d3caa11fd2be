//! One model of values: in templates, conditions, table tools and addresses.

mod addresses;
mod computing;
mod conditions;
mod dates;
mod keys;

use crate::support::*;
use crate::tools::helpers::{Tools, assert_says, named, step};
use serde_json::{Value, json};

const ROWS: &str = "{{ steps.read.output.rows }}";

/// Runs steps that only read, each whatever became of the others, and gives what `show` says of them.
/// They can use the table `in.csv` as `steps.read` and `reply` as `steps.reply.output.value`.
fn tried(table: &str, reply: Value, steps: impl IntoIterator<Item = String>) -> Vec<Value> {
    let desk = Desk::new();
    desk.write("in.csv", table);
    let first = [
        named("read", "table.read", json!({ "path": "in.csv" })),
        named("reply", "data.value", json!({ "value": reply })),
    ];
    let steps: Vec<String> =
        first.into_iter().chain(steps.into_iter().map(|step| step + "\non_failure: skip")).collect();
    let run = id(&desk.call(&["run", &desk.import(&plan(&steps))]).json, "run");
    desk.show(&run)["steps"].as_array().unwrap()[2..].to_vec()
}

/// `ROWS` and `IT` are short for the table's rows and the reply.
fn in_full(source: &str) -> String {
    source.replace("ROWS", "steps.read.output.rows").replace("IT", "steps.reply.output.value")
}

/// Each template gives that text, or stops with a message that has those words.
#[track_caller]
fn assert_filled(table: &str, reply: Value, expected: &[(&str, Result<&str, &str>)]) {
    let steps = expected.iter().map(|(it, _)| step("data.value", json!({ "value": in_full(it) + "." })));
    for ((template, expected), step) in expected.iter().zip(tried(table, reply, steps)) {
        match expected {
            Ok(filled) => assert_eq!(step["output"]["value"], format!("{filled}."), "{template}: {step}"),
            Err(words) => {
                let message = step["failure"]["message"].as_str().unwrap_or_default();
                assert!(message.contains(words), "{template}: {step}");
            }
        }
    }
}
