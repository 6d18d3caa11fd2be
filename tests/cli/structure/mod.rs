//! Holds the source to what `docs/architecture.md` says of it.

mod source;
mod tables;

use source::{SourceFile, crate_source, files_in};
use std::collections::{BTreeMap, BTreeSet};

fn core() -> Vec<SourceFile> {
    files_in(&crate_source("core"))
}

/// The files that hold the tokens.
fn places(files: &[SourceFile], pattern: &str) -> BTreeSet<String> {
    files.iter().filter(|file| file.count(pattern) > 0).map(|file| file.name.clone()).collect()
}

/// `lib.rs` lists the layers, the lowest first.
fn upward_paths(files: &[SourceFile]) -> Vec<String> {
    let root = &files.iter().find(|file| file.name == "lib.rs").unwrap().tokens;
    let layers: Vec<&str> = root.windows(2).filter(|row| row[0] == "mod").map(|row| &*row[1]).collect();
    let height = |name: &str| {
        let layer = match name {
            "Code" | "Error" | "ErrorKind" | "Result" => "error",
            other => other,
        };
        layers.iter().position(|it| *it == layer).unwrap_or(usize::MAX)
    };
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.name != "lib.rs") {
        let upward = file.paths().into_iter().filter(|path| height(&path[0]) > height(&file.module()[0]));
        found.extend(upward.map(|path| format!("{} uses {}", file.name, path.join("::"))));
    }
    found
}

/// The features that are in a circle or use one. `features/mod.rs` uses them all.
fn circling_features(files: &[SourceFile]) -> BTreeMap<String, BTreeSet<String>> {
    let feature = |path: &[String]| match path {
        [layer, name, ..] if layer == "features" && name.starts_with(char::is_lowercase) => {
            Some(name.clone())
        }
        [layer, ..] if layer == "features" => Some("mod".into()),
        _ => None,
    };
    let mut uses = BTreeMap::<String, BTreeSet<String>>::new();
    for file in files {
        let Some(own) = feature(&file.module()) else { continue };
        let others = file.paths().into_iter().filter_map(|path| feature(&path)).filter(|it| *it != own);
        uses.entry(own.clone()).or_default().extend(others);
    }
    let all = uses.keys().filter(|it| *it != "mod").cloned().collect();
    uses.insert("mod".into(), all);
    while let Some(lowest) = uses.iter().find(|(_, used)| used.is_empty()).map(|it| it.0.clone()) {
        uses.remove(&lowest);
        uses.values_mut().for_each(|used| used.retain(|it| *it != lowest));
    }
    uses
}

#[test]
fn no_layer_uses_one_above_it() {
    // A call names the proof that only the gate can make, so that the compiler keeps every tool behind the gate.
    assert_eq!(upward_paths(&core()), ["tools/contract.rs uses authority::gate::Proof"]);
}

#[test]
fn features_do_not_use_each_other_in_a_circle() {
    assert_eq!(circling_features(&core()), BTreeMap::new());
}

#[test]
fn an_upward_import_and_a_circle_are_found_however_they_are_written() {
    for text in [
        "use crate::high::Thing;",
        "use crate::{Result, low::{self, a as b,}, high::{Thing}};",
        "use super::super::high::Thing;",
        "fn f() { println!(\"{}\", crate::high::Thing); }",
    ] {
        let files = [("lib.rs", "mod error; mod low; mod high;"), ("low/inner.rs", text)];
        let found = upward_paths(&files.map(|(name, text)| SourceFile::new(name, text)));
        assert_eq!(found, ["low/inner.rs uses high::Thing"], "{text}");
    }
    let files = [("features/a/mod.rs", "use super::b;"), ("features/b/x.rs", "use crate::features::a::A;")];
    assert!(circling_features(&files.map(|(name, text)| SourceFile::new(name, text))).contains_key("b"));
}

#[test]
fn the_desk_stays_small_and_features_add_nothing_to_it() {
    let files = core();
    let desk = places(&files, "impl Desk {");
    assert_eq!(Vec::from_iter(&desk), ["api/handles.rs", "api/mod.rs"]);
    let methods: usize = files.iter().filter(|it| desk.contains(&it.name)).map(|it| it.count("pub fn")).sum();
    assert!(methods <= 40, "Desk has {methods} methods");
    assert_eq!(Vec::from_iter(places(&files, "impl Home {")), ["home.rs"]);
}

#[test]
fn only_the_store_reads_the_clock() {
    let files = core();
    // The other turns a server's own date into a time to wait.
    assert_eq!(Vec::from_iter(places(&files, "Timestamp :: now")), ["record/db.rs", "tools/http/reply.rs"]);
    for clock in ["Zoned :: now", "SystemTime :: now"] {
        assert_eq!(places(&files, clock), BTreeSet::new());
    }
}

#[test]
fn no_error_code_is_a_loose_string() {
    for folder in ["core", "agents", "cli", "../../src-tauri"] {
        let files = files_in(&crate_source(folder));
        for pattern in
            ["Error :: bad_input ( \"", "Error :: refused ( \"", "Error :: failed ( \"", ". code = = \""]
        {
            assert_eq!(places(&files, pattern), BTreeSet::new(), "{pattern} in {folder}");
        }
    }
}

#[test]
fn the_help_lists_every_command_under_a_job_and_the_main_job_first() {
    let help = crate::support::Desk::bare().text(&["--help"]);
    let headings: Vec<&str> =
        help.lines().filter(|line| line.ends_with(':') && !line.starts_with(' ')).collect();
    assert_eq!(headings[0], "Read, sign and run a plan:");
    assert!(!headings.contains(&"More:") && help.contains("\n  rehearse "), "{help}");
}

#[test]
fn the_core_names_no_command() {
    for file in core() {
        assert!(!file.tokens.iter().any(|token| token.contains("`countersign ")), "{}", file.name);
    }
}
