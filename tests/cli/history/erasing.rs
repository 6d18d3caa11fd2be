//! Erasing and retention: the contents leave every file, and the record still verifies.

use super::{NOWHERE, files_holding};
use crate::support::*;
use serde_json::json;
use std::path::PathBuf;

/// Moves all runs so far into the past, as if they had happened then.
fn backdate(desk: &Desk, days: i64) {
    let (database, by) = (desk.database(), days * 86_400_000);
    database.execute("UPDATE events SET at = at - ?1 WHERE stream LIKE 'run:%'", [by]).unwrap();
    database.execute("UPDATE runs SET started_at = started_at - ?1, ended_at = ended_at - ?1", [by]).unwrap();
    // The register follows when the data folder is next opened.
    database.execute("INSERT INTO stale_runs SELECT id FROM runs", []).unwrap();
    desk.rehash();
}

#[test]
fn erased_contents_leave_every_file_and_the_record_still_verifies() {
    let desk = Desk::new();
    // An open connection keeps the write-ahead log from being removed when a command ends.
    let window = desk.database();
    window.execute_batch("SELECT 1 FROM events").unwrap();
    let shared = "shared ".repeat(5000);
    desk.write("small.txt", "quagga");
    desk.write("large.txt", "okapi ".repeat(5000));
    desk.write("old.txt", "tapir");
    desk.write("shared.txt", &shared);
    let read = |name: &str| format!("id: {name}\ntool: file.read\nwith: {{ path: {name}.txt }}");
    let replace = "tool: file.write\nwith: { path: old.txt, content: \"{{ steps.small.output.text }}\" }";
    let run = desk.run(
        &desk.approved(&plan(&[read("small"), read("large"), read("shared"), replace.into(), String::new()])),
        4,
    );
    desk.fails(&["erase", &run], 3, "run_open");
    desk.ok(&["settle", &run, "5", "--as", "done", "--note", "narwhal"]);
    let other = desk.run(&desk.import(&plan(&[read("shared")])), 0);
    assert_eq!(desk.found(&["--search", "quagga okapi narwhal"]), [run.as_str()]);
    let backup = PathBuf::from(id(&desk.ok(&["backup", "now"]), "folder"));

    let erased = desk.ok(&["erase", &run, "--reason", "Asked for by the customer"]);
    assert_eq!(erased, json!({"runs": [run], "wiped": true, "backups": 1}));
    let secrets = ["quagga", "okapi", "tapir", "narwhal"];
    for secret in secrets {
        assert_eq!(files_holding(&desk.home(), secret), [backup.join("countersign.db")], "{secret}");
        assert!(desk.found(&["--search", secret]).is_empty());
    }
    assert_eq!(desk.statuses(&run), ["completed"; 5].join(" "));
    let row = &desk.ok(&["runs", "--tool", "file.write"])[0];
    assert_eq!((&row["erased"], &row["approvers"]), (&json!(true), &json!(["Test Approver"])));
    assert_eq!(desk.show(&other)["steps"][0]["output"]["text"], shared);
    desk.fails(&["rollback", &run], 2, "nothing_to_undo");
    desk.ok(&["verify"]);

    // A backup from before the erasure does not bring the contents back.
    assert_eq!(desk.ok(&["backup", "restore", backup.to_str().unwrap()])["unerased"], json!([]));
    assert_eq!(
        desk.ok(&["erase", &run, "--replace-backups"]),
        json!({"runs": [], "wiped": true, "backups": 0})
    );
    secrets.iter().for_each(|secret| assert_eq!(files_holding(&desk.home(), secret), NOWHERE));
    assert_eq!(column(&desk.ok(&["backup", "list"]), "reason"), ["daily"]);
    desk.ok(&["verify"]);
}

#[test]
fn an_erased_run_is_not_repeated_and_its_copies_in_later_runs_go_too() {
    let (desk, server) =
        (Desk::new(), Server::start(|_, _| Answer { body: "\"quagga\"".into(), ..200.into() }));
    let plan = desk.import(&plan(&[server.post("/pay"), FAILING.into()]));
    let run = |exit| {
        desk.approve(&plan, &[]);
        desk.run(&plan, exit)
    };
    let (first, second) = (run(1), run(1));
    assert_eq!(desk.ok(&["erase", &first])["runs"], json!([first, second]));
    assert_eq!(files_holding(&desk.home(), "quagga"), NOWHERE);
    desk.write("missing.txt", "found");
    run(0);
    assert_eq!(server.calls(), ["/pay"]);
    desk.ok(&["verify"]);
}

#[test]
fn retention_erases_only_old_runs_and_an_erasure_without_authority_is_named() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let steps = plan(&["tool: data.value\nwith: { value: \"{{ inputs.who }}\" }"]);
    let lookup = desk.import(&format!("---\ninputs:\n  who: {{ type: text }}\n---\n{steps}"));
    let old = id(&desk.ok(&["run", &lookup, "--input", "who=quagga"]), "run");
    backdate(&desk, 40);
    let young = id(&desk.ok(&["run", &lookup, "--input", "who=okapi"]), "run");
    desk.fails(&["care", "set", "--erase-after-days", "0"], 2, "retention");
    desk.ok(&["care", "set", "--erase-after-days", "30", "--backups-kept", "0"]);

    let running = desk.spawn(&["run", &desk.approved(&plan(&[holdup.server.post("/slow")]))]);
    holdup.await_call();
    assert_eq!(desk.ok(&["care"])["erased"], 1);
    assert_eq!(desk.ok(&["care", "status"])["wipe_pending"], true);
    holdup.release();
    finish(running).expect(0);
    assert_eq!(desk.ok(&["care"])["erased"], 0);
    assert_eq!(files_holding(&desk.home(), "quagga"), NOWHERE);
    assert_eq!(
        (desk.found(&["--search", "okapi"]), desk.statuses(&old)),
        (vec![young.clone()], "completed".into())
    );
    desk.ok(&["verify"]);

    let problems = || desk.call(&["verify"]).expect(1)["problems"].to_string();
    let blank =
        "UPDATE events SET body = NULL, salt = NULL WHERE stream = 'run:' || ?1 AND body LIKE '%okapi%'";
    desk.database().execute(blank, [&young]).unwrap();
    assert!(problems().contains(&format!("(run:{young}) was changed outside")));
    // Dated forty days earlier, the erasure was not due.
    desk.database()
        .execute("UPDATE events SET at = at - 40 * 86400000 WHERE stream LIKE 'erased:%'", [])
        .unwrap();
    desk.rehash();
    assert!(problems().contains(&format!("The erasure of run:{old}")));
}

#[test]
fn the_erasure_of_a_copy_that_nobody_signed_is_named() {
    let desk = Desk::new();
    let steps = plan(&["tool: data.value\nwith: { value: \"{{ inputs.who }}\" }"]);
    let lookup = desk.import(&format!("---\ninputs:\n  who: {{ type: text, default: Ana }}\n---\n{steps}"));
    desk.ok(&["rehearse", &lookup]);
    desk.ok(&["erase", &desk.run(&lookup, 0)]);
    let unsign = "UPDATE events SET stream = 'elsewhere' WHERE stream LIKE 'setting:erasure/rehearsal:%'";
    desk.database().execute(unsign, []).unwrap();
    desk.rehash();
    assert!(desk.call(&["verify"]).expect(1).to_string().contains("The erasure of rehearsal:"));
}
