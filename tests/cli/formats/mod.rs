//! Plans of every kind through the real command line: read, exported, and saved in other ways.

mod languages;
mod numbering;

use crate::support::{Desk, column, id};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("{}/../../../tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn labels() -> Vec<Value> {
    serde_json::from_str(&fixture("labels.json")).unwrap()
}

fn check(desk: &Desk, content: impl AsRef<[u8]>) -> Value {
    fs::write(desk.root().join("plan.md"), content).unwrap();
    desk.ok(&["plan", "check", "plan.md"])
}

/// The steps' titles, with each one's children in brackets.
fn shape(steps: &Value) -> String {
    let of_step = |step: &Value| match shape(&step["children"]) {
        children if children.is_empty() => id(step, "title"),
        children => format!("{} [{children}]", id(step, "title")),
    };
    steps.as_array().into_iter().flatten().map(of_step).collect::<Vec<_>>().join(", ")
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase).collect()
}

#[test]
fn every_dialect_gives_its_title_steps_and_rollback() {
    let desk = Desk::bare();
    for label in labels() {
        let checked = check(&desk, fixture(&id(&label, "file")));
        let titles = column(&checked["steps"], "title");
        let holds = |text: &str, phrase: &Value| text.contains(phrase.as_str().unwrap());
        assert!(holds(&id(&checked, "title"), &label["title"]), "{checked}");
        assert_eq!(label["step_counts"][0], titles.len(), "{checked}");
        assert!(
            holds(titles[0], &label["first_step"][0])
                && holds(titles[titles.len() - 1], &label["last_step"][0]),
            "{checked}"
        );
        assert_eq!(label["has_rollback_section"], checked["rollback"].is_string(), "{checked}");
        assert_eq!(checked["problems"], Value::Array(Vec::new()));
    }
}

#[test]
fn every_word_is_in_the_export_and_importing_it_changes_nothing() {
    let desk = Desk::bare();
    for source in labels().iter().map(|label| fixture(&id(label, "file"))) {
        let plan = desk.import(&source);
        let export = desk.text(&["plan", "export", &plan]);
        assert_eq!(words(&source).difference(&words(&export)).next(), None, "{export}");
        assert_eq!(desk.revise(&plan, &export)["version"], 1, "{export}");
        assert_eq!(desk.import(&export), plan, "{export}");
    }
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved_or_typed() {
    let (desk, source) = (Desk::bare(), fixture("own.md"));
    let headings = |write: fn(&str, &str) -> String| {
        let line = |line: &str| match line.split_once(' ') {
            Some((marks @ ("#" | "##"), words)) => write(marks, words) + "\n",
            _ => format!("{line}\n"),
        };
        source.lines().map(line).collect::<String>().into_bytes()
    };
    let utf16 = |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let variants: [(&str, Vec<u8>); 15] = [
        ("CRLF", source.replace('\n', "\r\n").into()),
        ("a byte-order mark", format!("\u{feff}{source}").into()),
        ("UTF-16", utf16(format!("\u{feff}{source}"), u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(format!("\u{feff}{source}"), u16::to_be_bytes)),
        ("Windows-1252", source.chars().map(|c| u8::try_from(c).unwrap()).collect()),
        ("tabs", source.replace("\n     ", "\n\t\t").replace("\n   ", "\n\t").replace("\n  ", "\n\t").into()),
        ("non-breaking spaces", source.replace(' ', "\u{a0}").into()),
        ("1)", source.replace("1. ", "1) ").replace("2. ", "2) ").replace("3. ", "3) ").into()),
        ("every item 1.", source.replace("2. ", "1. ").replace("3. ", "1. ").into()),
        (
            "underlines",
            headings(|marks, words| format!("{words}\n{}", if marks == "#" { "===" } else { "---" })),
        ),
        ("bold headings", headings(|_, words| format!("**{words}**"))),
        (
            "capitals",
            headings(|marks, words| {
                format!(
                    "{marks} {}",
                    if marks == "#" { words.replace("Plan", "PLAN") } else { words.to_uppercase() }
                )
            }),
        ),
        ("chat", format!("Sure! Here is the plan:\n\n{source}").into()),
        ("a fence", format!("Here it is.\n```markdown\n{source}```\nAnything else?").into()),
        ("a terminal's colours", source.replace("## Steps", "\u{1b}[1m## Steps\u{1b}[0m").into()),
    ];
    let expected = check(&desk, &source);
    for (name, bytes) in variants {
        assert_eq!(check(&desk, bytes), expected, "{name}");
    }
}

#[test]
fn a_malformed_block_is_refused_with_its_line_and_nothing_is_stored() {
    let desk = Desk::bare();
    fs::write(desk.root().join("plan.md"), fixture("own.md").replace("id: draft", "id: draft\n   id: again"))
        .unwrap();
    assert_eq!(desk.call(&["plan", "check", "plan.md"]).expect(2)["problems"][0]["line"], 15);
    assert!(
        id(&desk.call(&["plan", "import", "plan.md"]).expect(2)["error"], "message").starts_with("Line 15")
    );
    assert_eq!(desk.ok(&["plan", "list"]), Value::Array(Vec::new()));
}

#[test]
fn text_that_looks_like_another_type_reaches_the_disk_as_written() {
    let desk = Desk::new();
    let write = |(path, content)| format!("tool: file.write\nwith: {{ path: {path}, content: {content} }}");
    let values = [("no", "on"), ("007", "1.10")];
    desk.run(&desk.approved(&crate::support::plan(&values.map(write))), 0);
    for (path, content) in values {
        assert_eq!(desk.read(path).as_deref(), Some(content));
    }
}
