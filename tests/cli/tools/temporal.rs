//! `temporal.run` against Temporal's development server and a real worker.

use super::helpers::{Tools, assert_says, step};
use super::servers::{Background, free_port, get, real_part};
use crate::support::{Desk, finish, plan, wait_until};
use serde_json::json;
use std::process::Command;

fn start_cluster(desk: &Desk) -> [Background; 2] {
    let (port, http_port, mut server) =
        (free_port(), free_port(), Command::new(real_part("large/bin/temporal")));
    server.args(
        format!("server start-dev --headless --ip 127.0.0.1 --port {port} --http-port {http_port}")
            .split(' '),
    );
    let server = Background::start(server.env("HOME", desk.root()))
        .when("Temporal answers", || get(http_port, "/api/v1/namespaces/default").is_some());
    let mut worker = Command::new(real_part("python/bin/python"));
    worker
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/cli/tools/worker.py"))
        .arg(format!("127.0.0.1:{port}"));
    desk.connect("cluster", &format!("temporal --url http://127.0.0.1:{http_port} --task-queue batches"));
    [Background::start(worker.current_dir(desk.folder())), server]
}

fn settle(batch: &str) -> String {
    step("temporal.run", json!({ "connection": "cluster", "workflow": "Settle", "input": { "name": batch } }))
}

#[test]
fn a_workflow_is_cancelled_with_its_run_and_found_again_after_a_crash() {
    let desk = Desk::new();
    let _cluster = start_cluster(&desk);
    assert_says(&desk.ok(&["connection", "test", "cluster"])["message"], "namespace default");
    let wait_for_note =
        |line: &str| wait_until(line, || desk.read("notes").is_some_and(|notes| notes.contains(line)));

    let runner = desk.spawn(&["run", &desk.approved(&plan(&[settle("may")]))]);
    wait_for_note("may");
    desk.ok(&["cancel", &desk.latest_run()]);
    wait_for_note("cancelled");
    assert_eq!(finish(runner).json["status"], "cancelled");

    let mut runner = desk.spawn(&["run", &desk.approved(&plan(&[settle("june")]))]);
    wait_for_note("june");
    runner.kill().unwrap();
    runner.wait().unwrap();
    desk.write("released", "");
    let run = desk.latest_run();
    desk.ok(&["resume", &run]);
    assert_eq!(desk.show(&run)["steps"][0]["output"]["result"], json!({ "settled": "june" }));
    assert_eq!(desk.read("notes").unwrap(), "may\ncancelled\njune\n");

    let steps = desk.perform(&[settle("renamed"), settle("broken")], 1);
    assert_eq!(steps[0]["output"]["result"], json!({ "settled": "continued" }));
    assert_eq!(steps[1]["failure"]["message"], "The workflow failed: The batch is broken.");
}
