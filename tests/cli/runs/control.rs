//! Pausing, cancelling and killing runs from other processes.

use crate::support::*;
use std::process::Child;

fn under_way(desk: &Desk, holdup: &Holdup) -> (Child, String) {
    let running = desk
        .spawn(&["run", &desk.approved(&plan(&[log("before"), holdup.server.post("/slow"), log("after")]))]);
    holdup.await_call();
    (running, desk.latest_run())
}

#[test]
fn a_pause_lets_the_step_finish_and_resume_goes_on() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let (running, run) = under_way(&desk, &holdup);
    assert_eq!(desk.statuses(&run), "completed running pending");
    let pausing = desk.spawn(&["pause", &run]);
    wait_until("the pause is asked for", || desk.show(&run)["stopping"] == "pause");
    holdup.release();
    assert_eq!(finish(running).expect(4)["status"], "paused");
    finish(pausing).expect(0);
    assert_eq!(desk.logged(), ["before"]);
    desk.ok(&["resume", &run]);
    assert_eq!((desk.logged().len(), holdup.server.calls().len()), (2, 1));
}

#[test]
fn a_cancel_breaks_the_step_off_and_its_outcome_stays_in_the_inbox_until_answered() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let (running, run) = under_way(&desk, &holdup);
    desk.ok(&["cancel", &run]);
    assert_eq!(finish(running).expect(1)["status"], "cancelled");
    assert_eq!(desk.statuses(&run), "completed outcome_unknown pending");
    assert_eq!(column(&desk.ok(&["inbox"]), "run"), [&run]);
    assert_eq!(desk.call(&["settle", &run, "2", "--as", "done"]).json["status"], "cancelled");
    assert_eq!((desk.ok(&["inbox"]), desk.logged().len()), (serde_json::json!([]), 1));
    desk.ok(&["verify"]);
}

#[test]
fn stop_all_stops_every_run_that_is_under_way() {
    let (desk, holdups) = (Desk::new(), [Holdup::start(), Holdup::start()]);
    let running = holdups.each_ref().map(|holdup| under_way(&desk, holdup).0);
    assert_eq!(column(&desk.ok(&["stop-all"])["runs"], "run").len(), 2);
    for child in running {
        assert_eq!(finish(child).expect(4)["waiting"][0]["reason"], "outcome_unknown");
    }
    assert_eq!(desk.logged(), ["before", "before"]);
}

#[test]
fn after_a_kill_no_finished_step_runs_again_and_the_command_waits_for_a_person() {
    let desk = Desk::new();
    let command = "id: job\ntool: shell.run\nwith: { argv: [sh, -c, \"echo job >> log.txt; sleep 100\"] }";
    let mut running = desk.spawn(&["run", &desk.approved(&plan(&[&log("before"), command, &log("after")]))]);
    wait_until("the command has begun", || desk.logged().len() == 2);
    running.kill().unwrap();
    running.wait().unwrap();

    let run = desk.latest_run();
    assert_eq!(desk.ok(&["runs"])[0]["status"], "interrupted");
    assert_eq!(desk.statuses(&run), "completed outcome_unknown pending");
    assert_eq!(desk.ok(&["inbox"])[0]["reason"], "outcome_unknown");
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(desk.logged(), ["before", "job"]);
    desk.ok(&["settle", &run, "job", "--as", "done"]);
    assert_eq!(desk.logged(), ["before", "job", "after"]);
}

#[test]
fn after_a_kill_a_repeatable_step_is_simply_done_again() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let step = format!("{}\non_failure: {{ repeatable: true }}", holdup.server.post("/slow"));
    let mut running = desk.spawn(&["run", &desk.approved(&plan(&[step]))]);
    holdup.await_call();
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(desk.ok(&["inbox"])[0]["kind"], "interrupted");
    holdup.release();
    desk.ok(&["resume", &desk.latest_run()]);
    assert_eq!(holdup.server.calls().len(), 2);
}
