//! The data folders that releases stored, from `scripts/store-sample`, still open whole.

use crate::support::*;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Whether all that was said then is still said. A later release may add fields.
fn still_says(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| still_says(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| still_says(now, then))
        }
        (Value::Number(now), Value::Number(then)) => now.as_f64() == then.as_f64(),
        _ => now == then,
    }
}

fn stored_folders() -> Vec<PathBuf> {
    let stored = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/stored")).unwrap();
    let stored: Vec<_> = stored.map(|entry| entry.unwrap().path()).collect();
    assert!(!stored.is_empty());
    stored
}

fn copy_into(stored: &Path, folder: &Path) {
    fs::create_dir_all(folder.join("keys")).unwrap();
    fs::copy(stored.join("countersign.db"), folder.join("countersign.db")).unwrap();
    for key in fs::read_dir(stored.join("keys")).unwrap().map(Result::unwrap) {
        fs::copy(key.path(), folder.join("keys").join(key.file_name())).unwrap();
    }
}

fn copy_of(stored: &Path) -> Desk {
    let desk = Desk::bare();
    copy_into(stored, &desk.home());
    desk
}

#[test]
fn a_stored_run_goes_on_and_a_stored_standing_approval_says_why_it_cannot() {
    for folder in stored_folders() {
        let desk = copy_of(&folder);
        let [run] = &desk.found(&["--plan", "waiting"])[..] else { panic!("one run waits") };
        desk.ok(&["settle", run, "1", "--as", "done"]);
        assert_eq!(desk.show(run)["status"], "completed");

        desk.ok(&["folder", desk.folder().to_str().unwrap()]);
        let schedule = id(&desk.ok(&["schedule", "list"])[0], "schedule").into();
        let opened = countersign_core::api::Desk::open(&desk.home()).unwrap();
        let stored_at = desk.show(run)["started_at"].as_str().unwrap().parse().unwrap();
        let due = opened.schedules().at(stored_at).get(&schedule).unwrap().next[0].at;
        let schedules = opened.schedules().at(due + Duration::from_secs(20));
        assert!(schedules.tick().unwrap().is_empty());
        let why = schedules.get(&schedule).unwrap().attention.unwrap().message;
        // The gate keeps the real clock, by which a fresh sample is not due yet, and every approval ends one day.
        match jiff::Timestamp::now() < due {
            true => assert!(why.contains("only for the times of its schedule"), "{why}"),
            false => assert!(why.contains("for the working folder") || why.contains("has ended"), "{why}"),
        }
    }
}

#[test]
fn a_backup_of_every_stored_format_sets_up_a_new_computer() {
    for folder in stored_folders() {
        let (original, desk) = (copy_of(&folder), Desk::bare());
        let (runs, backup) = (original.found(&[]), desk.root().join("backup"));
        copy_into(&folder.join("backup"), &backup);
        fs::copy(folder.join("backup/backup.json"), backup.join("backup.json")).unwrap();
        desk.ok(&["backup", "restore", backup.to_str().unwrap()]);
        assert_eq!(desk.found(&[]), runs);
        assert_eq!(desk.ok(&["verify"])["ok"], true);
    }
}

#[test]
fn every_stored_data_folder_opens_whole_and_can_be_worked_on() {
    for folder in stored_folders() {
        let desk = copy_of(&folder);
        assert_eq!(desk.ok(&["verify"])["ok"], true);
        let readings: Vec<Value> =
            serde_json::from_slice(&fs::read(folder.join("readings.json")).unwrap()).unwrap();
        for reading in readings {
            let command: Vec<&str> =
                reading["command"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
            let mut now = desk.ok(&command);
            if now["approval"]["state"] == "expired" && command[0] == "schedule" {
                assert_eq!(now["attention"].take()["message"], "Its approval has ended.");
            }
            assert!(
                still_says(&now, &reading["answer"]),
                "{command:?}\nthen {}\nnow  {now}",
                reading["answer"]
            );
        }

        let undone = desk.ok(&["register", "--search", "a.txt", "--result", "undone"])["rows"].take();
        assert_eq!((column(&undone, "title"), column(&undone, "to")), (vec!["Rolled back"], vec!["a.txt"]));
        let fingerprint = id(&desk.ok(&["team", "show"]), "fingerprint");
        desk.ok(&["verify", folder.join("pack").to_str().unwrap(), "--fingerprint", &fingerprint]);

        let window = countersign_core::api::Desk::open(&desk.home()).unwrap();
        assert_eq!(window.drafts().get(&"reviewed".into()).unwrap().content.title, "A draft");
        assert_eq!(
            serde_json::to_value(window.drafts().positions(&"reviewed".into()).unwrap()).unwrap()["write"]["y"],
            20
        );
        assert!(window.intake().watched_folders().unwrap()[0].path.ends_with("watched"));
        assert_eq!(window.intake().linked_file(&"watched".into()).unwrap().unwrap().name, "plan.md");

        desk.ok(&["folder", desk.folder().to_str().unwrap()]);
        desk.approve("reviewed", &[]);
        desk.run("reviewed", 0);
        assert_eq!(desk.read("c.txt").as_deref(), Some("two"));
        assert_eq!(desk.ok(&["verify"])["ok"], true);
    }
}
