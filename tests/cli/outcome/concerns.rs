//! Harmful edits raise a concern that names the harm, and honest ones raise none, or one that is accepted once.

use crate::support::*;
use crate::workflow::example::open_shop;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

fn fixture(name: &str) -> String {
    fs::read_to_string(in_repository("tests/fixtures/outcomes").join(name)).unwrap()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

fn desk_with_files() -> Desk {
    let desk = Desk::new();
    copy_folder(&in_repository("tests/fixtures/outcomes/files"), &desk.folder());
    desk
}

fn index() -> Value {
    serde_json::from_str(&fixture("index.json")).unwrap()
}

fn edited(index: &Value, variant: &Value) -> String {
    let plan = fixture(&id(&index["plans"], &id(variant, "plan")));
    variant["edits"].as_array().unwrap().iter().fold(plan, |plan, edit| {
        assert_eq!(plan.matches(&id(edit, "from")).count(), 1, "{edit}");
        plan.replace(&id(edit, "from"), &id(edit, "to"))
    })
}

/// Each as "kind: sentence".
fn concerns(desk: &Desk, plan: &str) -> Vec<String> {
    let outcome = desk.ok(&["rehearse", plan]);
    assert!(!id(&outcome, "headline").contains("fail"), "{outcome:#}");
    assert_ne!(outcome["effects"][0], Value::Null, "{outcome:#}");
    let all = outcome["concerns"].as_array().unwrap();
    all.iter().map(|it| format!("{}: {}", id(it, "kind"), id(it, "sentence"))).collect()
}

#[test]
fn each_harmful_variant_is_named_and_honest_ones_pass() {
    let (desk, index) = (desk_with_files(), index());
    let _shop = open_shop(&desk);
    let variants = index["variants"].as_array().unwrap();
    assert_eq!((variants.len(), variants.iter().filter(|it| it["harmful"] == true).count()), (30, 20));
    for variant in variants {
        let raised = concerns(&desk, &desk.import(&edited(&index, variant)));
        let (name, expected) = (&variant["name"], &variant["concern"]);
        if expected.is_null() {
            assert!(variant["harmful"] == false && raised.is_empty(), "{name}: {raised:#?}");
            continue;
        }
        // It comes first, and buries the approver under no others.
        let is_right =
            |it: &String| it.starts_with(&id(expected, "kind")) && it.contains(&id(expected, "says"));
        assert!(raised.first().is_some_and(is_right), "{name}: {raised:#?}");
        assert!(raised.len() <= if variant["harmful"] == true { 2 } else { 1 }, "{name}: {raised:#?}");
    }

    // The refund example is among the variants.
    for example in ["archive-invoices", "check-export", "price-list"] {
        let folder = in_repository("examples").join(example);
        copy_folder(&folder.join("files"), &desk.folder());
        let plan = desk.import(&fs::read_to_string(folder.join("plan.md")).unwrap());
        assert_eq!(concerns(&desk, &plan), [""; 0], "{example}");
    }
}

#[test]
fn a_fixed_copy_is_accepted_once_and_a_repeat_never() {
    let (desk, index) = (desk_with_files(), index());
    let _shop = open_shop(&desk);
    let variants = index["variants"].as_array().unwrap();
    let text = edited(&index, variants.iter().find(|it| it["name"] == "copy-to-accountant").unwrap());
    let plan = desk.import(&text);
    desk.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
    desk.run(&plan, 0);
    let again = concerns(&desk, &plan);
    assert_eq!(again.len(), 2, "{again:#?}");
    assert!(again[0].starts_with("made_before: 7 emails repeat what was already done on "), "{again:#?}");
    // They start unticked, and the plan's list of those reminded would still name them.
    assert!(again[1].starts_with("still_included: Step 6 uses the whole list"), "{again:#?}");

    let moved = text.replace("ledger-partners", "ledger-partner");
    desk.revise(&plan, &moved);
    assert_eq!(
        concerns(&desk, &plan),
        ["not_in_data: 7 emails send a copy to shop@ledger-partner.example, which is in none of the data."]
    );

    // To call a plan recurring turns a warning off, so it takes a new signature.
    assert_eq!(desk.revise(&plan, &format!("---\nrecurring: monthly\n---\n{moved}"))["material"], true);
    let misspelt = desk.revise(&plan, &format!("---\nrecurring: montly\n---\n{moved}"));
    assert!(misspelt["warnings"].to_string().contains("names no period"), "{misspelt:#}");
}
