//! The record shows what was changed behind its back, and outsiders can check a signature.

use crate::support::*;
use std::fs;
use std::process::Command;

fn alter(desk: &Desk, sql: &str) {
    let database = desk.database();
    database.pragma_update(None, "foreign_keys", false).unwrap();
    assert!(database.execute(sql, []).unwrap() > 0, "{sql}");
}

#[track_caller]
fn assert_named(desk: &Desk, name: &str) {
    let found = desk.call(&["verify"]).expect(1);
    assert_eq!(found["ok"], false);
    assert!(found["problems"].to_string().contains(name), "{name} is not in {found:#}");
}

#[test]
fn an_altered_version_is_named_and_refused() {
    let desk = Desk::new();
    let plan = desk.approved(&plan(&[log("harmless")]));
    assert_eq!(desk.ok(&["verify"])["ok"], true);
    alter(&desk, "UPDATE versions SET content = replace(content, 'harmless', 'harmful')");
    assert_named(&desk, &format!("Version 1 of the plan “{plan}”"));
    desk.fails(&["run", &plan], 3, "altered");
    assert!(desk.logged().is_empty());
}

#[test]
fn an_altered_approval_is_named_and_refused() {
    for sql in [
        "UPDATE approvals SET statement = replace(statement, '\"runs\":1', '\"runs\":9')",
        "UPDATE approvals SET uses = 0",
        "UPDATE approvals SET expires_at = expires_at + 1",
        "DELETE FROM events WHERE body LIKE '%\"used\"%'",
        "DELETE FROM approvals",
    ] {
        let desk = Desk::new();
        let plan = desk.import(&plan(&[log("once")]));
        let approval = desk.approve(&plan, &[]);
        desk.run(&plan, 0);
        alter(&desk, sql);
        assert_named(&desk, &approval);
        desk.call(&["run", &plan]).expect(3);
        assert_eq!(desk.logged(), ["once"], "{sql}");
    }
}

#[test]
fn an_altered_or_missing_event_is_named() {
    let desk = Desk::new();
    let run = desk.run(&desk.approved(&plan(&[log("one")])), 0);
    let database = desk.home().join("countersign.db");
    let intact = fs::read(&database).unwrap();
    for (sql, name) in [
        ("UPDATE events SET body = replace(body, 'Command line', 'Another') WHERE seq = 3", "Event 3 "),
        ("UPDATE events SET at = at - 1000 WHERE seq = 4", "Event 4 "),
        ("UPDATE events SET stream = 'other' WHERE seq = 5", "Event 5 "),
        ("DELETE FROM events WHERE seq = 4", "Event 4 "),
        ("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)", &run),
        ("UPDATE runs SET status = 'failed'", &run),
        ("DELETE FROM runs", &run),
        ("UPDATE requests SET asked_by = 'Another'", "A request of the plan"),
        ("UPDATE artifacts SET bytes = x'00'", "Artifact "),
    ] {
        alter(&desk, sql);
        assert_named(&desk, name);
        fs::write(&database, &intact).unwrap();
    }
    desk.ok(&["verify"]);
}

#[test]
fn removing_a_later_version_does_not_bring_an_approval_back() {
    let desk = Desk::new();
    let plan_id = desk.approved(&plan(&[log("one")]));
    desk.revise(&plan_id, &plan(&[log("two")]));
    alter(&desk, "DELETE FROM versions WHERE number = 2");
    alter(&desk, "UPDATE plans SET latest = 1");
    desk.fails(&["run", &plan_id], 3, "altered");
}

#[test]
fn stock_ssh_keygen_checks_a_signature_and_the_key_is_encrypted() {
    let desk = Desk::new();
    let signed = desk.ok(&["signature", &desk.approve(&desk.import(&plan(&[log("one")])), &[])]);
    let file = |name: &str, text: String| {
        fs::write(desk.root().join(name), text).unwrap();
        desk.root().join(name)
    };
    let (signers, signature) = (
        file("signers", format!("approver {}", id(&signed, "public_key"))),
        file("sig", id(&signed, "signature")),
    );
    let is_good = |statement: String| {
        let mut command = Command::new("ssh-keygen");
        command.args(["-Y", "verify", "-I", "approver", "-n", &id(&signed, "namespace"), "-f"]).arg(&signers);
        command.arg("-s").arg(&signature).stdin(fs::File::open(file("statement", statement)).unwrap());
        command.output().unwrap().status.success()
    };
    assert!(is_good(id(&signed, "statement")));
    assert!(!is_good(id(&signed, "statement").replace("\"runs\":1", "\"runs\":2")));

    let key = fs::read_dir(desk.home().join("keys")).unwrap().next().unwrap().unwrap().path();
    let opens = |passphrase| {
        Command::new("ssh-keygen").args(["-y", "-P", passphrase, "-f"]).arg(&key).output().unwrap()
    };
    assert!(opens(PASSPHRASE).status.success() && !opens("").status.success());
}
