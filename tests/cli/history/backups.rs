//! Backups, and that restoring one brings nothing spent back to life.

use crate::support::*;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

fn back_up(desk: &Desk) -> String {
    id(&desk.ok(&["backup", "now"]), "folder")
}

#[test]
fn restoring_voids_approvals_and_leaves_unfinished_runs_unknown() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    let unspent = desk.import(&plan(&[server.post("/once")]));
    let approval = desk.approve(&unspent, &[]);
    let halfway = desk.approved(&plan(&[server.post("/first"), String::new(), server.post("/second")]));
    let run = desk.run(&halfway, 4);
    let backup = back_up(&desk);
    desk.run(&unspent, 0);
    desk.ok(&["settle", &run, "2", "--as", "done"]);
    assert_eq!(desk.found(&[]).len(), 2);

    let restored = desk.ok(&["backup", "restore", &backup]);
    assert_eq!((&restored["withdrawn"], &restored["unknown"]), (&json!([approval]), &json!([run])));
    assert_eq!((desk.found(&[]), &restored["lost"]), (vec![run.clone()], &json!(1)));
    assert_eq!(desk.statuses(&run), "completed pending outcome_unknown");
    desk.fails(&["run", &unspent], 3, "approval_withdrawn");
    desk.call(&["resume", &run]).expect(1);

    // Even with a new signature, what may have happened is asked about and not repeated.
    desk.approve(&halfway, &[]);
    let again = desk.run(&halfway, 4);
    desk.call(&["settle", &again, "2", "--as", "done"]).expect(4);
    assert_eq!(desk.waits(&again), "outcome_unknown");
    desk.ok(&["settle", &again, "3", "--as", "done"]);
    assert_eq!(server.calls(), ["/first", "/once", "/second"]);
    desk.ok(&["verify"]);

    desk.ok(&["backup", "restore", &id(&restored, "set_aside")]);
    assert_eq!(desk.found(&["--status", "completed"]).len(), 2);
}

#[test]
fn a_restore_that_is_refused_changes_nothing() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let (backup, altered, cut) = (back_up(&desk), back_up(&desk), back_up(&desk));
    let database = |folder: &str| Path::new(folder).join("countersign.db");
    rusqlite::Connection::open(database(&altered)).unwrap().execute("UPDATE events SET at = 0", []).unwrap();
    fs::write(database(&cut), &fs::read(database(&cut)).unwrap()[..10_000]).unwrap();
    let running = desk.spawn(&["run", &desk.approved(&plan(&[holdup.server.post("/slow")]))]);
    holdup.await_call();
    desk.fails(&["backup", "restore", &backup], 3, "busy");
    holdup.release();
    finish(running).expect(0);

    let before = desk.ok(&["verify"]);
    desk.fails(&["backup", "restore", &altered], 2, "bad_backup");
    desk.fails(&["backup", "restore", &cut], 2, "bad_backup");
    desk.fails(&["backup", "restore", "work"], 2, "not_a_backup");
    let stranger = Desk::new();
    desk.fails(&["backup", "restore", &back_up(&stranger)], 2, "foreign_backup");
    fs::write(desk.root().join("passphrase"), "another").unwrap();
    desk.fails(&["backup", "restore", &backup], 3, "wrong_passphrase");
    assert_eq!(desk.ok(&["verify"]), before);
}

#[test]
fn a_damaged_database_is_set_aside_whole_and_a_backup_also_sets_up_a_new_computer() {
    let desk = Desk::new();
    desk.fails(&["care", "set", "--backup-folder", "work/backups"], 2, "folder");
    desk.ok(&["care", "set", "--backup-folder", "other-disk"]);
    let run = desk.run(&desk.approved(&plan(&[log("one")])), 0);
    let backup = id(&desk.ok(&["care"])["backup"], "folder");
    assert!(backup.contains("other-disk"), "{backup}");

    let (file, damaged) = (desk.home().join("countersign.db"), [b'x'; 8192]);
    fs::write(&file, damaged).unwrap();
    desk.fails(&["care"], 1, "database_damaged");
    assert_eq!(column(&desk.ok(&["backup", "list"]), "folder"), [&backup]);
    let kept = id(&desk.ok(&["backup", "restore", &backup]), "set_aside");
    assert_eq!(fs::read(Path::new(&kept).join("countersign.db")).unwrap(), damaged);

    let new = Desk::bare();
    new.ok(&["backup", "restore", &backup]);
    for desk in [&desk, &new] {
        assert_eq!(desk.found(&[]), [run.as_str()]);
        desk.approved(&plan(&[log("signed with the same key")]));
        desk.ok(&["verify"]);
    }
}

