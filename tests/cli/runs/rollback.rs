//! Undoing a run.

mod only_copies;

use crate::support::*;
use serde_json::json;

const REPLACE: &str = "tool: file.write\nwith: { path: prices.txt, content: new }";

fn undoable(server: &Server, path: &str, undo: &str) -> String {
    format!(
        "{}\nundo: {{ tool: http.request, with: {{ method: POST, url: \"{}{undo}\" }} }}",
        server.post(path),
        server.url
    )
}

fn fails_and_rolls_back() -> String {
    format!("{FAILING}\non_failure: {{ then: rollback }}")
}

#[test]
fn a_failure_policy_undoes_the_steps_last_first_and_says_what_remains() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("prices.txt", "old");
    desk.write("gone.txt", "kept");
    let plan = desk.approved(&plan(&[
        undoable(&server, "/a", "/undo-a"),
        REPLACE.into(),
        "tool: file.delete\nwith: { path: gone.txt }".into(),
        server.post("/mail"),
        undoable(&server, "/b", "/undo-b"),
        fails_and_rolls_back(),
    ]));
    let ended = desk.call(&["run", &plan]).expect(1);
    assert_eq!(ended["status"], "partly_rolled_back");
    assert_eq!(server.calls(), ["/a", "/mail", "/b", "/undo-b", "/undo-a"]);
    assert_eq!(
        (desk.read("prices.txt").unwrap(), desk.read("gone.txt").unwrap()),
        ("old".into(), "kept".into())
    );
    assert!(ended["audit"]["differed"].to_string().contains("Not undone. Step 4"), "{ended:#}");

    // What was undone is done again by the next run. What could not be undone is not.
    desk.write("missing.txt", "");
    desk.approve(&plan, &[]);
    desk.run(&plan, 0);
    assert_eq!(server.calls()[5..], ["/a", "/b"]);
}

#[test]
fn a_step_whose_check_failed_is_undone_too() {
    let desk = Desk::new();
    let step = format!("{REPLACE}\ncheck: output.bytes == 0\non_failure: {{ then: rollback }}");
    desk.run(&desk.approved(&plan(&[step])), 1);
    assert_eq!(desk.read("prices.txt"), None);
}

#[test]
fn a_person_previews_and_signs_a_rollback_also_after_the_plan_has_changed() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("prices.txt", "old");
    let plan_id = desk.approved(&plan(&[REPLACE.into(), server.post("/mail")]));
    let run = desk.run(&plan_id, 0);
    desk.revise(&plan_id, &plan(&[log("something else")]));
    let preview = desk.ok(&["rollback", &run, "--preview"]);
    assert_eq!(column(&preview["undo"], "number"), ["1"]);
    assert!(preview["remains"][0].as_str().unwrap().starts_with("Step 2"), "{preview:#}");

    std::fs::write(desk.root().join("passphrase"), "a guess").unwrap();
    desk.fails(&["rollback", &run], 3, "wrong_passphrase");
    assert_eq!(desk.read("prices.txt").unwrap(), "new");
    std::fs::write(desk.root().join("passphrase"), PASSPHRASE).unwrap();
    assert_eq!(desk.ok(&["rollback", &run])["status"], "partly_rolled_back");
    assert_eq!(desk.read("prices.txt").unwrap(), "old");
    desk.fails(&["rollback", &run], 2, "nothing_to_undo");
    desk.ok(&["verify"]);
}

#[test]
fn a_later_edit_is_not_overwritten_without_asking() {
    for (answer, left, status) in
        [("done", "edited by hand", "partly_rolled_back"), ("retry", "old", "rolled_back")]
    {
        let desk = Desk::new();
        desk.write("prices.txt", "old");
        let run = desk.run(&desk.approved(&plan(&[REPLACE])), 0);
        desk.write("prices.txt", "edited by hand");
        desk.call(&["rollback", &run]).expect(4);
        assert_eq!(
            (desk.waits(&run), desk.read("prices.txt").unwrap()),
            ("undo_conflict".into(), "edited by hand".into())
        );
        assert_eq!(desk.call(&["settle", &run, "1", "--as", answer]).json["status"], status);
        assert_eq!(desk.read("prices.txt").unwrap(), left);
    }
}

#[test]
fn a_killed_rollback_resumes_and_repeats_no_undo() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let server = &holdup.server;
    let steps = [("/a", "/undo-a"), ("/b", "/slow"), ("/c", "/undo-c")]
        .map(|(path, undo)| undoable(server, path, undo));
    let run = desk.run(&desk.approved(&plan(&steps)), 0);
    let mut undoing = desk.spawn(&["rollback", &run]);
    holdup.await_call();
    undoing.kill().unwrap();
    undoing.wait().unwrap();
    assert_eq!(desk.call(&["resume", &run]).expect(4)["waiting"][0]["undo"], json!(true));
    desk.call(&["settle", &run, "2", "--as", "done"]);
    assert_eq!(server.calls()[3..], ["/undo-c", "/slow", "/undo-a"]);
    assert_eq!(desk.statuses(&run), "undone undone undone");
}

#[test]
fn an_undo_passes_the_gate_too() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let plan = desk.import(&plan(&[undoable(&holdup.server, "/slow", "/undo"), fails_and_rolls_back()]));
    let approval = desk.approve(&plan, &[]);
    let running = desk.spawn(&["run", &plan]);
    holdup.await_call();
    desk.ok(&["revoke", &approval]);
    holdup.release();
    let run = id(&finish(running).expect(4), "run");
    assert_eq!(holdup.server.calls(), ["/slow"]);
    desk.sign_and_resume(&run, 1);
    assert_eq!(holdup.server.calls(), ["/slow", "/undo"]);
}

#[test]
fn a_failed_undo_stops_the_rollback_and_can_be_tried_again() {
    let (desk, server) = (
        Desk::new(),
        Server::start(|path, before| if path == "/undo" && before == 0 { 400 } else { 200 }.into()),
    );
    let run = desk.run(&desk.approved(&plan(&[REPLACE.into(), undoable(&server, "/a", "/undo")])), 0);
    assert_eq!(desk.call(&["rollback", &run]).expect(1)["status"], "failed");
    assert_eq!(desk.statuses(&run), "completed undo_failed");
    desk.ok(&["rollback", &run]);
    assert_eq!(desk.statuses(&run), "undone undone");
}
