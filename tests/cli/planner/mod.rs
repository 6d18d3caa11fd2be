//! From a goal to a plan.

mod command;
mod model;
#[cfg(feature = "large-downloads")]
mod real_model;
mod recipes;

use crate::support::*;
use serde_json::Value;

const SECTIONS: [&str; 10] = [
    "Objective",
    "Scope",
    "Assumptions",
    "Risks",
    "Steps",
    "Tools required",
    "Approval points",
    "Validation",
    "Rollback or recovery",
    "Done condition",
];

/// The plan as Markdown, which must have all ten sections.
#[track_caller]
fn exported(desk: &Desk, planning: &Value) -> String {
    let text = desk.text(&["plan", "export", &id(planning, "plan")]);
    let headings: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(headings, SECTIONS, "{text}");
    text
}

/// The texts of a planning's notes of one kind.
fn notes(planning: &Value, kind: &str) -> Vec<String> {
    let all = planning["notes"].as_array().unwrap().iter();
    all.filter(|note| note["kind"] == kind).map(|note| id(note, "text")).collect()
}

/// Answers the planning's open form, and lets it go on.
#[track_caller]
fn answer(desk: &Desk, planning: &Value, answers: &[&str]) -> Ended {
    let form = id(planning["forms"].as_array().unwrap().last().unwrap(), "form");
    desk.ok(&[&["answer", &form], answers].concat());
    desk.call(&["plan", "continue", &id(planning, "planning")])
}