#[test]
fn damage_deep_in_the_database_is_reported_and_crowds_out_no_backup() {
    let desk = Desk::new();
    desk.run(&desk.approved(&plan(&[log("one")])), 0);
    let backup = back_up(&desk);
    let place =
        "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'versions'";
    let page = desk.database().query_row(place, [], |row| row.get::<_, u32>(0)).unwrap() as usize;
    let file = desk.home().join("countersign.db");
    let mut bytes = fs::read(&file).unwrap();
    bytes[page..page + 100].fill(0xff);
    fs::write(&file, bytes).unwrap();

    desk.call(&["care"]).expect(1);
    assert!(id(&desk.ok(&["care", "status"]), "backup_problem").contains("damaged"));
    assert_eq!(column(&desk.ok(&["backup", "list"]), "folder"), [&backup]);
    assert_eq!(desk.ok(&["backup", "restore", &backup])["was_damaged"], true);
    desk.ok(&["verify"]);
}

#[test]
fn a_backup_is_made_once_a_day_and_only_the_oldest_daily_ones_are_removed() {
    let desk = Desk::new();
    desk.ok(&["care", "set", "--backups-kept", "2", "--backup-folder", "disk"]);
    let mut made = vec![back_up(&desk)];
    for day in 1..=3 {
        let folder = id(&desk.ok(&["care"])["backup"], "folder");
        assert_eq!(desk.ok(&["care"])["backup"], Value::Null);
        let file = Path::new(&folder).join("backup.json");
        let mut note: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        note["made_at"] = json!(format!("2020-01-0{day}T00:00:00Z"));
        fs::write(file, note.to_string()).unwrap();
        made.push(folder);
    }
    assert_eq!(column(&desk.ok(&["backup", "list"]), "folder"), [&made[0], &made[3], &made[2]]);

    fs::rename(desk.root().join("disk"), desk.root().join("unplugged")).unwrap();
    desk.call(&["care"]).expect(1);
    assert!(id(&desk.ok(&["care", "status"]), "backup_problem").contains("Cannot write a backup"));
}

#[test]
fn restoring_a_backup_that_replaced_others_removes_none_that_came_later() {
    for is_damaged in [false, true] {
        let desk = Desk::new();
        desk.ok(&["care", "set", "--backup-folder", "other-disk"]);
        let run = desk.run(&desk.approved(&plan(&[log("one")])), 0);
        desk.ok(&["erase", &run, "--reason", "Asked for", "--replace-backups"]);
        let (replacing, later) = (id(&desk.ok(&["backup", "list"])[0], "folder"), back_up(&desk));
        if is_damaged {
            fs::write(desk.home().join("countersign.db"), [b'x'; 8192]).unwrap();
        }
        desk.ok(&["backup", "restore", &replacing]);
        desk.ok(&["care"]);
        assert_eq!([replacing, later].map(|it| Path::new(&it).exists()), [true; 2], "damaged: {is_damaged}");
    }
}

#[test]
fn a_read_only_backup_gives_files_that_their_owner_alone_can_change() {
    let (old, new) = (Desk::new(), Desk::bare());
    let backup = back_up(&old);
    let files = |folder: &Path| {
        let keys = fs::read_dir(folder.join("keys")).unwrap().map(|it| it.unwrap().path());
        keys.chain([folder.join("countersign.db")]).collect::<Vec<_>>()
    };
    for file in files(Path::new(&backup)) {
        fs::set_permissions(file, PermissionsExt::from_mode(0o444)).unwrap();
    }
    new.ok(&["backup", "restore", &backup]);
    let modes = files(&new.home()).into_iter().map(|it| it.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 2]);
}

#[test]
fn erasing_removes_the_copy_that_a_killed_restore_left() {
    let desk = Desk::new();
    let run = desk.run(&desk.approved(&plan(&[log("one")])), 0);
    let left = desk.home().join("restoring");
    fs::rename(back_up(&desk), &left).unwrap();
    desk.ok(&["erase", &run, "--reason", "Asked for"]);
    assert!(!left.exists());
}
