//! A full disk, a locked database, and databases of other ages.

use crate::support::*;
use crate::tools::helpers::assert_says;
use serde_json::Value;
use std::fs;
use std::process::Command;

#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    let paths: Vec<String> = (0..40).map(|n| format!("/{n}")).collect();
    let plan = desk.approved(&plan(&paths.iter().map(|path| server.post(path)).collect::<Vec<_>>()));
    // The data folder moves to a small disk of its own, which is then nearly filled.
    let script = r#"cp -a home/. small && head -c 3200000 /dev/zero > small/filler
        COUNTERSIGN_HOME=small "$0" run "$1" --json; ended=$?
        rm -r small/filler home && cp -a small home && exit $ended"#;
    fs::create_dir(desk.root().join("small")).unwrap();
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/", "--size", "4000000", "--tmpfs"]).arg(desk.root().join("small"));
    command.args(["sh", "-c", script, env!("CARGO_BIN_EXE_countersign"), &plan]).current_dir(desk.root());
    assert_eq!(Ended::of(command.output().unwrap()).expect(1)["error"]["code"], "disk_full");
    assert!((1..40).contains(&server.calls().len()), "{:?}", server.calls());

    desk.ok(&["verify"]);
    let run = desk.latest_run();
    if let Some(step) = desk.call(&["resume", &run]).json["waiting"][0]["step"].as_str() {
        desk.ok(&["settle", &run, step, "--as", "done"]);
    }
    assert_eq!(server.calls(), paths);
}

#[test]
fn a_locked_database_gives_a_clear_error_and_spends_nothing() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("one")]));
    let other = desk.database();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    desk.fails(&["run", &plan], 1, "database_locked");
    assert!(desk.logged().is_empty());
    drop(other);
    desk.run(&plan, 0);
}

#[test]
fn a_newer_or_damaged_database_is_refused_and_left_as_it_is() {
    let desk = Desk::new();
    let path = desk.home().join("countersign.db");
    desk.database().pragma_update(None, "user_version", 9999).unwrap();
    for (bytes, code) in
        [(fs::read(&path).unwrap(), "database_newer"), (vec![b'x'; 8192], "database_damaged")]
    {
        fs::write(&path, &bytes).unwrap();
        desk.fails(&["runs"], 1, code);
        assert!(fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn an_older_database_is_backed_up_then_migrated() {
    let desk = Desk::bare();
    fs::create_dir(desk.home()).unwrap();
    let first = include_str!("../../../migrations/001_foundation.sql");
    desk.database().execute_batch(&format!("{first}; PRAGMA user_version = 1;")).unwrap();
    desk.ok(&["runs"]);
    let format = |database: rusqlite::Connection| {
        database.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).unwrap()
    };
    let files = fs::read_dir(desk.home()).unwrap().map(|entry| entry.unwrap().path());
    let backups: Vec<_> =
        files.filter(|path| path.to_str().unwrap().contains("countersign-format-1-")).collect();
    assert_eq!((backups.len(), format(rusqlite::Connection::open(&backups[0]).unwrap())), (1, 1));
    assert!(format(desk.database()) > 1);
}

#[test]
fn a_database_is_not_updated_under_an_earlier_release_that_is_still_running() {
    let desk = Desk::bare();
    fs::create_dir(desk.home()).unwrap();
    let (earlier, first) = (desk.database(), include_str!("../../../migrations/001_foundation.sql"));
    earlier.execute_batch(&format!("PRAGMA journal_mode = WAL; {first}; PRAGMA user_version = 1;")).unwrap();
    assert_says(
        &desk.call(&["runs"]).expect(1)["error"]["message"],
        "an earlier Countersign or another program still has it open",
    );
    assert_eq!(earlier.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));

    drop(earlier);
    let racers: Vec<_> = (0..8).map(|_| desk.spawn(&["runs"])).collect();
    racers.into_iter().for_each(|racer| assert_eq!(finish(racer).expect(0), Value::Array(Vec::new())));
}

#[test]
fn processes_that_find_no_database_make_one_together() {
    let desk = Desk::bare();
    let racers: Vec<_> = (0..8).map(|_| desk.spawn(&["runs"])).collect();
    racers.into_iter().for_each(|racer| assert_eq!(finish(racer).expect(0), Value::Array(Vec::new())));
}
