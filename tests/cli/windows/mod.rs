//! The command line as it is built for Windows, under Wine. `scripts/test --large` builds it.

mod files;
mod programs;

use crate::runs::crash::kill_runs;
use crate::support::{Desk, id};
use crate::tools::helpers::Tools;
use crate::tools::servers::real_part;
use crate::tools::table_files::programs::{make, tell};
use crate::workflow::example::open_shop;
use serde_json::json;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn built() -> PathBuf {
    let target = Path::new(env!("CARGO_BIN_EXE_countersign")).ancestors().nth(2).unwrap();
    let program = target.join("x86_64-pc-windows-gnu/debug/countersign.exe");
    assert!(program.exists(), "{} is missing: run scripts/test --large", program.display());
    program
}

/// A path of this computer, as a Windows program writes it.
fn on_drive(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

fn variables() -> Vec<(&'static str, OsString)> {
    let quiet = [
        ("WINEDEBUG", "-all"),
        ("WINEDLLOVERRIDES", "mscoree,mshtml="),
        ("DISPLAY", ""),
        ("LC_ALL", "C.UTF-8"),
    ];
    quiet
        .map(|(name, value)| (name, value.into()))
        .into_iter()
        .chain([("WINEPREFIX", real_part("wine").into())])
        .collect()
}

fn wine(program: &str) -> Command {
    let mut command = Command::new(program);
    command.envs(variables()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn bare(program: &Path, more: &[(&'static str, OsString)]) -> Desk {
    // Wine's own processes would otherwise start with a command, and keep its pipes open. They end when idle.
    wine("wineserver").arg("--persistent=30").status().unwrap();
    assert!(wine("wine").args(["cmd", "/c", "exit"]).status().unwrap().success());
    Desk::bare_with(vec!["wine".into(), program.into()], [&variables(), more].concat())
}

fn desk() -> Desk {
    bare(&built(), &[]).set_up("Test Approver")
}

#[test]
fn the_refund_example_runs_on_one_signature_and_leaves_proof() {
    let desk = desk();
    let (_shop, plan) = open_shop(&desk);
    let headline = desk.ok(&["rehearse", &plan])["headline"].take();
    assert_eq!(headline, "Pays 3,479.06 EUR in 40 refunds, sends 40 emails and writes 1 file.");
    desk.approve(&plan, &["--bind-rehearsal"]);
    let run = desk.run(&plan, 0);
    assert!(desk.read("refunds/summary.txt").unwrap().contains("Total: 3479.06 EUR"));
    assert_eq!(std::fs::read_dir(desk.folder().join("refunds/sent")).unwrap().count(), 40);

    desk.ok(&["evidence", &run, "--out", "pack"]);
    desk.ok(&["verify", "pack", "--fingerprint", &id(&desk.ok(&["team", "show"]), "fingerprint")]);
    desk.ok(&["verify"]);
}

#[test]
fn a_workbook_is_updated_and_put_back() {
    let desk = desk();
    let before = make(&desk, &["rich.xlsm"]).remove(0);
    let rows = json!([{ "Invoice": "0008", "Customer": "Zoë" }]);
    let changed =
        desk.output("table.update", json!({ "path": "rich.xlsm", "key": ["Invoice"], "rows": rows }));
    assert_eq!(changed["cells"], 1);
    assert!(tell(&desk, &["rich.xlsm"])[0]["sheets"].to_string().contains("Zoë"));
    desk.ok(&["rollback", &desk.latest_run()]);
    assert_eq!(tell(&desk, &["rich.xlsm"])[0]["parts"], before["parts"]);
}

#[test]
fn a_backup_is_restored_over_a_sound_and_over_a_damaged_database() {
    let desk = desk();
    desk.output("file.write", json!({ "path": "a.txt", "content": "first" }));
    let (first, backup) = (desk.latest_run(), id(&desk.ok(&["backup", "now"]), "folder"));
    desk.output("file.write", json!({ "path": "b.txt", "content": "second" }));
    assert_eq!(desk.ok(&["backup", "restore", &backup])["lost"], 1);
    std::fs::write(desk.home().join("countersign.db"), [7; 5000]).unwrap();
    assert_eq!(desk.ok(&["backup", "restore", &backup])["was_damaged"], true);
    assert_eq!(desk.latest_run(), first);
}

#[test]
fn no_kill_repeats_an_effect_or_loses_an_acknowledged_event() {
    kill_runs(desk());
}
