//! Erasing follows a run's data into requests, the shared folder and the approver's computer.

use super::*;
use crate::history::{NOWHERE, files_holding};
use std::path::Path;

const MARKER: &str = "quagga";

/// A plan that reads the marker, and then waits to be allowed a file that is named after it.
fn marked_plan(desk: &Desk) -> String {
    desk.write("customer.txt", MARKER);
    desk.import(&plan(&[
        "id: who\ntool: file.read\nwith: { path: customer.txt }",
        "tool: file.write\nwith: { path: \"{{ steps.who.output.text }}.txt\", content: Hello }",
    ]))
}

fn assert_clean(places: &[&Path]) {
    places.iter().for_each(|place| assert_eq!(files_holding(place, MARKER), NOWHERE));
}

#[test]
fn it_reaches_both_computers_the_shared_folder_and_every_backup_folder() {
    let asker = person("Asker");
    let approver = joined(&asker, "Approver", &["--role", "approver"]);
    let [shared, first, second] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let (shared, first, second) = (shared.path(), first.path(), second.path());
    for desk in [&asker, &approver] {
        desk.ok(&["shared-folder", shared.to_str().unwrap()]);
    }
    let approve = |send: &[&str]| {
        let request = id(&asker.ok(send), "request");
        approver.ok(&["collect"]);
        approver.ok(&["decide", &request, "--as", "approve"]);
        asker.ok(&["collect"]);
        request
    };
    let plan = marked_plan(&asker);
    let request = approve(&["send", &plan, "--version", "1"]);
    let run = asker.run(&plan, 4);
    approve(&["send", "--run", &run]);
    asker.ok(&["resume", &run]);
    for folder in [first, second] {
        asker.ok(&["care", "set", "--backup-folder", folder.to_str().unwrap()]);
        asker.ok(&["backup", "now"]);
    }
    let theirs = id(&approver.ok(&["backup", "now"]), "folder");
    asker.ok(&["evidence", &run, "--out", "pack"]);
    let places = [&asker.home(), &approver.home(), shared, first, second];
    // In the shared folder the data is encrypted, so there it is the requests that must go.
    let requests = || {
        Vec::from_iter(
            std::fs::read_dir(shared)
                .unwrap()
                .flatten()
                .filter(|it| it.file_name().to_string_lossy().starts_with("request")),
        )
        .len()
    };
    assert_eq!(requests(), 2);
    places.iter().for_each(|place| assert_eq!(files_holding(place, MARKER) == NOWHERE, *place == shared));

    let erased = asker.ok(&["erase", &run, "--replace-backups"]);
    let left = column(&erased["left"], "what");
    assert!(left[0].contains("went to Approver") && left[1].contains("evidence pack"), "{left:?}");
    assert_eq!((left.len(), &erased["backups"]), (2, &0.into()));
    approver.ok(&["collect"]);
    assert_clean(&places);
    assert_eq!(requests(), 0);

    // The signature can still be taken back, and the backup that was changed can still be restored.
    approver.ok(&["review", &request]);
    approver.ok(&["decide", &request, "--as", "withdraw"]);
    asker.ok(&["collect"]);
    approver.ok(&["backup", "restore", &theirs]);
    for desk in [&asker, &approver] {
        desk.ok(&["approvals"]);
        desk.ok(&["verify"]);
    }
    assert_clean(&places);
}

#[test]
fn without_a_shared_folder_it_writes_a_notice_to_pass_on() {
    let asker = person("Asker");
    let approver = joined(&asker, "Approver", &["--role", "approver"]);
    let plan = marked_plan(&asker);
    let (sent, mailed) = (send(&asker, &plan, &[]), approver.root().join("mail.countersign"));
    let bytes = std::fs::read(&sent).unwrap();
    std::fs::write(&mailed, &bytes).unwrap();
    asker.ok(&["open", &decide(&approver, mailed.to_str().unwrap(), &["approve"])]);
    let run = asker.run(&plan, 4);
    asker.ok(&["cancel", &run]);

    let notice = id(&asker.ok(&["erase", &run])["left"][0], "path");
    assert!(asker.text(&["erase", &run]).contains("Not reached\n  A request went to Approver."));
    assert_eq!(approver.ok(&["open", &notice])["kind"], "erasure");
    approver.fails(&["open", &notice], 3, "replayed");
    assert!(!mailed.exists() && !Path::new(&sent).exists());

    // The mail still has it, and opening that brings nothing back.
    std::fs::write(&mailed, &bytes).unwrap();
    approver.fails(&["open", mailed.to_str().unwrap()], 3, "request_closed");
    assert_clean(&[&asker.home(), &approver.home()]);
    approver.ok(&["verify"]);
}

#[test]
fn a_request_holds_no_credential_that_the_rehearsal_or_the_run_was_given() {
    let asker = person("Asker");
    let approver = joined(&asker, "Approver", &["--role", "approver"]);
    let shop = Server::start(|_, before| Answer {
        body: format!(r#"{{"access_token": "{MARKER}-{before}"}}"#),
        ..200.into()
    });
    asker.ok(&["connection", "add", "shop", "http", "--url", &shop.url, "--get-is-read"]);
    let plan = asker.import(&plan(&[
        "id: auth\ntool: http.request\nwith: { connection: shop, url: /token }",
        "tool: http.request\napproval: true\n\
         with: { connection: shop, method: POST, url: \"/pay?access_token={{ steps.auth.output.json.access_token }}\" }",
    ]));
    let answer = |file: String| {
        assert!(!std::fs::read_to_string(&file).unwrap().contains(MARKER));
        asker.ok(&["open", &decide(&approver, &file, &["approve", "--accept-concerns"])]);
    };
    // A new token is no change of the outcome, whose signature also answers the approval point.
    answer(send(&asker, &plan, &["--bind-rehearsal", "--accept-concerns"]));
    asker.run(&plan, 0);
    answer(send(&asker, &plan, &["--no-rehearsal"]));
    let run = asker.run(&plan, 4);
    answer(written(&asker, &["send", "--run", &run]).1);
    asker.ok(&["resume", &run]);
    // Binding and sending each rehearse, so the run's own token is the third.
    assert_eq!(shop.calls()[3..], ["/pay?access_token=quagga-2", "/token", "/pay?access_token=quagga-3"]);
    assert_clean(&[&asker.home(), &approver.home()]);
}
