//! Runs that repeat a step for each item of a list: explained, erased and restored.

use super::{NOWHERE, files_holding};
use crate::support::*;
use serde_json::json;

const NAMES: &str = "name\nquagga\nokapi\ntapir\n";

/// Sends one request for each name but the second. A person must tick off the step before.
fn greetings(server: &Server) -> String {
    let undo =
        format!("undo: {{ tool: http.request, with: {{ method: DELETE, url: \"{}/\" }} }}", server.url);
    let greet = server.post("/{{ item.name }}");
    plan(&[
        "id: names\ntool: table.read\nwith: { path: names.csv }".into(),
        String::new(),
        format!("id: greet\nfor_each: steps.names.output.rows\nwhen: item.name[0] != 'o'\n{greet}\n{undo}"),
    ])
}

/// Ticks the manual step off, and signs whatever the run then asks.
fn finish_run(desk: &Desk, run: &str) {
    if desk.call(&["settle", run, "2", "--as", "done"]).exit == 4 {
        desk.sign_and_resume(run, 0);
    }
}

#[test]
fn each_item_is_explained_and_erased() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("names.csv", NAMES);
    let run = desk.run(&desk.approved(&greetings(&server)), 4);
    finish_run(&desk, &run);
    assert_eq!(server.calls(), ["/quagga", "/tapir"]);

    let calls = &desk.ok(&["history", "approved", &run])["entries"][2]["executed"];
    assert_eq!((column(calls, "verdict"), &calls[1]["item"]), (vec!["filled_in"; 2], &json!(3)), "{calls:#}");
    let timeline = desk.ok(&["history", "timeline", &run]);
    assert!(column(&timeline["moments"], "title").contains(&"3. Work item 3, item 3"), "{timeline:#}");
    assert_eq!(column(&desk.ok(&["history", "exceptions"]), "step"), ["3. Work item 3, item 2"]);

    desk.ok(&["erase", &run]);
    for name in NAMES.lines().skip(1) {
        assert_eq!(files_holding(&desk.home(), name), NOWHERE, "{name}");
    }
    assert_eq!(desk.statuses(&run), "completed completed completed");
    assert_eq!(desk.show(&run)["can_roll_back"], false);
    desk.fails(&["rollback", &run], 2, "nothing_to_undo");
    for command in [&["history", "compare", &run][..], &["history", "approved"], &["report"], &["replay"]] {
        desk.ok(&[command, &[&run]].concat());
    }
    assert!(desk.ok(&["packets", &run, "greet"]).to_string().contains("[erased]"));
    desk.ok(&["verify"]);
}

#[test]
fn no_item_is_repeated_unasked_after_a_restore() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("names.csv", NAMES);
    let plan = desk.approved(&greetings(&server));
    let run = desk.run(&plan, 4);
    let backup = id(&desk.ok(&["backup", "now"]), "folder");
    finish_run(&desk, &run);

    desk.ok(&["backup", "restore", &backup]);
    assert_eq!(desk.waits(&run), "outcome_unknown");
    desk.approve(&plan, &["--allow-recipient", "127.0.0.1", "--max-count", "10"]);
    let again = desk.run(&plan, 4);
    desk.call(&["settle", &again, "2", "--as", "done"]).expect(4);
    assert!(desk.waits(&again).contains("repeat"), "{:#}", desk.show(&again));
    assert_eq!(server.calls(), ["/quagga", "/tapir"]);
    desk.ok(&["verify"]);
}
