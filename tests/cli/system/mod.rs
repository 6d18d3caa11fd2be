//! `doctor`, `completions`, and data from earlier releases.

mod stored;

use crate::support::*;
use serde_json::Value;
use std::fs;
use std::process::Command;

/// With no session bus, so that no real keychain is asked.
fn doctor(desk: &Desk, exit: i32) -> Vec<(String, String)> {
    let mut command = desk.command(&["doctor", "--json"]);
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", desk.root().join("no-bus").display()));
    let checkup = Ended::of(command.output().unwrap()).expect(exit);
    let text = |check: &Value, field: &str| check[field].as_str().unwrap().to_owned();
    checkup["checks"].as_array().unwrap().iter().map(|it| (text(it, "part"), text(it, "health"))).collect()
}

fn health_of<'a>(checks: &'a [(String, String)], part: &str) -> &'a str {
    &checks.iter().find(|(name, _)| name == part).unwrap().1
}

#[test]
fn the_doctor_names_the_part_that_does_not_work() {
    let desk = Desk::new();
    let database = desk.root().join("shop.db");
    rusqlite::Connection::open(&database).unwrap().execute_batch("CREATE TABLE orders (id)").unwrap();
    desk.ok(&["connection", "add", "shop", "sqlite", "--path", database.to_str().unwrap()]);
    let checks = doctor(&desk, 0);
    for part in ["Database", "Sandbox", "Working folder", "Connection “shop”"] {
        assert_eq!(health_of(&checks, part), "good", "{part}");
    }
    assert_eq!(health_of(&checks, "Keychain"), "warning");

    fs::remove_file(database).unwrap();
    fs::remove_dir_all(desk.folder()).unwrap();
    let checks = doctor(&desk, 1);
    for part in ["Working folder", "Connection “shop”"] {
        assert_eq!(health_of(&checks, part), "failed", "{part}");
    }
}

#[test]
fn the_doctor_reports_a_database_that_does_not_open_and_leaves_it() {
    let desk = Desk::bare();
    let (file, damaged) = (desk.home().join("countersign.db"), "This is no database. ".repeat(100));
    fs::create_dir(desk.home()).unwrap();
    fs::write(&file, &damaged).unwrap();
    assert_eq!(health_of(&doctor(&desk, 1), "Database"), "failed");
    assert_eq!(fs::read_to_string(file).unwrap(), damaged);
}

#[test]
fn bash_completes_a_command() {
    let desk = Desk::bare();
    let script = desk.root().join("completions.bash");
    fs::write(&script, desk.text(&["completions", "bash"])).unwrap();
    let complete = r#". "$1"; COMP_WORDS=(countersign rehe); COMP_CWORD=1
        _countersign countersign rehe countersign; echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash").args(["-c", complete, "bash"]).arg(script).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "rehearse");
}
