use std::{fs, process::Command};

#[test]
fn the_committed_bindings_are_the_generated_ones() {
    let fresh = concat!(env!("CARGO_TARGET_TMPDIR"), "/bindings.ts");
    let status =
        Command::new(env!("CARGO_BIN_EXE_countersign-desktop")).args(["--write-bindings", fresh]).status();
    assert!(status.unwrap().success());

    let committed =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/bindings.ts")).unwrap();
    assert!(
        committed.lines().eq(fs::read_to_string(fresh).unwrap().lines()),
        "ui/src/bindings.ts is stale: run `cargo build && npm run bindings`"
    );
}
