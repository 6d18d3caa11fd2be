//! `countersign worker`, as real processes on the real clock.

use super::clock::{Clocked, every};
use crate::support::{Desk, Holdup, finish, log, plan, wait_until};
use countersign_model::schedule::IfMissed;
use serde_json::Value;
use std::process::{Child, Command};

/// Asks one of the test's own workers to end, as systemd does.
fn terminate(worker: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill {}", worker.id())]).status().unwrap().success());
}

#[test]
fn a_time_that_three_workers_see_fires_once() {
    let desk = Clocked::new();
    let once = every("2024-01-02 09:00", "UTC", IfMissed::RunOnce);
    let schedule = desk.signed("2024-01-01T00:00Z", &desk.logging("ran"), &once);
    let workers = [(); 3].map(|()| desk.cli.spawn(&["worker", "--once"]));
    let runs: u64 =
        workers.into_iter().map(|worker| finish(worker).expect(0)["runs"].as_u64().unwrap()).sum();
    assert_eq!((runs, desk.cli.logged().len()), (1, 1));
    assert_eq!(desk.cli.ok(&["schedule", "show", &schedule])["state"], "finished");
}

#[test]
fn a_worker_that_is_stopped_finishes_its_step_and_the_next_goes_on() {
    let (desk, holdup) = (Clocked::new(), Holdup::start());
    let plan = desk.cli.import(&plan(&[holdup.server.post("/slow"), log("after")]));
    let worker = desk.cli.spawn(&["worker"]);
    desk.signed("2024-01-01T00:00Z", &plan, &every("2024-01-02 09:00", "UTC", IfMissed::RunOnce));
    holdup.await_call();
    terminate(&worker);
    let run = desk.cli.latest_run();
    wait_until("the run is asked to pause", || desk.cli.show(&run)["stopping"] != Value::Null);
    holdup.release();
    finish(worker).expect(0);
    assert_eq!(desk.cli.statuses(&run), "completed pending");
    desk.cli.ok(&["worker", "--once"]);
    assert_eq!((desk.cli.statuses(&run).as_str(), holdup.server.calls().len()), ("completed completed", 1));
}

#[test]
fn it_takes_up_interrupted_and_signed_runs_and_leaves_a_paused_one() {
    let (desk, holdup) = (Desk::new(), Holdup::start());
    let interrupted = |line| {
        let before = holdup.server.calls().len();
        let slow = holdup.server.post("/slow") + "\non_failure: { repeatable: true }";
        let mut runner = desk.spawn(&["run", &desk.approved(&plan(&[slow, log(line)]))]);
        wait_until("the call is made", || holdup.server.calls().len() > before);
        runner.kill().and_then(|()| runner.wait()).unwrap();
        desk.latest_run()
    };
    desk.ok(&["pause", &interrupted("paused")]);
    interrupted("interrupted");
    holdup.release();
    let signed = desk.run(&desk.approved(&plan(&[log("signed") + "\napproval: true"])), 4);
    desk.ok(&["worker", "--once"]);
    assert_eq!(desk.logged(), ["interrupted"]);
    desk.ok(&["approve", "--run", &signed]);
    wait_until("the signed run is taken up", || desk.ok(&["worker", "--once"])["runs"] == 1);
    assert_eq!(desk.logged(), ["interrupted", "signed"]);
}
